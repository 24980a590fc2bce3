/// \file
/// The answer to whether a fast form may be used.
#ifndef FERRY_COMPILER_PLAN_VERDICT_H
#define FERRY_COMPILER_PLAN_VERDICT_H

#include "llvm/ADT/StringRef.h"

namespace ferry {

class Verdict {
public:
  static Verdict yes() { return Verdict(""); }
  /// Obstacle is the first precondition that does not hold, worded to follow "as".
  static Verdict no(llvm::StringLiteral Obstacle) { return Verdict(Obstacle); }

  explicit operator bool() const { return Obstacle.empty(); }
  llvm::StringRef obstacle() const { return Obstacle; }
  /// The first that says no.
  Verdict operator&&(const Verdict &Next) const { return *this ? Next : *this; }

private:
  explicit Verdict(llvm::StringRef Obstacle) : Obstacle(Obstacle) {}

  llvm::StringRef Obstacle;
};

} // namespace ferry

#endif // FERRY_COMPILER_PLAN_VERDICT_H
