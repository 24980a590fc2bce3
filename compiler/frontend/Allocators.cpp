#include "compiler/frontend/Allocators.h"

using namespace clang;

namespace ferry::frontend {
namespace {

Expr *call(StringRef Name, QualType Result, ArrayRef<Expr *> Arguments, const Editor &Edit) {
  SmallVector<QualType> Types;
  for (const Expr *Each : Arguments)
    Types.push_back(Each->getType());
  return CallExpr::Create(Edit.Context,
                          Edit.function(Name, Edit.Context.getFunctionType(Result, Types, {})),
                          Arguments, Result, VK_PRValue, Edit.Here, {});
}

Stmt *withAllocator(Stmt *Body, Expr *Name, Expr *Traits, const Editor &Edit) {
  ASTContext &Context = Edit.Context;
  VarDecl *Variable = variableOf(Name);
  Variable->setInit(nullptr); // That is the host's, whose code is not compiled here.
  const ConstantArrayType *Array = Context.getAsConstantArrayType(Traits->getType());
  Expr *First = ImplicitCastExpr::Create(Context, Context.getPointerType(Array->getElementType()),
                                         CK_ArrayToPointerDecay, Traits, nullptr, VK_PRValue, {});
  Expr *Count = Edit.as(Context.IntTy, Edit.number(Array->getSize().getZExtValue()));
  return Edit.block(
      {new (Context) DeclStmt(DeclGroupRef(Variable), Edit.Here, Edit.Here),
       Edit.assign(Name, call("omp_init_allocator", Context.UnsignedLongTy,
                              {Edit.number(0), Count, First}, Edit)),
       Body,
       call("omp_destroy_allocator", Context.VoidTy, {Edit.wide(Edit.valueOf(*Variable))}, Edit)});
}

} // namespace

void makeAllocators(OMPExecutableDirective &Target, const Editor &Edit) {
  for (const auto *Clause : Target.getClausesOfKind<OMPUsesAllocatorsClause>())
    for (unsigned Index = 0; Index < Clause->getNumberOfAllocators(); ++Index) {
      const OMPUsesAllocatorsClause::Data Each = Clause->getAllocatorData(Index);
      const VarDecl *Variable = variableOf(Each.Allocator);
      if (!Variable || !Each.AllocatorTraits ||
          !contains(&Target, [&](const Stmt &Part) { return variableOf(&Part) == Variable; }))
        continue;
      if (!isa<OMPTargetDirective>(Target) ||
          (Edit.isForGpu() && !(Variable->isLocalVarDecl() && Variable->hasLocalStorage())))
        Edit.refuse(Each.Allocator->getExprLoc(),
                    "Clang cannot make this allocator; declare it as a local variable, and give "
                    "'target' a directive of its own");
      else if (Edit.isForGpu())
        forEachPart(Target, [&](Stmt *&Body) {
          Body = withAllocator(Body, Each.Allocator->IgnoreParenImpCasts(),
                               Each.AllocatorTraits->IgnoreParenImpCasts(), Edit);
        });
    }
}

} // namespace ferry::frontend
