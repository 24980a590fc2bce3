#include "compiler/reader/flang/Flang.h"

#include "base/Files.h"
#include "compiler/driver/FortranProtocol.h"
#include "compiler/ir/Verify.h"
#include "compiler/reader/flang/Constructs.h"
#include "compiler/reader/flang/DeviceAddresses.h"
#include "compiler/reader/flang/DeviceSource.h"
#include "compiler/reader/flang/Hazards.h"
#include "compiler/reader/flang/Kernels.h"
#include "compiler/reader/flang/Loops.h"
#include "compiler/reader/flang/Places.h"
#include "compiler/reader/flang/Records.h"
#include "compiler/reader/flang/StackArrays.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr char Slip[] =
    "cannot read this file's OpenMP constructs, which is a bug in Ferry or in flang: ";

SmallVector<Function *> findInvolved(Module &Host, const Notes &Known) {
  SmallVector<Function *> Found;
  for (Function &F : Host)
    if (!F.isDeclaration() && (Known.ForDevice.contains(F.getName()) || F.hasLocalLinkage() ||
                               !callsIn(F, "__kmpc_").empty() || !callsIn(F, "__tgt_").empty()))
      Found.push_back(&F);
  return Found;
}

bool lacksLines(Function *F) {
  return !F->getSubprogram() && (!F->hasLocalLinkage() || F->getName().starts_with("_QF"));
}

Error save(const Module &Device, const std::string &Folder) {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  WriteBitcodeToFile(Device, Stream);
  return joinErrors(writeWholeFile(Folder + fortran::DeviceSource, Bytes),
                    writeWholeFile(Folder + fortran::Carrier, carrierOf(Device)));
}

} // namespace

Error splitFortran(Module &Host) {
  const char *Path = std::getenv(fortran::FirVariable);
  if (!Path)
    return Error::success();
  Expected<std::string> Fir = readWholeFile(Path);
  if (!Fir)
    return Fir.takeError();
  const Notes Known = Notes::read(*Fir);
  const std::string Folder = sys::path::parent_path(Path).str();
  const SmallVector<Function *> Involved =
      Known.matter() ? findInvolved(Host, Known) : SmallVector<Function *>();
  if ((Known.HasSectionOfRankThree || any_of(Involved, lacksLines)) &&
      !sys::fs::exists(Folder + fortran::WantsFlatSource))
    return writeWholeFile(Folder + fortran::WantsFlatSource, "");
  if (!Known.WantedMappers.empty() && !sys::fs::exists(Folder + fortran::WantedMappers))
    return writeWholeFile(Folder + fortran::WantedMappers, Known.WantedMappers);
  if (Error Failure = refuseHazards(*Fir))
    return Failure;
  for (Function *F : Involved) {
    tidy(*F);
    if (Error Failure = annotateLoops(*F, Known))
      return Failure;
  }
  if (Error Failure = makeKernels(Host, Known))
    return Failure;
  if (Error Failure = describeDeviceAddresses(Host, Known))
    return Failure;
  describeConstructs(Host, Known);
  Expected<std::unique_ptr<Module>> Device = extractDeviceSource(Host, Known);
  if (!Device)
    return Device.takeError();
  if (*Device)
    if (Error Failure = save(**Device, Folder))
      return Failure;
  readForCpu(Host);
  if (std::getenv(fortran::UnoptimisedVariable))
    for (Function &F : Host)
      if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::AlwaysInline)) {
        F.addFnAttr(Attribute::OptimizeNone);
        F.addFnAttr(Attribute::NoInline);
      }
  return verify(Host, Slip);
}

Error adoptFortran(Module &Carrier) {
  const char *Path = std::getenv(fortran::DeviceSourceVariable);
  if (!Path || !Carrier.getModuleFlag("openmp-device"))
    return Error::success();
  SMDiagnostic Problem;
  std::unique_ptr<Module> Source = parseIRFile(Path, Problem, Carrier.getContext());
  if (!Source)
    return createStringError(Twine(Path) + ": " + Problem.getMessage());
  if (Error Failure = adoptDeviceSource(Carrier, std::move(Source)))
    return Failure;
  if (Carrier.getTargetTriple().isNVPTX()) {
    moveArraysToStack(Carrier);
    readForGpu(Carrier);
  } else {
    readForCpu(Carrier);
  }
  return verify(Carrier, Slip);
}

} // namespace ferry::flang
