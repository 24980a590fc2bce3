#include "compiler/acc/Uses.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace ferry::acc {
namespace {

class Finder {
public:
  Finder(Uses &Found, const Unit &In) : Found(Found), In(In) {}

  /// How applies if Node is an object, and not its value.
  void visit(const Stmt *Node, Mode How = Mode::Escape) {
    if (const auto *Value = dyn_cast_or_null<Expr>(Node))
      visitExpression(*Value->IgnoreParens(), How);
    else if (Node)
      visitStatement(*Node);
  }

private:
  void visitChildren(const Stmt &Node, Mode How) {
    for (const Stmt *Child : Node.children())
      visit(Child, How);
  }

  void visitGuarded(const Expr *Test, std::initializer_list<const Stmt *> Parts, Mode How) {
    visit(Test, Mode::Read);
    const size_t Before = Now.Guards.size(), Earlier = Skips;
    Now.Guards.push_back(Test);
    for (const Stmt *Part : Parts)
      visit(Part, How);
    if (Skips == Earlier) // Otherwise it guards the rest of the iteration too.
      Now.Guards.resize(Before);
  }

  void visitLoop(const Stmt &Loop) {
    const Stmt *Body = isa<DoStmt>(Loop) ? cast<DoStmt>(Loop).getBody() : bodyOf(Loop);
    for (const Stmt *Child : Loop.children())
      if (Child != Body)
        visit(Child, Mode::Read);
    const llvm::SaveAndRestore Around(Now);
    const llvm::SaveAndRestore Breaking(CanBreak, true);
    const llvm::SaveAndRestore Continuing(CanContinue, CanContinue || !isa<SwitchStmt>(Loop));
    if (const auto *Counted = dyn_cast<ForStmt>(&Loop))
      Now.Loops.push_back(Counted);
    else if (const auto *Choice = dyn_cast<SwitchStmt>(&Loop))
      Now.Guards.push_back(Choice->getCond());
    else if (const auto *While = dyn_cast<WhileStmt>(&Loop))
      Now.Guards.push_back(While->getCond());
    visit(Body);
  }

  void visitConstruct(const OpenACCConstructStmt &Construct) {
    const llvm::SaveAndRestore Outside(Private);
    const llvm::SaveAndRestore Atomic(Now.IsAtomic, isa<OpenACCAtomicConstruct>(Construct));
    Found.HasAtomics |= Now.IsAtomic;
    if (isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(Construct))
      llvm::append_range(Private, Directive(Construct, In).copies<OpenACCPrivateClause>());
    visit(bodyOf(Construct));
  }

  void visitStatement(const Stmt &Node) {
    if (const auto *Construct = dyn_cast<OpenACCConstructStmt>(&Node))
      return visitConstruct(*Construct);
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(Node))
      return visitLoop(Node);
    if (const auto *Choice = dyn_cast<IfStmt>(&Node); Choice && Choice->getCond()) {
      visit(Choice->getInit());
      visit(Choice->getConditionVariableDeclStmt());
      return visitGuarded(Choice->getCond(), {Choice->getThen(), Choice->getElse()}, Mode::Escape);
    }
    if (const auto *List = dyn_cast<DeclStmt>(&Node))
      for (const Decl *Each : List->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each))
          Found.Locals.insert(Variable);
    const bool Leaves = isa<ReturnStmt, GotoStmt, IndirectGotoStmt, AsmStmt>(Node);
    Skips += Leaves || isa<BreakStmt, ContinueStmt>(Node);
    Found.Jumps |= Leaves || (isa<BreakStmt>(Node) && !CanBreak);
    Found.Continues |= isa<ContinueStmt>(Node) && !CanContinue;
    if (const Stmt *Body = bodyOf(Node))
      return visit(Body);
    visitChildren(Node, Mode::Escape);
  }

  void assign(const Expr *Place, const Expr *Value, bool Updates) {
    visit(Value, Mode::Read);
    const llvm::SaveAndRestore Assigned(Now.Value, Value);
    visit(Place, Updates ? Mode::Update : Mode::Assign);
  }

  void visitExpression(const Expr &Node, Mode How) {
    const auto *Cast = dyn_cast<CastExpr>(&Node);
    const auto *Unary = dyn_cast<UnaryOperator>(&Node);
    const auto *Binary = dyn_cast<BinaryOperator>(&Node);
    if (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CXXThisExpr>(Node) ||
        (Unary && Unary->getOpcode() == UO_Deref))
      visitPlace(Node, How);
    else if (Cast)
      visit(Cast->getSubExpr(), Cast->getCastKind() == CK_LValueToRValue ||
                                        Cast->getCastKind() == CK_ToVoid ||
                                        (Cast->isGLValue() && Cast->getType().isConstQualified()) ||
                                        (Cast->isPRValue() && Cast->getCastKind() == CK_Dependent)
                                    ? Mode::Read
                                : Cast->isGLValue() ? How
                                                    : Mode::Escape);
    else if (Unary)
      visit(Unary->getSubExpr(), Unary->isIncrementDecrementOp()   ? Mode::Update
                                 : Unary->getOpcode() == UO_AddrOf ? Mode::Escape
                                 : Unary->isGLValue()              ? How
                                                                   : Mode::Read);
    else if (Binary && Binary->isAssignmentOp())
      assign(Binary->getLHS(), Binary->getRHS(), Binary->isCompoundAssignmentOp());
    else if (Binary && Binary->isLogicalOp())
      visitGuarded(Binary->getLHS(), {Binary->getRHS()}, Mode::Read);
    else if (Binary)
      visitChildren(Node, Node.isGLValue() ? How : Mode::Read);
    else if (const auto *Choice = dyn_cast<ConditionalOperator>(&Node))
      visitGuarded(Choice->getCond(), {Choice->getTrueExpr(), Choice->getFalseExpr()},
                   Node.isGLValue() ? How : Mode::Read);
    else if (const auto *Lambda = dyn_cast<LambdaExpr>(&Node))
      llvm::for_each(Lambda->capture_inits(), [&](const Expr *Each) { visit(Each); });
    else if (const auto *Variant = dyn_cast<PseudoObjectExpr>(&Node))
      visit(Variant->getSyntacticForm(), How);
    else if (isa<CallExpr, CXXConstructExpr, CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, AtomicExpr>(
                 Node))
      visitCall(Node);
    else if (!isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(Node))
      visitChildren(Node, Mode::Escape);
  }

  void visitCall(const Expr &Call) {
    const FunctionDecl *Callee = calleeOf(Call);
    const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Call);
    if (Operator && Operator->isAssignmentOp() && (!Callee || Callee->isTrivial()))
      return assign(Operator->getArg(0), Operator->getArg(1), Operator->getOperator() != OO_Equal);
    if (!Callee || !Callee->isTrivial())
      Found.Calls.push_back(&Call);
    Found.HasAtomics |= isa<AtomicExpr>(Call);
    for (const Stmt *Child : Call.children()) {
      const auto *Argument = dyn_cast_or_null<Expr>(Child);
      visit(Child, Argument && Argument->isGLValue() && Argument->getType().isConstQualified()
                       ? Mode::Read
                       : Mode::Escape);
    }
  }

  /// Returns what is left of the place, and adds the step that was taken off, if any.
  static const Expr *peel(const Expr &Place, Access &Into) {
    const auto *Member = dyn_cast<MemberExpr>(&Place);
    const auto *Element = dyn_cast<ArraySubscriptExpr>(&Place);
    const auto *Unary = dyn_cast<UnaryOperator>(&Place);
    const Expr *Of = Member                                    ? Member->getBase()
                     : Element                                 ? Element->getBase()
                     : Unary && Unary->getOpcode() == UO_Deref ? Unary->getSubExpr()
                                                               : nullptr;
    if (!Of)
      return nullptr;
    Of = Of->IgnoreParenImpCasts();
    if (!Member || isa<FieldDecl>(Member->getMemberDecl()) || Member->isArrow())
      Into.Steps.insert(Into.Steps.begin(),
                        {Of, Member ? Member->getMemberDecl() : nullptr,
                         Element ? Element->getIdx() : nullptr,
                         Member ? Member->isArrow() : !Of->getType()->isArrayType()});
    return Of;
  }

  /// Those that are left after the item, if the access goes through it.
  std::optional<ArrayRef<Access::Step>> stepsInside(const Item &Each, const Access &Made) const {
    const ArrayRef Steps = Made.Steps;
    if (Made.Root && Each.Root == Made.Root)
      return Steps;
    for (size_t Index = 0; Each.IsPart && Index <= Steps.size(); ++Index)
      if (pathOf(*(Index < Steps.size() ? Steps[Index].Of : Made.Place), In) ==
          pathOf(*Each.Base, In))
        return Steps.drop_front(Index);
    return std::nullopt;
  }

  void visitPlace(const Expr &Place, Mode How) {
    Access Made = Now;
    Made.Place = Made.Start = &Place;
    while (const Expr *Rest = peel(*Made.Start, Made))
      Made.Start = Rest;
    Made.Root = variableOf(Made.Start);
    Made.IsOfThis = isa<CXXThisExpr>(Made.Start);
    Made.How = How == Mode::Escape && Place.getType().isConstant(In.Context) &&
                       !Place.getType()->isArrayType()
                   ? Mode::Read
                   : How;
    const llvm::SaveAndRestore Operands(Now.IsAtomic, false);
    for (const Access::Step &Each : Made.Steps)
      visit(Each.Index, Mode::Read);
    const auto *Name = dyn_cast<DeclRefExpr>(Made.Start);
    if (!Name && !Made.IsOfThis)
      visit(Made.Start, Mode::Read);
    if (Name && (isa<FunctionDecl, EnumConstantDecl, NonTypeTemplateParmDecl>(Name->getDecl()) ||
                 Name->isNonOdrUse()))
      return;
    for (const Item &Each : Private)
      if (const auto Inside = stepsInside(Each, Made)) {
        if (llvm::none_of(*Inside, std::mem_fn(&Access::Step::Follows)) || !Each.Shape.empty())
          return;
        Made.Root = nullptr;
      }
    if (Made.Root && !Found.Locals.contains(Made.Root))
      Found.Outer.insert(Made.Root);
    Found.Accesses.push_back(std::move(Made));
  }

  Uses &Found;
  const Unit &In;
  Access Now{};
  std::vector<Item> Private;
  size_t Skips = 0;
  bool CanBreak = false, CanContinue = false;
};

} // namespace

bool Access::follows() const { return llvm::any_of(Steps, std::mem_fn(&Step::Follows)); }

const Access::Step *Access::subscript() const {
  const auto *Found = llvm::find_if(Steps, [](const Step &Each) { return !Each.Member; });
  return Found == Steps.end() ? nullptr : Found;
}

std::string Access::key() const {
  std::string Key;
  llvm::raw_string_ostream Stream(Key);
  Stream << (Root ? static_cast<const void *>(Root) : IsOfThis ? nullptr : Start) << "/";
  for (const Step &Each : Steps) {
    Stream << Each.Member << "/";
    if (!Each.Member)
      break;
  }
  return Key;
}

Uses::Uses(Code Statements, const Unit &In) {
  Finder Visitor(*this, In);
  for (const Stmt *Each : Statements)
    Visitor.visit(Each, Statements.size() == 1 && isa_and_present<Expr>(Each) ? Mode::Read
                                                                              : Mode::Escape);
}

bool Uses::any(const VarDecl *Root, llvm::function_ref<bool(const Access &)> Test) const {
  return llvm::any_of(Accesses,
                      [&](const Access &Each) { return Each.Root == Root && Test(Each); });
}

bool Uses::letsEscape(const VarDecl *Root) const {
  return any(Root, [](const Access &Each) { return Each.How == Mode::Escape && !Each.follows(); });
}

bool Uses::leavesAlone(const Expr *Value, const Unit &In) const {
  const Uses Needs(Value, In);
  return Needs.Calls.empty() && llvm::all_of(Needs.Accesses, [&](const Access &Read) {
           const std::string Key = Read.key();
           return (Read.Root || Read.IsOfThis) && !Read.writes() && !Locals.contains(Read.Root) &&
                  !Read.Place->getType().isVolatileQualified() &&
                  !any(Read.Root, [&](const Access &Each) {
                    return Each.writes() && Key.starts_with(Each.key());
                  });
         });
}

const FunctionDecl *calleeOf(const Expr &Call) {
  if (const auto *Made = dyn_cast<CXXConstructExpr>(&Call))
    return Made->getConstructor();
  return isa<CallExpr>(Call) ? cast<CallExpr>(Call).getDirectCallee() : nullptr;
}

void walk(const Stmt *Root, llvm::function_ref<bool(const Stmt &)> Visit) {
  if (!Root || isa<LambdaExpr>(Root) || !Visit(*Root))
    return;
  if (const auto *Variant = dyn_cast<PseudoObjectExpr>(Root))
    walk(Variant->getSyntacticForm(), Visit);
  else if (isa<OpenACCConstructStmt>(Root) || Root->getStmtClass() == Stmt::CapturedStmtClass)
    walk(isa<CapturedStmt>(Root) ? cast<CapturedStmt>(Root)->getCapturedStmt() : bodyOf(*Root),
         Visit);
  else
    for (const Stmt *Child : Root->children())
      walk(Child, Visit);
}

} // namespace ferry::acc
