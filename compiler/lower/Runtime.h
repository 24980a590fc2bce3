/// \file
/// The device runtime, as the passes see it: declared while they work, linked and inlined after.
#ifndef FERRY_COMPILER_LOWER_RUNTIME_H
#define FERRY_COMPILER_LOWER_RUNTIME_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace ferry {

class Runtime {
public:
  /// Reads the bitcode that lies beside the plugin.
  static llvm::Expected<Runtime> load(llvm::Module &Program);

  llvm::CallInst *call(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                       llvm::ArrayRef<llvm::Value *> Arguments = {}) const;

  /// Calls Name just before each of F's returns.
  void callOnReturn(llvm::Function &F, llvm::StringRef Name,
                    llvm::ArrayRef<llvm::Value *> Arguments) const;

  /// Whether Call may run code that neither the module nor the runtime holds.
  bool isOpaque(const llvm::CallBase &Call) const;

  /// Points the program's malloc and its kin at the runtime's heap.
  void redirectAllocation() const;

  /// When optimising, the host's headers define some of the runtime's functions inline, in terms
  /// that a GPU lacks: putchar uses stdout.
  void dropHostInlines() const;

  /// Gives the program a private copy of what it calls, marked for inlineHelpers. Afterwards only
  /// isOpaque may be used.
  llvm::Error link();

private:
  Runtime(llvm::Module &Program, std::unique_ptr<llvm::Module> Library)
      : Program(&Program), Library(std::move(Library)) {}

  llvm::Module *Program;
  std::unique_ptr<llvm::Module> Library;
};

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_RUNTIME_H
