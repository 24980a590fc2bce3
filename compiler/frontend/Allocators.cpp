#include "compiler/frontend/Allocators.h"

#include "compiler/driver/PluginProtocol.h"

#include "clang/AST/Attr.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace clang;

namespace ferry::frontend {
namespace {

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
       Edit.assign(Name, Edit.call("omp_init_allocator", Context.UnsignedLongTy,
                                   {Edit.number(0), Count, First})),
       Body,
       Edit.call("omp_destroy_allocator", Context.VoidTy, {Edit.wide(Edit.valueOf(*Variable))})});
}

/// The strictest that the traits in Directive's own `uses_allocators` ask for. They are constants.
uint64_t alignmentOfOwnAllocators(const OMPExecutableDirective &Directive,
                                  const ASTContext &Context) {
  uint64_t Largest = 1;
  const auto Note = [&](const Stmt &Part) {
    const auto *Trait = dyn_cast<InitListExpr>(&Part);
    const auto *Key = Trait && Trait->getNumInits() == 2 && Trait->getInit(0)
                          ? dyn_cast<DeclRefExpr>(Trait->getInit(0)->IgnoreParenImpCasts())
                          : nullptr;
    if (Expr::EvalResult Bytes; Key && Key->getDecl()->getNameAsString() == "omp_atk_alignment" &&
                                Trait->getInit(1)->EvaluateAsInt(Bytes, Context) &&
                                Bytes.Val.getInt().isPowerOf2())
      Largest = std::max(Largest, Bytes.Val.getInt().getZExtValue());
    return false;
  };
  for (const auto *Clause : Directive.getClausesOfKind<OMPUsesAllocatorsClause>())
    for (unsigned Index = 0; Index < Clause->getNumberOfAllocators(); ++Index)
      if (VarDecl *Traits = variableOf(Clause->getAllocatorData(Index).AllocatorTraits);
          Traits && Traits->hasInit())
        contains(Traits->getInit(), Note);
  return Largest;
}

bool asksFor(const Decl &Variable, OMPAllocateDeclAttr::AllocatorTypeTy Kind) {
  const auto *Request = Variable.getAttr<OMPAllocateDeclAttr>();
  return Request && Request->getAllocatorType() == Kind;
}

void mark(Decl &Variable, const Editor &Edit) {
  if (asksFor(Variable, OMPAllocateDeclAttr::OMPUserDefinedMemAlloc))
    Variable.addAttr(AnnotateAttr::CreateImplicit(Edit.Context, abi::AllocatedMark, nullptr, 0));
}

SmallVector<VarDecl *> privateCopiesOf(OMPExecutableDirective &Directive) {
  SmallVector<VarDecl *> Copies;
  const auto Add = [&](auto Names) {
    for (const Expr *Each : Names)
      if (VarDecl *Copy = variableOf(Each))
        Copies.push_back(Copy);
  };
  for (OMPClause *Each : Directive.clauses())
    llvm::TypeSwitch<OMPClause *>(Each)
        .Case<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause>(
            [&](auto *Clause) { Add(Clause->private_copies()); })
        .Case<OMPReductionClause, OMPLinearClause>([&](auto *Clause) { Add(Clause->privates()); });
  return Copies;
}

} // namespace

void markAllocated(DeclStmt &Locals, const Editor &Edit) {
  for (Decl *Each : Locals.decls())
    if (auto *Variable = dyn_cast<VarDecl>(Each); Variable && Variable->hasLocalStorage())
      mark(*Variable, Edit);
}

void allocateCopies(OMPExecutableDirective &Directive, const Editor &Edit) {
  if (!Directive.hasClausesOfKind<OMPAllocateClause>())
    return;
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  const uint64_t Bytes = alignmentOfOwnAllocators(Directive, Edit.Context);
  for (VarDecl *Copy : privateCopiesOf(Directive)) {
    mark(*Copy, Edit);
    // These are made before the directive's own allocators.
    if (asksFor(*Copy, OMPAllocateDeclAttr::OMPUserDefinedMemAlloc) &&
        Bytes > static_cast<uint64_t>(Edit.Context.getDeclAlign(Copy).getQuantity()))
      Copy->addAttr(AlignedAttr::CreateImplicit(Edit.Context, true, Edit.number(Bytes)));
    if (asksFor(*Copy, OMPAllocateDeclAttr::OMPPTeamMemAlloc) &&
        (isOpenMPParallelDirective(Kind) || isOpenMPWorksharingDirective(Kind)))
      Copy->dropAttr<OMPAllocateDeclAttr>();
  }
  for (const auto *Clause : Directive.getClausesOfKind<OMPReductionClause>())
    for (const Expr *Copy : Clause->privates())
      if (VarDecl *Variable = variableOf(Copy))
        Variable->dropAttr<OMPAllocateDeclAttr>();
}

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
