#include "compiler/acc/Workers.h"

#include "compiler/acc/Callees.h"
#include "compiler/acc/Sharing.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace ferry::acc {
namespace {

using Variables = llvm::DenseSet<const VarDecl *>;

bool callsOnlyPure(const Uses &Used, const Unit &In) {
  return llvm::all_of(Used.Calls, [&](const Expr *Each) { return isPure(*Each, In); });
}

/// Whether a pointer could stand for the array.
bool onlyDecays(const VarDecl &Array, const Stmt *Scope) {
  bool Does = true;
  walk(Scope, [&](const Stmt &Node) {
    const auto *Cast = dyn_cast<ImplicitCastExpr>(&Node);
    if (Cast && Cast->getCastKind() == CK_ArrayToPointerDecay && variableOf(Cast))
      return false;
    Does &= variableOf(&Node) != &Array && llvm::none_of(Node.children(), [](const Stmt *Child) {
              return isa_and_present<LambdaExpr>(Child);
            });
    return true;
  });
  return Does;
}

std::string operatorFor(const VarDecl &Variable, ArrayRef<Reduction> All) {
  for (const Reduction &Each : All)
    if (Each.Root == &Variable)
      return Each.Operator;
  return "";
}

class Planner {
public:
  Planner(Loop &Head, ArrayRef<Loop *> Vectors, const Crew &Sizes, const Team &Around)
      : Made(Sizes), Head(Head), Vectors(Vectors), Around(Around), In(Around.In) {
    for (Loop *Each : Head.members())
      addMember(*Each);
    const Stmt *Body = bodyOf(*Head.members().back()->For);
    const Uses Used(Head.Whole, In);
    for (const VarDecl *Each : Used.Outer)
      if (isScalar(*Each) && Used.changes(Each) && !Own.contains(Each))
        addScalar(*Each, Used, Body);
    for (const Reduction &Each : llvm::concat<const Reduction>(Totals, Around.Reductions))
      if (Each.Root && Used.any(Each.Root, std::mem_fn(&Access::writes)))
        Contested.insert(Each.Root);
    visit(Body);
  }

  Crew Made;
  llvm::DenseMap<Loop *, std::vector<Reduction>> OverLanes;
  std::string Obstacle;

private:
  void fail(const Stmt &At, const llvm::Twine &Why) {
    if (Obstacle.empty())
      Obstacle = (Why + " at line " + llvm::Twine(In.lineOf(At.getBeginLoc()))).str();
  }

  void failFor(const VarDecl &Variable, const Stmt &At) {
    fail(At, "a worker's lanes cannot share '" + Variable.getName() + "'");
  }

  void addMember(Loop &Member) {
    if (!canBeDealt(Member, In))
      return fail(*Member.For, "workers cannot count the loop");
    Own.insert(Member.Form.Counter);
    if (const auto Before =
            Member.JoinsInner ? statementsBefore(Member.Inner[0], Member) : std::nullopt) {
      const Uses Setup(*Before, In);
      Own.insert_range(Setup.Locals);
      Own.insert_range(llvm::make_filter_range(
          Setup.Outer, [&](const VarDecl *Each) { return Setup.changes(Each); }));
    }
    if (!Member.Says)
      return;
    llvm::append_range(Totals, Member.Says->Reductions);
    if (const auto *Gang = Member.Says->find<OpenACCGangClause>();
        Gang && Gang->hasExprOfKind(OpenACCGangKind::Static))
      fail(*Member.For, "the gangs have a schedule");
    for (const Item &Each : Member.Says->copies<OpenACCPrivateClause>())
      if (Each.IsOfRoot &&
          (Each.Base->getType()->isArrayType() ? onlyDecays(*Each.Root, Head.For)
                                               : isPointer(*Each.Root) && !Each.Shape.empty()))
        Made.Slices.push_back(Each);
      else
        addPrivate(Each, *Member.For);
  }

  void addPrivate(const Item &Each, const Stmt &Loop) {
    if (Each.IsOfRoot && (Each.Shape.empty() || !isPointer(*Each.Root)))
      Own.insert(Each.Root);
    else
      fail(Loop, "a worker's lanes cannot share '" + In.text(Each.Whole) + "'");
  }

  /// One from outside that the loop changes. This foresees what planSharing makes of it.
  void addScalar(const VarDecl &Scalar, const Uses &Used, const Stmt *Body) {
    const bool IsAtomic =
        Used.any(&Scalar, [](const Access &Each) { return Each.IsAtomic && Each.changesRoot(); });
    const bool IsReduced = !findReduction(Body, Scalar, In).empty();
    if (!operatorFor(Scalar, Totals).empty() || IsAtomic ||
        Scalar.getType().isVolatileQualified() || (IsReduced && canHide(Scalar, Body)))
      Contested.insert(&Scalar);
    else if (IsReduced || Around.outlives(Scalar, *Head.Whole) ||
             Scalar.getType()->isReferenceType())
      failFor(Scalar, *Head.For);
    else
      Own.insert(&Scalar);
  }

  bool isOwn(const Access &Each) const { return Own.contains(Each.Root) && !Each.follows(); }

  /// Whether each lane can run it for itself.
  bool isAlike(const Stmt *Part) const {
    const Uses Used(Part, In);
    return callsOnlyPure(Used, In) && !Used.HasAtomics &&
           !has(Part, llvm::IsaPred<CompoundLiteralExpr, StmtExpr, OMPExecutableDirective>) &&
           llvm::all_of(Used.Accesses, [&](const Access &Each) {
             const bool IsLocal = Used.Locals.contains(Each.Root) && !Each.follows() &&
                                  Each.Root->hasLocalStorage() &&
                                  !Each.Root->getType()->isReferenceType();
             if (Contested.contains(Each.Root) || Each.Place->getType().isVolatileQualified())
               return false;
             return isOwn(Each) || IsLocal ? Each.How != Mode::Escape
                                           : Each.How == Mode::Read || Each.How == Mode::Escape;
           });
  }

  /// Those that Part changes, and that matter afterwards.
  SmallVector<const VarDecl *> ownChangedBy(const Stmt &Part) {
    const Uses Used(&Part, In);
    llvm::SmallSetVector<const VarDecl *, 4> Changed;
    for (const Access &Each : Used.Accesses) {
      if (!isOwn(Each) || !Each.writes())
        continue;
      if (Each.How == Mode::Escape || Each.Root->getStorageClass() == SC_Register)
        failFor(*Each.Root, Part);
      if (!isScalar(*Each.Root) || isReadAfter(Part, Head.For, *Each.Root, In))
        Changed.insert(Each.Root);
    }
    return to_vector(Changed);
  }

  void visitVector(Loop &Vector) {
    if (!Vector.Says || !canBeDealt(Vector, In))
      return fail(*Vector.For, "lanes cannot count the loop");
    const ArrayRef<Reduction> Named = Vector.Says->Reductions;
    const llvm::SaveAndRestore Outside(Own);
    Own.erase(Vector.Form.Counter);
    for (const Reduction &Each : Named)
      if (!Own.contains(Each.Root) && !Contested.contains(Each.Root))
        fail(*Vector.For, "a worker's lanes cannot reduce '" + Each.Text + "'");
    for (const VarDecl *Each : ownChangedBy(*Vector.Whole)) {
      std::string Operator = operatorFor(*Each, Named);
      if (Operator.empty())
        Operator = findReduction(bodyOf(*Vector.For), *Each, In);
      if (Operator.empty() || !isScalar(*Each) || isPointer(*Each))
        failFor(*Each, *Vector.For);
      OverLanes[&Vector].push_back({Operator, Each, Each->getNameAsString(), Each->getType()});
    }
  }

  void visitDeclarations(const DeclStmt &List) {
    if (!isAlike(&List))
      fail(List, "only one lane may run the declaration");
    for (const Decl *Each : List.decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each)) {
        if (isa<DecompositionDecl>(Variable) || Variable->getType()->isRValueReferenceType())
          failFor(*Variable, List);
        if (Variable->hasLocalStorage() && !Variable->getType()->isReferenceType())
          Own.insert(Variable);
      }
  }

  void visitControl(const Stmt &Node, const Expr *Test, const VarDecl *Tested, const Stmt *Start,
                    const Expr *Step) {
    if (const auto *List = dyn_cast_or_null<DeclStmt>(Start))
      visitDeclarations(*List);
    if (Tested || !isAlike(Start) || !isAlike(Test) || !isAlike(Step))
      fail(Node, "only one lane may make the choice");
    if (Test)
      Made.Tests.push_back(Test);
  }

  /// For a statement with a vector loop or a jump in it.
  void visitParts(const Stmt &Node) {
    const llvm::SaveAndRestore Outside(Own);
    if (const auto *Choice = dyn_cast<IfStmt>(&Node); Choice && !Choice->isConstexpr()) {
      visitControl(Node, Choice->getCond(), Choice->getConditionVariable(), Choice->getInit(), {});
      visit(Choice->getThen());
      visit(Choice->getElse());
    } else if (const auto *For = dyn_cast<ForStmt>(&Node)) {
      visitControl(Node, For->getCond(), For->getConditionVariable(), For->getInit(),
                   For->getInc());
      visit(For->getBody());
    } else if (const auto *While = dyn_cast<WhileStmt>(&Node)) {
      visitControl(Node, While->getCond(), While->getConditionVariable(), {}, {});
      visit(While->getBody());
    } else if (const auto *Repeat = dyn_cast<DoStmt>(&Node)) {
      visitControl(Node, Repeat->getCond(), {}, {}, {});
      visit(Repeat->getBody());
    } else if (const auto *Construct = dyn_cast<OpenACCLoopConstruct>(&Node)) {
      for (const Item &Each : Directive(*Construct, In).copies<OpenACCPrivateClause>())
        addPrivate(Each, Node);
      visit(bodyOf(Node));
    } else if (isa<CompoundStmt>(Node)) {
      llvm::for_each(Node.children(), [&](const Stmt *Each) { visit(Each); });
    } else if (!isa<BreakStmt, ContinueStmt>(Node)) {
      fail(Node, "lanes cannot follow the statement");
    }
  }

  void visit(const Stmt *Node) {
    if (!Node || isa<OpenACCCacheConstruct>(Node))
      return;
    const auto IsVector = [&](const Stmt &Part) {
      return llvm::any_of(Vectors, [&](const Loop *Each) { return Each->Whole == &Part; });
    };
    if (IsVector(*Node))
      return visitVector(
          **llvm::find_if(Vectors, [&](const Loop *Each) { return Each->Whole == Node; }));
    if (const auto *List = dyn_cast<DeclStmt>(Node))
      return visitDeclarations(*List);
    if (const Uses Used(Node, In); Used.Jumps || Used.Continues || has(Node, IsVector))
      return visitParts(*Node);
    if (!isAlike(Node))
      Made.Single[Node] = ownChangedBy(*Node);
  }

  Loop &Head;
  const ArrayRef<Loop *> Vectors;
  const Team &Around;
  const Unit &In;
  std::vector<Reduction> Totals;
  Variables Own;       ///< Each lane has a copy, and all copies are equal.
  Variables Contested; ///< Each lane may see another value.
};

} // namespace

bool canBeDealt(const Loop &Each, const Unit &In) {
  const LoopForm &Form = Each.Form;
  if (!Form.Counter || !Form.Counter->getType()->isIntegerType() ||
      !Form.Counter->getType()->isBuiltinType() || isa<InitListExpr>(Form.First->IgnoreImplicit()))
    return false;
  return llvm::all_of(std::array{Form.First, Form.Bound, Form.Step}, [&](const Expr *Part) {
    const Uses Used(Part, In);
    return !Part ||
           ((Part->getType()->isIntegerType() || Part->isTypeDependent()) &&
            callsOnlyPure(Used, In) &&
            !has(Part,
                 [&](const Stmt &Node) { return In.PrivateParts.contains(pathOf(Node, In)); }) &&
            llvm::none_of(Used.Accesses, [&](const Access &One) {
              return One.writes() || (One.Root == Form.Counter && Part != Form.First);
            }));
  });
}

bool planWorkers(Loop &Head, ArrayRef<Loop *> Vectors, const Crew &Sizes, const Team &Around) {
  Planner Plan(Head, Vectors, Sizes, Around);
  Head.WhyNoWorkers = Plan.Obstacle;
  if (!Plan.Obstacle.empty())
    return false;
  Head.Workers = std::move(Plan.Made);
  for (Loop *Each : Vectors) {
    Each->TakesLanes = true;
    Each->OverLanes = Plan.OverLanes.lookup(Each);
  }
  return true;
}

} // namespace ferry::acc
