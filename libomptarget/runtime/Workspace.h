/// \file
/// What a thread keeps from one construct to the next, so that it need not allocate or share.
#ifndef FERRY_RUNTIME_WORKSPACE_H
#define FERRY_RUNTIME_WORKSPACE_H

#include "libomptarget/launch/Region.h"

#include "llvm/ADT/DenseMap.h"

namespace ferry {

class OffloadDevice;

struct alignas(128) Workspace {
  struct Returner {
    void operator()(Workspace *Space) const;
  };
  using Lease = std::unique_ptr<Workspace, Returner>;

  /// One that no construct in progress uses, with no items. Return it on the same thread. Works at
  /// any time, also while the thread or the process is ending.
  static Lease take();

  Construct Work;
  ArgumentBuffer Arguments;
  /// By device and region id; valid for one generation of the registry.
  llvm::DenseMap<std::pair<const OffloadDevice *, const void *>, const Kernel *> Kernels;
  uint64_t KernelsGeneration = 0;

private:
  struct Shelf;

  Workspace *NextIdle = nullptr;
  Shelf *Home = nullptr;
};

} // namespace ferry

#endif // FERRY_RUNTIME_WORKSPACE_H
