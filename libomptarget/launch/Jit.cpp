#include "libomptarget/launch/Jit.h"

#include "abi/JitRequest.h"
#include "base/DiskCache.h"
#include "base/Files.h"
#include "libomptarget/plugin/Plugin.h"
#include "libomptarget/support/Settings.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <array>

namespace ferry {
namespace {

using Arguments = std::array<std::string, jit::ArgumentCount>;

/// Changes whenever ferry-jit would answer the same request differently.
constexpr std::string_view CacheTag = "bitcode to PTX, 3";

/// Empty if the setting names no file.
llvm::Expected<std::string> readFileNamedBy(llvm::StringRef Setting) {
  std::string Path = textSetting(Setting);
  std::string Contents;
  if (Path.empty())
    return Contents;
  if (llvm::Error Err = readWholeFile(Path).moveInto(Contents))
    return withContext(std::move(Err), "cannot read the file in " + Setting);
  if (Contents.empty())
    return makeError("the file in " + Setting + " is empty");
  return Contents;
}

Arguments argumentsFor(llvm::StringRef Architecture) {
  Arguments Call;
  Call[jit::Architecture] = Architecture;
  Call[jit::Level] = std::to_string(numberSetting("LIBOMPTARGET_JIT_OPT_LEVEL").value_or(3));
  if (!numberSetting("LIBOMPTARGET_JIT_SKIP_OPT").value_or(false))
    Call[jit::Passes] = "default<O" + Call[jit::Level] + ">";
  Call[jit::IrBefore] = textSetting("LIBOMPTARGET_JIT_PRE_OPT_IR_MODULE");
  Call[jit::IrAfter] = textSetting("LIBOMPTARGET_JIT_POST_OPT_IR_MODULE");
  return Call;
}

/// Goes by the output, since a program that handles SIGCHLD may take the exit status.
llvm::Expected<std::string> runCompiler(const Arguments &Call, const std::string &Log) {
  std::string Why;
  llvm::sys::ExecuteAndWait(Call[jit::Program], llvm::to_vector_of<llvm::StringRef>(Call),
                            std::nullopt, {"", Log, Log}, 0, 0, &Why);
  if (llvm::sys::fs::exists(Call[jit::Output]))
    return readWholeFile(Call[jit::Output]);
  std::string Said = llvm::expectedToOptional(readWholeFile(Log)).value_or("");
  return makeError(Said.empty() ? Why : llvm::StringRef(Said).split('\n').first);
}

/// The oldest LLVM that can read the IR is the one that made it, if that is installed.
llvm::Expected<std::string> tryEachCompiler(Arguments Call, llvm::StringRef Folder) {
  std::vector<std::string> Failures;
  for (int Version : {FERRY_JIT_VERSIONS}) {
    std::string Name = std::to_string(Version);
    Call[jit::Program] = libraryFolder() + "/ferry/clang-" + Name + "/ferry-jit";
    llvm::Expected<std::string> Ptx = runCompiler(Call, (Folder + "/messages-" + Name).str());
    if (Ptx)
      return Ptx;
    Failures.push_back("with LLVM " + Name + ", " + llvm::toString(Ptx.takeError()));
  }
  return makeError("cannot compile its bitcode (" + llvm::join(Failures, "; ") +
                   "); install the libLLVM of the Clang that built the program, or build it "
                   "without -fopenmp-target-jit");
}

llvm::Expected<std::string> compile(llvm::StringRef Ir, Arguments Call) {
  constexpr llvm::StringLiteral NoRoom = "cannot write its bitcode to a temporary folder (TMPDIR)";
  llvm::SmallString<128> Folder;
  if (std::error_code Failure = llvm::sys::fs::createUniqueDirectory("ferry-jit", Folder))
    return withContext(llvm::errorCodeToError(Failure), NoRoom);
  llvm::scope_exit Remove([&] { std::ignore = llvm::sys::fs::remove_directories(Folder); });
  Call[jit::Input] = (Folder + "/image.bc").str();
  Call[jit::Output] = (Folder + "/image.ptx").str();
  if (llvm::Error Err = writeWholeFile(Call[jit::Input], Ir))
    return withContext(std::move(Err), NoRoom);
  return tryEachCompiler(Call, Folder);
}

llvm::Expected<std::string> compileThroughCache(llvm::StringRef Ir, const Arguments &Call) {
  CacheKey Key = {CacheTag, Call[jit::Architecture], Call[jit::Level], Call[jit::Passes], Ir};
  std::string Failure;
  std::optional<std::string> Ptx =
      DiskCache::fromEnvironment().findOrMake(Key, [&]() -> std::optional<std::string> {
        llvm::Expected<std::string> Made = compile(Ir, Call);
        if (Made)
          return std::move(*Made);
        Failure = llvm::toString(Made.takeError());
        return std::nullopt;
      });
  if (!Ptx)
    return makeError(Failure);
  return std::move(*Ptx);
}

} // namespace

llvm::Expected<std::string> compileBitcode(llvm::StringRef Bitcode, llvm::StringRef Architecture) {
  llvm::Expected<std::string> Object = readFileNamedBy("LIBOMPTARGET_JIT_REPLACEMENT_OBJECT");
  if (!Object || !Object->empty())
    return Object;
  llvm::Expected<std::string> Other = readFileNamedBy("LIBOMPTARGET_JIT_REPLACEMENT_MODULE");
  if (!Other)
    return Other;
  llvm::StringRef Ir = Other->empty() ? Bitcode : *Other;

  Arguments Call = argumentsFor(Architecture);
  bool SavesIr = !Call[jit::IrBefore].empty() || !Call[jit::IrAfter].empty();
  if (SavesIr || textSetting("CUDA_CACHE_DISABLE") == "1")
    return compile(Ir, Call);
  return compileThroughCache(Ir, Call);
}

} // namespace ferry
