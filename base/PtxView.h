/// \file
/// The declarations of a PTX module.
#ifndef FERRY_BASE_PTXVIEW_H
#define FERRY_BASE_PTXVIEW_H

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

/// Borrows the text, which ends at its first NUL if it has one.
class PtxView {
public:
  /// In global or constant memory.
  struct Variable {
    std::string_view Name;
    size_t ElementBytes = 0;
    size_t Bytes = 0;
    std::string_view Initializer; ///< What follows the '='.

    /// Its bytes at the start. Elements that are not integers, such as addresses, read as 0.
    std::string initialValue() const;
  };

  struct Declarations {
    std::vector<Variable> Variables;
    std::vector<std::string_view> Kernels;
  };

  /// Empty unless Image starts, after comments, with `.version` and `.target`. Reads no further.
  static std::optional<PtxView> open(std::string_view Image);

  std::string_view text() const { return Image.substr(0, Image.find('\0')); }
  int version() const { return Version; } ///< 85 for PTX 8.5.
  int sm() const { return Sm; }
  /// "a" for one architecture, "f" for one family, or empty.
  std::string_view smSuffix() const { return Suffix; }
  bool isForDebugging() const { return IsForDebugging; }
  /// Reads the whole text.
  Declarations declarations() const;

private:
  std::string_view Image;
  int Version = 0;
  int Sm = 0;
  std::string_view Suffix;
  bool IsForDebugging = false;
};

} // namespace ferry

#endif // FERRY_BASE_PTXVIEW_H
