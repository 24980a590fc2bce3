/// \file
/// Lets the host run ahead through a call into another file. That file may offer a copy of the
/// function that returns without waiting, which a *relay* calls if the link has found one.
#ifndef FERRY_COMPILER_HOST_RELAYS_H
#define FERRY_COMPILER_HOST_RELAYS_H

#include "llvm/IR/Function.h"

namespace ferry {

bool canOffer(const llvm::Function &F);
void offer(llvm::Function &F, llvm::Function &Copy);

/// Whether F is a declaration for which another of the program's files may have an offer.
bool mayBeOffered(const llvm::Function &F);
/// Has the type of F. Without an offer it catches up, and calls F.
llvm::Function *makeRelay(llvm::Function &F);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_RELAYS_H
