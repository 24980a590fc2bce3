#include "base/OneApiSelector.h"

#include "llvm/ADT/StringExtras.h"

namespace ferry {
namespace {

constexpr size_t MostLevels = 3;
constexpr llvm::StringRef Backends[] = {"level_zero", "cuda", "opencl", "hip", "native_cpu", "*"};

} // namespace

bool OneApiSelector::Term::matches(llvm::ArrayRef<uint32_t> Indices) const {
  // Excluding a GPU excludes its parts, but selecting it does not select them.
  if (Excludes ? Path.size() > Indices.size() : Path.size() != Indices.size())
    return false;
  return std::equal(Path.begin(), Path.end(), Indices.begin(),
                    [](auto Step, uint32_t Index) { return !Step || *Step == Index; });
}

llvm::Error OneApiSelector::addTerms(llvm::StringRef Text) {
  const bool Excludes = Text.consume_front("!");
  StartsFromAll &= Excludes;
  const auto [Backend, Devices] = Text.split(':');
  if (!llvm::is_contained(Backends, Backend) || Devices.empty())
    return llvm::createStringError("expected BACKEND:DEVICES, where BACKEND is one of " +
                                   llvm::join(llvm::ArrayRef(Backends), ", "));
  for (const llvm::StringRef Device : llvm::split(Devices, ',')) {
    if (Device == "cpu" || Device == "fpga")
      continue;
    Term &Added = Terms.emplace_back(Term{Backend.str(), Excludes, {}});
    for (const llvm::StringRef Step : llvm::split(Device, '.')) {
      uint32_t Index = 0;
      const bool IsAny = Step == "*" || (Step == "gpu" && Added.Path.empty());
      if ((!IsAny && Step.getAsInteger(10, Index)) || Added.Path.size() == MostLevels)
        return llvm::createStringError("'" + Device +
                                       "' is not a device; expected *, gpu, cpu, N, N.M or N.*");
      Added.Path.push_back(IsAny ? std::nullopt : std::optional(Index));
    }
  }
  return llvm::Error::success();
}

llvm::Expected<OneApiSelector> OneApiSelector::parse(llvm::StringRef Text) {
  std::string Plain = Text.lower();
  std::erase_if(Plain, [](char C) { return llvm::isSpace(C) || C == '"' || C == '\''; });
  OneApiSelector Result;
  for (const llvm::StringRef Part : llvm::split(Plain, ';'))
    if (!Part.empty())
      if (llvm::Error Err = Result.addTerms(Part))
        return Err;
  return Result;
}

bool OneApiSelector::mayUse(llvm::StringRef Backend) const {
  bool IsSelected = StartsFromAll;
  for (const Term &Each : Terms) {
    if (Each.isFor(Backend) && Each.Excludes && Each.Path.size() == 1 && !Each.Path.front())
      return false;
    IsSelected |= Each.isFor(Backend) && !Each.Excludes;
  }
  return IsSelected;
}

bool OneApiSelector::selects(llvm::StringRef Backend, llvm::ArrayRef<uint32_t> Path) const {
  const auto Names = [&](const Term &Each) { return Each.isFor(Backend) && Each.matches(Path); };
  return !excludes(Backend, Path) &&
         (StartsFromAll ? Path.size() == 1 : llvm::any_of(Terms, Names));
}

bool OneApiSelector::excludes(llvm::StringRef Backend, llvm::ArrayRef<uint32_t> Path) const {
  return llvm::any_of(Terms, [&](const Term &Each) {
    return Each.Excludes && Each.isFor(Backend) && Each.matches(Path);
  });
}

} // namespace ferry
