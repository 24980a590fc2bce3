/// \file
/// Calls from a translated module into the emulator's driver.
#ifndef FERRY_TEST_EMULATOR_TRANSLATE_CALLS_H
#define FERRY_TEST_EMULATOR_TRANSLATE_CALLS_H

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace ferry::emulator {

/// Calls the function of test/emulator/Interface.h whose name ends in Name.
inline llvm::CallInst *callDriver(llvm::IRBuilderBase &Builder, const llvm::Twine &Name,
                                  llvm::Type *Result,
                                  llvm::ArrayRef<llvm::Value *> Arguments = {}) {
  auto *Type = llvm::FunctionType::get(
      Result, llvm::map_to_vector(Arguments, [](llvm::Value *Each) { return Each->getType(); }),
      false);
  return Builder.CreateCall(
      Builder.GetInsertBlock()->getModule()->getOrInsertFunction(("emulated_" + Name).str(), Type),
      Arguments);
}

template <class Enum> llvm::Value *constant(llvm::IRBuilderBase &Builder, Enum Value) {
  return Builder.getInt32(static_cast<uint32_t>(Value));
}

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_TRANSLATE_CALLS_H
