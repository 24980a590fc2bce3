/// \file
/// What the survey of a file tells the real parse: text to read after certain tokens.
///
/// In that text ` begins an OpenMP directive and @ ends it. Macros have been expanded.
#ifndef FERRY_COMPILER_ACC_EDITS_H
#define FERRY_COMPILER_ACC_EDITS_H

#include <compare>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace ferry::acc {

/// A place in a file's tokens, of which a whole directive is none.
struct Anchor {
  unsigned Directives = 0;
  unsigned Tokens = 0; ///< Since the last directive.
  auto operator<=>(const Anchor &) const = default;
};

struct Piece {
  std::string Text;
  unsigned Line, Column; ///< Where it counts as written.
  bool operator==(const Piece &) const = default;
};

using Edits = std::map<Anchor, std::vector<Piece>>;

struct Translation {
  Edits Text;
  /// Functions by signatureOf, or by name for all overloads, and constants by name.
  std::set<std::string> ForDevice;
};

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_EDITS_H
