/// \file
/// The device runtime, as the passes see it: declared while they work, linked and inlined after.
#ifndef FERRY_COMPILER_LOWER_RUNTIME_H
#define FERRY_COMPILER_LOWER_RUNTIME_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace ferry {

/// Marks the runtime's functions in a program.
inline constexpr char RuntimeAttribute[] = "ferry-runtime";

class Runtime {
public:
  /// Reads the bitcode called Name, which lies beside the plugin.
  static llvm::Expected<Runtime> load(llvm::Module &Program, llvm::StringRef Name);
  llvm::Module &module() const { return *Library; }

  llvm::CallInst *call(llvm::IRBuilderBase &Builder, llvm::StringRef Name,
                       llvm::ArrayRef<llvm::Value *> Arguments = {}) const;

  /// Calls Name just before each of F's returns.
  void callOnReturn(llvm::Function &F, llvm::StringRef Name,
                    llvm::ArrayRef<llvm::Value *> Arguments) const;

  /// Points the program's declarations at the runtime, where that has them.
  void claimFunctions() const;

  /// Gives the program a private copy of what it calls, marked for inlineHelpers. This is the last
  /// use of the object.
  llvm::Error link();

private:
  Runtime(llvm::Module &Program, std::unique_ptr<llvm::Module> Library)
      : Program(&Program), Library(std::move(Library)) {}

  llvm::Module *Program;
  std::unique_ptr<llvm::Module> Library;
};

} // namespace ferry

#endif // FERRY_COMPILER_LOWER_RUNTIME_H
