/// \file
/// What Clang runs in place of ptxas when it assembles a file by itself, as with -fno-offload-lto.
/// It makes the repairs of compiler/nvptx/PtxRepairs.h, which such code would otherwise miss, and
/// then runs the ptxas that Clang would have.
#include "base/Diagnostics.h"
#include "base/Files.h"
#include "compiler/nvptx/PtxRepairs.h"
#include "compiler/nvptx/Ptxas.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace ferry;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace {

/// Clang does not pass its toolkit on, and may have it from a configuration or response file. So it
/// is asked, by a dry run of its own command. The result is empty if it has found none.
Expected<std::string> toolkitOfParent(const std::string &Scratch) {
  const std::string Parent = "/proc/" + std::to_string(getppid());
  llvm::SmallString<128> Clang;
  auto Words = llvm::MemoryBuffer::getFileAsStream(Parent + "/cmdline");
  if (!Words || llvm::sys::fs::real_path(Parent + "/exe", Clang) ||
      !llvm::sys::path::filename(Clang).starts_with("clang"))
    return createStringError("only Clang can run this ptxas; use the CUDA toolkit's");

  auto Command = llvm::to_vector(llvm::split((*Words)->getBuffer().drop_back(), StringRef("", 1)));
  Command.insert(Command.begin() + 1, {"-###", "-v"});
  const std::string Log = Scratch + "/clang.txt";
  llvm::sys::ExecuteAndWait(Clang, Command, std::nullopt, {"", Log, Log});
  Expected<std::string> Text = readWholeFile(Log);
  if (!Text)
    return Text;
  const StringRef Line = StringRef(*Text).split("\nFound CUDA installation: ").second;
  return Line.split('\n').first.rsplit(", version").first.str();
}

Error assemble(std::vector<StringRef> Command, const std::string &Scratch) {
  Expected<std::string> Toolkit = toolkitOfParent(Scratch);
  Expected<std::string> Ptxas = Toolkit ? ptx::findPtxas(*Toolkit) : Toolkit.takeError();
  if (!Ptxas)
    return Ptxas.takeError();
  Command.front() = *Ptxas;

  // Clang puts the input after the output's name.
  const size_t Input = llvm::find(Command, "--output-file") - Command.begin() + 2;
  if (Input >= Command.size())
    return createStringError("this Clang gave ptxas no input after --output-file; leave out "
                             "-fno-offload-lto");
  Expected<std::string> Ptx = readWholeFile(Command[Input]);
  if (!Ptx)
    return Ptx.takeError();
  const std::string Repaired = (Scratch + "/" + llvm::sys::path::filename(Command[Input])).str();
  if (Error Err = writeWholeFile(Repaired, ptx::repair(*Ptx)))
    return Err;
  Command[Input] = Repaired;

  if (llvm::sys::ExecuteAndWait(*Ptxas, Command) == 0)
    return Error::success();
  return createStringError(*Ptxas + " failed; -save-temps keeps its input");
}

} // namespace

int main(int Count, const char **Values) {
  return exitStatus(withScratchFolder(
      [&](const std::string &Scratch) { return assemble({Values, Values + Count}, Scratch); }));
}
