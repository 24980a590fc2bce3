/// \file
/// Reads the subscripts of a map item from its source text, as Clang prints it.
#ifndef FERRY_COMPILER_HOST_SUBSCRIPTS_H
#define FERRY_COMPILER_HOST_SUBSCRIPTS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace ferry {

/// The parts of [lower:length:step], each empty if it is left out.
struct Subscript {
  llvm::StringRef Length;
  llvm::StringRef Step;

  bool mayLeaveGaps() const;
};

/// An expression such as `s->a[1][0:n:2]`, split into `s->a` and the subscripts at its end.
struct SubscriptedName {
  llvm::StringRef Array;
  llvm::SmallVector<Subscript, 3> Subscripts;
};

SubscriptedName readSubscripts(llvm::StringRef Expression);

/// The value of an integer literal, which may be in parentheses.
std::optional<uint64_t> literalValue(llvm::StringRef Text);

} // namespace ferry

#endif // FERRY_COMPILER_HOST_SUBSCRIPTS_H
