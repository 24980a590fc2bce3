/// \file
/// Copies on several threads, because one thread cannot keep a GPU's link busy.
#ifndef FERRY_LIBOMPTARGET_DEVICE_PARALLELCOPY_H
#define FERRY_LIBOMPTARGET_DEVICE_PARALLELCOPY_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <atomic>
#include <cstddef>

namespace ferry {

/// Work in numbered slices, which helper threads take in order as far as the caller allows. They
/// start with the first such work, stay on the process's CPUs and sleep when idle. The caller works
/// alone while they serve another thread, and in a forked child.
class ParallelCopy {
public:
  /// The most slices that may be allowed beyond those that are done.
  static constexpr size_t Window = 128;

  /// Its counts go on from one piece of work to the next, so that a late helper claims nothing.
  struct Board {
    bool doOne();

    llvm::function_ref<void(size_t)> Work; ///< Read only while holding a slice, as is First.
    size_t First = 0;
    alignas(64) std::atomic<size_t> Allowed = 0;
    alignas(64) std::atomic<size_t> Claimed = 0;
    alignas(64) std::array<std::atomic<size_t>, Window> Finished{}; ///< A slice's number, plus 1.
  };

  /// False if the process has one CPU.
  static bool hasHelpers();

  explicit ParallelCopy(llvm::function_ref<void(size_t Slice)> Work);
  /// Finishes what has been allowed.
  ~ParallelCopy();
  ParallelCopy(const ParallelCopy &) = delete;
  ParallelCopy &operator=(const ParallelCopy &) = delete;

  void allow(size_t Slices);
  /// How many are done, counting from the first.
  size_t done();
  /// Does a slice, unless there is none or the caller is of more use waiting for the helpers.
  bool help();

private:
  Board Own;
  Board &Shared;
  size_t Done = 0;
};

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEVICE_PARALLELCOPY_H
