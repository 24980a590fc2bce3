/// \file
/// The second parse of a file, in which Clang reads and checks OpenACC's directives. It cannot
/// compile them, so the real parse reads their translation.
#ifndef FERRY_COMPILER_ACC_SURVEY_H
#define FERRY_COMPILER_ACC_SURVEY_H

#include "compiler/acc/Edits.h"

#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"

namespace ferry::acc {

/// Empty if there were errors, which have been printed. Real's count of them is then raised.
std::optional<Translation> survey(clang::CompilerInstance &Real, const std::string &DeviceType);

/// Puts Handler in place of the parser's own, and adds Watcher to any that sees the parser's
/// tokens.
void intercept(clang::Preprocessor &Lexer, std::unique_ptr<clang::PragmaHandler> Handler,
               llvm::unique_function<void(const clang::Token &)> Watcher);
void enterTokens(clang::Preprocessor &Lexer, llvm::ArrayRef<clang::Token> Tokens);
clang::Token annotation(clang::tok::TokenKind Kind, clang::SourceLocation At);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_SURVEY_H
