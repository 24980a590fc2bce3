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

std::string describeLocation(const clang::Location *Where) {
  if (!Where || !Where->Text || !*Where->Text || field(Where->Text, 0) == Unknown)
    return {};
  return (field(Where->Text, 0) + ":" + field(Where->Text, 2)).str();
}

std::string describeItem(const char *Name, uintptr_t Begin, size_t Size) {
  std::string Range = std::to_string(Size) + " bytes at 0x" + llvm::utohexstr(Begin, true);
  llvm::StringRef Text = Name ? Name : "";
  if (Text.starts_with(";"))
    Text = field(Text, 0);
  if (Text.empty() || Text == Unknown)
    return "the " + Range;
  return "'" + demangle(Text) + "' (" + Range + ")";
}

std::string describeRegion(const char *KernelName) {
  llvm::StringRef Name = KernelName;
  if (!Name.consume_front("__omp_offloading_"))
    return ("the kernel " + Name).str();
  // Two numbers identify the file; "<function>_l<line>" follows, then perhaps "_<count>".
  auto [Function, Line] = Name.split('_').second.split('_').second.rsplit("_l");
  return "the target region in " + demangle(Function) + ", line " + Line.split('_').first.str();
}

} // namespace ferry
