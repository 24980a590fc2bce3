/// \file
/// Tells whether the program can allocate GPU memory behind Ferry's back.
#ifndef FERRY_DEVICE_CUDAUSERS_H
#define FERRY_DEVICE_CUDAUSERS_H

namespace ferry {

/// Whether some file of the program calls the driver's allocator, or can load one that does. Every
/// CUDA runtime can, and so can MPI and Python.
bool programMayAllocateWithCuda();

} // namespace ferry

#endif // FERRY_DEVICE_CUDAUSERS_H
