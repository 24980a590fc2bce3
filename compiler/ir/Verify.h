/// \file
/// A release build of Clang or flang does not check the IR, and would turn a slip into wrong code.
#ifndef FERRY_COMPILER_IR_VERIFY_H
#define FERRY_COMPILER_IR_VERIFY_H

#include "llvm/IR/Verifier.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// The message is Preface, and then what is wrong.
inline llvm::Error verify(const llvm::Module &M, llvm::StringRef Preface) {
  std::string Problem;
  llvm::raw_string_ostream Stream(Problem);
  bool HasInvalidDebugInfo = false;
  if (!llvm::verifyModule(M, &Stream, &HasInvalidDebugInfo))
    return llvm::Error::success();
  return llvm::createStringError(Preface + Problem);
}

} // namespace ferry

#endif // FERRY_COMPILER_IR_VERIFY_H
