#include "compiler/acc/Source.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenACC.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Lex/TokenConcatenation.h"

using namespace clang;

namespace ferry::acc {

const Stmt *bodyOf(const Stmt &Code) {
  if (const auto *Region = dyn_cast<OMPExecutableDirective>(&Code))
    return Region->isStandaloneDirective() ? nullptr : Region->getRawStmt();
  if (!isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase, LabelStmt, AttributedStmt,
           OpenACCComputeConstruct, OpenACCCombinedConstruct, OpenACCLoopConstruct,
           OpenACCDataConstruct, OpenACCHostDataConstruct, OpenACCAtomicConstruct>(Code))
    return nullptr;
  if (const auto *Case = dyn_cast<SwitchCase>(&Code))
    return Case->getSubStmt();
  if (const auto *Construct = dyn_cast<OpenACCAssociatedStmtConstruct>(&Code))
    return Construct->getAssociatedStmt();
  return llvm::to_vector(Code.children()).back();
}

void Source::note(const Token &Next) {
  if (Next.is(tok::annot_pragma_openacc)) {
    Now = {Now.Directives + 1, 0};
    IsInDirective = true;
  }
  Now.Tokens += !IsInDirective;
  IsInDirective &= Next.isNot(tok::annot_pragma_openacc_end);
  if (!keeps(Next.getLocation()))
    return;
  Indices.try_emplace(Next.getLocation(), Tokens.size());
  Tokens.push_back({Next, Now});
}

bool Source::hasDirectives(const Stmt &Body) const {
  const auto First = Indices.find(Body.getBeginLoc()), Last = Indices.find(Body.getEndLoc());
  return First != Indices.end() && Last != Indices.end() &&
         Tokens[First->second].After.Directives != Tokens[Last->second].After.Directives;
}

std::string Source::text(const Expr *Written) const {
  if (isa<CXXThisExpr>(Written->IgnoreParenImpCasts()))
    return "this";
  std::string Text;
  const auto First = Indices.find(Written->getBeginLoc()),
             Last = Indices.find(Written->getEndLoc());
  if (First == Indices.end() || Last == Indices.end()) { // As for half of a `>>`.
    llvm::raw_string_ostream Stream(Text);
    Written->printPretty(Stream, nullptr, PrintingPolicy(Lexer.getLangOpts()));
    return Text;
  }
  const TokenConcatenation Joins(Lexer);
  for (size_t Index = First->second; Index <= Last->second; ++Index) {
    const Token &Next = Tokens[Index].Read;
    if (!Text.empty() && Joins.AvoidConcat(Tokens[Index - 2].Read, Tokens[Index - 1].Read, Next))
      Text += ' ';
    Text += Lexer.getSpelling(Next);
  }
  return Text;
}

size_t Source::lastTokenOf(const Stmt &Code) const {
  if (const auto *Choice = dyn_cast<IfStmt>(&Code))
    return lastTokenOf(Choice->getElse() ? *Choice->getElse() : *Choice->getThen());
  if (const Stmt *Body = bodyOf(Code))
    return lastTokenOf(*Body);
  if (isa<OpenACCConstructStmt>(Code))
    return Indices.lookup(Code.getBeginLoc());
  size_t Last = Indices.lookup(Code.getEndLoc());
  if (!isa<CompoundStmt, CXXTryStmt, OMPExecutableDirective>(Code))
    while (Tokens[Last].Read.isNot(tok::semi))
      ++Last;
  return Last;
}

Piece Source::piece(const llvm::Twine &Text, SourceLocation As) const {
  const SourceManager &Files = Lexer.getSourceManager();
  return {Text.str(), Files.getExpansionLineNumber(As), Files.getExpansionColumnNumber(As)};
}

void Source::insert(Edits &Into, Anchor Before, Anchor After, Piece Open, Piece Close) {
  Into[Before].push_back(std::move(Open));
  if (!Close.Text.empty())
    Into[After].insert(Into[After].begin(), std::move(Close));
}

// An operand never ends a statement, so only its start can meet a statement's edits.
Edits Source::take() {
  for (auto &[At, Pieces] : std::exchange(Operands, {}))
    llvm::append_range(Made[At], Pieces);
  return std::exchange(Made, {});
}

void Source::replace(SourceLocation Directive, const llvm::Twine &Text) {
  std::vector<Piece> &There = Made[Tokens[Indices.lookup(Directive)].After];
  There.insert(There.begin(), piece(Text, Directive));
}

void Source::wrap(ArrayRef<const Stmt *> Code, SourceLocation As, const llvm::Twine &Open,
                  const llvm::Twine &Close) {
  const Stmt &First = *Code.front();
  // The real parse knows of no edit before it has met the first directive.
  const bool IsConstruct = isa<OpenACCConstructStmt>(First) && bodyOf(First);
  const Entry &Last = Tokens[lastTokenOf(*Code.back())];
  insert(Made, Tokens[Indices.lookup(First.getBeginLoc()) - !IsConstruct].After, Last.After,
         piece(Open, As), piece(Close, Last.Read.getLocation()));
}

void Source::wrapOperand(const Expr &Operand, const llvm::Twine &Open, const llvm::Twine &Close) {
  const SourceLocation As = Operand.getBeginLoc();
  insert(Operands, Tokens[Indices.lookup(As) - 1].After,
         Tokens[Indices.lookup(Operand.getEndLoc())].After, piece(Open, As), piece(Close, As));
}

} // namespace ferry::acc
