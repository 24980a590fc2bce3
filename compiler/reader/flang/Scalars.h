/// \file
/// The scalars that a combined loop assigns without a clause, and that flang shares among its
/// threads.
#ifndef FERRY_COMPILER_READER_FLANG_SCALARS_H
#define FERRY_COMPILER_READER_FLANG_SCALARS_H

#include "llvm/IR/Argument.h"

namespace ferry::flang {

/// Original is a parameter of the region. Unless the loop reduces it, each thread gets a copy,
/// which only a race could tell from it. If anything may read it afterwards, a thread that has
/// changed its copy hands that back.
void localise(llvm::Argument &Original, unsigned Bytes, bool IsMappedBack);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_SCALARS_H
