#include "compiler/frontend/Loops.h"

#include "clang/AST/DeclOpenMP.h"

using namespace clang;

namespace ferry::frontend {
namespace {

/// `for (Counter = First; Counter Test End; Counter += Stride)`, or -= for a Test with `>`.
struct Loop {
  Expr *Counter;
  Expr *First;
  BinaryOperatorKind Test;
  Expr *End; ///< In the type of the comparison.
  Expr *Stride;
  std::optional<size_t> Parent; ///< The loop whose counter the bounds name.

  bool goesUp() const { return Test == BO_LT || Test == BO_LE; }
  bool isStrict() const { return Test == BO_LT || Test == BO_GT; }
};

/// The amount, and whether it is subtracted.
std::pair<Expr *, bool> readStep(Expr *Step, const VarDecl *Counter, const Editor &Edit) {
  Step = Step->IgnoreParenImpCasts();
  if (const auto *Unary = dyn_cast<UnaryOperator>(Step))
    return {Edit.number(1), Unary->isDecrementOp()};
  auto *Binary = dyn_cast<BinaryOperator>(Step);
  if (Binary && Binary->getOpcode() == BO_Assign)
    Binary = dyn_cast<BinaryOperator>(Binary->getRHS()->IgnoreParenImpCasts());
  if (!Binary)
    return {nullptr, false};
  Expr *Amount = variableOf(Binary->getLHS()) == Counter ? Binary->getRHS() : Binary->getLHS();
  return {Amount->IgnoreImpCasts(),
          llvm::is_contained({BO_Sub, BO_SubAssign}, Binary->getOpcode())};
}

/// Empty unless the counter is an integer variable. Update is what sets it in each iteration.
std::optional<Loop> readLoop(Stmt *Statement, Expr *Update, const Editor &Edit) {
  auto *For = dyn_cast<ForStmt>(Statement);
  auto *Setting = dyn_cast<BinaryOperator>(Update->IgnoreParenImpCasts());
  VarDecl *Counter =
      For && Setting && Setting->getOpcode() == BO_Assign ? variableOf(Setting->getLHS()) : nullptr;
  if (!Counter || isa<OMPCapturedExprDecl>(Counter) || !Counter->getType()->isIntegerType() ||
      Edit.Context.getTypeSize(Counter->getType()) > 64)
    return std::nullopt;
  auto *Start = dyn_cast<Expr>(For->getInit());
  auto *Assignment = Start ? dyn_cast<BinaryOperator>(Start->IgnoreParenImpCasts()) : nullptr;
  Expr *First = Start ? (Assignment ? Assignment->getRHS() : nullptr) : Counter->getInit();
  if (auto *Braces = dyn_cast_or_null<InitListExpr>(First))
    First = Braces->getNumInits() ? Braces->getInit(0) : Edit.number(0);
  auto *Test = dyn_cast<BinaryOperator>(For->getCond()->IgnoreParenImpCasts());
  auto [Amount, Subtracts] = readStep(For->getInc(), Counter, Edit);
  if (!First || !Test || !Amount || !Amount->getType()->isIntegerType() ||
      !Test->getLHS()->getType()->isIntegerType())
    return std::nullopt;

  const bool IsMirrored = variableOf(Test->getLHS()) != Counter;
  Loop Read{Setting->getLHS(), Edit.as(Counter->getType(), First),
            IsMirrored ? BinaryOperator::reverseComparisonOp(Test->getOpcode()) : Test->getOpcode(),
            IsMirrored ? Test->getLHS() : Test->getRHS(), Edit.wide(Amount)};
  if (Read.Test == BO_NE) {
    const std::optional<llvm::APSInt> Known = Amount->getIntegerConstantExpr(Edit.Context);
    if (!Known)
      return std::nullopt;
    Read.Test = Known->isNegative() == Subtracts ? BO_LT : BO_GT;
  }
  if (Read.goesUp() == Subtracts)
    Read.Stride = Edit.compute(Edit.number(0), BO_Sub, Read.Stride);
  return Read;
}

/// Empty if any of the loops has another form.
SmallVector<Loop> readNest(OMPLoopDirective &Directive, const Editor &Edit) {
  SmallVector<Loop> Nest;
  const bool AllRead = OMPLoopBasedDirective::doForAllLoops(
      Directive.getInnermostCapturedStmt()->IgnoreContainers(true),
      /*TryImperfectlyNestedLoops=*/true, Directive.getLoopsNumber(),
      [&](unsigned Depth, Stmt *Statement) {
        std::optional<Loop> Read = readLoop(Statement, Directive.updates()[Depth], Edit);
        for (size_t Outer = 0; Read && Outer < Nest.size(); ++Outer) {
          auto IsCounter = [&](const Stmt &Part) {
            return variableOf(&Part) == variableOf(Nest[Outer].Counter);
          };
          if (contains(Read->First, IsCounter) || contains(Read->End, IsCounter))
            Read->Parent = Outer;
        }
        if (Read)
          Nest.push_back(*Read);
        return !Read;
      });
  return AllRead ? Nest : SmallVector<Loop>();
}

/// Clang adjusts the bounds by the step before it widens them, and that may wrap round.
bool mayMiscount(const Loop &Each, const ASTContext &Context) {
  Expr::EvalResult Stride;
  const bool IsPlain =
      Each.isStrict() && Each.Stride->EvaluateAsInt(Stride, Context) && Stride.Val.getInt() == 1;
  return Each.Parent ||
         (!IsPlain && Context.getTypeSize(Each.End->getType()) >
                          std::max<uint64_t>(Context.getTypeSize(Each.Counter->getType()), 32));
}

/// Null unless the last iteration's number is still written as the count less one.
BinaryOperator *constantCount(OMPLoopDirective &Directive) {
  auto *LessOne = dyn_cast<BinaryOperator>(Directive.getLastIteration()->IgnoreParenCasts());
  return LessOne ? dyn_cast<BinaryOperator>(LessOne->getLHS()->IgnoreParenCasts()) : nullptr;
}

/// Numbers the iterations of the smallest box around the nest. A short row lies at the box's end,
/// so that the last number is that of the iteration which `lastprivate` wants.
class Recount {
public:
  Recount(OMPLoopDirective &Directive, SmallVector<Loop> Nest, VarDecl *Last, const Editor &Edit)
      : Directive(Directive), Nest(std::move(Nest)), Last(Last), Edit(Edit) {}

  void run() {
    for (size_t Depth = 0; Depth < Nest.size(); ++Depth)
      measure(Depth);
    for (const Loop &Each : Nest)
      if (Each.Parent && Directive.hasClausesOfKind<OMPLastprivateClause>())
        dropEmptyRowsAtEnd(Each, *Each.Parent);
    Expr *Later = Edit.number(1);
    for (size_t Depth = Nest.size(); Depth-- > 0;) {
      Expr *Index = Edit.compute(Directive.getIterationVariable(), BO_Div, Later);
      setCounter(Depth, Depth ? Edit.compute(Index, BO_Rem, Sides[Depth]) : Index);
      Later = save(Edit.compute(Later, BO_Mul, Sides[Depth]));
    }
    Expr *IsNotEmpty = Edit.compare(Later, BO_NE, Edit.number(0));
    Directive.setPreCond(IsNotEmpty);
    if (Last) {
      Last->setInit(Edit.as(Last->getType(), Edit.compute(Later, BO_Sub, IsNotEmpty)));
      addVariables(Directive.getPreInits());
    } else {
      BinaryOperator *Count = constantCount(Directive);
      // All that needs the count shares this node.
      Count->setOpcode(BO_Add);
      Count->setLHS(Edit.as(Count->getType(), Later));
      Count->setRHS(Edit.as(Count->getType(), Edit.number(0)));
    }
  }

private:
  /// Computes Value once, ahead of the loops.
  Expr *save(Expr *Value) {
    if (!Last)
      return Value;
    auto *Variable = OMPCapturedExprDecl::Create(
        Edit.Context, Last->getDeclContext(), Last->getIdentifier(), Value->getType(), Edit.Here);
    Variable->setInit(Value);
    Variables.push_back(Variable);
    return Edit.valueOf(*Variable);
  }

  void addVariables(Stmt *Prelude) {
    auto *Group = dyn_cast<DeclStmt>(Prelude);
    if (!Group)
      return forEachPart(*Prelude, [&](Stmt *Part) { addVariables(Part); });
    SmallVector<Decl *> All(Group->decls());
    if (auto *Place = llvm::find(All, Last); Place != All.end()) {
      All.insert(Place, Variables.begin(), Variables.end());
      Group->setDeclGroup(DeclGroupRef::Create(Edit.Context, All.data(), All.size()));
    }
  }

  /// The trips that the loop would make with a stride of 1.
  Expr *roomOf(const Loop &Each) const {
    Expr *First = Edit.as(Each.End->getType(), Each.First);
    Expr *Distance = Each.goesUp() ? Edit.compute(Each.End, BO_Sub, First)
                                   : Edit.compute(First, BO_Sub, Each.End);
    return Edit.choose(Edit.compare(First, Each.Test, Each.End),
                       Edit.compute(Distance, BO_Add, Edit.number(!Each.isStrict())),
                       Edit.number(0));
  }

  Expr *tripsOf(const Loop &Each) const {
    Expr *Room = roomOf(Each), *One = Edit.number(1);
    Expr *Steps = Edit.compute(Edit.compute(Room, BO_Sub, One), BO_Div, Each.Stride);
    return Edit.choose(Room, Edit.compute(Steps, BO_Add, One), Edit.number(0));
  }

  Expr *counterAfter(const Loop &Each, Expr *Steps) const {
    return Edit.compute(Each.First, Each.goesUp() ? BO_Add : BO_Sub,
                        Edit.compute(Steps, BO_Mul, Each.Stride));
  }

  /// Saves what Value is when the counter of Each's parent is At.
  Expr *saveAt(const Loop &Each, Expr *At, Expr *Value) {
    return save(Each.Parent ? Edit.sequence(Edit.assign(Nest[*Each.Parent].Counter, At), Value)
                            : Value);
  }

  /// Bounds are linear in the parent's counter, so the longest row is at one of its extremes.
  void measure(size_t Depth) {
    Loop &Each = Nest[Depth];
    Each.Stride = save(Each.Stride);
    if (!Each.Parent)
      Each.First = save(Each.First);
    Expr *Longest = Edit.number(0);
    SmallVector<Expr *> Own;
    for (Expr *At : Each.Parent ? Extremes[*Each.Parent] : SmallVector<Expr *>{nullptr}) {
      Expr *Trips = saveAt(Each, At, tripsOf(Each));
      Longest = save(Edit.choose(Edit.compare(Trips, BO_GT, Longest), Trips, Longest));
      Own.push_back(saveAt(Each, At, Edit.wide(Each.First)));
      Own.push_back(
          saveAt(Each, At,
                 counterAfter(Each, Edit.compute(Trips, BO_Sub,
                                                 Edit.compare(Trips, BO_NE, Edit.number(0))))));
      Directive.getFinals()[Depth] =
          Edit.assign(Each.Counter, saveAt(Each, At, counterAfter(Each, Trips)));
    }
    Sides.push_back(Longest);
    Extremes.push_back(Own);
  }

  void dropEmptyRowsAtEnd(const Loop &Each, size_t Parent) {
    if (Nest[Parent].Parent) {
      Edit.refuse(
          Edit.Here,
          "'lastprivate' cannot find the last iteration of a nest in which a bound depends on a "
          "counter whose own bounds vary; collapse one loop fewer");
      return;
    }
    // The room between a row's bounds is linear in the row's number.
    Expr *InFirst = saveAt(Each, Extremes[Parent].front(), roomOf(Each));
    Expr *InSecond = saveAt(Each, counterAfter(Nest[Parent], Edit.number(1)), roomOf(Each));
    Expr *Rows = Edit.compute(Edit.compute(Edit.compute(InFirst, BO_Sub, Edit.number(1)), BO_Div,
                                           Edit.compute(InFirst, BO_Sub, InSecond)),
                              BO_Add, Edit.number(1));
    Rows = save(Edit.choose(Edit.compare(InFirst, BO_GT, InSecond), Rows, Sides[Parent]));
    Sides[Parent] =
        save(Edit.choose(Edit.compare(Rows, BO_LT, Sides[Parent]), Rows, Sides[Parent]));
  }

  void setCounter(size_t Depth, Expr *Index) {
    const Loop &Each = Nest[Depth];
    if (Each.Parent) {
      Expr *Gap = Edit.compute(Sides[Depth], BO_Sub, tripsOf(Each));
      Directive.getFinalsConditions()[Depth] = Edit.compare(Index, BO_GE, Gap);
      Index = Edit.compute(Index, BO_Sub, Gap);
    }
    Directive.getUpdates()[Depth] = Edit.assign(Each.Counter, counterAfter(Each, Index));
  }

  OMPLoopDirective &Directive;
  SmallVector<Loop> Nest;
  VarDecl *Last; ///< Holds the last iteration's number, unless all bounds are constant.
  const Editor &Edit;
  SmallVector<Decl *> Variables;
  // For each loop:
  SmallVector<Expr *> Sides;
  SmallVector<SmallVector<Expr *>> Extremes; ///< Of its counter, from its first value to its last.
};

} // namespace

void recountLoops(OMPLoopDirective &Directive, const Editor &Edit) {
  auto *Last = dyn_cast_or_null<OMPCapturedExprDecl>(variableOf(Directive.getLastIteration()));
  const auto *Ordered = Directive.getSingleClause<OMPOrderedClause>();
  if ((Ordered && Ordered->getNumForLoops()) || (!Last && !constantCount(Directive)))
    return;
  const SmallVector<Loop> Nest = readNest(Directive, Edit);
  if (Nest.empty() &&
      llvm::any_of(Directive.finals_conditions(), [](const Expr *Guard) { return Guard; }))
    Edit.refuse(
        Edit.Here,
        "Clang may miscount a nest that is not rectangular, and Ferry can correct that only where "
        "all counters are integer variables; use such counters, or collapse fewer loops");
  if (llvm::any_of(Nest, [&](const Loop &Each) {
        return (Last && isOpenMPTaskLoopDirective(Directive.getDirectiveKind())) ||
               mayMiscount(Each, Edit.Context);
      }))
    Recount(Directive, Nest, Last, Edit).run();
}

void shortenEmptyTaskloop(OMPLoopDirective &Directive, const Editor &Edit) {
  bool IsEntered = true;
  if (!isOpenMPTaskLoopDirective(Directive.getDirectiveKind()) ||
      !Directive.getPreCond()->EvaluateAsBooleanCondition(IsEntered, Edit.Context) || IsEntered)
    return;
  auto *Upper = cast<VarDecl>(cast<DeclRefExpr>(Directive.getUpperBoundVariable())->getDecl());
  Upper->setInit(Edit.as(Upper->getType(), Edit.number(0)));
}

} // namespace ferry::frontend
