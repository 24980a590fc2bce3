#include "compiler/nvptx/link/Programs.h"

#include "base/Files.h"
#include "base/PtxView.h"
#include "compiler/nvptx/Ptxas.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using llvm::append_range;
using llvm::createStringError;
using llvm::StringRef;

namespace ferry::link {
namespace {

/// With a Log, all that the program prints goes to that file.
bool succeeds(const LinkCommand &Link, const Words &Command, StringRef Log = "") {
  if (Link.Verbose)
    llvm::errs() << ' ' << llvm::join(Command, " ") << '\n';
  std::vector<std::optional<StringRef>> Streams;
  if (!Log.empty())
    Streams = {std::nullopt, Log, Log};
  return llvm::sys::ExecuteAndWait(Command.front(), Command, std::nullopt, Streams) == 0;
}

void addLevelAndDebugInfo(const LinkCommand &Link, StringRef Ptx, Words &Command) {
  if (std::optional<PtxView> View = PtxView::open(Ptx); View && View->isForDebugging())
    return append_range(Command, Words{"-g", "--dont-merge-basicblocks", "--return-at-end"});
  append_range(Command, Words{"--opt-level", Link.Level.empty() ? "3" : Link.Level});
  if (Ptx.contains("\t.file\t"))
    Command.emplace_back("-lineinfo");
}

/// The architectures that the text of `ptxas --help` allows.
Words architecturesIn(StringRef Help) {
  Words Names;
  for (StringRef Word : llvm::split(Help, '\''))
    if (Word.starts_with("sm_") && !llvm::is_contained(Names, Word))
      Names.push_back(Word);
  return Names;
}

} // namespace

llvm::Error runClangsLinker(const LinkCommand &Link, const Words &Inputs, StringRef Output) {
  llvm::SmallString<128> Program;
  if (std::error_code Failure =
          llvm::sys::fs::real_path("/proc/" + llvm::Twine(getppid()) + "/exe", Program))
    return createStringError("cannot find the Clang that runs this link: " + Failure.message());
  llvm::sys::path::remove_filename(Program);
  Program += "/clang-nvlink-wrapper";

  Words Command{Program, "-o", Output};
  append_range(Command, Inputs);
  append_range(Command, Link.Others);
  if (succeeds(Link, Command))
    return llvm::Error::success();
  return createStringError(Program + " failed for " + Link.Architecture);
}

Words Assembler::wholeProgramOptions() const {
  return Link.Jobs > 1 ? Words{"--split-compile", std::to_string(Link.Jobs)} : Words();
}

llvm::Expected<std::string> Assembler::makeProgram(StringRef Ptx) const {
  if (Ptx == Assembled)
    return cubin();
  return assemble(Ptx, wholeProgramOptions());
}

llvm::Expected<std::string> Assembler::makeObject(StringRef Ptx) const {
  return assemble(Ptx, {"-c"});
}

llvm::Expected<std::string> Assembler::measure(StringRef Ptx, bool IsComplete) const {
  std::string Log = Scratch + "/resources.txt";
  Words Options = IsComplete ? wholeProgramOptions() : Words{"-c"};
  Options.emplace_back("-v");
  auto Cubin = assemble(Ptx, Options, Log);
  llvm::Expected<std::string> Said = Cubin ? readWholeFile(Log) : Cubin.takeError();
  // What ptxas has to tell the user takes a run of its own.
  if (Said && IsComplete && Link.PtxasOptions.empty() && !StringRef(*Said).contains("warning"))
    Assembled = Ptx;
  return Said;
}

llvm::Expected<std::string> Assembler::assemble(StringRef Ptx, const Words &Extra,
                                                StringRef Log) const {
  llvm::Expected<std::string> Ptxas = ptx::findPtxas(Link.Toolkit);
  if (!Ptxas)
    return Ptxas;
  std::string Source = Scratch + "/device.ptx";
  const std::string Cubin = cubin();
  Assembled.clear();
  if (llvm::Error Err = writeWholeFile(Source, Ptx))
    return Err;

  // The host library enlarges the stack of an image that may recurse.
  Words Command{*Ptxas, "-arch", Link.Architecture, "--suppress-stack-size-warning", Source,
                "-o",   Cubin};
  addLevelAndDebugInfo(Link, Ptx, Command);
  append_range(Command, Extra);
  append_range(Command, Link.PtxasOptions);
  if (!succeeds(Link, Command, Log))
    return explainFailure(*Ptxas);
  return Cubin;
}

llvm::Error Assembler::explainFailure(StringRef Ptxas) const {
  std::string Log = Scratch + "/help.txt";
  succeeds(Link, {Ptxas, "--help"}, Log);
  std::string Help = llvm::expectedToOptional(readWholeFile(Log)).value_or("");
  Words Known = architecturesIn(Help);
  if (Known.empty() || llvm::is_contained(Known, Link.Architecture))
    return createStringError(Ptxas + " failed for " + Link.Architecture +
                             "; -gpu=keepptx keeps its input");
  return createStringError("the CUDA toolkit of " + Ptxas + " does not support " +
                           Link.Architecture +
                           "; name another with --cuda-path=FOLDER, or choose "
                           "from " +
                           llvm::join(Known, ", "));
}

} // namespace ferry::link
