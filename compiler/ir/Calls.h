/// \file
/// Finding, following and inlining calls.
#ifndef FERRY_COMPILER_IR_CALLS_H
#define FERRY_COMPILER_IR_CALLS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace ferry {

using CallList = llvm::SmallVector<llvm::CallInst *>;
using CallTest = llvm::function_ref<bool(const llvm::CallBase &)>;

/// Empty for an indirect call.
llvm::StringRef calleeName(const llvm::CallBase &Call);

CallList callsIn(llvm::Function &F, CallTest Wanted);
/// The calls to functions whose names start with Prefix.
CallList callsIn(llvm::Function &F, llvm::StringRef Prefix);

/// Whether Call, or any call that it leads to within the module, passes Test.
bool reaches(const llvm::CallBase &Call, CallTest Test);
/// The same for any call in F.
bool reaches(const llvm::Function &F, CallTest Test);

/// Says of a declaration that the runtime stands behind it, and so that it starts no region.
void markAsProvided(llvm::Function &F);
/// Whether Call may run code that neither the module nor the runtime holds.
bool isOpaque(const llvm::CallBase &Call);

/// Inlines the calls in F that pass Test, and those that this uncovers.
void inlineCalls(llvm::Function &F, CallTest Test);

/// A helper is a piece of the runtime, or one that the front end or a pass split off from its user.
void markAsHelper(llvm::Function &F);
bool isHelper(const llvm::Function &F);
bool callsHelper(const llvm::CallBase &Call);
/// Inlines the calls to helpers that pass Test, everywhere, and deletes the helpers left unused.
void inlineHelpers(llvm::Module &M, CallTest Test);

/// An empty helper with the target and options of Model.
llvm::Function *createHelper(llvm::Function &Model, llvm::ArrayRef<llvm::Type *> Parameters,
                             const llvm::Twine &Name);

} // namespace ferry

#endif // FERRY_COMPILER_IR_CALLS_H
