#include "plugins/level_zero/Build.h"

#include "base/DiskCache.h"
#include "base/Environment.h"
#include "base/Failure.h"
#include "base/Warning.h"

#include "llvm/ADT/StringExtras.h"

namespace ferry::plugins::ze {
namespace {

template <typename Type> std::string_view bytesOf(const Type &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

/// On one line, and each line once: Intel's compiler repeats itself for each kernel and each try.
std::string condense(llvm::StringRef Log) {
  std::vector<llvm::StringRef> Lines;
  for (llvm::StringRef Line : llvm::split(Log, '\n'))
    if (!Line.trim().empty() && !llvm::is_contained(Lines, Line.trim()))
      Lines.push_back(Line.trim());
  return Lines.empty() ? "it left no log" : llvm::join(Lines, " | ");
}

class Builder {
public:
  Builder(const ferry_device &Device, ModuleHandle &Module) : Device(Device), Module(Module) {}

  bool loadNative(std::string_view Code) {
    return createModule(ZE_MODULE_FORMAT_NATIVE, Code, nullptr) == ZE_RESULT_SUCCESS;
  }

  /// Says so if the program has native code, but none that serves.
  bool loadEmbedded(const std::vector<abi::SpirvRecord> &Natives) {
    const Gpu &Target = Device.Target;
    std::vector<llvm::StringRef> Names;
    for (const abi::SpirvRecord &Native : Natives) {
      if (!Target.differsFrom(Native.Name) && loadNative(Native.Data))
        return true;
      Names.emplace_back(Native.Name);
    }
    if (!Names.empty())
      printWarningOnce(
          "the program's native code, for " + llvm::join(Names, ", ") + ", does not suit " +
          Target.General.name + " and its driver, so the SPIR-V is compiled instead; link " +
          "with -Xs \"-device " + Target.architecture() + "\" and that driver's ocloc");
    return false;
  }

  ferry_status loadCachedOrCompile(std::string_view Spirv) {
    DiskCache Cache = DiskCache::fromEnvironment();
    if (!Cache.isOn())
      return compile(Spirv);
    const Gpu &Target = Device.Target;
    // A card that spreads kernels over its tiles needs other code than one tile does. The
    // driver's UUID is of no use: Intel's holds the time at which it started.
    CacheKey Key{"level-zero",
                 Target.General.name,
                 bytesOf(Target.DriverFacts.driverVersion),
                 bytesOf(Target.General.deviceId),
                 bytesOf(Target.General.numSlices),
                 bytesOf(Target.Modules.flags),
                 Options,
                 Spirv};
    std::optional<ferry_status> Compiled;
    auto Compile = [&] {
      Compiled = compile(Spirv);
      return nativeCode();
    };
    std::optional<std::string> Cached = Cache.findOrMake(Key, Compile);
    if (!Compiled && !(Cached && loadNative(*Cached)))
      if (std::optional<std::string> Fresh = Compile())
        Cache.store(Key, *Fresh);
    return Compiled.value_or(FERRY_OK);
  }

private:
  ze_result_t createModule(ze_module_format_t Format, std::string_view Code,
                           ze_module_build_log_handle_t *Log) {
    ze_module_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                            .format = Format,
                            .inputSize = Code.size(),
                            .pInputModule = reinterpret_cast<const uint8_t *>(Code.data()),
                            .pBuildFlags = Options.c_str()};
    return create(Module, [&](ze_module_handle_t *Handle) {
      return Api.zeModuleCreate(Device.Context.get(), Device.Target.Handle, &Wanted, Handle, Log);
    });
  }

  ferry_status compile(std::string_view Spirv) {
    ze_module_build_log_handle_t Log = nullptr;
    ze_result_t Result = createModule(ZE_MODULE_FORMAT_IL_SPIRV, Spirv, &Log);
    Owned<ze_module_build_log_handle_t, &LoaderFunctions::zeModuleBuildLogDestroy> LogOwner(Log);
    if (Result != ZE_RESULT_ERROR_MODULE_BUILD_FAILURE &&
        Result != ZE_RESULT_ERROR_MODULE_LINK_FAILURE)
      return check(Result, "compile the image");
    std::string Text = Log ? fetch<char>(Api.zeModuleBuildLogGetString, Log) : "";
    return fail(FERRY_FAILED, "the driver cannot compile the image's SPIR-V; %s. Its log: %s",
                OwnOptions.empty() ? "try a newer driver"
                                   : "check LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS",
                condense(Text.c_str()).c_str());
  }

  std::optional<std::string> nativeCode() const {
    std::string Code = Module ? fetch<uint8_t>(Api.zeModuleGetNativeBinary, Module.get()) : "";
    return Code.empty() ? std::nullopt : std::optional(Code);
  }

  /// Asks for a size, and then for that many bytes. Empty on failure.
  template <typename Byte, typename Function, typename Handle>
  static std::string fetch(Function Callee, Handle Object) {
    size_t Size = 0;
    if (Callee(Object, &Size, nullptr) != ZE_RESULT_SUCCESS)
      return {};
    std::string Bytes(Size, '\0');
    return Callee(Object, &Size, reinterpret_cast<Byte *>(Bytes.data())) ? "" : Bytes;
  }

  const ferry_device &Device;
  ModuleHandle &Module;
  const std::string OwnOptions = settingText("LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS");
  const std::string Options = abi::SpirvBuildOptions + (" " + OwnOptions);
};

} // namespace

ferry_status buildModule(const ferry_device &Device, const Image &Code, ModuleHandle &Into) {
  Builder Build(Device, Into);
  return Build.loadEmbedded(Code.Natives) ? FERRY_OK : Build.loadCachedOrCompile(Code.Spirv);
}

} // namespace ferry::plugins::ze
