#include "compiler/acc/Levels.h"

#include "compiler/acc/Callees.h"
#include "compiler/acc/Workers.h"

#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace ferry::acc {
namespace {

/// With fewer iterations, a loop would leave most threads of a warp idle.
constexpr int64_t LeastForThreads = 32;

struct Collapse {
  int64_t Left = 0;
  const Loop *By = nullptr;
};

void judge(Loop &Each, Setting Within, Collapse Outer, const Team &Around) {
  Each.IsGang = Each.Says && Each.Says->find<OpenACCGangClause>();
  Each.IsWorker = Each.Says && Each.Says->find<OpenACCWorkerClause>();
  Each.IsVector = Each.Says && Each.Says->find<OpenACCVectorClause>();
  Each.IsInCollapse = Outer.Left > 0;
  Each.Form = LoopForm::of(*Each.For, Around.In).value_or(LoopForm{});
  const std::optional<Directive> &Rule =
      Each.IsInCollapse && !Each.Says ? Outer.By->Says : Each.Says;
  Each.IsTested = !Rule || Rule->find<OpenACCAutoClause>() ||
                  (Within == Setting::Kernels && !Rule->find<OpenACCIndependentClause>());
  if (Within == Setting::Serial)
    Each.Verdict.Obstacle = "it is in 'serial'";
  else if (Rule && Rule->find<OpenACCSeqClause>())
    Each.Verdict.Obstacle = "it is 'seq'";
  else if (Each.IsTested)
    Each.Verdict = testIndependence(*Each.Whole, *Each.For, Around);
  else if (!isa<CXXForRangeStmt>(Each.For) && !Each.Form.Counter)
    Each.Verdict.Obstacle = "its iterations cannot be counted beforehand";
  else if (Uses(bodyOf(*Each.For), Around.In).Jumps)
    Each.Verdict.Obstacle = "it may be left early";
}

void addLoops(const Stmt *Root, Setting Within, Collapse Outer, const Team &Around,
              std::vector<Loop> &Into) {
  walk(Root, [&](const Stmt &Node) {
    const bool HasDirective = isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(Node);
    if (!HasDirective &&
        !(isa<ForStmt, CXXForRangeStmt>(Node) && (Within == Setting::Kernels || Outer.Left > 0)))
      return true;
    Loop Made{&Node, HasDirective ? bodyOf(Node) : &Node};
    while (isa<AttributedStmt>(Made.For))
      Made.For = bodyOf(*Made.For);
    Collapse Next{Outer.Left - 1, Outer.By};
    if (HasDirective) {
      const Directive &Says = Made.Says.emplace(cast<OpenACCConstructStmt>(Node), Around.In);
      if (const auto *Count = Says.find<OpenACCCollapseClause>())
        Next = {constantOf(Count->getLoopCount(), Around.In).value_or(1) - 1, &Made};
      if (const auto *Tiles = Says.find<OpenACCTileClause>())
        Next = {std::max<int64_t>(Next.Left, std::ssize(Tiles->getSizeExprs()) - 1), &Made};
    }
    judge(Made, Within, Outer, Around);
    addLoops(bodyOf(*Made.For), Within, Next, Around, Made.Inner);
    Into.push_back(std::move(Made));
    return false;
  });
}

class Assigner {
public:
  Assigner(const Team &Around, Conditions *AtLaunch)
      : In(Around.In), Around(Around), AtLaunch(AtLaunch) {}

  void assign(Loop &Head, Freedom Free, bool IsInShared) {
    if (!mayBeShared(Head, IsInShared)) {
      Free.IsOnlyNest = false;
      for (Loop &Each : Head.Inner)
        assign(Each, Free, IsInShared);
      return;
    }
    const Uses Used(Head.Whole, In);
    const Level Calls = levelOfCalls(Used, In);
    const bool IsUnasked =
        Free.GangsUnasked && !anyInner(Head, std::mem_fn(&Loop::IsGang)) &&
        (Free.IsOnlyNest
             ? !(Free.HasGangCount && (Head.IsWorker || Head.IsVector))
             : !Head.IsWorker && !Head.IsVector && !Head.IsTested && !needsOneGang(Head));
    Head.TakesGangs = Free.Gangs && Calls != Level::Gang && (Head.IsGang || IsUnasked);

    Conditions Before = AtLaunch ? *AtLaunch : Conditions();
    if (AtLaunch)
      AtLaunch->insert(Head.Verdict.AtLaunch.begin(), Head.Verdict.AtLaunch.end());
    const bool MayReshape =
        !Head.TakesGangs || (Free.IsOnlyNest && !Free.KeepsShape && !writesGangsData(Used));
    Loop *Last = &Head;
    size_t Depth = 1;
    bool AsksForThreads = Head.IsWorker || Head.IsVector;
    for (; canJoin(Head, *Last) && (MayReshape || Last->Inner[0].IsInCollapse) &&
           (!Head.TakesLanes || canBeDealt(Last->Inner[0], In));
         ++Depth) {
      Last->JoinsInner = true;
      Last = &Last->Inner[0];
      Head.IsReshaped |= Head.TakesGangs && !Last->IsInCollapse;
      AsksForThreads |= Last->IsWorker || Last->IsVector;
    }

    const bool InnerWantsThreads = anyInner(*Last, [&](Loop &Each) {
      const bool IsAsked = Each.IsWorker || Each.IsVector;
      return mayBeShared(Each, true) &&
             (IsAsked || (Head.TakesGangs && Depth == 1 && !Head.IsVector && !isShort(Each)));
    });
    const bool IsGangAlone =
        Head.TakesGangs && !AsksForThreads &&
        (writesGangsData(Used) || (Head.IsGang && (Free.HasGangCount || !Free.IsOnlyNest)));
    Head.TakesThreads = Free.Threads && Calls == Level::Sequential && !InnerWantsThreads &&
                        !IsGangAlone &&
                        (Head.TakesGangs || AsksForThreads || Depth > 1 || !isShort(Head));
    if (Free.Threads && Free.Sizes.Lanes && Calls == Level::Sequential &&
        llvm::any_of(Head.members(), std::mem_fn(&Loop::IsWorker)))
      Head.TakesThreads |= takeWorkers(Head, Free.Sizes);
    if (!Head.isShared() && !Head.TakesLanes) {
      for (Loop *Each : Head.members())
        Each->JoinsInner = false;
      Last = &Head;
      if (AtLaunch)
        *AtLaunch = std::move(Before);
    }
    Free.Gangs &= !Head.isShared();
    Free.Threads &= !Head.TakesThreads;
    Free.IsOnlyNest = false;
    for (Loop &Each : Last->Inner)
      assign(Each, Free, IsInShared || Head.isShared());
  }

private:
  static bool anyInner(Loop &Outer, llvm::function_ref<bool(Loop &)> Test) {
    bool Found = false;
    forEachLoop(Outer.Inner, [&](Loop &Each) { Found |= Test(Each); });
    return Found;
  }

  void findVectorLoops(std::vector<Loop> &All, SmallVectorImpl<Loop *> &Into) const {
    for (Loop &Each : All)
      if (Each.IsVector && mayBeShared(Each, true))
        Into.push_back(&Each);
      else
        findVectorLoops(Each.Inner, Into);
  }

  bool takeWorkers(Loop &Head, const Crew &Sizes) const {
    SmallVector<Loop *> Vectors;
    findVectorLoops(Head.members().back()->Inner, Vectors);
    return !Vectors.empty() && planWorkers(Head, Vectors, Sizes, Around);
  }

  /// If a condition fails, the whole kernel runs in order. An inner loop is not worth that.
  bool mayBeShared(Loop &Each, bool IsInShared) const {
    const Conditions &Needs = Each.Verdict.AtLaunch;
    if (!Needs.empty() && (!AtLaunch || (IsInShared && !std::ranges::includes(*AtLaunch, Needs))))
      Each.Verdict.Obstacle = "its data may overlap";
    return Each.Verdict.Obstacle.empty();
  }

  bool isShort(const Loop &Each) const {
    const auto First = constantOf(Each.Form.First, In), Bound = constantOf(Each.Form.Bound, In);
    return First && Bound && std::abs(*Bound - *First) < LeastForThreads;
  }

  /// Whether other code uses what the loop reduces. Gangs have their total only at the kernel's
  /// end.
  bool needsOneGang(const Loop &Each) const {
    return Each.Says && llvm::any_of(Each.Says->Reductions, [&](const Reduction &One) {
             return One.Root && findReduction(Around.Statements, *One.Root, In).empty();
           });
  }

  bool writesGangsData(const Uses &Used) const {
    const auto IsCopied = [&](const Expr *Part) {
      return Around.CopiedParts.contains(pathOf(*Part, In));
    };
    for (const Access &Each : Used.Accesses)
      if (Each.writes() &&
          (IsCopied(Each.Place) ||
           llvm::any_of(Each.Steps, [&](const Access::Step &One) { return IsCopied(One.Of); })))
        return true;
    return llvm::any_of(Used.Outer, [&](const VarDecl *Each) {
      return Around.Copied.contains(Each)
                 ? Used.any(Each, std::mem_fn(&Access::writes))
                 : Around.Used.Locals.contains(Each) && !isScalar(*Each) && Used.changes(Each);
    });
  }

  /// Whether it can run again for each iteration of the loop after it.
  bool canRepeat(Code Before, const Loop &Head, const Loop &Inner) const {
    const Uses Setup(Before, In), Rest(Inner.Whole, In);
    if (!Setup.Calls.empty() || Setup.Jumps || Setup.Continues)
      return false;
    const auto IsSteady = [&](const VarDecl *Each) {
      return isScalar(*Each) && !Rest.changes(Each);
    };
    return llvm::all_of(Setup.Locals,
                        [&](const VarDecl *Each) {
                          return IsSteady(Each) && !Each->getType()->isReferenceType();
                        }) &&
           llvm::all_of(Setup.Accesses, [&](const Access &Each) {
             if (!Each.Root || !Each.Steps.empty() || !IsSteady(Each.Root) || Each.IsAtomic)
               return false;
             return !Each.writes() || Setup.Locals.contains(Each.Root) ||
                    (Each.How != Mode::Escape && !readsEarlierValue(Before, *Each.Root, In) &&
                     !readsEarlierValue(bodyOf(*Head.For), *Each.Root, In) &&
                     !Around.outlives(*Each.Root, *Head.Whole));
           });
  }

  bool canJoin(const Loop &Head, Loop &Last) const {
    if (Last.Inner.size() != 1 || !mayBeShared(Last.Inner[0], true))
      return false;
    const Loop &Next = Last.Inner[0];
    const auto Before = statementsBefore(Next, Last);
    const std::optional<LoopForm> Form = LoopForm::of(*Next.For, In);
    if (!Before || !Form || !LoopForm::of(*Last.For, In) || !canRepeat(*Before, Head, Next) ||
        (!Next.IsInCollapse && Next.Says && !Next.Says->Reductions.empty() &&
         !reducesOverAll(Head, Next)))
      return false;
    // A private variable is no use of the whole loop, so this looks inside its directives.
    const Uses Moving(Head.For, In), Setup(*Before, In);
    return llvm::all_of(std::array{Form->First, Form->Bound, Form->Step}, [&](const Expr *Each) {
      const Uses Needs(Each, In);
      const auto Moves = [&](const VarDecl *Variable) {
        return Moving.Locals.contains(Variable) || Setup.changes(Variable) ||
               (isScalar(*Variable) && Moving.changes(Variable));
      };
      return !Each || (llvm::none_of(Needs.Outer, Moves) &&
                       (Next.IsInCollapse ||
                        (Moving.leavesAlone(Each, In) &&
                         llvm::none_of(Needs.Accesses, std::mem_fn(&Access::subscript)))));
    });
  }

  /// Whether all that an inner loop reduces comes from outside the nest.
  bool reducesOverAll(const Loop &Head, const Loop &Next) const {
    const Uses Whole(Head.Whole, In);
    return Next.Says && llvm::all_of(Next.Says->Reductions, [&](const Reduction &Each) {
             return Whole.Outer.contains(Each.Root);
           });
  }

  const Unit &In;
  const Team &Around;
  Conditions *AtLaunch;
};

} // namespace

SmallVector<Loop *> Loop::members() {
  SmallVector<Loop *> All{this};
  while (All.back()->JoinsInner)
    All.push_back(All.back()->Inner.data());
  return All;
}

std::vector<Loop> findLoops(Code Statements, Setting Within, const Team &Around) {
  std::vector<Loop> All;
  for (const Stmt *Each : Statements)
    addLoops(Each, Within, {}, Around, All);
  return All;
}

void forEachLoop(std::vector<Loop> &All, llvm::function_ref<void(Loop &)> Visit) {
  for (Loop &Each : All) {
    Visit(Each);
    forEachLoop(Each.Inner, Visit);
  }
}

void assignLevels(std::vector<Loop> &All, const Freedom &Free, const Team &Around,
                  Conditions *AtLaunch) {
  for (Loop &Each : All)
    Assigner(Around, AtLaunch).assign(Each, Free, false);
}

std::optional<SmallVector<const Stmt *>> statementsBefore(const Loop &Inner, const Loop &Outer) {
  SmallVector<const Stmt *> Before;
  const Stmt *Last = bodyOf(*Outer.For);
  while (const auto *Block = dyn_cast_or_null<CompoundStmt>(Last)) {
    ArrayRef<Stmt *> Parts(Block->body_begin(), Block->body_end());
    while (!Parts.empty() && isa<NullStmt>(Parts.back()))
      Parts = Parts.drop_back();
    Last = Parts.empty() ? nullptr : Parts.consume_back();
    llvm::append_range(Before, Parts);
  }
  const bool AreSimple =
      llvm::all_of(Before, llvm::IsaPred<Expr, DeclStmt, NullStmt, OpenACCCacheConstruct>);
  const bool IsBare = Inner.For == Inner.Whole || Inner.For == bodyOf(*Inner.Whole);
  return Last == Inner.Whole && AreSimple && IsBare ? std::optional(Before) : std::nullopt;
}

} // namespace ferry::acc
