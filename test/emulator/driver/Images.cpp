/// \file
/// The fake driver's Executor. For an image, it finds the bitcode that -gpu=keepgpu has left beside
/// the program, and loads a translation of it.
#include "test/emulator/driver/Launch.h"
#include "test/emulator/driver/Memory.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <span>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ferry::emulator {
namespace {

using std::filesystem::path;

struct KernelCode {
  const Contents *Module;
  const Kernel *Code;
};

struct Translation {
  Translation() = default;
  Translation(const Translation &) = delete;
  Translation &operator=(const Translation &) = delete;
  ~Translation() {
    if (Library)
      dlclose(Library);
  }

  void *Library = nullptr;
  std::deque<KernelCode> Kernels;
};

CUresult refuse(const std::string &Problem) {
  std::fprintf(stderr, "gpu-emulator: %s\n", Problem.c_str());
  return CUDA_ERROR_INVALID_IMAGE;
}

/// The executable or shared library that holds these bytes, or an empty path.
path ownerOf(std::string_view Image) {
  std::pair<std::string_view, path> Search{Image, {}};
  dl_iterate_phdr(
      [](dl_phdr_info *Object, size_t, void *Data) {
        auto &[Wanted, Found] = *static_cast<decltype(Search) *>(Data);
        for (const ElfW(Phdr) &Segment : std::span(Object->dlpi_phdr, Object->dlpi_phnum))
          if (Segment.p_type == PT_LOAD && (Segment.p_flags & (PF_R | PF_W)) == PF_R &&
              memmem(reinterpret_cast<void *>(Object->dlpi_addr + Segment.p_vaddr),
                     Segment.p_filesz, Wanted.data(), Wanted.size()))
            Found = std::filesystem::canonical(*Object->dlpi_name ? Object->dlpi_name
                                                                  : "/proc/self/exe");
        return Found.empty() ? 0 : 1;
      },
      &Search);
  return Search.second;
}

/// Does nothing if Output is newer than both the bitcode and the translator.
bool translate(const path &Bitcode, const path &Output) {
  const path Program = path(fake::setting("GPU_EMULATOR", "")) / "ferry-translate";
  std::error_code Missing;
  if (last_write_time(Output, Missing) >
      std::max(last_write_time(Bitcode), last_write_time(Program, Missing)))
    return true;
  const char *Command[] = {Program.c_str(), Bitcode.c_str(), Output.c_str(), nullptr};
  pid_t Child = 0;
  int Status = 1;
  return posix_spawn(&Child, Command[0], nullptr, nullptr, const_cast<char **>(Command), environ) ==
             0 &&
         waitpid(Child, &Status, 0) == Child && Status == 0;
}

/// Loads a copy under a name of its own, so that each module has its own globals.
void *openCopy(const path &Library) {
  static unsigned Count;
  const path Copy =
      Library.string() + "." + std::to_string(getpid()) + "." + std::to_string(++Count);
  copy_file(Library, Copy, std::filesystem::copy_options::overwrite_existing);
  void *Handle = dlopen(Copy.c_str(), RTLD_NOW);
  remove(Copy);
  return Handle;
}

CUresult load(CUmod_st &Module, std::string_view Image) {
  const path Owner = ownerOf(Image), Bitcode = Owner.string() + ".sm_90.bc";
  if (Owner.empty())
    return refuse(
        "the image is no part of a program's file, as after a JIT; link with a cubin or PTX");
  if (!exists(Bitcode))
    return refuse("there is no " + Bitcode.string() +
                  "; link with --offload-arch=sm_90 -gpu=keepgpu");
  const path Library = Bitcode.string() + ".emulated";
  if (!translate(Bitcode, Library))
    return refuse("cannot translate " + Bitcode.string());
  auto Loaded = std::make_shared<Translation>();
  Loaded->Library = openCopy(Library);
  const auto *All = Loaded->Library
                        ? static_cast<const Contents *>(dlsym(Loaded->Library, ContentsName))
                        : nullptr;
  if (!All)
    return refuse(dlerror());

  for (const Kernel &Each : std::span(All->Kernels, All->KernelCount))
    if (auto Found = Module.Kernels.find(Each.Name); Found != Module.Kernels.end())
      Found->second.Code = &Loaded->Kernels.emplace_back(KernelCode{All, &Each});
  if (Loaded->Kernels.size() != Module.Kernels.size())
    return refuse(Bitcode.string() + " is from another link than the program; link it again");
  for (const auto &[Name, Memory] : std::span(All->Globals, All->GlobalCount))
    if (const auto Address = reinterpret_cast<CUdeviceptr>(Memory.Begin); *Name) {
      Module.Globals.try_emplace(Name, Address, Memory.Bytes);
      fake::machine().Blocks[Address] = {Module.Context, fake::Memory::Global, Memory.Begin,
                                         Memory.Bytes};
    }
  Module.Code = std::move(Loaded);
  return CUDA_SUCCESS;
}

CUresult run(const CUfunc_st &Function, const fake::Grid &Size, void **Arguments) {
  const auto &[Module, Code] = *static_cast<const KernelCode *>(Function.Code);
  const uint64_t Bytes = Code->FirstArgumentBytes;
  beginAccesses(*Module, {Bytes ? static_cast<char *>(Arguments[0]) : nullptr, Bytes},
                Size.SharedBytes);
  return runGrid(*Code, Size, Arguments);
}

} // namespace
} // namespace ferry::emulator

/// Grids that fill the GPU stay small, and still have more blocks than one group of a reduction.
const fake::Executor fake::Emulator{ferry::emulator::load, ferry::emulator::run,
                                    /*Multiprocessors=*/3};
