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

/// The locals that it declares, or the private copies that it makes.
SmallVector<Decl *> variablesOf(Stmt &Statement) {
  SmallVector<Decl *> All;
  const auto Add = [&](auto Names) {
    for (const Expr *Each : Names)
      if (VarDecl *Copy = variableOf(Each))
        All.push_back(Copy);
  };
  if (auto *Locals = dyn_cast<DeclStmt>(&Statement))
    llvm::copy_if(Locals->decls(), std::back_inserter(All), [](const Decl *Each) {
      return isa<VarDecl>(Each) && cast<VarDecl>(Each)->hasLocalStorage();
    });
  else if (auto *Directive = dyn_cast<OMPExecutableDirective>(&Statement))
    for (OMPClause *Each : Directive->clauses())
      llvm::TypeSwitch<OMPClause *>(Each)
          .Case<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause>(
              [&](auto *Clause) { Add(Clause->private_copies()); })
          .Case<OMPReductionClause, OMPLinearClause>(
              [&](auto *Clause) { Add(Clause->privates()); });
  return All;
}

} // namespace

void markAllocated(Stmt &Statement, const Editor &Edit) {
  for (Decl *Each : variablesOf(Statement))
    if (asksFor(*Each, OMPAllocateDeclAttr::OMPUserDefinedMemAlloc))
      Each->addAttr(AnnotateAttr::CreateImplicit(Edit.Context, abi::AllocatedMark, nullptr, 0));
}

void allocateCopies(OMPExecutableDirective &Directive, const Editor &Edit) {
  // Its own allocators are made after its copies, and only if an expression uses them.
  if (const uint64_t Bytes = alignmentOfOwnAllocators(Directive, Edit.Context); Bytes > 1)
    contains(&Directive, [&](const Stmt &Part) {
      for (Decl *Each : variablesOf(const_cast<Stmt &>(Part)))
        if (asksFor(*Each, OMPAllocateDeclAttr::OMPUserDefinedMemAlloc) &&
            Bytes > static_cast<uint64_t>(Edit.Context.getDeclAlign(Each).getQuantity()))
          Each->addAttr(AlignedAttr::CreateImplicit(Edit.Context, true, Edit.number(Bytes)));
      return false;
    });
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  for (Decl *Copy : variablesOf(Directive))
    if (asksFor(*Copy, OMPAllocateDeclAttr::OMPPTeamMemAlloc) &&
        (isOpenMPParallelDirective(Kind) || isOpenMPWorksharingDirective(Kind)))
      Copy->dropAttr<OMPAllocateDeclAttr>();
  markAllocated(Directive, Edit);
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
