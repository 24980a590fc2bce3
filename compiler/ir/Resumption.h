/// \file
/// For passes that let a function's code be resumed in its middle.
#ifndef FERRY_COMPILER_IR_RESUMPTION_H
#define FERRY_COMPILER_IR_RESUMPTION_H

namespace llvm {
class Function;
} // namespace llvm

namespace ferry {

/// Sends the values that live across the new ways in through memory, until the optimiser rebuilds
/// the SSA form.
void spillAcrossResumptions(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_IR_RESUMPTION_H
