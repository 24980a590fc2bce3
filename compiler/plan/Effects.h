/// \file
/// What an instruction does, as far as it matters whether one thread runs it or all do.
#ifndef FERRY_COMPILER_PLAN_EFFECTS_H
#define FERRY_COMPILER_PLAN_EFFECTS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

#include <optional>

namespace ferry {

struct Touch {
  const llvm::Value *Address;
  bool Writes; ///< Also for an access that is volatile or atomic.
};
using Touches = llvm::SmallVector<Touch, 2>;

/// The objects that Address may lie in.
llvm::SmallVector<const llvm::Value *, 2> objectsAt(const llvm::Value *Address);
bool isConstantObject(const llvm::Value *Object);

class Effects {
public:
  /// The memory that I uses, if nothing else decides its result and it does nothing else.
  std::optional<Touches> of(const llvm::Instruction &I);

private:
  enum class Summary : uint8_t { Other, ReadsArguments, WritesArguments };

  std::optional<Touches> ofCall(const llvm::CallBase &Call);
  Summary summarise(const llvm::Function &F);

  llvm::DenseMap<const llvm::Function *, Summary> Known;
};

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_EFFECTS_H
