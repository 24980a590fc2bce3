#include "tools/report/Words.h"

#include "abi/KernelName.h"
#include "base/OpenAccWords.h"
#include "base/QualifiedName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/NativeFormatting.h"
#include "llvm/Support/Path.h"

namespace ferry::report {

static std::string fixed(double Value, int Decimals) {
  std::string Text;
  llvm::raw_string_ostream(Text) << llvm::format("%.*f", Decimals, Value);
  return Text;
}

std::string grouped(uint64_t Number) {
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  llvm::write_integer(Out, Number, 0, llvm::IntegerStyle::Number);
  return Text;
}

std::string counted(uint64_t Number, llvm::StringRef One, llvm::StringRef Plural) {
  const std::string Many = Plural.empty() ? One.str() + "s" : Plural.str();
  return grouped(Number) + " " + (Number == 1 ? One.str() : Many);
}

std::string formatTime(Nanoseconds Time) {
  static constexpr std::array Units = {" ns", " µs", " ms", " s"};
  auto Value = static_cast<double>(Time);
  size_t Unit = 0;
  for (; Value >= 999.5 && Unit + 1 < Units.size(); ++Unit)
    Value /= 1000;
  return fixed(Value, Unit == 0 ? 0 : (Value < 9.995) + (Value < 99.95)) + Units[Unit];
}

std::string formatShare(double Share) {
  if (Share > 0 && Share < 0.001)
    return "under 0.1%";
  return fixed(100 * Share, Share > 0 && Share < 0.0995) + "%";
}

std::string listOf(llvm::ArrayRef<std::string> Items) {
  constexpr size_t MostNamed = 4;
  if (Items.size() < 2)
    return llvm::join(Items, "");
  if (Items.size() <= MostNamed)
    return llvm::join(Items.drop_back(), ", ") + " and " + Items.back();
  return llvm::join(Items.take_front(MostNamed - 1), ", ") + " and " +
         grouped(Items.size() - (MostNamed - 1)) + " more";
}

std::string capitalised(std::string Text) {
  if (!Text.empty())
    Text.front() = llvm::toUpper(Text.front());
  return Text;
}

size_t columnsOf(llvm::StringRef Text) {
  return llvm::count_if(Text, [](char Byte) { return (Byte & 0xc0) != 0x80; });
}

std::string padded(const std::string &Text, size_t Columns) {
  return std::string(Columns - std::min(Columns, columnsOf(Text)), ' ') + Text;
}

std::string printable(std::string Text) {
  for (size_t Index = 0; Index < Text.size(); ++Index) {
    const auto Byte = static_cast<unsigned char>(Text[Index]);
    const bool IsC1 = Byte == 0xc2 && static_cast<unsigned char>(Text[Index + 1]) < 0xa0;
    if (Byte < ' ' || Byte == 0x7f || IsC1)
      Text.replace(Index, IsC1 ? 2 : 1, Byte == '\t' ? " " : "?");
  }
  return Text;
}

/// At each Separator outside brackets.
static llvm::SmallVector<llvm::StringRef> splitOutside(llvm::StringRef Text,
                                                       llvm::StringRef Separator) {
  llvm::SmallVector<llvm::StringRef> Parts;
  size_t Start = 0, Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At)
    if (llvm::is_contained("<({", Text[At]))
      ++Depth;
    else if (llvm::is_contained(">)}", Text[At]))
      Depth -= Depth != 0;
    else if (Depth == 0 && At >= Start && Text.substr(At).starts_with(Separator))
      Parts.push_back(Text.slice(std::exchange(Start, At + Separator.size()), At));
  Parts.push_back(Text.substr(Start));
  return Parts;
}

static std::string shortPart(llvm::StringRef Part, bool KeepsArgument) {
  const auto [Name, Rest] = Part.split('<');
  if ((Name.contains("lambda") && !llvm::isAlpha(Name.front())) || Name.starts_with("$_"))
    return "lambda";
  if (!Part.ends_with('>') || Name.starts_with("operator"))
    return Part.str();
  if (!KeepsArgument)
    return Name.str() + "<…>";
  const auto Arguments = splitOutside(Rest.drop_back(), ", ");
  return (Name + "<" + shortPart(splitOutside(Arguments.front(), "::").back().trim(), false) +
          (Arguments.size() > 1 ? ", …>" : ">"))
      .str();
}

std::string shortName(llvm::StringRef Function) {
  if (!Function.contains('<'))
    return Function.str();
  const llvm::StringRef Construct = constructIn(Function);
  const size_t End =
      Function.size() - (Construct.empty() ? 0 : Construct.size() + BeforeConstruct.size());
  const auto Parts = splitOutside(Function.take_front(End), "::");
  const std::string Last = shortPart(Parts.back(), true) + Function.substr(End).str();
  const llvm::StringRef Scope = Parts.size() > 1 ? Parts[Parts.size() - 2] : "";
  return Scope.contains('<') ? shortPart(Scope, true) + "::" + Last : Last;
}

std::string nameOf(const Process &Who) {
  if (Who.Facts.Rank != NoNumber && Who.Facts.Ranks != 1)
    return "rank " + std::to_string(Who.Facts.Rank);
  return "process " + std::to_string(Who.Facts.Pid) + " (" +
         llvm::sys::path::filename(Who.Program).str() + ")";
}

std::string nameOf(const Location &Where) {
  const std::string Function = shortName(Where.Function);
  if (Where.File.empty())
    return Where.Line ? Function + ", line " + std::to_string(Where.Line) : Function;
  return Where.File + ":" + std::to_string(Where.Line) +
         (Function.empty() ? "" : " in " + Function);
}

std::string titleOf(const Row &Kernel) {
  if (!Kernel.Where.isKnown())
    return Kernel.Name;
  const std::optional<abi::KernelName> Symbol = abi::readKernelName(Kernel.Name);
  const std::string Holder = Symbol ? shortName(qualifiedName(Symbol->Function)) : "";
  const std::string Place = nameOf(Kernel.Where);
  return Holder.find('<') == std::string::npos || Place.find(Holder) != std::string::npos
             ? Place
             : Place + ", as " + Holder;
}

const char *nameOf(Activity What) {
  static constexpr std::array Names = {
      "other",        "discovery",     "device start", "image load",  "image compile", "image link",
      "entries init", "region",        "enter data",   "exit data",   "update",        "allocate",
      "free",         "upload",        "download",     "device copy", "fill",          "kernel",
      "wait",         "host fallback", "range"};
  static_assert(Names.size() == static_cast<size_t>(Activity::Range) + 1);
  const auto Index = static_cast<size_t>(What);
  return Names[Index < Names.size() ? Index : 0];
}

} // namespace ferry::report
