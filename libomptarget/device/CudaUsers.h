/// \file
/// Tells whether the program can allocate GPU memory behind Ferry's back. Such an allocation cannot
/// make Ferry give idle memory back. The driver would take it from a pool of its own, but
/// CUDA-aware MPI cannot share that memory between processes.
#ifndef FERRY_DEVICE_CUDAUSERS_H
#define FERRY_DEVICE_CUDAUSERS_H

namespace ferry {

/// Whether some file of the program calls the driver's allocator, or can load one that does. Every
/// CUDA runtime can, and so can MPI and Python.
bool programMayAllocateWithCuda();

} // namespace ferry

#endif // FERRY_DEVICE_CUDAUSERS_H
