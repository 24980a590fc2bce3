/// \file
/// The functions that Clang's code and libomp call.
#ifndef FERRY_API_EXPORTS_H
#define FERRY_API_EXPORTS_H

#include "abi/ClangAbi.h"
#include "libomptarget/process/Export.h"

#include <cstddef>

FERRY_EXPORT void __tgt_register_lib(const ferry::clang::Descriptor *Source);
FERRY_EXPORT void __tgt_unregister_lib(const ferry::clang::Descriptor *Source);
FERRY_EXPORT int __tgt_get_num_devices();

/// Returns 0 if the region ran; otherwise the caller runs it on the host.
FERRY_EXPORT int __tgt_target_kernel(const ferry::clang::Location *Where, int64_t Device,
                                     int32_t Teams, int32_t Threads, const void *RegionId,
                                     const ferry::clang::KernelArguments *Arguments);

using FerryDataCall = void(const ferry::clang::Location *Where, int64_t Device, int32_t Count,
                           void **Bases, void **Begins, const int64_t *Sizes, const uint64_t *Types,
                           const char *const *Names, void *const *Mappers);
FERRY_EXPORT FerryDataCall __tgt_target_data_begin_mapper;
FERRY_EXPORT FerryDataCall __tgt_target_data_end_mapper;
FERRY_EXPORT FerryDataCall __tgt_target_data_update_mapper;

FERRY_EXPORT int64_t __tgt_mapper_num_components(void *Handle);
FERRY_EXPORT void __tgt_push_mapper_component(void *Handle, void *Base, void *Begin, int64_t Size,
                                              uint64_t Type, const char *Name);

FERRY_EXPORT void *omp_target_alloc(size_t Size, int Device);
FERRY_EXPORT void omp_target_free(void *Address, int Device);
FERRY_EXPORT int omp_target_is_present(const void *Address, int Device);
FERRY_EXPORT int omp_target_is_accessible(const void *Address, size_t Size, int Device);
FERRY_EXPORT void *omp_get_mapped_ptr(const void *Address, int Device);
FERRY_EXPORT int omp_target_associate_ptr(const void *Host, const void *OnDevice, size_t Size,
                                          size_t DeviceOffset, int Device);
FERRY_EXPORT int omp_target_disassociate_ptr(const void *Host, int Device);
FERRY_EXPORT void *omp_target_memset(void *Address, int Value, size_t Size, int Device);
FERRY_EXPORT int omp_target_memcpy(void *To, const void *From, size_t Size, size_t ToOffset,
                                   size_t FromOffset, int ToDevice, int FromDevice);
FERRY_EXPORT int omp_target_memcpy_rect(void *To, const void *From, size_t ElementSize, int Rank,
                                        const size_t *Volume, const size_t *ToOffsets,
                                        const size_t *FromOffsets, const size_t *ToDimensions,
                                        const size_t *FromDimensions, int ToDevice, int FromDevice);

#endif // FERRY_API_EXPORTS_H
