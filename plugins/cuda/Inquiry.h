/// \file
/// Facts about a GPU that need no context.
#ifndef FERRY_PLUGINS_CUDA_INQUIRY_H
#define FERRY_PLUGINS_CUDA_INQUIRY_H

#include "plugins/cuda/Driver.h"

namespace ferry::plugins::cuda {

/// Asks the driver about one GPU, and keeps the first failure.
class Inquiry {
public:
  explicit Inquiry(int32_t Index) { note(Driver.cuDeviceGet(&Handle, Index)); }

  uint32_t attribute(CUdevice_attribute Attribute) {
    int Value = 0;
    note(Driver.cuDeviceGetAttribute(&Value, Attribute, Handle));
    return Value;
  }
  int sm() {
    return static_cast<int>(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  }
  size_t memoryBytes() {
    size_t Bytes = 0;
    note(Driver.cuDeviceTotalMem_v2(&Bytes, Handle));
    return Bytes;
  }
  void name(char *Name, int Size) { note(Driver.cuDeviceGetName(Name, Size, Handle)); }
  CUuuid uuid() {
    CUuuid Value{};
    note(Driver.cuDeviceGetUuid_v2(&Value, Handle));
    return Value;
  }
  /// Never FERRY_UNSUPPORTED, which from `rateImage` would be a verdict on the image.
  ferry_status status() const {
    const ferry_status Status = check(FirstFailure, "query the GPU");
    return Status == FERRY_UNSUPPORTED ? FERRY_FAILED : Status;
  }

private:
  void note(CUresult Result) {
    if (FirstFailure == CUDA_SUCCESS)
      FirstFailure = Result;
  }

  CUdevice Handle = 0;
  CUresult FirstFailure = CUDA_SUCCESS;
};

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_INQUIRY_H
