#include "compiler/frontend/Reductions.h"

#include "clang/Basic/Version.h"

using namespace clang;

namespace ferry::frontend {
namespace {

void removeScans(Stmt &Parent, const Editor &Edit) {
  forEachPart(Parent, [&](Stmt *&Part) {
    if (isa<OMPScanDirective>(Part))
      Part = Edit.block({});
    else if (!isa<OMPExecutableDirective, Expr>(Part))
      removeScans(*Part, Edit);
  });
}

/// Clang would keep the partial results in an array, whose length nothing in the source gives.
bool isBufferOfScan(const FieldDecl &Capture) {
  const auto *Array =
      Capture.hasCapturedVLAType()
          ? Capture.getCapturedVLAType()
          : Capture.getASTContext().getAsVariableArrayType(Capture.getType().getNonReferenceType());
  return Array && isa<OpaqueValueExpr>(Array->getSizeExpr()->IgnoreImpCasts());
}

CapturedStmt *withoutBuffers(CapturedStmt &Layer, const Editor &Edit) {
  Stmt *Body = Layer.getCapturedStmt();
  if (auto *Inner = dyn_cast<CapturedStmt>(Body))
    Layer.getCapturedDecl()->setBody(Body = withoutBuffers(*Inner, Edit));
  auto *Record = const_cast<RecordDecl *>(Layer.getCapturedRecordDecl());
  SmallVector<CapturedStmt::Capture> Captures;
  SmallVector<Expr *> Values;
  for (auto [Capture, Value, Field] :
       llvm::zip(Layer.captures(), Layer.capture_inits(), llvm::to_vector(Record->fields())))
    if (isBufferOfScan(*Field))
      Record->removeDecl(Field);
    else
      Captures.push_back(Capture), Values.push_back(Value);
  return CapturedStmt::Create(Edit.Context, Body, Layer.getCapturedRegionKind(), Captures, Values,
                              Layer.getCapturedDecl(), Record);
}

/// Also keeps `simd` from running iterations side by side.
void setClausesInOrder(OMPLoopDirective &Directive, SmallVector<OMPClause *> Clauses,
                       const Editor &Edit) {
  const SourceLocation Here = Edit.Here;
  if (isOpenMPSimdDirective(Directive.getDirectiveKind())) {
    llvm::erase_if(Clauses, llvm::IsaPred<OMPSafelenClause, OMPSimdlenClause, OMPOrderClause>);
    Clauses.push_back(new (Edit.Context) OMPSafelenClause(Edit.number(1), Here, Here, Here));
  }
  Edit.setClauses(Directive, Clauses);
}

bool isArray(const Expr *Item) { return !variableOf(Item) || Item->getType()->isArrayType(); }

/// Clang evaluates these again in each task, without having given it their variables.
bool needsVariables(OMPClause *Clause) {
  auto *Reduction = dyn_cast<OMPReductionClause>(Clause);
  const OMPClauseWithPreInit *Computed = OMPClauseWithPreInit::get(Clause);
  auto HasVariableBounds = [](Expr *Item) {
    unsigned Variables = 0;
    contains(Item, [&](const Stmt &Part) {
      Variables += isa<DeclRefExpr>(Part) && variableOf(&Part);
      return false;
    });
    return Variables > 1;
  };
  return (Reduction && llvm::any_of(Reduction->getVarRefs(), HasVariableBounds)) ||
         (Computed && Computed->getPreInitStmt());
}

template <class Clause>
SmallVector<const ValueDecl *> reducedBy(const OMPExecutableDirective &Directive) {
  SmallVector<const ValueDecl *> Found;
  for (const Clause *Each : Directive.getClausesOfKind<Clause>())
    for (const Expr *Item : Each->getVarRefs()) {
      while (const auto *Section = dyn_cast<ArraySectionExpr>(Item->IgnoreParenImpCasts()))
        Item = Section->getBase();
      Found.push_back(variableOf(Item));
    }
  return Found;
}

bool isJoined(OMPLoopDirective &Taskloop) {
  const auto Own = reducedBy<OMPReductionClause>(Taskloop);
  return contains(Taskloop.getRawStmt(), [&](const Stmt &Part) {
    const auto *Inner = dyn_cast<OMPExecutableDirective>(&Part);
    return Inner &&
           llvm::any_of(reducedBy<OMPInReductionClause>(*Inner),
                        [&](const ValueDecl *Each) { return llvm::is_contained(Own, Each); });
  });
}

template <class Clause> void measureSections(Clause &Reduction, const Editor &Edit) {
  ASTContext &Context = Edit.Context;
  for (auto [Item, Copy] : llvm::zip(Reduction.getVarRefs(), Reduction.privates())) {
    if (!isa<ArraySectionExpr>(Item->IgnoreParens()) || !Copy->getType()->isConstantArrayType())
      continue;
    auto *Length = new (Context) OpaqueValueExpr(Edit.Here, Context.getSizeType(), VK_PRValue);
    Copy->setType(Context.getVariableArrayType(Context.getBaseElementType(Copy->getType()), Length,
                                               ArraySizeModifier::Normal, 0
#if CLANG_VERSION_MAJOR < 21
                                               ,
                                               SourceRange()
#endif
                                                   ));
    variableOf(Copy)->setType(Copy->getType());
  }
}

} // namespace

void runScanInOrder(OMPLoopDirective &Directive, const Editor &Edit) {
  SmallVector<OMPClause *> Clauses(Directive.clauses());
  llvm::erase_if(Clauses, [](const OMPClause *Each) {
    const auto *Reduction = dyn_cast<OMPReductionClause>(Each);
    return Reduction && Reduction->getModifier() == OMPC_REDUCTION_inscan;
  });
  if (Clauses.size() == Directive.getNumClauses())
    return;
  const SourceLocation Here = Edit.Here;
  if (isOpenMPWorksharingDirective(Directive.getDirectiveKind())) {
    const QualType Counter = Directive.getIterationVariable()->getType();
    Expr *All = Edit.as(Counter, Edit.number(llvm::maxIntN(
                                     static_cast<int64_t>(Edit.Context.getTypeSize(Counter)))));
    Clauses.push_back(new (Edit.Context) OMPScheduleClause(
        Here, Here, Here, Here, Here, OMPC_SCHEDULE_static, All, nullptr,
        OMPC_SCHEDULE_MODIFIER_unknown, Here, OMPC_SCHEDULE_MODIFIER_unknown, Here));
  }
  setClausesInOrder(Directive, Clauses, Edit);
  removeScans(Directive, Edit);
  Directive.Data->setAssociatedStmt(
      withoutBuffers(*cast<CapturedStmt>(Directive.getAssociatedStmt()), Edit));
}

void runTaskloopInOrder(OMPLoopDirective &Directive, const Editor &Edit) {
  if (!isOpenMPTaskLoopDirective(Directive.getDirectiveKind()) ||
      !Directive.hasClausesOfKind<OMPReductionClause>() ||
      (!isOpenMPSimdDirective(Directive.getDirectiveKind()) &&
       llvm::none_of(Directive.clauses(), needsVariables)))
    return;
  if (isJoined(Directive))
    Edit.refuse(Edit.Here,
                "Clang cannot let other tasks join this taskloop's reduction; move that to a "
                "'taskgroup' around it, and give the taskloop an 'in_reduction' clause");
  const SourceLocation Here = Edit.Here;
  SmallVector<OMPClause *> Clauses{
      new (Edit.Context) OMPIfClause(llvm::omp::OMPD_taskloop, Edit.number(0), nullptr,
                                     llvm::omp::OMPD_unknown, Here, Here, Here, Here, Here)};
  llvm::append_range(Clauses, Directive.clauses());
  llvm::erase_if(Clauses, llvm::IsaPred<OMPReductionClause, OMPUntiedClause>);
  setClausesInOrder(Directive, Clauses, Edit);
}

void measureSectionsOfTasks(OMPExecutableDirective &Directive, const Editor &Edit) {
  for (OMPClause *Each : Directive.clauses())
    if (auto *Group = dyn_cast<OMPTaskReductionClause>(Each))
      measureSections(*Group, Edit);
    else if (auto *Own = dyn_cast<OMPReductionClause>(Each);
             Own && (Own->getModifier() == OMPC_REDUCTION_task ||
                     isOpenMPTaskLoopDirective(Directive.getDirectiveKind())))
      measureSections(*Own, Edit);
    else if (auto *Joining = dyn_cast<OMPInReductionClause>(Each))
      measureSections(*Joining, Edit);
}

void avoidOddAtomics(OMPExecutableDirective &Directive, const Editor &Edit) {
  for (OMPClause *Each : Directive.clauses())
    if (auto *Clause = dyn_cast<OMPReductionClause>(Each))
      for (auto [Item, Update] : llvm::zip(Clause->getVarRefs(), Clause->getReductionOps())) {
        const auto *Assignment = dyn_cast_or_null<BinaryOperator>(Update);
        const QualType Type = Assignment ? Assignment->getType() : QualType();
        // Clang makes an atomic update only of a bare assignment.
        if (Assignment && (Type->isAnyComplexType() || Edit.Context.getTypeSize(Type) > 64 ||
                           (Type->isBooleanType() && isArray(Item))))
          Update = new (Edit.Context) ParenExpr(Edit.Here, Edit.Here, Update);
      }
}

} // namespace ferry::frontend
