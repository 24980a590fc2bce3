/// \file
/// Launches the kernels of an image that holds LLVM 19's device runtime, as LLVM's library would.
#ifndef FERRY_LAUNCH_LLVMRUNTIME_H
#define FERRY_LAUNCH_LLVMRUNTIME_H

#include "libomptarget/image/ImageSymbols.h"
#include "libomptarget/image/LlvmAbi.h"
#include "libomptarget/launch/Geometry.h"

#include <map>
#include <mutex>

namespace ferry {

class Device;
class Queue;
class LlvmRuntime;
struct Kernel;

/// What such a kernel has beside its traits.
struct LlvmKernel {
  LlvmRuntime *Runtime = nullptr; ///< Null for Ferry's own kernels.
  llvm19::Mode Execution = llvm19::Mode::Spmd;
  uint64_t ReductionBytes = 0;
};

/// LLVM's choice, for which the kernel was compiled. Not for KernelShape::Bare.
Grid chooseLlvmGrid(const Kernel &Code, const GridRequest &Request);

/// One for each such module.
class LlvmRuntime {
public:
  /// Whether an image holds a device runtime of LLVM's. If so, call check.
  static bool isIn(const ImageSymbols &Symbols) {
    return Symbols.defines(llvm19::DeviceEnvironmentName);
  }
  /// Says why Ferry cannot run the image.
  static llvm::Error check(const ImageSymbols &Symbols);

  explicit LlvmRuntime(Device &Target) : Target(Target) {}
  ~LlvmRuntime();
  LlvmRuntime(const LlvmRuntime &) = delete;
  LlvmRuntime &operator=(const LlvmRuntime &) = delete;

  /// Sizes the heap, and returns the value for the image's global.
  llvm::Expected<llvm19::DeviceEnvironment> prepare(const abi::DeviceEnvironment &Environment);
  /// Sets the traits and the Llvm member of a kernel that has its name.
  void describe(const ImageSymbols &Symbols, Kernel &Into);

  /// The first argument for the next launch on a queue. Any thread may call it.
  llvm::Expected<void *> launchEnvironment(Queue &Through, uint64_t ReductionBytes);

private:
  /// A launch environment, then its slots. Launches on one queue never overlap, and each leaves
  /// the environment as it found it, so it is written once.
  struct Block {
    void *Address = nullptr;
    size_t Bytes = 0;
  };

  Block &blockOf(const Queue &Owner);

  Device &Target;
  std::mutex Mutex; ///< Guards the map; a block belongs to the thread that uses its queue.
  std::map<const Queue *, Block> Blocks;
};

} // namespace ferry

#endif // FERRY_LAUNCH_LLVMRUNTIME_H
