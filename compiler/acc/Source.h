/// \file
/// The tokens of the file that is surveyed, and the edits to them.
#ifndef FERRY_COMPILER_ACC_SOURCE_H
#define FERRY_COMPILER_ACC_SOURCE_H

#include "compiler/acc/Edits.h"

#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

namespace ferry::acc {

class Source {
public:
  Source(clang::Preprocessor &Lexer, bool KeepsSystemHeaders)
      : Lexer(Lexer), KeepsSystemHeaders(KeepsSystemHeaders) {}

  /// For each token that the parser reads.
  void note(const clang::Token &Next);

  bool keeps(clang::SourceLocation At) const {
    return KeepsSystemHeaders || !Lexer.getSourceManager().isInSystemHeader(At);
  }
  bool hasDirectives(const clang::Stmt &Body) const;
  unsigned numberOf(clang::SourceLocation Directive) const {
    return Tokens[Indices.lookup(Directive)].After.Directives;
  }
  /// As it was written, with its macros expanded.
  std::string text(const clang::Expr *Written) const;

  /// For a directive that has no statement.
  void replace(clang::SourceLocation Directive, const llvm::Twine &Text);
  /// Outer code must be wrapped before inner code.
  void wrap(llvm::ArrayRef<const clang::Stmt *> Code, clang::SourceLocation As,
            const llvm::Twine &Open, const llvm::Twine &Close);
  /// These go inside all that wrap adds, whenever that is.
  void wrapOperand(const clang::Expr &Operand, const llvm::Twine &Open, const llvm::Twine &Close);

  /// The edits so far, which it then forgets.
  Edits take();

private:
  struct Entry {
    clang::Token Read;
    Anchor After;
  };

  size_t lastTokenOf(const clang::Stmt &Code) const;
  Piece piece(const llvm::Twine &Text, clang::SourceLocation As) const;
  static void insert(Edits &Into, Anchor Before, Anchor After, Piece Open, Piece Close);

  clang::Preprocessor &Lexer;
  const bool KeepsSystemHeaders;
  std::vector<Entry> Tokens;
  llvm::DenseMap<clang::SourceLocation, size_t> Indices;
  Edits Made, Operands;
  Anchor Now;
  bool IsInDirective = false;
};

/// The statement of a loop, a label or a construct. Null for any other.
const clang::Stmt *bodyOf(const clang::Stmt &Code);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_SOURCE_H
