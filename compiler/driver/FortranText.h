/// \file
/// Reads and writes Fortran as `flang -E` gives it, which is valid in both source forms.
#ifndef FERRY_COMPILER_DRIVER_FORTRANTEXT_H
#define FERRY_COMPILER_DRIVER_FORTRANTEXT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace ferry {

struct FlatLines {
  llvm::StringRef take();
  /// Start, with the lines that continue it. Those begin with Mark.
  std::string complete(llvm::StringRef Start, llvm::StringRef Mark);
  /// Has what follows in Into count as the next line.
  void resume(std::string &Into) const;

  /// The variables that Wanted, the text of fortran::WantedMappers, names for a line of this file.
  llvm::SmallVector<llvm::StringRef> variablesAt(unsigned Line, llvm::StringRef Wanted) const;

  llvm::StringRef Rest;
  llvm::StringRef File{};
  unsigned Next = 1; ///< The number of its first line.
};

/// Splits at the separators outside brackets and strings.
llvm::SmallVector<llvm::StringRef> splitList(llvm::StringRef List, char Separator = ',');

/// Margin is the first five columns: a sentinel, a label or blanks.
void appendLine(llvm::StringRef Margin, llvm::StringRef Text, unsigned Line, std::string &Into);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRANTEXT_H
