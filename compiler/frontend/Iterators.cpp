#include "compiler/frontend/Iterators.h"

#include "clang/AST/ExprOpenMP.h"

using namespace clang;

namespace ferry::frontend {
namespace {

template <class Clause> Expr *takeIterators(OMPClause *Any, const Editor &Edit) {
  if constexpr (requires(Clause Items) { Items.getIteratorModifier(); })
    if (auto *Items = dyn_cast<Clause>(Any); Items && Items->getIteratorModifier()) {
      Expr *Found = Items->getIteratorModifier();
      Items->setIteratorModifier(Edit.number(0)); // Or Clang would declare them again.
      return Found;
    }
  return nullptr;
}

Stmt *loopOver(OMPIteratorExpr &Iterators, unsigned Index, Stmt *Body, const Editor &Edit) {
  const SourceLocation Here = Edit.Here;
  auto Declare = [&](Decl *Variable) {
    return new (Edit.Context) DeclStmt(DeclGroupRef(Variable), Here, Here);
  };
  const OMPIteratorHelperData &Parts = Iterators.getHelper(Index);
  VarDecl &Counter = *Parts.CounterVD;
  Counter.setInit(Edit.as(Counter.getType(), Edit.number(0)));
  return new (Edit.Context)
      ForStmt(Edit.Context, Declare(&Counter),
              Edit.compare(Edit.valueOf(Counter), BO_LT, Parts.Upper), nullptr, Parts.CounterUpdate,
              Edit.block({Declare(Iterators.getIteratorDecl(Index)), Parts.Update, Body}), Here,
              Here, Here);
}

} // namespace

Stmt *repeatForIterators(OMPExecutableDirective &Directive, Stmt *Statement, const Editor &Edit) {
  for (OMPClause *Clause : Directive.clauses())
    for (auto Take :
         {takeIterators<OMPMapClause>, takeIterators<OMPToClause>, takeIterators<OMPFromClause>}) {
      auto *Iterators = dyn_cast_or_null<OMPIteratorExpr>(Take(Clause, Edit));
      if (!Iterators)
        continue;
      if (!Directive.isStandaloneDirective() ||
          llvm::count_if(Directive.clauses(),
                         llvm::IsaPred<OMPMapClause, OMPToClause, OMPFromClause>) > 1)
        Edit.refuse(Clause->getBeginLoc(),
                    "Clang ignores this 'iterator'; give the clause a 'target enter data', 'exit "
                    "data' or 'update' of its own");
      for (unsigned Index = Iterators->numOfIterators(); Index-- > 0;)
        Statement = loopOver(*Iterators, Index, Statement, Edit);
    }
  return Statement;
}

} // namespace ferry::frontend
