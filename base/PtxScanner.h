/// \file
/// Reads PTX line by line, as LLVM and nvcc write it: each declaration and instruction starts a
/// line.
#ifndef FERRY_BASE_PTXSCANNER_H
#define FERRY_BASE_PTXSCANNER_H

#include <optional>
#include <string_view>
#include <vector>

namespace ferry {

/// All of it points into the scanned text.
struct PtxLine {
  std::string_view Text; ///< The whole line, without its end.
  /// The directive, opcode or label that starts it, after any linkage: ".entry", "st.global.u8".
  std::string_view Word;
  std::string_view Operands; ///< What follows Word, up to a ';' or a comment.
  std::string_view Function; ///< The function whose head or body holds the line, if any.
  bool IsInBody = false;     ///< Between braces, or on them.
  /// The last line of a directive, a variable, a prototype or a function.
  bool EndsStatement = false;
};

class PtxScanner {
public:
  explicit PtxScanner(std::string_view Text) : Rest(Text) {}

  /// Empty at the end of the text. Blank lines and comments have no Word.
  std::optional<PtxLine> next();

private:
  std::string_view Rest;
  std::string_view Function;
  bool IsInStatement = false;
  size_t Depth = 0;
};

/// Cuts Text after the body of each function. Together the pieces are Text.
std::vector<std::string_view> splitPtxAfterFunctions(std::string_view Text);

/// Takes the first word off Operands.
std::string_view takePtxWord(std::string_view &Operands);

} // namespace ferry

#endif // FERRY_BASE_PTXSCANNER_H
