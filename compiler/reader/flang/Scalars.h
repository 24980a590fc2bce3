/// \file
/// The scalars that a region takes without a clause. flang's code for the host works on the
/// originals, which are that function's parameters.
#ifndef FERRY_COMPILER_READER_FLANG_SCALARS_H
#define FERRY_COMPILER_READER_FLANG_SCALARS_H

#include "llvm/IR/Argument.h"

namespace ferry::flang {

/// Whether the teams may talk through it, and so need one copy between them.
bool isSharedByTeams(llvm::Argument &Original);

/// Gives the region a copy, and where no correct program could tell, each thread.
void makePrivate(llvm::Argument &Original, llvm::Type *Scalar);

/// Gives each thread of a combined loop a copy, unless the loop reduces it. If anything may read it
/// afterwards, a thread that has changed its copy hands that back.
void localise(llvm::Argument &Original, unsigned Bytes, bool IsMappedBack);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_SCALARS_H
