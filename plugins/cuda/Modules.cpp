/// \file
/// Loads images, and finds their kernels and variables.
#include "base/Bitcode.h"
#include "base/Failure.h"
#include "base/PtxView.h"
#include "base/Sized.h"
#include "plugins/cuda/Images.h"
#include "plugins/cuda/Inquiry.h"
#include "plugins/cuda/Objects.h"

namespace ferry::plugins::cuda {
namespace {

ferry_status rateImage(int32_t Index, const void *Image, size_t Size, int32_t *Rank) {
  Inquiry Gpu(Index);
  int Sm = Gpu.sm();
  if (ferry_status Status = Gpu.status())
    return Status;
  return rate({static_cast<const char *>(Image), Size}, {Sm, Driver.Version}, Rank);
}

/// The driver compiles it, through a disk cache of its own.
ferry_status loadPtx(ferry_module &Module, const std::string &Text) {
  std::array<char, 512> Log{};
  std::array Options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void *, 2> Values = {Log.data(), toPointer(Log.size() - 1)};
  CUresult Result = call(Module.Device->Primary, Driver.cuModuleLoadDataEx, &Module.Handle,
                         Text.c_str(), Options.size(), Options.data(), Values.data());
  if (Result != CUDA_ERROR_INVALID_PTX)
    return check(Result, "compile the image's PTX");
  std::ranges::replace(Log, '\n', ' ');
  return fail(FERRY_FAILED,
              "the NVIDIA driver rejects the image's PTX (%s); compile with --ferry-code=cubin to "
              "see such errors when linking",
              Log.data());
}

ferry_status loadImage(ferry_device *Device, const void *Image, size_t Size, ferry_module **Out) {
  // The driver takes no size, so it must see only what has been checked.
  if (int32_t Rank = 0; ferry_status Status = rateImage(Device->Index, Image, Size, &Rank))
    return Status;
  std::string_view Bytes(static_cast<const char *>(Image), Size);
  if (isNvptxBitcode(Bytes))
    return fail(FERRY_UNSUPPORTED, "the image is bitcode, where a cubin or PTX is needed");
  auto Module = std::make_unique<ferry_module>();
  Module->Device = Device;
  Module->Prints = prints(Bytes);
  std::optional<PtxView> Ptx = PtxView::open(Bytes);
  ferry_status Status =
      Ptx ? loadPtx(*Module, std::string(Ptx->text()))
          : check(call(Device->Primary, Driver.cuModuleLoadData, &Module->Handle, Image),
                  "load the image");
  if (Status == FERRY_OK)
    *Out = Module.release();
  return Status;
}

ferry_status unloadImage(ferry_module *Module) {
  std::unique_ptr<ferry_module> Owner(Module);
  return checkRelease(call(Module->Device->Primary, Driver.cuModuleUnload, Module->Handle),
                      "unload the image");
}

ferry_status findGlobal(ferry_module *Module, const char *Name, void **Address, size_t *Size) {
  CUdeviceptr Global = 0;
  CUresult Result = call(Module->Device->Primary, Driver.cuModuleGetGlobal_v2, &Global, Size,
                         Module->Handle, Name);
  if (Result == CUDA_ERROR_NOT_FOUND)
    return fail(FERRY_NOT_FOUND, "the image has no variable '%s'", Name);
  *Address = toPointer(Global);
  return check(Result, "find a variable");
}

ferry_status findKernel(ferry_module *Module, const char *Name, ferry_kernel **Kernel) {
  CUfunction Function = nullptr;
  CUresult Result =
      call(Module->Device->Primary, Driver.cuModuleGetFunction, &Function, Module->Handle, Name);
  if (Result == CUDA_ERROR_NOT_FOUND)
    return fail(FERRY_NOT_FOUND, "the image has no kernel '%s'", Name);
  if (Result != CUDA_SUCCESS)
    return explain(Result, "load a kernel");
  std::lock_guard Guard(Module->Lock);
  *Kernel = &Module->Kernels.try_emplace(Function, Function, Module).first->second;
  return FERRY_OK;
}

ferry_status readAttribute(const ferry_kernel &Kernel, CUfunction_attribute Attribute,
                           uint32_t *Out) {
  int Value = 0;
  CUresult Result = call(Kernel.Module->Device->Primary, Driver.cuFuncGetAttribute, &Value,
                         Attribute, Kernel.Handle);
  *Out = Value;
  return check(Result, "query a kernel");
}

ferry_status maxThreads(ferry_kernel *Kernel, uint32_t *Threads) {
  return readAttribute(*Kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Threads);
}

ferry_status describeKernel(ferry_kernel *Kernel, ferry_kernel_info *Out) {
  const ferry_device &Device = *Kernel->Module->Device;
  ferry_kernel_info Info{};
  for (auto [Field, Attribute] : {std::pair(&Info.Registers, CU_FUNC_ATTRIBUTE_NUM_REGS),
                                  {&Info.LocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES},
                                  {&Info.SharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES}})
    if (ferry_status Status = readAttribute(*Kernel, Attribute, Field))
      return Status;
  Inquiry Gpu(Device.Index);
  Info.MaxThreadsPerMultiprocessor =
      Gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  fillSized(Out, Info);
  return Gpu.status();
}

ferry_status residentTeams(ferry_kernel *Kernel, uint32_t Threads, uint32_t SharedBytes,
                           uint32_t *Teams) {
  if (ferry_status Status = allowSharedBytes(Kernel, SharedBytes))
    return Status;
  const ferry_device &Device = *Kernel->Module->Device;
  int PerMultiprocessor = 0;
  if (CUresult Result = call(Device.Primary, Driver.cuOccupancyMaxActiveBlocksPerMultiprocessor,
                             &PerMultiprocessor, Kernel->Handle, Threads, SharedBytes))
    return explain(Result, "query a kernel's occupancy");
  Inquiry Gpu(Device.Index);
  *Teams = PerMultiprocessor * Gpu.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return Gpu.status();
}

} // namespace

ferry_status raiseSharedBytes(ferry_kernel *Kernel, uint32_t Bytes) {
  std::lock_guard Guard(Kernel->Module->Lock);
  if (Bytes <= Kernel->SharedBytes)
    return FERRY_OK;
  CUresult Result = call(Kernel->Module->Device->Primary, Driver.cuFuncSetAttribute, Kernel->Handle,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(Bytes));
  if (Result == CUDA_ERROR_INVALID_VALUE)
    return fail(FERRY_UNSUPPORTED,
                "the GPU cannot give a team %u bytes of dynamic shared memory; ask for less",
                Bytes);
  if (Result == CUDA_SUCCESS)
    Kernel->SharedBytes = Bytes;
  return check(Result, "reserve shared memory");
}

void addModuleFunctions(ferry_plugin &Table) {
  Table.rateImage = rateImage;
  Table.loadImage = loadImage;
  Table.unloadImage = unloadImage;
  Table.findGlobal = findGlobal;
  Table.findKernel = findKernel;
  Table.maxThreads = maxThreads;
  Table.describeKernel = describeKernel;
  Table.residentTeams = residentTeams;
}

} // namespace ferry::plugins::cuda
