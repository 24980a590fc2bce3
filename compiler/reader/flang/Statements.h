/// \file
/// The user's own text for an operation of flang's, which says things that the operation does not.
#ifndef FERRY_COMPILER_READER_FLANG_STATEMENTS_H
#define FERRY_COMPILER_READER_FLANG_STATEMENTS_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

namespace ferry::flang {

/// The path and the line of an operation whose last line is Text.
std::pair<llvm::StringRef, unsigned> sourceOf(llvm::StringRef Text);

class Statements {
public:
  /// What the statement or directive of an operation says, in lower case and without comments.
  std::string of(llvm::StringRef LastLine);

private:
  llvm::ArrayRef<llvm::StringRef> linesOf(llvm::StringRef Path);

  llvm::StringMap<std::pair<std::string, llvm::SmallVector<llvm::StringRef>>> Files;
};

/// Whether Pattern matches whole words in it.
bool says(llvm::StringRef Statement, const llvm::Twine &Pattern);
inline bool isConcurrent(llvm::StringRef Statement) { return says(Statement, "do[^(]*concurrent"); }

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_STATEMENTS_H
