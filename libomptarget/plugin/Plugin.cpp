#include "libomptarget/plugin/Plugin.h"

#include <array>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <unistd.h>

namespace ferry {
namespace {

constexpr char Remedy[] = "; install the host library and its plugins from one build";

std::string findLibraryFolder() {
  Dl_info Self{};
  if (dladdr(reinterpret_cast<void *>(&findLibraryFolder), &Self) == 0)
    return ".";
  const std::unique_ptr<char, decltype(&std::free)> Real(realpath(Self.dli_fname, nullptr),
                                                         &std::free);
  return llvm::StringRef(Real ? Real.get() : Self.dli_fname).rsplit('/').first.str();
}

/// The loader's path may be relative, so it is resolved before the program can change directory.
[[gnu::constructor]] void rememberLibraryFolder() { libraryFolder(); }

ErrorKind kindOf(ferry_status Status) {
  switch (Status) {
  case FERRY_OUT_OF_MEMORY:
    return ErrorKind::OutOfMemory;
  case FERRY_NOT_FOUND:
    return ErrorKind::NotFound;
  case FERRY_UNSUPPORTED:
    return ErrorKind::Unsupported;
  case FERRY_KERNEL_FAULT:
    return ErrorKind::KernelFault;
  default:
    return ErrorKind::Failed;
  }
}

} // namespace

const std::string &libraryFolder() {
  static const std::string &Folder = *new std::string(findLibraryFolder());
  return Folder;
}

llvm::Expected<Plugin> Plugin::load(llvm::StringRef Name) {
  return loadFile(libraryFolder() + "/ferry/libferry-" + Name.lower() + ".so");
}

llvm::Expected<Plugin> Plugin::loadFile(const std::string &Path) {
  if (access(Path.c_str(), F_OK) != 0)
    return makeError(ErrorKind::NotFound, "the plugin " + Path + " is not installed");
  void *Library = dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    return makeError(llvm::Twine("cannot load a plugin: ") + dlerror());

  auto *GetTable =
      reinterpret_cast<decltype(&ferry_get_plugin)>(dlsym(Library, "ferry_get_plugin"));
  const ferry_plugin *Table = GetTable ? GetTable() : nullptr;
  if (!Table)
    return makeError(Path + " is not a Ferry plugin" + Remedy);
  llvm::Expected<Plugin> Result = fromTable(*Table);
  if (!Result)
    return withContext(Result.takeError(), "cannot use " + Path);
  return Result;
}

llvm::Expected<Plugin> Plugin::fromTable(const ferry_plugin &Table) {
  if (Table.Version != FERRY_PLUGIN_VERSION)
    return makeError("the plugin has version " + llvm::Twine(Table.Version) + ", not " +
                     llvm::Twine(FERRY_PLUGIN_VERSION) + Remedy);
  if (Table.Size < sizeof(ferry_plugin))
    return makeError(llvm::Twine("the plugin is older than the host library") + Remedy);
  return Plugin(Table);
}

llvm::Error Plugin::toError(ferry_status Status) const {
  const llvm::StringRef Cause = Table->lastError();
  if (Cause.empty())
    return makeError(kindOf(Status), "the " + name() + " plugin failed without giving a cause");
  return makeError(kindOf(Status), Cause);
}

llvm::Expected<int32_t> Plugin::discover() const {
  int32_t Count = 0;
  const ferry_status Status = Table->discover(&Count);
  if (Status == FERRY_NOT_FOUND)
    return 0;
  if (llvm::Error Err = check(Status))
    return Err;
  return Count;
}

llvm::Expected<ferry_device_info> Plugin::describe(int32_t Index) const {
  ferry_device_info Info{.Size = sizeof(ferry_device_info)};
  if (llvm::Error Err = check(Table->describe(Index, &Info)))
    return Err;
  return Info;
}

llvm::Expected<std::string> Plugin::identify(int32_t Index) const {
  std::array<char, 128> Name{};
  if (llvm::Error Err = check(Table->identify(Index, Name.data(), Name.size())))
    return Err;
  return Name.data();
}

llvm::Expected<int32_t> Plugin::rateImage(int32_t Index, const void *Image, size_t Size) const {
  int32_t Rank = 0;
  if (llvm::Error Err = check(Table->rateImage(Index, Image, Size, &Rank)))
    return Err;
  return Rank;
}

} // namespace ferry
