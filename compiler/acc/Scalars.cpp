#include "compiler/acc/Scalars.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace ferry::acc {
namespace {

bool mentions(const Stmt *Root, const VarDecl &Variable) {
  return Root && (variableOf(Root) == &Variable ||
                  llvm::any_of(Root->children(),
                               [&](const Stmt *Part) { return mentions(Part, Variable); }));
}

bool isPrivateIn(const Stmt &Node, const VarDecl &Variable, const Unit &In) {
  return isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(Node) &&
         llvm::any_of(
             Directive(cast<OpenACCConstructStmt>(Node), In).copies<OpenACCPrivateClause>(),
             [&](const Item &Each) { return Each.Root == &Variable && Each.Shape.empty(); });
}

/// Follows one value: that from before the code, or that which Origin leaves.
class Flow {
public:
  Flow(const VarDecl &Variable, const Stmt *Origin, const Unit &In)
      : Variable(Variable), Origin(Origin), In(In), MayHold(!Origin) {}

  bool isReadIn(Code Statements) {
    for (const Stmt *Each : Statements)
      follow(Each);
    return IsRead;
  }

private:
  /// For code that may not run.
  void followMaybe(const Stmt *Part) {
    const bool Before = MayHold;
    follow(Part);
    MayHold |= Before;
  }

  void followLoop(const Stmt *Test, const Stmt *Body, const Stmt *Step) {
    const llvm::SaveAndRestore Outside(HeldAtJump, false);
    follow(Test);
    // Only the loops around Origin can bring the value back to their start.
    for (int Round = 0; Round < 2; ++Round) {
      const bool Before = MayHold;
      const unsigned Earlier = Visits;
      follow(Body);
      MayHold |= HeldAtJump;
      follow(Step);
      follow(Test);
      MayHold |= Before || HeldAtJump;
      if (Visits == Earlier || Before || !MayHold)
        break;
    }
  }

  void followChoice(const Stmt *Test, const Stmt *Then, const Stmt *Else) {
    follow(Test);
    const bool Before = MayHold;
    follow(Then);
    const bool AfterThen = std::exchange(MayHold, Before);
    follow(Else);
    MayHold |= AfterThen;
  }

  void follow(const Stmt *Node) {
    if (!Node || IsRead)
      return;
    followParts(*Node);
    if (Node == Origin) {
      MayHold = true;
      ++Visits;
    }
  }

  void followParts(const Stmt &Node) {
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (isa<DeclRefExpr>(Node)) {
      IsRead |= MayHold && variableOf(&Node) == &Variable;
    } else if (Binary && Binary->getOpcode() == BO_Assign &&
               variableOf(Binary->getLHS()) == &Variable) {
      follow(Binary->getRHS());
      MayHold = false;
    } else if (Binary && Binary->isLogicalOp()) {
      follow(Binary->getLHS());
      followMaybe(Binary->getRHS());
    } else if (const auto *Either = dyn_cast<AbstractConditionalOperator>(&Node)) {
      llvm::for_each(Either->children(), [&](const Stmt *Part) { followMaybe(Part); });
    } else if (const auto *Choice = dyn_cast<IfStmt>(&Node)) {
      follow(Choice->getInit());
      follow(Choice->getConditionVariableDeclStmt());
      followChoice(Choice->getCond(), Choice->getThen(), Choice->getElse());
    } else if (const auto *For = dyn_cast<ForStmt>(&Node)) {
      follow(For->getInit());
      followLoop(For->getCond(), For->getBody(), For->getInc());
    } else if (isa<WhileStmt, DoStmt, CXXForRangeStmt>(Node)) {
      const Stmt *Body = isa<DoStmt>(Node) ? cast<DoStmt>(Node).getBody() : bodyOf(Node);
      const auto FollowHead = [&] {
        for (const Stmt *Part : Node.children())
          if (Part != Body)
            followMaybe(Part);
      };
      FollowHead();
      followLoop(nullptr, Body, nullptr);
      FollowHead();
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(&Node)) {
      follow(Switch->getInit());
      follow(Switch->getConditionVariableDeclStmt());
      follow(Switch->getCond());
      const llvm::SaveAndRestore Entered(HeldAtSwitch, MayHold);
      followMaybe(Switch->getBody());
      MayHold |= HeldAtJump;
    } else if (!isPrivateIn(Node, Variable, In)) {
      followOthers(Node);
    }
  }

  void followOthers(const Stmt &Node) {
    HeldAtJump |= MayHold && isa<BreakStmt, ContinueStmt>(Node);
    MayHold |= isa<LabelStmt, CXXCatchStmt>(Node) || (isa<SwitchCase>(Node) && HeldAtSwitch);
    if (const auto *Construct = dyn_cast<OpenACCConstructStmt>(&Node))
      for (const OpenACCClause *Clause : Construct->clauses())
        for (const Stmt *Part : const_cast<OpenACCClause *>(Clause)->children())
          follow(Part);
    if (const auto *Captured = dyn_cast<CapturedStmt>(&Node))
      return followMaybe(Captured->getCapturedStmt());
    for (const Stmt *Part : Node.children())
      isa<LambdaExpr>(Node) ? followMaybe(Part) : follow(Part);
    if (const auto *List = dyn_cast<DeclStmt>(&Node); List && Variable.hasLocalStorage())
      MayHold &= !llvm::is_contained(List->decls(), &Variable);
  }

  const VarDecl &Variable;
  const Stmt *Origin;
  const Unit &In;
  bool MayHold; ///< The variable may have the value at this point.
  bool HeldAtJump = false, HeldAtSwitch = false, IsRead = false;
  unsigned Visits = 0;
};

class ReductionFinder {
public:
  ReductionFinder(const VarDecl &Variable, const Unit &In) : Variable(Variable), In(In) {}

  /// Returns whether all uses in Node fit Operator.
  bool visit(const Stmt *Node) {
    if (!Node || !mentions(Node, Variable) || isPrivateIn(*Node, Variable, In))
      return true;
    if (isa<OpenACCAtomicConstruct>(Node))
      return false;
    const std::string Found = operatorOf(*Node);
    if (Operator.empty())
      Operator = Found;
    if (!Found.empty())
      return Found == Operator;
    if (isa<Expr, DeclStmt, ReturnStmt>(Node))
      return false;
    // An expression that is the child of a statement has no use, unless it is a condition.
    const Stmt *Test = isa<IfStmt>(Node)       ? cast<IfStmt>(Node)->getCond()
                       : isa<ForStmt>(Node)    ? cast<ForStmt>(Node)->getCond()
                       : isa<WhileStmt>(Node)  ? cast<WhileStmt>(Node)->getCond()
                       : isa<DoStmt>(Node)     ? cast<DoStmt>(Node)->getCond()
                       : isa<SwitchStmt>(Node) ? cast<SwitchStmt>(Node)->getCond()
                                               : nullptr;
    return isApart(Test) &&
           llvm::all_of(Node->children(), [&](const Stmt *Part) { return visit(Part); });
  }

  std::string Operator;

private:
  bool isVariable(const Stmt *Value) const { return variableOf(Value) == &Variable; }
  bool isApart(const Stmt *Value) const { return !mentions(Value, Variable); }

  bool areSame(const Expr *One, const Expr *Other) const {
    llvm::FoldingSetNodeID Left, Right;
    One->IgnoreParenImpCasts()->Profile(Left, In.Context, true);
    Other->IgnoreParenImpCasts()->Profile(Right, In.Context, true);
    return Left == Right;
  }

  /// Whether a result of this type can be kept in the variable with no change to what it adds up
  /// to.
  bool fits(QualType Computed) const {
    const QualType Kept = Variable.getType().getNonReferenceType();
    return Kept->isArithmeticType() && !Kept->isBooleanType() && !Kept->isEnumeralType() &&
           (!Kept->isIntegerType() || Computed->isIntegerType());
  }

  static StringRef nameOf(BinaryOperatorKind Kind) {
    Kind = Kind == BO_Sub ? BO_Add : Kind;
    return llvm::is_contained({BO_Add, BO_Mul, BO_And, BO_Or, BO_Xor, BO_LAnd, BO_LOr}, Kind)
               ? BinaryOperator::getOpcodeStr(Kind)
               : "";
  }

  /// Whether Value is the variable and other terms, all joined by that operator.
  bool isTermOf(const Expr *Value, StringRef Name) const {
    const auto *Binary = dyn_cast<BinaryOperator>(Value->IgnoreParenImpCasts());
    if (!Binary || nameOf(Binary->getOpcode()) != Name)
      return isVariable(Value);
    if (Binary->isLogicalOp() && Binary->HasSideEffects(In.Context))
      return false;
    return isApart(Binary->getRHS()) ? isTermOf(Binary->getLHS(), Name)
                                     : Binary->getOpcode() != BO_Sub && isApart(Binary->getLHS()) &&
                                           isTermOf(Binary->getRHS(), Name);
  }

  /// For `Test ? Then : Else`.
  std::string extremeOf(const Expr *Test, const Expr *Then, const Expr *Else) const {
    const auto *Order = dyn_cast<BinaryOperator>(Test->IgnoreParenImpCasts());
    if (!Order || !Order->isRelationalOp() || Order->HasSideEffects(In.Context, false) ||
        !(isVariable(Then) ? isApart(Else) : isVariable(Else) && isApart(Then)) ||
        !keepsOrder(Order->getLHS()->getType()))
      return "";
    const bool LeftIsMore = Order->getOpcode() == BO_GT || Order->getOpcode() == BO_GE;
    if (areSame(Order->getLHS(), Then) && areSame(Order->getRHS(), Else))
      return LeftIsMore ? "max" : "min";
    if (areSame(Order->getLHS(), Else) && areSame(Order->getRHS(), Then))
      return LeftIsMore ? "min" : "max";
    return "";
  }

  bool keepsOrder(QualType Compared) const {
    const QualType Kept = Variable.getType().getNonReferenceType();
    return Kept->isRealFloatingType() ||
           (fits(Compared) && In.Context.hasSameUnqualifiedType(Kept, Compared));
  }

  std::string operatorOfValue(const Expr *Value) const {
    Value = Value->IgnoreUnlessSpelledInSource()->IgnoreParens();
    if (const auto *Variant = dyn_cast<PseudoObjectExpr>(Value))
      Value = Variant->getSyntacticForm();
    if (const auto *Binary = dyn_cast<BinaryOperator>(Value)) {
      const StringRef Name = nameOf(Binary->getOpcode());
      return !Name.empty() && (Binary->isLogicalOp() || fits(Binary->getType())) &&
                     isTermOf(Binary, Name)
                 ? Name.str()
                 : "";
    }
    if (const auto *Either = dyn_cast<ConditionalOperator>(Value))
      return extremeOf(Either->getCond(), Either->getTrueExpr(), Either->getFalseExpr());
    const auto *Call = dyn_cast<CallExpr>(Value);
    const FunctionDecl *Callee =
        Call && Call->getNumArgs() == 2 ? Call->getDirectCallee() : nullptr;
    if (!Callee || !Callee->getIdentifier() || !keepsOrder(Call->getType()) ||
        !In.Context.getSourceManager().isInSystemHeader(Callee->getLocation()) ||
        !(isVariable(Call->getArg(0)) ? isApart(Call->getArg(1))
                                      : isVariable(Call->getArg(1)) && isApart(Call->getArg(0))))
      return "";
    const StringRef Name = Callee->getName().trim('f');
    return Name == "max" || Name == "min" ? Name.str() : "";
  }

  std::string operatorOf(const Stmt &Node) const {
    if (isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(Node))
      for (const Reduction &Each : Directive(cast<OpenACCConstructStmt>(Node), In).Reductions)
        if (Each.Root == &Variable)
          return Each.Operator;
    if (const auto *Choice = dyn_cast<IfStmt>(&Node);
        Choice && !Choice->getElse() && !Choice->hasInitStorage() && Choice->getCond()) {
      const auto *Only = dyn_cast<BinaryOperator>(Choice->getThen()->IgnoreContainers());
      return Only && Only->getOpcode() == BO_Assign && isVariable(Only->getLHS())
                 ? extremeOf(Choice->getCond(), Only->getRHS(), Only->getLHS())
                 : "";
    }
    const Expr *Whole =
        isa<Expr>(Node) ? cast<Expr>(Node).IgnoreImplicit()->IgnoreParens() : nullptr;
    if (const auto *Count = dyn_cast_or_null<UnaryOperator>(Whole))
      return Count->isIncrementDecrementOp() && isVariable(Count->getSubExpr()) &&
                     fits(Count->getType())
                 ? "+"
                 : "";
    const auto *Binary = dyn_cast_or_null<BinaryOperator>(Whole);
    if (!Binary || !Binary->isAssignmentOp() || !isVariable(Binary->getLHS()))
      return "";
    if (const auto *Update = dyn_cast<CompoundAssignOperator>(Binary))
      return isApart(Update->getRHS()) && fits(Update->getComputationResultType())
                 ? nameOf(BinaryOperator::getOpForCompoundAssignment(Update->getOpcode())).str()
                 : "";
    return operatorOfValue(Binary->getRHS());
  }

  const VarDecl &Variable;
  const Unit &In;
};

} // namespace

bool readsEarlierValue(Code Statements, const VarDecl &Variable, const Unit &In) {
  return Flow(Variable, nullptr, In).isReadIn(Statements);
}

bool isReadAfter(const Stmt &Part, Code Around, const VarDecl &Variable, const Unit &In) {
  return Flow(Variable, &Part, In).isReadIn(Around);
}

std::string findReduction(Code Statements, const VarDecl &Variable, const Unit &In) {
  ReductionFinder Finder(Variable, In);
  return llvm::all_of(Statements, [&](const Stmt *Each) { return Finder.visit(Each); })
             ? Finder.Operator
             : "";
}

} // namespace ferry::acc
