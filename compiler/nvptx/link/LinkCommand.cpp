#include "compiler/nvptx/link/LinkCommand.h"

#include "compiler/driver/LinkProtocol.h"

#include "llvm/ADT/Twine.h"
#include "llvm/BinaryFormat/Magic.h"

using llvm::StringRef;

namespace ferry::link {
namespace {

bool takeOwnOption(StringRef Argument, LinkCommand &Link) {
  if (Argument.consume_front(CodeOption))
    Link.Code = Argument;
  else if (Argument.consume_front(JobsOption))
    Argument.getAsInteger(10, Link.Jobs);
  else if (Argument.consume_front(PtxasOption))
    Link.PtxasOptions.push_back(Argument);
  else if (Argument.consume_front(KeepOption))
    Link.Kept.push_back(Argument);
  else if (Argument.consume_front(AttributeOption))
    Link.Attributes.push_back(Argument);
  else
    return false;
  return true;
}

void noteClangOption(StringRef Option, StringRef Next, LinkCommand &Link) {
  if (Option.starts_with("--"))
    Option = Option.drop_front();
  Link.Verbose |= Option == "-v";
  Link.EmitsEarly |= Option.starts_with("-lto-emit-");
  if (Option == "-arch")
    Link.Architecture = Next;
  else if (Option.consume_front("-cuda-path="))
    Link.Toolkit = Option;
  else if (Option.consume_front("-plugin-opt=O"))
    Link.Level = Option;
  else if (Option == "-mllvm")
    Link.LlvmOptions.push_back(Next);
  else if (Option.consume_front("-mllvm=") ||
           (Option.consume_front("-plugin-opt=") && Option.starts_with("-")))
    Link.LlvmOptions.push_back(Option);
}

llvm::file_magic kindOfFile(StringRef Argument) {
  llvm::file_magic Kind;
  return Argument.starts_with("-") || llvm::identify_magic(Argument, Kind) ? llvm::file_magic()
                                                                           : Kind;
}

} // namespace

LinkCommand parseLinkCommand(llvm::ArrayRef<const char *> Arguments) {
  LinkCommand Link;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    StringRef Argument = Arguments[I];
    StringRef Next = I + 1 < Arguments.size() ? Arguments[I + 1] : "";
    llvm::file_magic Kind = kindOfFile(Argument);
    if (Argument == "-o") {
      Link.Output = Next;
      ++I;
    } else if (Argument == "-plugin") {
      ++I; // Clang 19's wrapper would take gold's plugin for an input.
    } else if (Kind == llvm::file_magic::bitcode) {
      Link.Bitcode.push_back(Argument);
    } else if (!takeOwnOption(Argument, Link)) {
      Link.HasObjects |= Kind == llvm::file_magic::elf_relocatable;
      noteClangOption(Argument, Next, Link);
      Link.Others.push_back(Argument);
    }
  }
  return Link;
}

} // namespace ferry::link
