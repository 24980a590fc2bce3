#include "libomptarget/image/SourceText.h"

#include "abi/KernelName.h"
#include "base/OpenAccWords.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

#include <cxxabi.h>
#include <memory>

namespace ferry {
namespace {

constexpr llvm::StringRef Unknown = "unknown";

std::string demangle(llvm::StringRef Symbol) {
  if (!Symbol.starts_with("_Z"))
    return Symbol.str();
  std::unique_ptr<char, decltype(&std::free)> Plain(
      ::abi::__cxa_demangle(Symbol.str().c_str(), nullptr, nullptr, nullptr), std::free);
  return Plain ? Plain.get() : Symbol.str();
}

} // namespace

SourcePlace placeOf(const clang::Location *Where) {
  llvm::StringRef Text = Where ? Where->Text : nullptr;
  if (!Text.consume_front(";") || !Text.consume_back(";"))
    return {};
  // From the end, as the path may hold semicolons itself.
  const auto [Position, Construct] = Text.rsplit(';');
  const auto [Names, Line] = Position.rsplit(';').first.rsplit(';');
  const auto [File, Function] = Names.rsplit(';');
  if (File == Unknown)
    return {};
  SourcePlace Place{File.str(), demangle(Function), 0, Construct.str()};
  llvm::to_integer(Line, Place.Line, 10);
  return Place;
}

SourcePlace placeOfKernel(llvm::StringRef Name) {
  const std::optional<abi::KernelName> Kernel = abi::readKernelName(Name);
  return Kernel ? SourcePlace{"", demangle(Kernel->Function), Kernel->Line} : SourcePlace{};
}

std::string itemName(const char *Name) {
  llvm::StringRef Text = Name ? Name : "";
  if (Text.consume_front(";"))
    Text = Text.split(';').first;
  return Text == Unknown ? "" : demangle(Text);
}

std::string describeLocation(const clang::Location *Where) {
  SourcePlace Place = placeOf(Where);
  return Place.File.empty() ? "" : Place.File + ":" + std::to_string(Place.Line);
}

std::string inTermsAt(const clang::Location *Where, std::string Text) {
  return inTermsOf(placeOf(Where).Construct, std::move(Text));
}

std::string describeItem(const char *Name, uintptr_t Begin, size_t Size) {
  std::string Range = std::to_string(Size) + " bytes at 0x" + llvm::utohexstr(Begin, true);
  std::string Text = itemName(Name);
  return Text.empty() ? "the " + Range : "'" + Text + "' (" + Range + ")";
}

std::string describeRegion(const char *KernelName) {
  SourcePlace Place = placeOfKernel(KernelName);
  if (Place.Function.empty())
    return std::string("the kernel ") + KernelName;
  return "the target region in " + Place.Function + ", line " + std::to_string(Place.Line);
}

} // namespace ferry
