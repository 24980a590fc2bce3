/// \file
/// The device code of a program for one architecture, after link-time optimisation.
#ifndef FERRY_COMPILER_NVPTX_LINK_DEVICECODE_H
#define FERRY_COMPILER_NVPTX_LINK_DEVICECODE_H

#include "compiler/nvptx/link/LinkCommand.h"

#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace ferry::link {

/// One thread at a time may use a DeviceCode.
class DeviceCode {
public:
  /// Reads Bitcode, which must outlive the result, and applies the -gpu options to it.
  static llvm::Expected<std::unique_ptr<DeviceCode>> read(llvm::StringRef Bitcode,
                                                          const LinkCommand &Link);
  ~DeviceCode();

  llvm::Module &module() const { return *Code; }

  /// The demangled names of what the code uses, and neither it nor the driver defines.
  std::vector<std::string> undefinedSymbols() const;
  /// Clang refuses `long double` itself, but not as a part of a complex number. The back end would
  /// abort.
  llvm::Error refuseWideReals() const;

  std::string bitcode() const;

  /// Compiles the kernels on Link.Jobs threads, into one PTX module. Spoils the IR.
  llvm::Expected<std::string> compile();

private:
  DeviceCode(llvm::StringRef Bitcode, const LinkCommand &Link);
  llvm::Expected<std::string> compilePart(unsigned Part, unsigned Parts);

  llvm::StringRef Source;
  const LinkCommand &Link;
  std::unique_ptr<llvm::LLVMContext> Context;
  std::unique_ptr<llvm::Module> Code;
};

/// The kernels of the module's target regions.
std::vector<llvm::Function *> regionKernels(llvm::Module &M);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_DEVICECODE_H
