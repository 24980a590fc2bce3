/// \file
/// One image, loaded on one device.
#ifndef FERRY_LAUNCH_MODULE_H
#define FERRY_LAUNCH_MODULE_H

#include "libomptarget/image/ImageSymbols.h"
#include "libomptarget/launch/DeviceHeap.h"
#include "libomptarget/launch/Kernel.h"

#include <map>
#include <unordered_map>

namespace ferry {

/// Not thread-safe. Work goes through the calling thread's queue, and is done on return.
class Module {
public:
  /// Compiles and loads the image, gives a GPU's runtime its environment and heap, and runs its
  /// constructors. The device must be started, and the image must outlive the module.
  static llvm::Expected<std::unique_ptr<Module>> load(Device &Target, llvm::StringRef Image,
                                                      const abi::DeviceEnvironment &Environment,
                                                      DeviceHeap &Heap);
  ~Module();
  Module(const Module &) = delete;
  Module &operator=(const Module &) = delete;

  llvm::Expected<void *> findGlobal(const llvm::Twine &Name) const;
  /// Asks the driver only on the first call for a name. Name must outlive the module.
  llvm::Expected<const Kernel *> findKernel(const char *Name);

  /// Lets a GPU image's indirect calls take the host addresses of these functions, each of which
  /// comes with the name of the global that holds its device address. The slots of virtual tables
  /// are among them (abi/VirtualFunctions.h).
  llvm::Error addFunctions(const std::map<const void *, const char *> &Functions);

  /// Runs the destructors of a GPU image's globals, on the first call only.
  llvm::Error runDestructors();

private:
  Module(Device &Target, llvm::StringRef Source) : Target(Target), Source(Source) {}

  /// What the plugin loads.
  llvm::StringRef image() const { return Compiled.empty() ? Source : Compiled; }
  llvm::Error compileAndLoad();
  llvm::Error initialize(const abi::DeviceEnvironment &Environment, DeviceHeap &Heap);
  llvm::Error adoptLlvmRuntime(Queue &Through, const abi::DeviceEnvironment &Environment);
  template <typename T>
  llvm::Error write(Queue &Through, const llvm::Twine &Name, const T &Value, size_t Offset = 0);
  /// Runs the constructors or the destructors, in whichever form the image has them.
  llvm::Error runAll(const char *SpirvKernel, llvm::StringRef ArrayKind);
  /// Runs a kernel without parameters in one thread.
  llvm::Error runAlone(const char *Name);
  llvm::Error runArray(llvm::StringRef Kind);
  llvm::Error fillArray(Queue &Through, llvm::StringRef Kind, llvm::ArrayRef<llvm::StringRef> Names,
                        void **Array);
  llvm::Error describe(const std::string &Symbol, Kernel &Into);
  llvm::Error readTraits(const std::string &Symbol, Kernel &Into);
  llvm::Error measureLimits(Kernel &Into) const;

  Device &Target;
  const llvm::StringRef Source;
  std::string Compiled; ///< Empty unless Source is bitcode.
  ferry_module *Handle = nullptr;
  ImageSymbols Symbols; ///< Empty for a CPU image, whose loader does all of this itself.
  std::unordered_map<const char *, Kernel> Kernels;
  abi::FunctionTable Table{};      ///< Its entries are device memory.
  std::optional<LlvmRuntime> Llvm; ///< Empty unless the image holds LLVM's device runtime.
  bool IsConstructed = false;
};

/// Whether Image loads without being compiled.
bool isMachineCode(llvm::StringRef Image);

} // namespace ferry

#endif // FERRY_LAUNCH_MODULE_H
