#include "compiler/driver/DefaultTargets.h"

#include "compiler/driver/Flags.h"
#include "compiler/driver/Targets.h"
#include "ferry/plugin.h"

#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>
#include <set>

namespace ferry {
namespace {

/// The architectures of the GPUs that the CUDA plugin sees; an error says why there are none.
llvm::Expected<std::set<std::string>> findGpuArchitectures(const Toolchain &Tools) {
  void *Library = dlopen((Tools.Prefix + "/lib/ferry/libferry-cuda.so").c_str(), RTLD_LAZY);
  void *Entry = Library ? dlsym(Library, "ferry_get_plugin") : nullptr;
  if (!Entry)
    return llvm::createStringError("this Ferry has no CUDA plugin");
  const ferry_plugin &Plugin = *reinterpret_cast<decltype(&ferry_get_plugin)>(Entry)();

  int32_t Count = 0;
  ferry_status Status = Plugin.discover(&Count);
  std::set<std::string> Architectures;
  for (int32_t Index = 0; Status == FERRY_OK && Index < Count; ++Index) {
    ferry_device_info Info{.Size = sizeof Info};
    Status = Plugin.describe(Index, &Info);
    Architectures.insert(Info.Architecture);
  }
  if (Status != FERRY_OK && Status != FERRY_NOT_FOUND)
    return llvm::createStringError(llvm::Twine(Plugin.lastError()));
  if (Status != FERRY_OK || Architectures.empty())
    return llvm::createStringError("no GPU was found");
  return Architectures;
}

} // namespace

std::string addDefaultTargets(const Toolchain &Tools, Options &Chosen) {
  auto Flag = [&] { return "--offload-arch=" + llvm::join(Chosen.Architectures, ","); };
  auto Architectures = findGpuArchitectures(Tools);
  if (Architectures) {
    for (const std::string &Name : *Architectures)
      Chosen.Architectures.push_back(nearestArchitecture(Tools, Name));
    return "this machine's GPUs (" + Flag() + ")";
  }
  std::string Cause = "), as " + llvm::toString(Architectures.takeError());
  if (Chosen.WantsGpu) {
    llvm::append_range(Chosen.Architectures, CommonArchitectures);
    return "several GPUs (" + Flag() + Cause;
  }
  Chosen.Triples = {CpuTriple};
  return "the CPU device (-fopenmp-targets=" + Chosen.Triples.front() + Cause;
}

} // namespace ferry
