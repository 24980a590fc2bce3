/// \file
/// Ferry's device link for one NVIDIA architecture, which Clang runs in place of its own nvlink
/// wrapper. Clang's link-time optimisation stays as it is. Then this compiles the kernels in
/// parallel, has ptxas assemble them as a whole program, and writes an image of
/// abi/ImageBundle.h. Code that is not a whole program goes to nvlink, as it would without
/// Ferry.
#include "abi/ImageBundle.h"
#include "base/Diagnostics.h"
#include "base/Files.h"
#include "compiler/driver/ReportProtocol.h"
#include "compiler/nvptx/link/DeviceCode.h"
#include "compiler/nvptx/link/KernelReport.h"
#include "compiler/nvptx/link/Programs.h"
#include "compiler/nvptx/link/Registers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"

using namespace ferry;
using namespace ferry::link;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace {

class Linker {
public:
  Linker(const LinkCommand &Link, const std::string &Scratch)
      : Link(Link), Scratch(Scratch), Ptxas(Link, Scratch) {}

  Error run() {
    Expected<std::string> Bitcode = optimise();
    if (!Bitcode)
      return Bitcode.takeError();
    if (Error Err = keep(".bc", *Bitcode))
      return Err;
    auto Code = DeviceCode::read(*Bitcode, Link);
    if (!Code)
      return Code.takeError();
    if (Error Err = (*Code)->refuseWideReals())
      return Err;
    Undefined = (*Code)->undefinedSymbols();
    if (Error Err = abi::reportsRegions() ? report(*Bitcode) : Error::success())
      return Err;
    if (!isWholeProgram() && !wantsCubin())
      return whyNotWhole();
    if (Link.Code == "bitcode")
      return writeWholeFile(Link.Output, (*Code)->bitcode());

    Expected<std::string> Ptx = compile(**Code);
    if (!Ptx)
      return Ptx.takeError();
    if (Error Err = keep(".ptx", *Ptx))
      return Err;
    return isWholeProgram() ? writeImage(*Ptx) : linkWithNvlink(*Ptx);
  }

  Error whyNotWhole() const {
    if (Link.HasObjects && !wantsCubin())
      return createStringError("objects that were compiled with -fno-offload-lto can give only a "
                               "cubin; compile them without it, or link with --ferry-code=cubin");
    return createStringError("GPU code uses what has no definition for " + Link.Architecture +
                             ": " + llvm::join(Undefined, ", ") +
                             "; define it inside 'declare target', and link the object that holds "
                             "it, compiled for that architecture");
  }

  bool wantsCubin() const { return Link.Code == "cubin" || Link.Code == "both"; }

private:
  bool isWholeProgram() const { return Undefined.empty() && !Link.HasObjects; }

  /// Clang 19 has optimised and joined the inputs before this link starts.
  Expected<std::string> optimise() const {
    if (LLVM_VERSION_MAJOR < 20)
      return readWholeFile(Link.Bitcode.front());
    std::string Optimised = Scratch + "/optimised.bc";
    Words Inputs = Link.Bitcode;
    Inputs.emplace_back("--lto-emit-llvm");
    if (Error Err = runClangsLinker(Link, Inputs, Optimised))
      return Err;
    return readWholeFile(Optimised);
  }

  Expected<std::string> compile(DeviceCode &Code) const {
    const llvm::StringSet<> LargeTeams = kernelsWithLargeTeams(Code.module());
    Expected<std::string> Ptx = Code.compile();
    const bool HasOwnLimit =
        llvm::any_of(Link.PtxasOptions, [](StringRef Each) { return Each.contains("maxrreg"); });
    if (!Ptx || !isWholeProgram() || !wantsCubin() || Link.Level == "0" || HasOwnLimit)
      return Ptx;
    return budgetRegisters(*Ptx, LargeTeams, Ptxas);
  }

  /// Compiles a copy of its own, so that the figures are there for every kind of image.
  Error report(StringRef Bitcode) const {
    auto Code = DeviceCode::read(Bitcode, Link);
    if (!Code)
      return Code.takeError();
    reportKernels((*Code)->module());
    Expected<std::string> Ptx = compile(**Code);
    Expected<std::string> Log = Ptx ? Ptxas.measure(*Ptx, isWholeProgram()) : Ptx.takeError();
    if (!Log)
      return Log.takeError();
    reportResources(*Log, Link.Architecture);
    return Error::success();
  }

  Error writeImage(const std::string &Ptx) const {
    std::string_view Terminated(Ptx.c_str(), Ptx.size() + 1);
    if (!wantsCubin())
      return writeWholeFile(Link.Output, Terminated);
    Expected<std::string> Path = Ptxas.makeProgram(Ptx);
    Expected<std::string> Cubin = Path ? readWholeFile(*Path) : Path.takeError();
    if (!Cubin)
      return Cubin.takeError();
    if (Error Err = keep(".cubin", *Cubin))
      return Err;
    return writeWholeFile(Link.Output,
                          Link.Code == "cubin" ? *Cubin : abi::makeBundle({*Cubin, Terminated}));
  }

  /// nvlink may yet find the symbols in a library, or find that no kernel needs them.
  Error linkWithNvlink(StringRef Ptx) const {
    Expected<std::string> Object = Ptxas.makeObject(Ptx);
    if (!Object)
      return Object.takeError();
    Error Err = runClangsLinker(Link, {*Object}, Link.Output);
    if (!Err || Link.HasObjects)
      return Err;
    llvm::consumeError(std::move(Err));
    return whyNotWhole();
  }

  Error keep(StringRef Ending, StringRef Content) const {
    for (StringRef Path : Link.Kept)
      if (Path.consume_back(Ending))
        return writeWholeFile(Path + "." + Link.Architecture + Ending, Content);
    return Error::success();
  }

  const LinkCommand &Link;
  const std::string &Scratch;
  Assembler Ptxas;
  std::vector<std::string> Undefined;
};

} // namespace

int main(int Count, const char **Values) {
  LinkCommand Link = parseLinkCommand(llvm::ArrayRef(Values + 1, Values + Count));
  return exitStatus(withScratchFolder([&](const std::string &Scratch) {
    Linker Steps(Link, Scratch);
    if (!Link.Bitcode.empty() && !Link.EmitsEarly)
      return Steps.run();
    if (Link.HasObjects && !Steps.wantsCubin())
      return Steps.whyNotWhole();
    return runClangsLinker(Link, Link.Bitcode, Link.Output);
  }));
}
