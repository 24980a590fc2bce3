#include "compiler/frontend/Directives.h"

#include "compiler/driver/PluginProtocol.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Basic/Version.h"

using namespace clang;

namespace ferry::frontend {
namespace {

bool endsInBarrier(const Stmt *Statement) {
  return isa<OMPBarrierDirective>(Statement) ||
         (isa<OMPForDirective, OMPForSimdDirective, OMPSingleDirective, OMPSectionsDirective>(
              Statement) &&
          !cast<OMPExecutableDirective>(Statement)->hasClausesOfKind<OMPNowaitClause>());
}

void addPointsIn(Stmt &Parent, const Editor &Edit) {
  forEachPart(Parent, [&](Stmt *&Part) {
    if (endsInBarrier(Part))
      Part = Edit.block({Part, OMPCancellationPointDirective::Create(
                                   Edit.Context, Part->getBeginLoc(), Part->getEndLoc(),
                                   llvm::omp::OMPD_parallel)});
    else if (!isa<OMPExecutableDirective, Expr>(Part))
      addPointsIn(*Part, Edit);
  });
}

} // namespace

void addCancellationPoints(OMPExecutableDirective &Directive, const Editor &Edit) {
  const auto *Alone = dyn_cast<OMPParallelDirective>(&Directive);
  const auto *Combined = dyn_cast<OMPTargetParallelDirective>(&Directive);
  if ((Alone && Alone->hasCancel()) || (Combined && Combined->hasCancel()))
    addPointsIn(Directive, Edit);
}

Stmt *honourNowaitCondition(OMPExecutableDirective &Directive,
                            [[maybe_unused]] const Editor &Edit) {
#if CLANG_VERSION_MAJOR >= 22
  const auto *Clause = Directive.getSingleClause<OMPNowaitClause>();
  if (Expr *Condition = Clause ? Clause->getCondition() : nullptr) {
    // This waits for the task's siblings too, which costs time and changes no result.
    Stmt *Wait = OMPTaskwaitDirective::Create(Edit.Context, Edit.Here, Edit.Here, {});
    return Edit.block(
        {&Directive,
         IfStmt::Create(Edit.Context, Edit.Here, IfStatementKind::Ordinary, nullptr, nullptr,
                        Condition, Edit.Here, Edit.Here, Edit.block({}), Edit.Here, Wait)});
  }
#endif
  return &Directive;
}

void renameMaskedTaskloop(OMPExecutableDirective &Directive, const Editor &Edit) {
  using namespace llvm::omp;
  constexpr std::tuple<OpenMPDirectiveKind, OpenMPDirectiveKind, Stmt::StmtClass> Names[] = {
      {OMPD_masked_taskloop, OMPD_master_taskloop, Stmt::OMPMasterTaskLoopDirectiveClass},
      {OMPD_masked_taskloop_simd, OMPD_master_taskloop_simd,
       Stmt::OMPMasterTaskLoopSimdDirectiveClass},
      {OMPD_parallel_masked_taskloop, OMPD_parallel_master_taskloop,
       Stmt::OMPParallelMasterTaskLoopDirectiveClass},
      {OMPD_parallel_masked_taskloop_simd, OMPD_parallel_master_taskloop_simd,
       Stmt::OMPParallelMasterTaskLoopSimdDirectiveClass}};
  for (const auto &[Masked, Master, Class] : Names) {
    if (CLANG_VERSION_MAJOR >= 22 || Directive.getDirectiveKind() != Masked)
      continue;
    if (Directive.hasClausesOfKind<OMPFilterClause>())
      Edit.refuse(Edit.Here, "this Clang leaves out a 'masked taskloop' with a filter; write "
                             "'masked' and 'taskloop' as two directives");
    Directive.Kind = Master;
    Directive.StmtBits.sClass = Class;
  }
}

void renameMaskedWithTasks(OMPExecutableDirective &Directive, const Editor &Edit) {
  if (!isa<OMPParallelMaskedDirective>(Directive) ||
      llvm::none_of(Directive.getClausesOfKind<OMPReductionClause>(),
                    [](const OMPReductionClause *Each) {
                      return Each->getModifier() == OMPC_REDUCTION_task;
                    }))
    return;
  if (Directive.hasClausesOfKind<OMPFilterClause>())
    Edit.refuse(Edit.Here, "Clang cannot compile a reduction for tasks beside a filter; write "
                           "'parallel' and 'masked' as two directives");
  Directive.Kind = llvm::omp::OMPD_parallel_master;
  Directive.StmtBits.sClass = Stmt::OMPParallelMasterDirectiveClass;
}

void nameInitialDevice(OMPExecutableDirective &Directive, const Editor &Edit) {
  ASTContext &Context = Edit.Context;
  auto *Clause = const_cast<OMPDeviceClause *>(Directive.getSingleClause<OMPDeviceClause>());
  if (!Clause || Clause->getModifier() == OMPC_DEVICE_ancestor)
    return;
  Expr *One = Edit.number(1), *Next = Edit.compute(Clause->getDevice(), BO_Add, One);
  Expr *Host = Edit.call("omp_get_initial_device", Context.IntTy);
  auto *Once =
      new (Context) OpaqueValueExpr(Edit.Here, Next->getType(), VK_PRValue, OK_Ordinary, Next);
  Expr *Either = new (Context)
      BinaryConditionalOperator(Next, Once, Once, Once, Edit.compute(Host, BO_Add, One), Edit.Here,
                                Edit.Here, Next->getType(), VK_PRValue, OK_Ordinary);
  Clause->setDevice(Edit.as(Context.LongTy, Edit.compute(Either, BO_Sub, One)));
}

void markImplicitMaps(OMPExecutableDirective &Directive, const Editor &Edit) {
  for (OMPClause *Clause : Directive.clauses())
    if (isa<OMPMapClause>(Clause) && Clause->getBeginLoc().isMacroID() &&
        std::strncmp(Edit.Context.getSourceManager().getCharacterData(Clause->getBeginLoc()),
                     abi::ImplicitMap, std::strlen(abi::ImplicitMap)) == 0)
      Clause->setLocStart({}); // That is all that makes a clause implicit.
}

void refuseIgnoredClauses(const OMPExecutableDirective &Directive, const Editor &Edit) {
  const OpenMPDirectiveKind Kind = Directive.getDirectiveKind();
  for (const OMPIfClause *Clause : Directive.getClausesOfKind<OMPIfClause>())
    if (Clause->getNameModifier() == llvm::omp::OMPD_teams ||
        (Clause->getNameModifier() == llvm::omp::OMPD_unknown &&
         isOpenMPNestingTeamsDirective(Kind) && !isOpenMPParallelDirective(Kind) &&
         !isOpenMPSimdDirective(Kind)))
      if (bool IsTrue = false;
          !Clause->getCondition()->EvaluateAsBooleanCondition(IsTrue, Edit.Context) || !IsTrue)
        Edit.refuse(Clause->getBeginLoc(),
                    "Clang ignores 'if' on 'teams'; write num_teams(condition ? teams : 1)");
  for (const OMPLastprivateClause *Clause : Directive.getClausesOfKind<OMPLastprivateClause>())
    if (CLANG_VERSION_MAJOR < 22 && Clause->getKind() == OMPC_LASTPRIVATE_conditional)
      Edit.refuse(Clause->getBeginLoc(),
                  "this Clang ignores 'conditional' in device code; use Clang 22, or find the last "
                  "iteration with a 'max' reduction");
}

} // namespace ferry::frontend
