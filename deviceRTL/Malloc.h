/// \file
/// The C allocation routines. The pass plugin points the program's calls at these, which leaves the
/// plain names to the driver.
#ifndef FERRY_DEVICERTL_MALLOC_H
#define FERRY_DEVICERTL_MALLOC_H

#include <stddef.h>

inline constexpr size_t MaxHeapAlignment = 65536;

extern "C" {
void *__ferry_malloc(size_t Bytes);
void *__ferry_calloc(size_t Count, size_t Bytes);
void *__ferry_realloc(void *Address, size_t Bytes);
/// Alignment is a power of two, at most MaxHeapAlignment.
void *__ferry_aligned_alloc(size_t Alignment, size_t Bytes);
void __ferry_free(void *Address);
/// For the runtime's and the compiler's own needs: stops the kernel where malloc would fail.
void *__ferry_allocate_variable(size_t Bytes, size_t Alignment = 1);
}

#endif // FERRY_DEVICERTL_MALLOC_H
