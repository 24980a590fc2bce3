/// \file
/// Gives the runtime Fortran's names and lines, in the form that Clang has for them.
#ifndef FERRY_COMPILER_READER_FLANG_PLACES_H
#define FERRY_COMPILER_READER_FLANG_PLACES_H

#include "compiler/ir/Calls.h"
#include "compiler/reader/flang/Notes.h"

#include "llvm/Support/Error.h"

namespace ferry::flang {

/// The procedure in whose text F, which may be the body of a construct, stands.
llvm::Function &procedureOf(llvm::Function &F);
/// As the source spells it.
std::string nameOf(llvm::Function &Procedure);
/// "a.f90:12: ", to start a message with.
std::string prefixOf(const llvm::Instruction &I);
llvm::Error unknownForm(const llvm::Instruction &Construct);

/// From flang's text for an item.
llvm::StringRef itemName(const llvm::Value *Item);
/// The text that names an item.
llvm::Constant *createItemName(llvm::Module &M, llvm::StringRef Name);

/// For the constructs that reach the device: their places, and the names and kinds of their items.
void describeConstructs(llvm::Module &Host, const Notes &Known);

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_PLACES_H
