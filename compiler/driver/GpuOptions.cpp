#include "compiler/driver/GpuOptions.h"

#include "compiler/driver/Flags.h"
#include "compiler/driver/LinkProtocol.h"
#include "compiler/driver/Targets.h"
#include "compiler/driver/Toolkits.h"

#include "llvm/ADT/StringExtras.h"

using llvm::append_range;
using llvm::createStringError;
using llvm::Error;
using llvm::is_contained;
using llvm::StringRef;

namespace ferry {
namespace {

/// A sub-option that "no" may precede, with the flags of the device's compiler.
struct Switch {
  StringRef Name;
  StringRef On;
  StringRef Off;
};

/// Their flags are given in this order, so that the narrower choices hold against fastmath.
constexpr Switch Switches[] = {
    {"fastmath", "-ffast-math", "-fno-fast-math"},
    {"flushz", "-fdenormal-fp-math=preserve-sign", "-fdenormal-fp-math=ieee"},
    {"fma", "-ffp-contract=fast", "-ffp-contract=off"},
    {"lineinfo", "-gline-directives-only", "-g0"},
    {"unroll", "-funroll-loops", "-fno-unroll-loops"}};

bool takeSwitch(StringRef Word, Options &Chosen) {
  bool IsOn = !Word.consume_front("no");
  if (llvm::any_of(Switches, [&](const Switch &Each) { return Each.Name == Word; })) {
    Chosen.Switches[Word.str()] = IsOn;
    return true;
  }
  // Device code always goes through LLVM, and may always call across files.
  return is_contained({"rdc", "llvm"}, Word);
}

bool takeKeep(StringRef Word, Options &Chosen) {
  constexpr std::pair<StringRef, const char *> Forms[] = {
      {"keepgpu", ".bc"}, {"keepptx", ".ptx"}, {"keepbin", ".cubin"}};
  bool Known = false;
  for (auto [Name, Ending] : Forms)
    if (Word == Name || Word == "keep") {
      Chosen.Kept.insert(Ending);
      Known = true;
    }
  return Known;
}

void takeCapability(StringRef Number, Options &Chosen) {
  std::string Digits = Number.str();
  llvm::erase(Digits, '.');
  if (Number == "all")
    append_range(Chosen.Architectures, CommonArchitectures);
  else
    Chosen.Architectures.push_back(Number == "native" ? Digits : "sm_" + Digits);
}

Error takeRegisterLimit(StringRef Value, Options &Chosen) {
  constexpr unsigned Least = 24, Most = 255; // ptxas raises a lower limit.
  unsigned Registers = 0;
  if (Value.getAsInteger(10, Registers) || Registers < Least || Registers > Most)
    return createStringError("expected maxregcount:N, with N from %u to %u", Least, Most);
  Chosen.Attributes[link::MaxRegistersAttribute.str()] = std::to_string(Registers);
  return Error::success();
}

Error takeLoadCache(StringRef Value, Options &Chosen) {
  if (Value != "l1" && Value != "l2")
    return createStringError("expected loadcache:L1 or loadcache:L2");
  Chosen.Attributes[link::LoadCacheAttribute.str()] = Value == "l1" ? "ca" : "cg";
  return Error::success();
}

/// Model is what follows "mem:", such as "separate:pinnedalloc".
Error takeMemory(StringRef Model, Options &Chosen) {
  const auto [Kind, Allocation] = Model.split(':');
  if (Kind == "managed" || Allocation == "managedalloc")
    return createStringError(
        "Ferry does not turn malloc into managed memory; use -gpu=mem:unified where the system has "
        "HMM or ATS, or allocate with llvm_omp_target_alloc_shared");
  if (Kind != "separate" && Kind != "unified")
    return createStringError("expected mem:separate or mem:unified");
  Chosen.UnifiesMemory = Kind == "unified";
  Chosen.Pins |= Allocation == "pinnedalloc";
  return Error::success();
}

Error takeGpuOption(StringRef Word, Options &Chosen) {
  size_t End = Word.find_first_of(":=");
  StringRef Name = Word.substr(0, End).trim();
  StringRef Value = Word.substr(End).substr(1).trim();
  if (Name == "maxregcount")
    return takeRegisterLimit(Value, Chosen);
  if (Name == "mem")
    return takeMemory(Value, Chosen);
  if (Word == "managed" || Word == "unified")
    return takeMemory(Word, Chosen);
  if (Name == "loadcache")
    return takeLoadCache(Value, Chosen);
  if (Word.consume_front("cuda") || llvm::isDigit(Word.front()))
    return findToolkit(Word).moveInto(Chosen.Toolkit);
  if (Word.consume_front("cc") || Word.consume_front("sm_"))
    takeCapability(Word, Chosen);
  else if (Word == "pin" || Word == "pinned")
    Chosen.Pins = true;
  else if (!takeSwitch(Word, Chosen) && !takeKeep(Word, Chosen) &&
           !is_contained({"beta", "nomanaged", "nounified"}, Word))
    return createStringError(
        "'" + Word +
        "' is not a sub-option; choose from ccXX, ccall, ccnative, cudaX.Y, "
        "[no]fastmath, [no]flushz, [no]fma, maxregcount:N, loadcache:L1, loadcache:L2, "
        "[no]lineinfo, [no]unroll, keep, keepgpu, keepptx, keepbin, pin, mem:separate, "
        "mem:unified");
  return Error::success();
}

} // namespace

Flags listedWords(StringRef List) {
  Flags Words;
  for (StringRef Word : llvm::split(List, ','))
    if (!Word.trim().empty())
      Words.push_back(Word.trim().lower());
  return Words;
}

Error takeGpuOptions(StringRef List, Options &Chosen) {
  for (const std::string &Word : listedWords(List))
    if (Error Err = takeGpuOption(Word, Chosen))
      return Err;
  return Error::success();
}

Flags gpuOptionFlags(const Options &Chosen, const Request &Build) {
  Flags Added;
  for (const Switch &Each : Switches)
    if (auto Found = Chosen.Switches.find(Each.Name.str()); Found != Chosen.Switches.end())
      append_range(Added, forNvptxOnly(Found->second ? Each.On : Each.Off));
  for (const auto &[Name, Value] : Chosen.Attributes)
    append_range(Added, Flags{"-Xclang", "-default-function-attr", "-Xclang",
                              (llvm::Twine(Name) + "=" + Value).str()});
  if (Chosen.Switches.contains("fastmath") && Chosen.Switches.contains("fma"))
    Added.emplace_back("-Wno-overriding-option");
  if (Chosen.ReportsRegions)
    append_range(Added, forNvptxOnly("-fno-discard-value-names"));
  if (Chosen.UnifiesMemory)
    Added.emplace_back("-fopenmp-force-usm");
  if (Chosen.Pins && Build.Links)
    Added.emplace_back(
        "-Wl,--defsym=__ferry_pin_mapped=1,--export-dynamic-symbol=__ferry_pin_mapped");
  return Added;
}

} // namespace ferry
