#include "libomptarget/image/SourceText.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

#include <cxxabi.h>
#include <memory>

namespace ferry {
namespace {

constexpr llvm::StringRef Unknown = "unknown";

llvm::StringRef field(llvm::StringRef Text, unsigned Index) {
  llvm::SmallVector<llvm::StringRef> Fields;
  Text.drop_front().split(Fields, ';');
  return Index < Fields.size() ? Fields[Index] : "";
}

std::string demangle(llvm::StringRef Symbol) {
  if (!Symbol.starts_with("_Z"))
    return Symbol.str();
  std::unique_ptr<char, decltype(&std::free)> Plain(
      ::abi::__cxa_demangle(Symbol.str().c_str(), nullptr, nullptr, nullptr), std::free);
  return Plain ? Plain.get() : Symbol.str();
}

} // namespace

SourcePlace placeOf(const clang::Location *Where) {
  if (!Where || !Where->Text || !*Where->Text || field(Where->Text, 0) == Unknown)
    return {};
  SourcePlace Place{field(Where->Text, 0).str(), demangle(field(Where->Text, 1))};
  llvm::to_integer(field(Where->Text, 2), Place.Line, 10);
  return Place;
}

SourcePlace placeOfKernel(llvm::StringRef Name) {
  if (!Name.consume_front("__omp_offloading_"))
    return {};
  // Two numbers identify the file; "<function>_l<line>" follows, then perhaps "_<count>".
  auto [Function, Line] = Name.split('_').second.split('_').second.rsplit("_l");
  SourcePlace Place{.Function = demangle(Function)};
  llvm::to_integer(Line.split('_').first, Place.Line, 10);
  return Place;
}

std::string itemName(const char *Name) {
  llvm::StringRef Text = Name ? Name : "";
  if (Text.starts_with(";"))
    Text = field(Text, 0);
  return Text == Unknown ? "" : demangle(Text);
}

std::string describeLocation(const clang::Location *Where) {
  SourcePlace Place = placeOf(Where);
  return Place.File.empty() ? "" : Place.File + ":" + std::to_string(Place.Line);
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
