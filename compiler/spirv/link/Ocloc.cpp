#include "compiler/spirv/link/Ocloc.h"

#include "abi/SpirvImage.h"
#include "base/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ferry {
namespace {

struct OclocOptions {
  std::vector<std::string> Devices;
  std::string Build = abi::SpirvBuildOptions;
  std::vector<std::string> Others;
};

OclocOptions readOptions(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  OclocOptions Found;
  for (size_t I = 0; I < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (Word == "-device" && I + 1 < Words.size()) {
      std::string List = Words[++I];
      while (List.ends_with(',') && I + 1 < Words.size())
        List += Words[++I];
      for (StringRef Device : split(List, ','))
        Found.Devices.push_back(Device.trim().lower());
    } else if (Word == "-options" && I + 1 < Words.size()) {
      Found.Build += std::string(" ") + Words[++I];
    } else {
      Found.Others.push_back(Word.str());
    }
  }
  return Found;
}

std::string contentOf(const Twine &Path) {
  return expectedToOptional(readWholeFile(Path)).value_or("");
}

Expected<std::string> runOcloc(StringRef Ocloc, const std::string &Folder,
                               const OclocOptions &Options, size_t Number) {
  const std::string &Device = Options.Devices[Number];
  std::string Input = Folder + "/module.spv", Name = "native" + std::to_string(Number);
  std::string Output = Folder + "/" + Name, Log = Output + ".log";
  SmallVector<StringRef> Command{Ocloc,         "compile",          "-spirv_input", "-file",
                                 Input,         "-device",          Device,         "-options",
                                 Options.Build, "-out_dir",         Folder,         "-output",
                                 Name,          "-output_no_suffix"};
  append_range(Command, Options.Others);
  int Status = sys::ExecuteAndWait(Ocloc, Command, std::nullopt, {"", Log, Log});
  // Newer releases add a suffix all the same.
  std::string Code = contentOf(sys::fs::exists(Output) ? Output : Output + ".bin");
  if (Status != 0 || Code.empty())
    return createStringError("ocloc cannot compile this program for the device '" + Device +
                             "'. It said:\n" + StringRef(contentOf(Log)).rtrim());
  return Code;
}

} // namespace

Expected<std::vector<NativeCode>> compileAheadOfTime(StringRef Spirv, StringRef Text) {
  OclocOptions Options = readOptions(Text);
  if (Options.Devices.empty())
    return createStringError("spir64_gen needs the GPU to compile for, as in -Xs \"-device pvc\"");
  ErrorOr<std::string> Ocloc = sys::findProgramByName("ocloc");
  if (!Ocloc)
    return createStringError("spir64_gen needs Intel's ocloc in PATH; install it, or use "
                             "-fopenmp-targets=spir64 to compile when the program runs");

  std::vector<NativeCode> Results;
  auto CompileIn = [&](const std::string &Folder) -> Error {
    if (Error Failure = writeWholeFile(Folder + "/module.spv", Spirv))
      return Failure;
    for (const std::string &Device : Options.Devices) {
      Expected<std::string> Code = runOcloc(*Ocloc, Folder, Options, Results.size());
      if (!Code)
        return Code.takeError();
      Results.push_back({Device, std::move(*Code)});
    }
    return Error::success();
  };
  if (Error Failure = withScratchFolder(CompileIn))
    return Failure;
  return Results;
}

} // namespace ferry
