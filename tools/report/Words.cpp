#include "tools/report/Words.h"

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

std::string nameOf(const Process &Who) {
  if (Who.Facts.Rank != NoNumber && Who.Facts.Ranks != 1)
    return "rank " + std::to_string(Who.Facts.Rank);
  return "process " + std::to_string(Who.Facts.Pid) + " (" +
         llvm::sys::path::filename(Who.Program).str() + ")";
}

std::string nameOf(const Location &Where) {
  if (Where.File.empty())
    return Where.Line ? Where.Function + ", line " + std::to_string(Where.Line) : Where.Function;
  return Where.File + ":" + std::to_string(Where.Line) +
         (Where.Function.empty() ? "" : " in " + Where.Function);
}

const char *nameOf(Activity What) {
  static constexpr std::array Names = {
      "other",       "discovery",    "device start", "image load", "image compile",
      "image link",  "entries init", "region",       "enter data", "exit data",
      "update",      "allocate",     "free",         "upload",     "download",
      "device copy", "fill",         "kernel",       "wait",       "host fallback"};
  static_assert(Names.size() == static_cast<size_t>(Activity::HostFallback) + 1);
  const auto Index = static_cast<size_t>(What);
  return Names[Index < Names.size() ? Index : 0];
}

} // namespace ferry::report
