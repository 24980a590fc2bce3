/// \file
/// Runs code once for each piece of a loop that its team or thread gets.
#ifndef FERRY_COMPILER_READER_FLANG_PIECES_H
#define FERRY_COMPILER_READER_FLANG_PIECES_H

#include "llvm/IR/IRBuilder.h"

namespace ferry::flang {

struct Range {
  llvm::Value *First, *Last;
};

struct Schedule {
  bool IsGiven = false;
  llvm::Value *Chunk = nullptr; ///< Without one, each party gets one block.
};

/// Declares Name by the types of Arguments.
llvm::CallInst *callRuntime(llvm::IRBuilderBase &Builder, const llvm::Twine &Name,
                            llvm::Type *Result, llvm::ArrayRef<llvm::Value *> Arguments = {});

/// Code with one way in and one way out, from Begin up to End. Each step wraps it, inside what
/// earlier steps have put around it. Ranges are never empty.
class Pieces {
public:
  Pieces(llvm::Instruction *Begin, llvm::Instruction *End) : Begin(Begin), End(End) {}

  void guard(llvm::Value *Condition);
  /// Model is the call of flang's whose place and thread the runtime is given.
  Range amongThreads(Range All, llvm::Value *Chunk, llvm::CallInst &Model, llvm::Value *IsLast);
  /// In a GPU's team code. The bounds are loaded from the runtime's variables.
  Range amongTeams(Range All, llvm::Value *Chunk);
  /// Anywhere, from the team's number.
  Range byTeamNumber(Range All, llvm::Value *Chunk);

private:
  struct Variables {
    llvm::Value *Lower, *Upper;
  };

  Range ask(llvm::StringRef Routine, llvm::ArrayRef<llvm::Value *> Leading, Range All,
            llvm::Value *Chunk, Variables &Made);
  Range repeat(Range All, Range Own,
               llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &)> Stride);

  llvm::Instruction *Begin, *End;
};

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_PIECES_H
