#include "compiler/acc/Subscripts.h"

#include "compiler/acc/Scalars.h"

#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace ferry::acc {
namespace {

/// A built-in operator, or an overloaded one.
struct Operation {
  explicit Operation(const Stmt *Node) {
    const Expr *Value = isa_and_present<Expr>(Node)
                            ? cast<Expr>(Node)->IgnoreImplicit()->IgnoreParenImpCasts()
                            : nullptr;
    if (const auto *Binary = dyn_cast_or_null<BinaryOperator>(Value))
      *this = {BinaryOperator::getOverloadedOperator(Binary->getOpcode()), Binary->getLHS(),
               Binary->getRHS()};
    else if (const auto *Unary = dyn_cast_or_null<UnaryOperator>(Value))
      *this = {UnaryOperator::getOverloadedOperator(Unary->getOpcode()), Unary->getSubExpr(),
               nullptr};
    else if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Value))
      *this = {Call->getOperator(), Call->getArg(0),
               Call->isInfixBinaryOp() ? Call->getArg(1) : nullptr};
    else if (const auto *Rewritten = dyn_cast_or_null<CXXRewrittenBinaryOperator>(Value))
      *this = {BinaryOperator::getOverloadedOperator(Rewritten->getOperator()), Rewritten->getLHS(),
               Rewritten->getRHS()};
  }
  Operation(OverloadedOperatorKind Kind, const Expr *Left, const Expr *Right)
      : Kind(Kind), Left(Left), Right(Right) {}

  OverloadedOperatorKind Kind = OO_None;
  const Expr *Left = nullptr, *Right = nullptr;
};

bool readStart(const Stmt *Start, LoopForm &Into) {
  if (const auto *List = dyn_cast_or_null<DeclStmt>(Start)) {
    Into.Counter = List->isSingleDecl() ? dyn_cast<VarDecl>(List->getSingleDecl()) : nullptr;
    Into.First = Into.Counter ? Into.Counter->getInit() : nullptr;
  } else if (const Operation Set(Start); Set.Kind == OO_Equal) {
    Into.Counter = variableOf(Set.Left);
    Into.First = Set.Right;
  }
  return Into.Counter && Into.First && !Into.Counter->getType()->isFloatingType();
}

bool readStep(const Stmt *Step, LoopForm &Into) {
  Operation Change(Step);
  if (variableOf(Change.Left) != Into.Counter)
    return false;
  if (Change.Kind == OO_Equal) {
    Change = Operation(Change.Right);
    if (Change.Kind == OO_Plus && variableOf(Change.Right) == Into.Counter)
      std::swap(Change.Left, Change.Right);
    if (!Change.Right || variableOf(Change.Left) != Into.Counter ||
        (Change.Kind != OO_Plus && Change.Kind != OO_Minus))
      return false;
  } else if (!llvm::is_contained({OO_PlusPlus, OO_MinusMinus, OO_PlusEqual, OO_MinusEqual},
                                 Change.Kind)) {
    return false;
  }
  Into.Subtracts = llvm::is_contained({OO_Minus, OO_MinusMinus, OO_MinusEqual}, Change.Kind);
  Into.Step = Change.Right;
  return !Into.Step || !Into.Step->IgnoreParenImpCasts()->getType()->isFloatingType();
}

bool readTest(const Stmt *Test, LoopForm &Into) {
  const Operation Compare(Test);
  const bool IsOnLeft = variableOf(Compare.Left) == Into.Counter;
  Into.Bound = IsOnLeft ? Compare.Right : Compare.Left;
  if (!IsOnLeft && variableOf(Compare.Right) != Into.Counter)
    return false;
  Into.ReachesBound = Compare.Kind == OO_LessEqual || Compare.Kind == OO_GreaterEqual;
  if (Compare.Kind == OO_ExclaimEqual) {
    Into.GoesDown = Into.Subtracts;
    return !Into.Step;
  }
  Into.GoesDown = IsOnLeft == (Compare.Kind == OO_Greater || Compare.Kind == OO_GreaterEqual);
  return (Into.ReachesBound || Compare.Kind == OO_Less || Compare.Kind == OO_Greater) &&
         !Into.Bound->getType()->isFloatingType() && (Into.Step || Into.GoesDown == Into.Subtracts);
}

} // namespace

std::optional<int64_t> constantOf(const Expr *Value, const Unit &In) {
  Expr::EvalResult Result;
  if (!Value || Value->isInstantiationDependent() || !Value->EvaluateAsInt(Result, In.Context) ||
      !Result.Val.getInt().isRepresentableByInt64())
    return std::nullopt;
  return Result.Val.getInt().getExtValue();
}

std::optional<LoopForm> LoopForm::of(const Stmt &Loop, const Unit &In) {
  const auto *For = dyn_cast<ForStmt>(&Loop);
  LoopForm Form{};
  if (!For || !readStart(For->getInit(), Form) || !readStep(For->getInc(), Form) ||
      !readTest(For->getCond(), Form))
    return std::nullopt;
  const bool IsMoved = Uses(For->getBody(), In).any(Form.Counter, [](const Access &Each) {
    return Each.changesRoot() && Each.How != Mode::Escape;
  });
  return IsMoved ? std::nullopt : std::optional(Form);
}

std::string allOf(const Conditions &All) {
  return All.empty() ? "1" : "(" + llvm::join(All, ") && (") + ")";
}

std::string Subscripts::variableFor(const VarDecl &Counter) {
  return Polynomial::Hidden + llvm::utohexstr(reinterpret_cast<uintptr_t>(&Counter));
}

std::optional<Polynomial> Subscripts::readVariable(const VarDecl &Variable,
                                                   ArrayRef<const ForStmt *> Loops) const {
  for (const ForStmt *Each : Loops)
    if (const auto Form = LoopForm::of(*Each, In); Form && Form->Counter == &Variable)
      return Part.letsEscape(&Variable) ? std::nullopt
                                        : std::optional(Polynomial(variableFor(Variable)));
  // A variable that is set once stands for its value.
  SmallVector<const Access *> Changes;
  for (const Access &Each : Part.Accesses)
    if (Each.Root == &Variable && Each.changesRoot())
      Changes.push_back(&Each);
  const auto ReadOnce = [&](const Expr *Value, ArrayRef<const ForStmt *> Around) {
    return Uses(Value, In).Outer.contains(&Variable) ? std::nullopt : read(Value, Around);
  };
  if (Variable.getType()->isReferenceType())
    return std::nullopt;
  if (Changes.empty() && Part.Locals.contains(&Variable) && Variable.hasLocalStorage() &&
      Variable.getInit())
    return ReadOnce(Variable.getInit(), Loops);
  if (Changes.size() != 1 || Changes[0]->How != Mode::Assign)
    return std::nullopt;
  const ArrayRef<const ForStmt *> Around = Changes[0]->Loops;
  if (Around.empty() || Loops.take_front(Around.size()) != Around ||
      readsEarlierValue(Around.back()->getBody(), Variable, In))
    return std::nullopt;
  return ReadOnce(Changes[0]->Value, Around);
}

std::optional<Polynomial> Subscripts::read(const Expr *Value,
                                           ArrayRef<const ForStmt *> Loops) const {
  if (!Value)
    return Polynomial(0);
  Value = Value->IgnoreParens();
  if (const std::optional<int64_t> Known = constantOf(Value, In))
    return llvm::isInt<32>(*Known) ? std::optional(Polynomial(*Known)) : std::nullopt;
  if (!Value->getType()->isIntegerType() && !Value->isTypeDependent())
    return std::nullopt;
  const auto *Cast = dyn_cast<CastExpr>(Value);
  if (Cast &&
      (Cast->getCastKind() == CK_LValueToRValue || Cast->getCastKind() == CK_NoOp ||
       (Cast->getCastKind() == CK_IntegralCast && In.Context.getTypeSize(Cast->getType()) >= 32)))
    return read(Cast->getSubExpr(), Loops);
  if (const Operation Sum(Value);
      Sum.Right && llvm::is_contained({OO_Plus, OO_Minus, OO_Star}, Sum.Kind)) {
    const auto Left = read(Sum.Left, Loops), Right = read(Sum.Right, Loops);
    if (Left && Right)
      return Sum.Kind == OO_Plus    ? *Left + *Right
             : Sum.Kind == OO_Minus ? *Left - *Right
                                    : *Left * *Right;
  }
  if (Part.leavesAlone(Value, In))
    return Polynomial((OnHost(Value) ? "" : std::string(1, Polynomial::Hidden)) + In.text(Value));
  return isa<DeclRefExpr>(Value) && variableOf(Value) ? readVariable(*variableOf(Value), Loops)
                                                      : std::nullopt;
}

std::optional<Range> Subscripts::rangeOfCounter(ArrayRef<const ForStmt *> Loops) const {
  const std::optional<LoopForm> Form = LoopForm::of(*Loops.back(), In);
  if (!Form)
    return std::nullopt;
  const auto First = read(Form->First, Loops.drop_back()),
             Bound = read(Form->Bound, Loops.drop_back());
  if (!First || !Bound)
    return std::nullopt;
  const int64_t Sign = Form->GoesDown ? -1 : 1;
  Polynomial Distance = (*Bound - *First) * Sign - Polynomial(Form->ReachesBound ? 0 : 1);
  Range Found;
  if (!Distance.isHidden() && Distance.constant().value_or(-1) < 0)
    Found.Counts = {Distance.text() + " >= 0"};
  const std::optional<int64_t> Step = Form->Step ? constantOf(Form->Step, In) : 1;
  if (!Step || *Step == 0)
    return std::nullopt;
  if (const int64_t Stride = std::abs(*Step); Stride > 1 && !Distance.isHidden()) {
    const std::optional<int64_t> Known = Distance.constant();
    Distance = (Known ? Polynomial(*Known / Stride)
                      : Polynomial(Distance.text() + " / " + std::to_string(Stride))) *
               Stride;
  } else if (Stride > 1) {
    return std::nullopt;
  }
  Found.Least = Form->GoesDown ? *First - Distance : *First;
  Found.Most = Found.Least + Distance;
  return Found;
}

std::optional<Range> Subscripts::range(const Polynomial &Index, ArrayRef<const ForStmt *> Loops,
                                       size_t Fixed) const {
  Range Found{Index, Index};
  for (; Loops.size() > Fixed; Loops = Loops.drop_back()) {
    const std::optional<LoopForm> Form = LoopForm::of(*Loops.back(), In);
    if (!Form)
      continue;
    const std::string Name = variableFor(*Form->Counter);
    const std::optional<Range> Counter = rangeOfCounter(Loops);
    if (Counter)
      Found.Counts.insert(Counter->Counts.begin(), Counter->Counts.end());
    for (Polynomial *End : {&Found.Least, &Found.Most}) {
      const std::optional<Polynomial> Factor = End->factorOf(Name);
      if (Factor == Polynomial(0))
        continue;
      if (!Factor || !Counter || Factor->isHidden())
        return std::nullopt;
      const bool Falls = Factor->looksNegative();
      if (!Factor->constant())
        Found.Signs.insert(Factor->text() + (Falls ? " <= 0" : " >= 0"));
      *End = *End + *Factor * ((Falls == (End == &Found.Least) ? Counter->Most : Counter->Least) -
                               Polynomial(Name));
    }
  }
  return Found;
}

std::optional<Range> Subscripts::extent(const Access &Of) const {
  const Access::Step *First = Of.subscript();
  const std::optional<Polynomial> Index = read(First ? First->Index : nullptr, Of.Loops);
  std::optional<Range> Found = Index ? range(*Index, Of.Loops) : std::nullopt;
  return Found && !Found->Least.isHidden() && !Found->Most.isHidden() ? Found : std::nullopt;
}

void merge(std::vector<Range> &All, const Range &Next) {
  for (Range &Each : All) {
    const auto Lower = (Each.Least - Next.Least).constant(),
               Higher = (Next.Most - Each.Most).constant();
    if (!Lower || !Higher || Each.Signs != Next.Signs || Each.Counts != Next.Counts)
      continue;
    Each.Least = Each.Least - std::max<int64_t>(*Lower, 0);
    Each.Most = Each.Most + std::max<int64_t>(*Higher, 0);
    return;
  }
  All.push_back(Next);
}

} // namespace ferry::acc
