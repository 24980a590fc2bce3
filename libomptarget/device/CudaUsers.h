/// \file
/// Tells whether the program can allocate GPU memory behind Ferry's back. Such an allocation cannot
/// make Ferry give idle memory back. The driver would take it from a pool of its own, but
/// CUDA-aware MPI cannot share that memory between processes.
#ifndef FERRY_DEVICE_CUDAUSERS_H
#define FERRY_DEVICE_CUDAUSERS_H

namespace ferry {

/// Whether the process has held a CUDA runtime, shared or linked into some file, or the executable
/// calls the driver's allocator. It looks again only after a library has been loaded.
bool programAllocatesWithCuda();

} // namespace ferry

#endif // FERRY_DEVICE_CUDAUSERS_H
