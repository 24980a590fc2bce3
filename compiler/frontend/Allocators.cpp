#include "compiler/frontend/Allocators.h"

#include "clang/AST/Attr.h"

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

uint64_t largestAlignmentIn(Stmt *Code, const ASTContext &Context) {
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
  if (Code)
    contains(Code, Note);
  return Largest;
}

template <class Clause>
void addCopies(const OMPExecutableDirective &Directive, SmallVectorImpl<Decl *> &Into) {
  for (const Clause *Each : Directive.getClausesOfKind<Clause>())
    for (const Expr *Copy : Each->private_copies())
      Into.push_back(variableOf(Copy));
}

} // namespace

void alignForAllocators(Stmt &Statement, const ValueDecl &Owner, ArrayRef<VarDecl *> Globals,
                        const Editor &Edit) {
  SmallVector<Decl *> Variables;
  if (auto *Locals = dyn_cast<DeclStmt>(&Statement)) {
    llvm::append_range(Variables, Locals->decls());
  } else if (const auto *Directive = dyn_cast<OMPExecutableDirective>(&Statement)) {
    addCopies<OMPPrivateClause>(*Directive, Variables);
    addCopies<OMPFirstprivateClause>(*Directive, Variables);
    addCopies<OMPLastprivateClause>(*Directive, Variables);
  }
  for (Decl *Each : Variables) {
    const auto *Request = Each ? Each->getAttr<OMPAllocateDeclAttr>() : nullptr;
    if (!Request || Request->getAllocatorType() != OMPAllocateDeclAttr::OMPUserDefinedMemAlloc)
      continue;
    uint64_t Bytes = std::max<uint64_t>(largestAlignmentIn(Owner.getBody(), Edit.Context),
                                        Edit.Context.getDeclAlign(Each).getQuantity());
    for (VarDecl *Global : Globals)
      Bytes = std::max(Bytes, largestAlignmentIn(Global->getInit(), Edit.Context));
    Each->addAttr(AlignedAttr::CreateImplicit(Edit.Context, true, Edit.number(Bytes)));
  }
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
