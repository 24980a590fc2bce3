/// \file
/// Where this Ferry lies, and which Clang it is to use.
#ifndef FERRY_COMPILER_DRIVER_TOOLCHAIN_H
#define FERRY_COMPILER_DRIVER_TOOLCHAIN_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace ferry {

/// The folder, under the prefix, of the links through which `clang` reaches ferry-cc.
inline constexpr llvm::StringLiteral ClangLinkFolder = "/lib/ferry/bin";

struct Toolchain {
  std::string Prefix;      ///< That of findPrefix.
  std::string Version;     ///< Clang's major version.
  std::string ClangFolder; ///< Holds clang-N.
  std::string Name;        ///< The value of FERRY_CLANG that selects this Clang.

  std::string clang() const { return ClangFolder + "/clang-" + Version; }
  std::string clangxx() const;
  /// Holds the pass plugin and the libraries that this Clang's driver links.
  std::string supportFolder() const { return Prefix + "/lib/ferry/clang-" + Version; }
};

/// The absolute path of the folder that holds this program's bin/, and Ferry's lib/.
std::string findPrefix();

/// Finds the Clang that Name stands for: "clang-19", "clang++-19", "19", a "clang" or "clang++"
/// that is the same file as one of those beside it, or a path to any of them.
llvm::Expected<Toolchain> findToolchain(llvm::StringRef Name);

/// Finds the Clang in FERRY_CLANG, else the newest one installed.
llvm::Expected<Toolchain> findDefaultToolchain();

/// PATH without the folders that `ferry env` adds, so that a search finds a real Clang.
std::string pathWithoutClangLinks();

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_TOOLCHAIN_H
