/// \file
/// Ferry's libraries of bitcode.
#ifndef FERRY_COMPILER_IR_BITCODE_H
#define FERRY_COMPILER_IR_BITCODE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Reads the file called Name beside the plugin, lazily.
llvm::Expected<std::unique_ptr<llvm::Module>> loadOwnBitcode(llvm::StringRef Name,
                                                             llvm::LLVMContext &Context);

} // namespace ferry

#endif // FERRY_COMPILER_IR_BITCODE_H
