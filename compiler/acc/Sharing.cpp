#include "compiler/acc/Sharing.h"

#include "compiler/acc/Callees.h"
#include "compiler/acc/Data.h"
#include "compiler/acc/Lanes.h"
#include "compiler/driver/ReportProtocol.h"

#include "clang/AST/ExprCXX.h"
#include "clang/AST/QualTypeNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;

const ValueDecl *declarationOf(const Expr *Name) {
  const auto *Member = dyn_cast<MemberExpr>(Name);
  if (Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
    return Member->getMemberDecl();
  return variableOf(Name);
}

void requireHiding(const ValueDecl &Variable, Code Scope, Unit &In) {
  if (!canHide(Variable, Scope))
    In.refuse(Scope.front()->getBeginLoc(),
              "'" + Variable.getName() +
                  "' needs a private copy here; write it without '::' or 'this->'");
}

void addReduction(std::vector<Reduction> &All, const Reduction &Next) {
  if (llvm::none_of(All, [&](const Reduction &Each) { return Each.Text == Next.Text; }))
    All.push_back(Next);
}

class Planner {
public:
  explicit Planner(Team &Around) : In(Around.In), Around(Around) {}

  void plan(Loop &Head, std::vector<Reduction> Inherited, std::vector<Item> Private) {
    const SmallVector<Loop *> Members = Head.members();
    for (const Loop *Each : Members)
      if (const std::optional<Directive> &Says = Each->Says) {
        llvm::append_range(Private, Says->copies<OpenACCPrivateClause>());
        for (const Reduction &One : Says->Reductions)
          addReduction(Head.Reductions, One);
      }
    llvm::erase_if(Inherited, [&](const Reduction &One) {
      return One.Root &&
             llvm::any_of(Private, [&](const Item &Each) { return Each.Root == One.Root; });
    });

    llvm::DenseSet<const ValueDecl *> Settled;
    std::set<std::string> Parts;
    if (Head.isShared())
      settleHeads(Members, Settled);
    for (const Item &Each : Head.Workers ? ArrayRef(Head.Workers->Slices) : ArrayRef<Item>())
      Settled.insert(Each.Root);
    for (const Item &Each : Private)
      if (Each.IsPart ? Parts.insert(pathOf(*Each.Base, In)).second
                      : Settled.insert(declarationOf(Each.Base)).second)
        Members.back()->Open += declareCopy(Each, Head.For, In);
    if (Head.isShared())
      shareVariables(Head, *Members.back(), Inherited, Settled);

    for (const Reduction &One : Head.Reductions)
      addReduction(Inherited, One);
    for (Loop &Each : Members.back()->Inner)
      plan(Each, Inherited, {});
  }

private:
  /// The counters, and what is set between the loops.
  void settleHeads(ArrayRef<Loop *> Members, llvm::DenseSet<const ValueDecl *> &Settled) {
    for (Loop *Each : Members) {
      if (const std::optional<LoopForm> Form = LoopForm::of(*Each->For, In))
        Settled.insert(Form->Counter);
      const auto Before = Each->JoinsInner ? statementsBefore(Each->Inner[0], *Each) : std::nullopt;
      const Uses Setup(Before ? Code(*Before) : Code(), In);
      for (const VarDecl *Variable : Setup.Outer)
        if (Setup.changes(Variable) && Settled.insert(Variable).second) {
          requireHiding(*Variable, Each->For, In);
          Each->Open += formatv("__typeof__({0}) {0}; ", Variable->getName());
        }
    }
  }

  void shareVariables(Loop &Head, Loop &Last, ArrayRef<Reduction> Inherited,
                      llvm::DenseSet<const ValueDecl *> &Settled) {
    const Uses Used(Head.Whole, In);
    for (const Reduction &One : Inherited)
      if (Used.any(One.Root,
                   [&](const Access &Each) {
                     return Each.writes() && (One.Root || In.text(Each.Place) == One.Text);
                   }) &&
          (!One.Root || readsEarlierValue(bodyOf(*Head.For), *One.Root, In)))
        addReduction(Head.Reductions, One);
    for (const Reduction &One : Head.Reductions)
      Settled.insert(One.Root);
    for (const VarDecl *Each : Used.Outer)
      if (isScalar(*Each) && Used.changes(Each) && !Settled.contains(Each) &&
          (Head.TakesThreads || Around.Shared.contains(Each)))
        shareScalar(*Each, Head, Last, Used);
    for (const Reduction &One : Head.Reductions)
      if (Head.TakesGangs && !isOfGang(One))
        addReduction(Around.Reductions, One);
  }

  bool isOfGang(const Reduction &One) const {
    return One.Root &&
           (Around.Used.Locals.contains(One.Root) || Around.Copied.contains(One.Root) ||
            (isScalar(*One.Root) && !isPointer(*One.Root) && !Around.Shared.contains(One.Root)));
  }

  void shareScalar(const VarDecl &Scalar, Loop &Head, Loop &Last, const Uses &Used) {
    const bool Outlives = Around.outlives(Scalar, *Head.Whole);
    if (Used.any(&Scalar, [](const Access &Each) { return Each.IsAtomic && Each.changesRoot(); }) ||
        Scalar.getType().isVolatileQualified() ||
        (Used.letsEscape(&Scalar) && mayBeAtomic(Used, In)))
      return;
    const std::string Name = Scalar.getNameAsString();
    const Stmt *Body = bodyOf(*Last.For);
    if (const std::string Operator = Outlives ? findReduction(Body, Scalar, In) : "";
        !Operator.empty() && canHide(Scalar, Body))
      return Head.Reductions.push_back({Operator, &Scalar, Name, Scalar.getType()});
    if (Outlives && !Used.any(&Scalar, [](const Access &Each) {
          return Each.How != Mode::Assign || Each.follows();
        }))
      return;
    requireHiding(Scalar, Body, In);
    if (!Outlives && !readsEarlierValue(Body, Scalar, In)) {
      Last.Open += formatv("__typeof__({0}) {0}; ", Name);
      return;
    }
    if (Outlives) {
      Last.Open += formatv("__typeof__({0}) *__acc_at_{0} = &{0}; ", Name);
      Last.Close += formatv(
          "if (__builtin_memcmp(&{0}, &__acc_was_{0}, sizeof {0})) *__acc_at_{0} = {0}; ", Name);
    }
    Last.Open += formatv("__typeof__({0}) __acc_was_{0} = {0}, {0} = __acc_was_{0}; ", Name);
  }

  Unit &In;
  Team &Around;
};

/// Null unless the items are structs. std::complex has its own operators.
QualType structOf(const Reduction &One) {
  QualType Type = One.Type.getNonReferenceType();
  while (Type->isArrayType() || Type->isPointerType())
    Type = Type->isPointerType() ? Type->getPointeeType()
                                 : Type->getAsArrayTypeUnsafe()->getElementType();
  const RecordDecl *Found = Type->getAsRecordDecl();
  return Found && !Found->isInStdNamespace() ? Type : QualType();
}

std::string nameOf(const Reduction &One) {
  return !structOf(One).isNull()
             ? "__acc_" + llvm::utohexstr(llvm::xxh3_64bits(One.Operator + One.Text))
             : One.Operator;
}

void forEachScalar(QualType Type, const std::string &Path, const ASTContext &Context,
                   llvm::function_ref<void(const std::string &)> Visit) {
  if (const ConstantArrayType *Array = Context.getAsConstantArrayType(Type))
    for (uint64_t Index = 0; Index < Array->getZExtSize(); ++Index)
      forEachScalar(Array->getElementType(), formatv("{0}[{1}]", Path, Index), Context, Visit);
  else if (const RecordDecl *Struct = Type->getAsRecordDecl();
           Struct && !Struct->isInStdNamespace())
    for (const FieldDecl *Each : Struct->fields())
      forEachScalar(Each->getType(), Path + "." + Each->getNameAsString(), Context, Visit);
  else
    Visit(Path);
}

std::string declareReduction(const Reduction &One, QualType Type, const ASTContext &Context) {
  const bool IsExtreme = One.Operator == "max" || One.Operator == "min";
  SmallVector<std::string> Steps, Identities;
  forEachScalar(Type, "", Context, [&](const std::string &Path) {
    Steps.push_back(
        IsExtreme ? formatv("omp_out{0} = omp_in{0} {1} omp_out{0} ? omp_in{0} : omp_out{0}", Path,
                            One.Operator == "max" ? ">" : "<")
                        .str()
                  : formatv("omp_out{0} = omp_out{0} {1} omp_in{0}", Path, One.Operator).str());
    Identities.push_back(One.Operator == "*" ? "1" : "0");
  });
  // With the other operators, the original may count any number of times.
  const bool NeedsIdentity = llvm::is_contained({"+", "*", "^"}, One.Operator);
  return formatv("`declare reduction({0} : {1} : ({2})) initializer(omp_priv = {3})@ ", nameOf(One),
                 !Context.getLangOpts().CPlusPlus
                     ? Type.getAsString()
                     : TypeName::getFullyQualifiedName(Type, Context, Context.getPrintingPolicy()),
                 llvm::join(Steps, ", "),
                 NeedsIdentity ? "{" + llvm::join(Identities, ", ") + "}" : "omp_orig");
}

std::string scheduleOf(const Loop &Head, const Unit &In) {
  const auto *Gang =
      Head.Says && !Head.TakesThreads ? Head.Says->find<OpenACCGangClause>() : nullptr;
  for (unsigned Index = 0; Gang && Index < Gang->getNumExprs(); ++Index)
    if (const auto [Kind, Chunk] = Gang->getExpr(Index); Kind == OpenACCGangKind::Static)
      return " dist_schedule(static, " +
             (isa<OpenACCAsteriskSizeExpr>(Chunk) ? "1" : In.text(Chunk)) + ")";
  return "";
}

std::string placeOf(const Loop &Each) {
  if (Each.TakesLanes)
    return "over a worker's lanes";
  if (Each.Workers)
    return formatv("over {0} workers, of up to {1} lanes",
                   Each.TakesGangs ? "gangs and their" : "a gang's", Each.Workers->Lanes);
  if (Each.TakesGangs)
    return Each.TakesThreads           ? "over gangs and their threads"
           : Each.WhyNoWorkers.empty() ? "over gangs"
                                       : "over gangs of one worker, as " + Each.WhyNoWorkers;
  if (Each.TakesThreads)
    return "over a gang's threads";
  return "in order, as " + (!Each.Verdict.Obstacle.empty() ? Each.Verdict.Obstacle
                            : !Each.WhyNoWorkers.empty()
                                ? Each.WhyNoWorkers
                                : "other loops have the gangs and threads");
}

} // namespace

bool canHide(const ValueDecl &Variable, Code Scope) {
  bool Can = true;
  for (const Stmt *Each : Scope)
    walk(Each, [&](const Stmt &Node) {
      const auto *Name = dyn_cast<DeclRefExpr>(&Node);
      const auto *Member = dyn_cast<MemberExpr>(&Node);
      if ((Name && Name->hasQualifier()) || (Member && !Member->isImplicitAccess()))
        Can &= declarationOf(cast<Expr>(&Node)) != &Variable;
      return true;
    });
  return Can;
}

std::string standInFor(const Item &Part, Code Scope, Unit &In) {
  const std::string Path = pathOf(*Part.Base, In),
                    Name = "__acc_" + llvm::utohexstr(llvm::xxh3_64bits(In.text(Part.Base)));
  std::function<bool(const Stmt &)> Rename = [&](const Stmt &Node) {
    if (pathOf(Node, In) == Path)
      In.Text.wrapOperand(cast<Expr>(Node), "(*(__typeof__(", ") *)&" + Name + ")");
    for (const Stmt *Child : Node.children())
      if (const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Child))
        walk(Lambda->getBody(), Rename);
    if (const auto *Inner = dyn_cast<OpenACCConstructStmt>(&Node))
      for (const OpenACCClause *Clause : Inner->clauses())
        for (const Stmt *Each : Clause->children())
          if (has(Each, [&](const Stmt &Part) { return pathOf(Part, In) == Path; }) &&
              !(isa<Expr>(Each) && pathOf(*Item(cast<Expr>(Each)).Base, In) == Path))
            In.refuse(Each->getBeginLoc(),
                      "a clause cannot use a private member; copy that to a local variable");
    return true;
  };
  for (const Stmt *Each : Scope)
    walk(Each, Rename);
  return Name;
}

std::string declareCopy(const Item &Private, Code Scope, Unit &In) {
  const ValueDecl *Variable = declarationOf(Private.Base);
  if (!Variable && !Private.IsPart) {
    In.refuse(Private.Whole->getBeginLoc(),
              "this cannot be private; name a variable, or a section of one");
    return "";
  }
  if (Variable)
    requireHiding(*Variable, Scope, In);
  const std::string Name = Variable ? Variable->getNameAsString() : standInFor(Private, Scope, In),
                    Model = Variable ? Name : In.text(Private.Base);
  if (!Private.Base->getType()->isPointerType() || Private.Shape.empty())
    return formatv("__typeof__({1}) {0}; ", Name, Model);
  const Bounds Section = boundsOf(Private, 0, In);
  return formatv(
      "__typeof__(*{1}) __acc_own_{0}[{3}]; __typeof__({1}) {0} = __acc_own_{0} - ({2}); ", Name,
      Model, Section.First, Section.Length);
}

void planSharing(std::vector<Loop> &All, Team &Around, ArrayRef<Item> Private) {
  const std::vector<Reduction> Inherited = Around.Reductions;
  for (Loop &Each : All)
    Planner(Around).plan(Each, Inherited, &Each == All.data() ? Private : ArrayRef<Item>());
}

std::string reductionClauses(ArrayRef<Reduction> All) {
  std::vector<Reduction> Distinct;
  for (const Reduction &Each : All)
    addReduction(Distinct, Each);
  std::string Text;
  for (const Reduction &Each : Distinct)
    Text += formatv(" reduction({0} : {1})", nameOf(Each), Each.Text);
  return Text;
}

std::string declareReductions(std::vector<Loop> &All, Team &Around) {
  std::vector<Reduction> Used = Around.Reductions;
  forEachLoop(All, [&](Loop &Each) { llvm::append_range(Used, Each.Reductions); });
  std::set<std::string> Directives;
  for (const Reduction &Each : Used)
    if (const QualType Struct = structOf(Each); !Struct.isNull())
      Directives.insert(declareReduction(Each, Struct, Around.In.Context));
  return llvm::join(Directives, "");
}

void writeLoops(std::vector<Loop> &All, Team &Around, SourceLocation HeadAt, StringRef Head,
                StringRef Clauses) {
  Source &Text = Around.In.Text;
  for (Loop &Each : All) {
    const SmallVector<Loop *> Members = Each.members();
    const SourceLocation At = Head.empty() ? Each.Whole->getBeginLoc() : HeadAt;
    const bool IsDealt = Each.Workers || Each.TakesLanes;
    if (Each.Workers) {
      dealToWorkers(Each, *Each.Workers, reductionClauses(Each.Reductions), Around.In);
    } else if (Each.TakesLanes) {
      dealToLanes(Each, Around.In);
    } else if (Each.isShared()) {
      std::vector<Reduction> Reduced = Head.empty() ? std::vector<Reduction>() : Around.Reductions;
      if (Each.TakesThreads)
        llvm::append_range(Reduced, Each.Reductions);
      Text.wrap(Each.For, At,
                formatv("{0}{1}{2}{3} collapse({4}){5}{6}@", Head.empty() ? "`" : Head,
                        Each.TakesGangs ? " distribute" : "",
                        Each.TakesThreads ? " parallel for" : "", Clauses, Members.size(),
                        scheduleOf(Each, Around.In), reductionClauses(Reduced)),
                "");
    }
    for (const Loop *Member : Members)
      if (const std::string Close = Member->Close + (IsDealt ? "break; " : "");
          !Member->Open.empty() || IsDealt)
        Text.wrap(Each.isShared() || IsDealt ? bodyOf(*Member->For) : Member->Whole, At,
                  "{ " + Member->Open + (Close.empty() ? "" : "do {"),
                  Close.empty() ? "}" : "} while (0); " + Close + "}");
    if (const std::optional<Crew> &Plan = Each.Workers)
      writeCrew(*Plan, Around.In);
    writeLoops(Members.back()->Inner, Around);
  }
}

void describeLoops(std::vector<Loop> &All, SourceLocation At, Unit &In) {
  for (Loop &Each : All) {
    const SmallVector<Loop *> Members = Each.members();
    SmallVector<std::string> Lines;
    for (const Loop *Member : Members)
      Lines.push_back(std::to_string(In.lineOf(Member->For->getBeginLoc())));
    std::string Text =
        (Lines.size() > 1 ? "loops at lines " : "loop at line ") + llvm::join(Lines, ", ") + ": ";
    Text += placeOf(Each);
    if (Each.isShared() && !Each.Verdict.AtLaunch.empty())
      Text += ", unless the launch finds that its data overlap";
    if (Each.IsReshaped)
      Text += ", as one loop with sizes that Ferry chooses";
    for (const Reduction &One : Each.isShared() ? Each.Reductions : Each.OverLanes)
      Text += formatv("; reduction({0}:{1})", One.Operator, One.Text);
    In.Remarks.push_back({At, static_cast<char>(abi::RegionTopic::Loops), Text});
    describeLoops(Members.back()->Inner, At, In);
  }
}

} // namespace ferry::acc
