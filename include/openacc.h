/// \file
/// OpenACC's runtime routines, on the devices and the mapping table that OpenMP uses. The current
/// device is OpenMP's default device. They work with -acc and without.
#ifndef FERRY_OPENACC_H
#define FERRY_OPENACC_H

#include <stddef.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum acc_device_t {
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 3, ///< Every device, numbered as OpenMP numbers them.
  acc_device_nvidia = 4,
  acc_device_radeon = 5, ///< There are never any.
  acc_device_current = 10,
  acc_device_intel = 16,
  acc_device_cpu = 17 ///< The CPU device, which has memory of its own, unlike the host.
} acc_device_t;

typedef enum acc_device_property_t {
  acc_property_memory = 1,
  acc_property_free_memory = 2, ///< Always 0, which stands for unknown.
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

#pragma GCC visibility push(default)

// Devices

int acc_get_num_devices(acc_device_t Type);
void acc_set_device_type(acc_device_t Type);
acc_device_t acc_get_device_type(void);
void acc_set_device_num(int Number, acc_device_t Type);
int acc_get_device_num(acc_device_t Type);
size_t acc_get_property(int Number, acc_device_t Type, acc_device_property_t Property);
const char *acc_get_property_string(int Number, acc_device_t Type, acc_device_property_t Property);
void acc_init(acc_device_t Type);
void acc_init_device(int Number, acc_device_t Type);
void acc_shutdown(acc_device_t Type);
void acc_shutdown_device(int Number, acc_device_t Type);

// Queues

int acc_async_test(int Queue);
int acc_async_test_device(int Queue, int Number);
int acc_async_test_all(void);
int acc_async_test_all_device(int Number);
void acc_wait(int Queue);
void acc_wait_device(int Queue, int Number);
void acc_wait_async(int Awaited, int Queue);
void acc_wait_device_async(int Awaited, int Queue, int Number);
void acc_wait_all(void);
void acc_wait_all_device(int Number);
void acc_wait_all_async(int Queue);
void acc_wait_all_device_async(int Queue, int Number);
int acc_wait_any(int Count, int Queues[]);
int acc_wait_any_device(int Count, int Queues[], int Number);
int acc_get_default_async(void);
void acc_set_default_async(int Queue);

// Data

void *acc_malloc(size_t Bytes);
void acc_free(void *OnDevice);
void *acc_copyin(void *Host, size_t Bytes);
void acc_copyin_async(void *Host, size_t Bytes, int Queue);
void *acc_create(void *Host, size_t Bytes);
void acc_create_async(void *Host, size_t Bytes, int Queue);
void acc_copyout(void *Host, size_t Bytes);
void acc_copyout_async(void *Host, size_t Bytes, int Queue);
void acc_copyout_finalize(void *Host, size_t Bytes);
void acc_copyout_finalize_async(void *Host, size_t Bytes, int Queue);
void acc_delete(void *Host, size_t Bytes);
void acc_delete_async(void *Host, size_t Bytes, int Queue);
void acc_delete_finalize(void *Host, size_t Bytes);
void acc_delete_finalize_async(void *Host, size_t Bytes, int Queue);
void acc_update_device(void *Host, size_t Bytes);
void acc_update_device_async(void *Host, size_t Bytes, int Queue);
void acc_update_self(void *Host, size_t Bytes);
void acc_update_self_async(void *Host, size_t Bytes, int Queue);
void acc_map_data(void *Host, void *OnDevice, size_t Bytes);
void acc_unmap_data(void *Host);
void *acc_deviceptr(void *Host);
void *acc_hostptr(void *OnDevice);
int acc_is_present(void *Host, size_t Bytes);
void acc_memcpy_to_device(void *To, void *From, size_t Bytes);
void acc_memcpy_to_device_async(void *To, void *From, size_t Bytes, int Queue);
void acc_memcpy_from_device(void *To, void *From, size_t Bytes);
void acc_memcpy_from_device_async(void *To, void *From, size_t Bytes, int Queue);
void acc_memcpy_device(void *To, void *From, size_t Bytes);
void acc_memcpy_device_async(void *To, void *From, size_t Bytes, int Queue);
/// To and From are host addresses of data that is present on the two devices.
void acc_memcpy_d2d(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber);
void acc_memcpy_d2d_async(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber,
                          int Queue);
void acc_attach(void **Pointer);
void acc_attach_async(void **Pointer, int Queue);
void acc_detach(void **Pointer);
void acc_detach_async(void **Pointer, int Queue);
void acc_detach_finalize(void **Pointer);
void acc_detach_finalize_async(void **Pointer, int Queue);

// Older names

void *acc_pcopyin(void *Host, size_t Bytes);
void *acc_present_or_copyin(void *Host, size_t Bytes);
void *acc_pcreate(void *Host, size_t Bytes);
void *acc_present_or_create(void *Host, size_t Bytes);
void acc_async_wait(int Queue);
void acc_async_wait_all(void);

// CUDA. Each gives null unless the current device is an NVIDIA GPU.

void *acc_get_cuda_stream(int Queue);
/// The stream must last as long as the queue is used or waited for. Returns whether it was taken.
int acc_set_cuda_stream(int Queue, void *Stream);
void *acc_get_current_cuda_context(void);
/// The CUdevice itself, cast to a pointer.
void *acc_get_current_cuda_device(void);

#pragma GCC visibility pop

#ifndef __cplusplus // Programs pass the address of any pointer, which Clang would refuse.
#define acc_attach(Pointer) acc_attach((void **)(Pointer))
#define acc_attach_async(Pointer, Queue) acc_attach_async((void **)(Pointer), Queue)
#define acc_detach(Pointer) acc_detach((void **)(Pointer))
#define acc_detach_async(Pointer, Queue) acc_detach_async((void **)(Pointer), Queue)
#define acc_detach_finalize(Pointer) acc_detach_finalize((void **)(Pointer))
#define acc_detach_finalize_async(Pointer, Queue)                                                  \
  acc_detach_finalize_async((void **)(Pointer), Queue)
#endif

/// The only routine that may be called inside a target region.
static __inline__ int acc_on_device(acc_device_t Type) {
#if defined(__NVPTX__)
  return Type == acc_device_not_host || Type == acc_device_nvidia;
#elif defined(__SPIRV__)
  return Type == acc_device_not_host || Type == acc_device_intel;
#else
#ifdef _OPENMP
  if (!omp_is_initial_device())
    return Type == acc_device_not_host || Type == acc_device_cpu;
#endif
  return Type == acc_device_host;
#endif
}

#ifdef __cplusplus
}
#endif

#endif // FERRY_OPENACC_H
