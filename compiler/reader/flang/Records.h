/// \file
/// The records in which flang passes variables to the body of a construct, and what code does with
/// a variable that it reaches through them.
#ifndef FERRY_COMPILER_READER_FLANG_RECORDS_H
#define FERRY_COMPILER_READER_FLANG_RECORDS_H

#include "compiler/ir/Calls.h"

#include "llvm/ADT/BitVector.h"

namespace ferry::flang {

/// Whether Call starts the body of `teams` or `parallel`.
bool isFork(const llvm::CallBase &Call);
llvm::Function &bodyOf(const llvm::CallBase &Fork);
/// Null if the body takes no variable.
llvm::AllocaInst *recordOf(const llvm::CallBase &Fork);

/// The loads or stores at constant offsets from Record, by offset.
template <class Access> llvm::SmallDenseMap<int64_t, Access *> accessesOf(llvm::Value &Record);

/// Address without constant offsets, and their sum.
std::pair<llvm::Value *, int64_t> splitAddress(llvm::Value &Address,
                                               const llvm::DataLayout &Layout);

struct Uses {
  /// Those of the variable at Address, also in the bodies of constructs and in callees.
  static Uses of(llvm::Value &Address, uint64_t Bytes, const llvm::DataLayout &Layout);

  bool onlyReads() const { return !Writes && !Escapes; }

  llvm::BitVector Words; ///< Those of 8 bytes whose values may matter.
  bool Reads = false, Writes = false, Escapes = false;
  bool IsAtomic = false, TestsPresence = false;
};

/// Merges the chains of blocks in F, folds what is constant, and puts its locals first.
void tidy(llvm::Function &F);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_RECORDS_H
