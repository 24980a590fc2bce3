#include "compiler/frontend/Sharing.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace ferry::frontend {
namespace {

template <class Clause>
bool names(const OMPExecutableDirective &Directive, const VarDecl &Variable) {
  return llvm::any_of(Directive.getClausesOfKind<Clause>(), [&](const Clause *Each) {
    return llvm::any_of(llvm::make_range(Each->varlist_begin(), Each->varlist_end()),
                        [&](const Expr *Item) { return variableOf(Item) == &Variable; });
  });
}

bool privatises(const OMPExecutableDirective &Directive, const VarDecl &Variable) {
  const auto *Loops = dyn_cast<OMPLoopDirective>(&Directive);
  return names<OMPPrivateClause>(Directive, Variable) ||
         names<OMPFirstprivateClause>(Directive, Variable) ||
         (Loops && llvm::any_of(Loops->counters(),
                                [&](const Expr *Each) { return variableOf(Each) == &Variable; }));
}

/// What the code of a construct does with a variable.
class Uses {
public:
  Uses(OMPExecutableDirective &Directive, const VarDecl &Variable) : Variable(Variable) {
    bool IsOwn = false;
    forEachPart(Directive, [&](Stmt *Body) { visit(*Body, IsOwn); });
  }

  bool Writes = false;
  /// Whether it reads the variable where the thread has just set it, and anywhere else. Without the
  /// second, a write by another thread would be a race, and a copy is as good as the original.
  bool ReadsOwnValue = false;
  bool ReadsOthers = false;
  bool MaySynchronise = false;
  bool WritesInTurn = false; ///< As under `critical`, which shows that it is meant to be shared.

private:
  bool isVariable(const Stmt *Part) const {
    return isa<Expr>(Part) && cast<Expr>(Part)->isGLValue() && variableOf(Part) == &Variable;
  }

  /// The variable, or an element or a member of it.
  bool isInVariable(const Expr *Place) const {
    Place = Place->IgnoreParens();
    if (const auto *Member = dyn_cast<MemberExpr>(Place); Member && !Member->isArrow())
      return isInVariable(Member->getBase());
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Place);
    const Expr *Array = Element ? Element->getBase()->IgnoreParenImpCasts() : nullptr;
    return Array ? Array->getType()->isArrayType() && isInVariable(Array) : isVariable(Place);
  }

  /// The maths library, as in sincos or frexp, takes an address only to set what is there.
  bool isResultOf(const CallExpr &Call, const Stmt *Argument) const {
    const auto *Address = dyn_cast<UnaryOperator>(cast<Expr>(Argument)->IgnoreParenImpCasts());
    const FunctionDecl *Callee = Call.getDirectCallee();
    return Address && Address->getOpcode() == UO_AddrOf && isVariable(Address->getSubExpr()) &&
           Callee && Callee->getNumParams() > 1 &&
           Callee->getParamDecl(0)->getType()->isRealFloatingType() &&
           Callee->getASTContext().getSourceManager().isInSystemHeader(Callee->getLocation());
  }

  void visit(Stmt &Node, bool &IsOwn) {
    auto *Cast = dyn_cast<ImplicitCastExpr>(&Node);
    auto *Binary = dyn_cast<BinaryOperator>(&Node);
    auto *Directive = dyn_cast<OMPExecutableDirective>(&Node);
    if (Cast && isInVariable(Cast->getSubExpr()) &&
        (Cast->getCastKind() == CK_LValueToRValue ||
         (Cast->getCastKind() == CK_NoOp && Cast->getType().isConstQualified()))) {
      (IsOwn ? ReadsOwnValue : ReadsOthers) = true;
    } else if (Binary && Binary->getOpcode() == BO_Assign && isVariable(Binary->getLHS())) {
      visit(*Binary->getRHS(), IsOwn);
      Writes = IsOwn = true;
    } else if (isa<DeclRefExpr>(Node) && isVariable(&Node)) {
      Writes = true;
      (IsOwn ? ReadsOwnValue : ReadsOthers) = true;
    } else if (Directive) {
      visitDirective(*Directive);
    } else {
      visitParts(Node, IsOwn);
    }
  }

  void visitDirective(OMPExecutableDirective &Directive) {
    MaySynchronise |= !isOpenMPSimdDirective(Directive.getDirectiveKind());
    if (names<OMPReductionClause>(Directive, Variable) ||
        names<OMPLastprivateClause>(Directive, Variable)) {
      Writes = true;
    } else if (!privatises(Directive, Variable)) {
      const Uses Inside(Directive, Variable);
      Writes |= Inside.Writes, MaySynchronise |= Inside.MaySynchronise;
      ReadsOwnValue |= Inside.ReadsOwnValue, ReadsOthers |= Inside.ReadsOthers;
      WritesInTurn |=
          Inside.WritesInTurn ||
          (Inside.Writes && isa<OMPAtomicDirective, OMPCriticalDirective, OMPSingleDirective,
                                OMPMasterDirective, OMPMaskedDirective>(Directive));
    }
  }

  void visitParts(Stmt &Node, bool &IsOwn) {
    auto *Call = dyn_cast<CallExpr>(&Node);
    MaySynchronise |= Call || isa<AtomicExpr>(Node);
    // What a branch or a loop sets is not set after it.
    const bool MayBeSkipped =
        isa<IfStmt, SwitchStmt, ForStmt, WhileStmt, AbstractConditionalOperator, LambdaExpr>(Node);
    bool Inside = IsOwn;
    forEachPart(Node, [&](Stmt *Part) {
      if (Call && isResultOf(*Call, Part))
        Writes = IsOwn = true;
      else
        visit(*Part, MayBeSkipped ? Inside : IsOwn);
    });
  }

  const VarDecl &Variable;
};

void captureByReference(CapturedStmt &Layer, const VarDecl &Variable, const Editor &Edit) {
  for (auto [Capture, Value, Field] :
       llvm::zip(Layer.captures(), Layer.capture_inits(), Layer.getCapturedRecordDecl()->fields()))
    if (Capture.capturesVariableByCopy() && Capture.getCapturedVar() == &Variable) {
      Capture.VarAndKind.setInt(CapturedStmt::VCK_ByRef);
      Value = Value->IgnoreImpCasts();
      Field->setType(Edit.Context.getLValueReferenceType(Variable.getType().getNonReferenceType()));
    }
}

/// The first layer decides how a variable is passed to a device.
void captureByReference(OMPExecutableDirective &Target, const VarDecl &Variable, bool InAllLayers,
                        const Editor &Edit) {
  for (auto *Layer = const_cast<CapturedStmt *>(Target.getCapturedStmt(llvm::omp::OMPD_target));
       Layer; Layer = InAllLayers ? dyn_cast<CapturedStmt>(Layer->getCapturedStmt()) : nullptr)
    captureByReference(*Layer, Variable, Edit);
}

bool mustBeShared(OMPExecutableDirective &Target, const OMPClause &Clause, const VarDecl &Variable,
                  const Editor &Edit) {
  const auto *Default = Target.getSingleClause<OMPDefaultClause>();
  if (Default && Default->getDefaultKind() == llvm::omp::OMP_DEFAULT_firstprivate)
    return false;
  const bool HasSeveralCopies =
      Target.getDirectiveKind() == llvm::omp::OMPD_target
          ? contains(&Target,
                     [](const Stmt &Part) {
                       const auto *Inner = dyn_cast<OMPExecutableDirective>(&Part);
                       return Inner && isOpenMPTeamsDirective(Inner->getDirectiveKind());
                     })
          : Clause.isImplicit() && !isa<OMPTargetSimdDirective>(Target);
  const QualType Type = Variable.getType().getNonReferenceType();
  const auto *Loops = dyn_cast<OMPLoopDirective>(&Target);
  if (!HasSeveralCopies || Type.isConstant(Edit.Context) ||
      !Type.isTriviallyCopyableType(Edit.Context) ||
      (Loops && llvm::any_of(Loops->counters(),
                             [&](const Expr *Each) { return variableOf(Each) == &Variable; })))
    return false;
  const Uses Found(Target, Variable);
  if (Type->isAnyPointerType() && Found.WritesInTurn && Found.ReadsOthers &&
      isOpenMPParallelDirective(Target.getDirectiveKind()))
    Edit.refuse(Target.getBeginLoc(),
                "Clang would give each thread a copy of the pointer '" + Variable.getName() +
                    "', which OpenMP shares; change an index instead of the pointer");
  return !Type->isAnyPointerType() && Found.Writes && Found.ReadsOthers && Found.MaySynchronise;
}

/// Returns the clause without the variables that the device must not copy.
OMPClause *shareVariables(OMPExecutableDirective &Target, OMPFirstprivateClause &Clause,
                          const Editor &Edit) {
  SmallVector<Expr *> Items, Copies, Values;
  for (auto [Item, Copy, Value] :
       llvm::zip(Clause.getVarRefs(), Clause.private_copies(), Clause.inits())) {
    const VarDecl *Variable = variableOf(Item);
    if (Variable && Variable->getType()->isVariableArrayType() &&
        (Target.hasClausesOfKind<OMPNowaitClause>() || Target.hasClausesOfKind<OMPDependClause>()))
      Edit.refuse(
          Item->getExprLoc(),
          "Clang's task has no room for this array of variable length; map it with 'to' instead");
    const bool IsShared = Variable && mustBeShared(Target, Clause, *Variable, Edit);
    if (IsShared)
      captureByReference(Target, *Variable, Edit.isForDevice(), Edit);
    if (!IsShared || !Edit.isForDevice())
      Items.push_back(Item), Copies.push_back(Copy), Values.push_back(Value);
  }
  if (Items.size() == Clause.varlist_size())
    return &Clause;
  return OMPFirstprivateClause::Create(Edit.Context, Clause.getBeginLoc(), Clause.getLParenLoc(),
                                       Clause.getEndLoc(), Items, Copies, Values,
                                       Clause.getPreInitStmt());
}

} // namespace

void shareTargetVariables(OMPExecutableDirective &Target, const Editor &Edit) {
  for (OMPClause *&Clause : Target.Data->getClauses())
    if (auto *Private = dyn_cast<OMPFirstprivateClause>(Clause))
      Clause = shareVariables(Target, *Private, Edit);
  // Under defaultmap(present), Clang 19 maps a scalar and takes its address for its value.
  for (const OMPMapClause *Clause : Target.getClausesOfKind<OMPMapClause>())
    for (const Expr *Item : Clause->getVarRefs())
      if (const VarDecl *Variable = variableOf(Item);
          Variable && Clause->isImplicit() && Variable->getType()->isArithmeticType() &&
          llvm::is_contained(Clause->getMapTypeModifiers(), OMPC_MAP_MODIFIER_present))
        captureByReference(Target, *Variable, true, Edit);
}

void refuseLostGlobals(OMPTaskDirective &Task, const Editor &Edit) {
  CapturedStmt *Body = Task.getInnermostCapturedStmt();
  contains(Body->getCapturedStmt(), [&](const Stmt &Node) {
    const auto *Use = dyn_cast<DeclRefExpr>(&Node);
    const VarDecl *Variable = Use && !Use->isNonOdrUse() ? variableOf(Use) : nullptr;
    if (!Variable || !Variable->hasGlobalStorage() || Use->refersToEnclosingVariableOrCapture() ||
        isa<CapturedDecl>(Variable->getDeclContext()) ||
        Variable->getType().isConstant(Edit.Context) ||
        OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(Variable) ||
        privatises(Task, *Variable))
      return false;
    Edit.refuse(Use->getLocation(), "Clang would not give this task the region's '" +
                                        Variable->getName() +
                                        "'; name it in a 'shared' clause of the task");
    return true;
  });
}

void refuseLostWrites(OMPExecutableDirective &Taskloop, const Editor &Edit) {
  for (const OMPFirstprivateClause *Clause : Taskloop.getClausesOfKind<OMPFirstprivateClause>())
    for (const Expr *Item : Clause->getVarRefs())
      if (const VarDecl *Variable = Clause->isImplicit() ? variableOf(Item) : nullptr)
        if (const Uses Found(Taskloop, *Variable);
            Found.Writes && (Found.ReadsOthers || !Found.ReadsOwnValue))
          Edit.refuse(
              Item->getExprLoc(),
              "Clang would give each task of this construct a copy of '" + Variable->getName() +
                  "', which OpenMP shares; name it in a 'shared' or a 'firstprivate' clause");
}

} // namespace ferry::frontend
