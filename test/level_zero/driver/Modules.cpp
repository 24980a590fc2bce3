#include "test/level_zero/driver/Modules.h"

#include "test/level_zero/driver/Binary.h"
#include "test/level_zero/driver/Memory.h"

#include <mutex>
#include <thread>

using namespace ferry::test::ze;

struct _ze_module_build_log_handle_t {
  std::string Text;
};

struct _ze_module_handle_t {
  ~_ze_module_handle_t() {
    require(Kernels == 0, "a module was destroyed before its kernels");
    for (const auto &[Name, Range] : Variables)
      removeBlock(Range.first);
    if (!Program.empty())
      askExecutor(Request::Release, {Program});
  }

  ze_device_handle_t Device = nullptr;
  Binary Code;
  Interface Contents;
  std::string Program; ///< The executor's handle.
  std::atomic<int> Kernels = 0;
  std::mutex Lock; ///< Guards Variables.
  std::map<std::string, std::pair<void *, size_t>> Variables;
};

struct _ze_kernel_handle_t {
  ~_ze_kernel_handle_t() { --Module->Kernels; }

  ze_module_handle_t Module;
  std::string Name;
  std::string Kinds; ///< A letter for each parameter.
  Message Arguments;
  std::array<size_t, 3> GroupSize{};
  ze_kernel_indirect_access_flags_t IndirectAccess = 0;
};

namespace ferry::test::ze {
namespace {

/// With no executor to lay variables out, each gets this much.
constexpr size_t StandInVariableBytes = 4096;

void takeBuildTime() {
  static std::atomic<int> Begun = 0;
  ++Begun;
  Begun.notify_all();
  for (int Seen = Begun; Seen < std::stoi(variable("ZE_TEST_TOGETHER", "0")); Seen = Begun)
    Begun.wait(Seen);
  std::this_thread::sleep_for(
      std::chrono::milliseconds(std::stoi(variable("ZE_TEST_BUILD_MS", "0"))));
}

/// Returns the text of an error, or nothing.
std::string build(_ze_module_handle_t &Module) {
  std::optional<Interface> Contents = readInterface(Module.Code.Spirv);
  if (!Contents)
    return "error: the module is not SPIR-V";
  Module.Contents = *Contents;
  if (Contents->UsesDouble && !model().HasDouble)
    return "error: double is not supported on this device";
  if (!hasExecutor())
    return {};
  Reply Answer = askExecutor(Request::Build, {Module.Code.Spirv, Module.Code.ForExecutor});
  if (Answer.Error.empty()) {
    Module.Program = Answer.Fields[0];
    Module.Code.ForExecutor = Answer.Fields[1];
  }
  return Answer.Error;
}

ze_result_t createModule(ze_context_handle_t, ze_device_handle_t Device,
                         const ze_module_desc_t *Wanted, ze_module_handle_t *Out,
                         ze_module_build_log_handle_t *Log) {
  if (Log)
    *Log = new _ze_module_build_log_handle_t;
  std::string_view Input(reinterpret_cast<const char *>(Wanted->pInputModule), Wanted->inputSize);
  auto Module = std::make_unique<_ze_module_handle_t>(Device);
  if (Wanted->format == ZE_MODULE_FORMAT_IL_SPIRV) {
    require(std::strstr(Wanted->pBuildFlags, "-ze-take-global-address"),
            "a module was built without the names of its variables");
    Module->Code.Spirv = Input;
    takeBuildTime();
  } else if (std::optional<Binary> Native = readBinary(Input)) {
    Module->Code = *Native;
  } else {
    return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
  }
  std::string Error = build(*Module);
  if (Log)
    (*Log)->Text = Error;
  if (!Error.empty())
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  *Out = Module.release();
  return ZE_RESULT_SUCCESS;
}

ze_result_t giveBytes(std::string_view Bytes, size_t *Size, void *Into) {
  if (Into)
    Bytes.copy(static_cast<char *>(Into), *Size);
  *Size = Bytes.size();
  return ZE_RESULT_SUCCESS;
}

ze_result_t getLog(ze_module_build_log_handle_t Log, size_t *Size, char *Into) {
  return giveBytes(Log->Text + '\0', Size, Into);
}

ze_result_t getBinary(ze_module_handle_t Module, size_t *Size, uint8_t *Into) {
  return giveBytes(writeBinary(Module->Code), Size, Into);
}

std::pair<void *, size_t> placeVariable(const _ze_module_handle_t &Module, const char *Name) {
  if (!hasExecutor())
    return {allocateBlock(ZE_MEMORY_TYPE_DEVICE, Module.Device, StandInVariableBytes),
            StandInVariableBytes};
  Reply Answer = askExecutor(Request::FindGlobal, {Module.Program, Name});
  if (!Answer.Error.empty())
    return {};
  std::pair Range(unpack<void *>(Answer.Fields[0]), unpack<size_t>(Answer.Fields[1]));
  addVariable(Module.Device, Range.first, Range.second);
  return Range;
}

ze_result_t getGlobal(ze_module_handle_t Module, const char *Name, size_t *Size, void **Address) {
  if (!Module->Contents.Exports.contains(Name))
    return ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
  std::lock_guard Guard(Module->Lock);
  auto &Range = Module->Variables[Name];
  if (!Range.first)
    Range = placeVariable(*Module, Name);
  std::tie(*Address, *Size) = Range;
  if (IsLost)
    return ZE_RESULT_ERROR_DEVICE_LOST;
  return Range.first ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_GLOBAL_NAME;
}

ze_result_t createKernel(ze_module_handle_t Module, const ze_kernel_desc_t *Wanted,
                         ze_kernel_handle_t *Out) {
  auto Found = Module->Contents.Kernels.find(Wanted->pKernelName);
  if (Found == Module->Contents.Kernels.end())
    return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
  ++Module->Kernels;
  *Out =
      new _ze_kernel_handle_t{Module, Found->first, Found->second, Message(Found->second.size())};
  return ZE_RESULT_SUCCESS;
}

ze_result_t describeKernel(ze_kernel_handle_t Kernel, ze_kernel_properties_t *Facts) {
  *Facts = {.stype = Facts->stype,
            .pNext = Facts->pNext,
            .numKernelArgs = static_cast<uint32_t>(Kernel->Kinds.size()),
            .maxSubgroupSize = SubgroupSize,
            .maxNumSubgroups = MaxGroupSize / SubgroupSize};
  if (!hasExecutor())
    return ZE_RESULT_SUCCESS;
  Reply Answer = askExecutor(Request::Measure, {Kernel->Module->Program, Kernel->Name});
  if (IsLost)
    return ZE_RESULT_ERROR_DEVICE_LOST;
  require(Answer.Error.empty(), Answer.Error.c_str());
  Facts->localMemSize = unpack<uint64_t>(Answer.Fields[0]);
  Facts->privateMemSize = unpack<uint64_t>(Answer.Fields[1]);
  return Facts->localMemSize > MaxLocalBytes ? ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
                                             : ZE_RESULT_SUCCESS;
}

ze_result_t getKernelName(ze_kernel_handle_t Kernel, size_t *Size, char *Into) {
  return giveBytes(Kernel->Name + '\0', Size, Into);
}

ze_result_t setArgument(ze_kernel_handle_t Kernel, uint32_t Index, size_t Size, const void *Value) {
  if (Index >= Kernel->Kinds.size())
    return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
  std::string Bytes(static_cast<const char *>(Value), Size);
  if (Kernel->Kinds[Index] == PointerParameter) {
    if (Size != sizeof(void *))
      return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
    Place Where = locate(Kernel->Module->Device, unpack<void *>(Bytes), 1).Where;
    if (unpack<void *>(Bytes) && (Where == Place::Pageable || Where == Place::Invalid))
      return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  }
  Kernel->Arguments[Index] = Bytes;
  return ZE_RESULT_SUCCESS;
}

ze_result_t setGroupSize(ze_kernel_handle_t Kernel, size_t X, size_t Y, size_t Z) {
  if (X * Y * Z == 0 || X * Y * Z > MaxGroupSize)
    return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  Kernel->GroupSize = {X, Y, Z};
  return ZE_RESULT_SUCCESS;
}

ze_result_t setIndirectAccess(ze_kernel_handle_t Kernel, ze_kernel_indirect_access_flags_t Flags) {
  Kernel->IndirectAccess = Flags;
  return ZE_RESULT_SUCCESS;
}

} // namespace

Message describeLaunch(ze_kernel_handle_t Kernel, ze_device_handle_t Device,
                       const ze_group_count_t &Groups) {
  require(Kernel->Module->Device == Device, "a kernel was launched on another device");
  require(Kernel->GroupSize[0] != 0, "a kernel was launched without a group size");
  require(Kernel->IndirectAccess & ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
          "a kernel was launched without its blocks being resident");
  const auto &[X, Y, Z] = Kernel->GroupSize;
  Grid Shape{{X * Groups.groupCountX, Y * Groups.groupCountY, Z * Groups.groupCountZ},
             Kernel->GroupSize,
             Kernel->Module->Contents.Prints};
  Message Fields = {Kernel->Module->Program, Kernel->Name, pack(Shape), Kernel->Kinds};
  for (const std::string &Argument : Kernel->Arguments) {
    require(!Argument.empty(), "a kernel was launched with an argument unset");
    Fields.push_back(Argument);
  }
  return Fields;
}

void addModules(ze_dditable_t &Tables) {
  ZE_ENTRY(Module, Create, createModule);
  ZE_ENTRY(Module, Destroy, destroy);
  ZE_ENTRY(Module, GetNativeBinary, getBinary);
  ZE_ENTRY(Module, GetGlobalPointer, getGlobal);
  ZE_ENTRY(ModuleBuildLog, GetString, getLog);
  ZE_ENTRY(ModuleBuildLog, Destroy, destroy);
  ZE_ENTRY(Kernel, Create, createKernel);
  ZE_ENTRY(Kernel, Destroy, destroy);
  ZE_ENTRY(Kernel, GetProperties, describeKernel);
  ZE_ENTRY(Kernel, GetName, getKernelName);
  ZE_ENTRY(Kernel, SetArgumentValue, setArgument);
  ZE_ENTRY(Kernel, SetGroupSize, setGroupSize);
  ZE_ENTRY(Kernel, SetIndirectAccess, setIndirectAccess);
}

} // namespace ferry::test::ze
