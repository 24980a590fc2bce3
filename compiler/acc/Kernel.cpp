#include "compiler/acc/Kernel.h"

#include "abi/OpenAccAbi.h"
#include "compiler/acc/Callees.h"
#include "compiler/acc/Implicit.h"
#include "compiler/acc/Lanes.h"
#include "compiler/acc/Sharing.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/driver/ReportProtocol.h"

#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;

/// Those of a gang, unless the program gives the number of its workers.
constexpr int64_t ThreadsOfWorkers = 128;

Setting settingOf(OpenACCDirectiveKind Kind) {
  using enum OpenACCDirectiveKind;
  return Kind == Parallel || Kind == ParallelLoop ? Setting::Parallel
         : Kind == Kernels || Kind == KernelsLoop ? Setting::Kernels
                                                  : Setting::Serial;
}

class Writer {
public:
  Writer(const Compute &Region, Code Statements, SourceLocation At)
      : Region(Region), Says(Region.Says), In(Region.Around.In), At(At),
        Kernel(Region.teamFor(Statements)), Loops(findLoops(Statements, Region.Kind, Kernel)),
        Settled(Region.Mapped) {
    if (isOpenACCComputeDirectiveKind(Says.Kind))
      Private = Says.copies<OpenACCPrivateClause>();
  }

  void write() {
    chooseLevels();
    copyReducedScalars();
    checkDefault();
    checkGlobalsOfCallees(Kernel.Used, In);
    addFirstprivates();
    const bool IsCombined =
        IsOnlyNest && Loops[0].TakesGangs && !Loops[0].Workers && Prologue.empty();
    planSharing(Loops, Kernel, IsCombined ? ArrayRef(Private) : ArrayRef<Item>());
    for (const Item &Each : Private) {
      Settled.insert(Each.Root);
      Prologue += IsCombined ? "" : declareCopy(Each, Kernel.Statements, In);
    }
    const std::string Clauses = sizeClauses() + copyClause(IsCombined);
    const std::string Head = targetDirective() + "`teams";
    if (IsCombined) {
      In.Text.wrap(Kernel.Statements, At, "{ " + Setup, "}");
      writeLoops(Loops, Kernel, At, Head, Clauses);
    } else {
      In.Text.wrap(Kernel.Statements, At,
                   "{ " + Setup + Head + Clauses + reductionClauses(Kernel.Reductions) + "@ { " +
                       Prologue,
                   "} }");
      writeLoops(Loops, Kernel);
    }
    In.Remarks.push_back(
        {At, static_cast<char>(abi::RegionTopic::Construct), "acc " + Says.name()});
    describeLoops(Loops, At, In);
  }

private:
  bool anyLoop(llvm::function_ref<bool(Loop &)> Test) {
    bool Found = false;
    forEachLoop(Loops, [&](Loop &Each) { Found |= Test(Each); });
    return Found;
  }

  /// Whether code outside all loops writes to memory, which each gang would do again.
  bool hasRedundantWrites() const {
    return llvm::any_of(Kernel.Used.Accesses, [&](const Access &Each) {
      const bool IsInLoop = llvm::any_of(Loops, [&](const Loop &Outer) {
        return llvm::is_contained(Each.Loops, Outer.For) || isa<CXXForRangeStmt>(Outer.For);
      });
      const bool IsOwn = Each.Root && !Each.follows() &&
                         (isScalar(*Each.Root) ? !Kernel.Shared.contains(Each.Root)
                                               : Kernel.Used.Locals.contains(Each.Root) ||
                                                     Kernel.Copied.contains(Each.Root));
      return Each.writes() && Each.How != Mode::Escape && !IsInLoop && !IsOwn;
    });
  }

  /// A vector that is longer than a warp gets all of the gang's threads.
  Crew sizesOfWorkers() {
    constexpr int64_t Warp = 32;
    const int64_t Lanes =
        constantOf(sizeOf<OpenACCVectorLengthClause, OpenACCVectorClause>(), In).value_or(Warp);
    if (In.DeviceType != "nvidia" || Lanes < 2 || Lanes > Warp)
      return {};
    const int64_t Workers = constantOf(sizeOf<OpenACCNumWorkersClause, OpenACCWorkerClause>(), In)
                                .value_or(ThreadsOfWorkers / Lanes);
    return {static_cast<int64_t>(std::bit_ceil<uint64_t>(Lanes)), std::max<int64_t>(Workers, 1)};
  }

  void chooseLevels() {
    IsOnlyNest = Kernel.Statements.size() == 1 && Loops.size() == 1 &&
                 Kernel.Statements[0]->IgnoreContainers() == Loops[0].Whole->IgnoreContainers();
    const auto *Gangs = Says.find<OpenACCNumGangsClause>();
    const auto *Lanes = Says.find<OpenACCVectorLengthClause>();
    const bool IsParallel = Region.Kind == Setting::Parallel;
    Freedom Free{.Gangs = IsParallel || (IsOnlyNest && Loops[0].Verdict.Obstacle.empty()),
                 .Threads = true,
                 .GangsUnasked = Gangs || !hasRedundantWrites(),
                 .IsOnlyNest = IsOnlyNest,
                 .HasGangCount = Gangs != nullptr,
                 .KeepsShape = (Gangs && constantOf(Gangs->getIntExprs()[0], In) == 1) ||
                               (Lanes && constantOf(Lanes->getIntExpr(), In) == 1),
                 .Sizes = sizesOfWorkers()};
    assignLevels(Loops, Free, Kernel, &AtLaunch);
    HasGangs = anyLoop(std::mem_fn(&Loop::TakesGangs)) ||
               (IsParallel && (Gangs || levelOfCalls(Kernel.Used, In) == Level::Gang));
  }

  /// A reduction that reaches the construct's end has its result copied back.
  void copyReducedScalars() {
    forEachLoop(Loops, [&](Loop &Each) {
      const bool IsOutermost =
          llvm::any_of(Loops, [&](const Loop &Outer) { return &Outer == &Each; });
      for (const Reduction &One :
           Each.Says ? ArrayRef(Each.Says->Reductions) : ArrayRef<Reduction>()) {
        const VarDecl *Root = One.Root;
        if (!Root || !isScalar(*Root) || isPointer(*Root) || !Kernel.Used.Outer.contains(Root) ||
            Kernel.Copied.contains(Root))
          continue;
        if (Each.TakesGangs || !findReduction(Kernel.Statements, *Root, In).empty() ||
            (IsOutermost && !HasGangs && readsEarlierValue(Kernel.Statements, *Root, In)))
          Kernel.Shared.insert(Root);
      }
    });
  }

  void checkDefault() {
    if (Region.Around.defaultKind() != OpenACCDefaultClauseKind::None)
      return;
    llvm::DenseSet<const VarDecl *> Named = Kernel.Copied;
    for (const Reduction &Each : Says.Reductions)
      Named.insert(Each.Root);
    forEachLoop(Loops, [&](Loop &Each) {
      if (const std::optional<LoopForm> Form =
              Each.Says || Each.IsInCollapse ? LoopForm::of(*Each.For, In) : std::nullopt)
        Named.insert(Form->Counter);
    });
    for (const Access &Each : Kernel.Used.Accesses)
      if (Kernel.Used.Outer.contains(Each.Root) && Named.insert(Each.Root).second &&
          !Region.Around.mentionOf(*Each.Root).IsNamed)
        In.refuse(Each.Start->getBeginLoc(),
                  "'" + Each.Root->getName() +
                      "' is in no data clause, which default(none) asks for; name it in one");
  }

  /// Copies it on the host, into the variable that stands for it.
  std::string copyPart(const Item &Part) {
    const std::string Name = standInFor(Part, Kernel.Statements, In);
    Setup += formatv(Part.Base->getType()->isArrayType()
                         ? "__typeof__({1}) {0}; __builtin_memcpy((void *){0}, {1}, sizeof {0}); "
                         : "__typeof__({1}) {0} = {1}; ",
                     Name, In.text(Part.Base));
    return Name;
  }

  void addFirstprivates() {
    for (const Item &Each : Says.copies<OpenACCFirstPrivateClause>()) {
      const std::string Name = Each.IsPart ? copyPart(Each) : In.text(Each.Base);
      const bool Writes = !Each.Root || Kernel.Used.any(Each.Root, std::mem_fn(&Access::writes));
      if (!Settled.insert(Each.Root).second && Each.Root)
        continue;
      if (Each.Shape.empty() || !Each.Base->getType()->isPointerType()) {
        if (!Each.Base->getType()->isScalarType() || !Each.Root)
          TargetClauses += " firstprivate(" + Name + ")";
        if (Writes && (!Each.Root || !isScalar(*Each.Root)))
          PerGang.push_back(Name);
        MayDefer &= !Each.Base->getType()->isVariableArrayType();
        continue;
      }
      // The host's values count, even if the section is present.
      const Bounds Section = boundsOf(Each, 0, In);
      const std::string Copy = declareCopy(Each, Kernel.Statements, In),
                        Key = "__acc_" + std::to_string(Settled.size());
      Setup += formatv("void *{0}_copy __attribute__((cleanup(__ferry_acc_discard))) = "
                       "__ferry_acc_duplicate({1} + ({2}), ({3}) * sizeof *{1}); "
                       "__typeof__(*{1}) *{0} = (__typeof__(*{1}) *){0}_copy; ",
                       Key, Name, Section.First, Section.Length);
      TargetClauses += formatv(" map(to : {0}[0 : {1}])", Key, Section.Length);
      Prologue +=
          Writes ? Copy + formatv("__builtin_memcpy({1} + ({2}), {0}, ({3}) * sizeof *{1}); ", Key,
                                  Name, Section.First, Section.Length)
                              .str()
                 : formatv("__typeof__({1}) {1} = {0} - ({2}); ", Key, Name, Section.First).str();
      MayDefer = false;
    }
  }

  /// OpenMP's teams would share the scalars of `target`.
  std::string copyClause(bool IsCombined) {
    llvm::DenseSet<const VarDecl *> Others = Kernel.Shared;
    for (const Item &Each : Private)
      Others.insert(Each.Root);
    for (const Reduction &Each : Kernel.Reductions)
      Others.insert(Each.Root);
    if (IsCombined)
      for (const Loop *Each : Loops[0].members())
        if (const std::optional<LoopForm> Form = LoopForm::of(*Each->For, In))
          Others.insert(Form->Counter);
    if (HasGangs && !(IsCombined && Loops[0].TakesThreads))
      for (const Access &Each : Kernel.Used.Accesses)
        if (Kernel.Used.Outer.contains(Each.Root) && isScalar(*Each.Root) && Each.changesRoot() &&
            Others.insert(Each.Root).second)
          PerGang.push_back(In.text(Each.Start));
    return PerGang.empty() ? "" : " firstprivate(" + llvm::join(PerGang, ", ") + ")";
  }

  /// From the construct or, in `kernels`, from a loop. Null if neither gives it.
  template <class OfConstruct, class OfLoop> const Expr *sizeOf() {
    if (const auto *Clause = Says.find<OfConstruct>())
      return Clause->getIntExpr();
    const Expr *Size = nullptr;
    forEachLoop(Loops, [&](Loop &Each) {
      const auto *Clause = Each.Says ? Each.Says->find<OfLoop>() : nullptr;
      if (Clause && Clause->hasIntExpr() && Kernel.Used.leavesAlone(Clause->getIntExpr(), In))
        Size = Clause->getIntExpr();
    });
    return Size;
  }

  std::string gangCount() {
    SmallVector<std::string> Factors;
    if (const auto *Clause = Says.find<OpenACCNumGangsClause>())
      for (const Expr *Each : Clause->getIntExprs())
        Factors.push_back("(" + In.text(Each) + ")");
    const std::optional<Directive> Outer = IsOnlyNest ? Loops[0].Says : std::nullopt;
    const auto *Gang = Outer ? Outer->find<OpenACCGangClause>() : nullptr;
    for (unsigned Index = 0; Gang && Factors.empty() && Index < Gang->getNumExprs(); ++Index)
      if (const auto [Kind, Count] = Gang->getExpr(Index); Kind == OpenACCGangKind::Num)
        Factors = {"(" + In.text(Count) + ")"};
    return llvm::join(Factors, " * ");
  }

  std::string threadCount() {
    const auto Text = [&](const Expr *Size) { return Size ? "(" + In.text(Size) + ")" : ""; };
    const std::string Workers = Text(sizeOf<OpenACCNumWorkersClause, OpenACCWorkerClause>());
    if (anyLoop([](Loop &Each) { return Each.Workers.has_value(); }))
      return Workers.empty() ? std::to_string(ThreadsOfWorkers)
                             : Workers + " * " + std::to_string(sizesOfWorkers().Lanes);
    std::string Lanes = Text(sizeOf<OpenACCVectorLengthClause, OpenACCVectorClause>());
    const bool AreLanesAlone =
        anyLoop([](Loop &Each) { return Each.TakesThreads && Each.IsVector && !Each.IsWorker; });
    if (Workers.empty() || (AreLanesAlone && !Lanes.empty()))
      return Lanes;
    return Workers + " * " + (Lanes.empty() ? "32" : Lanes);
  }

  std::string sizeClauses() {
    const bool HasThreads = anyLoop(std::mem_fn(&Loop::TakesThreads)) ||
                            levelOfCalls(Kernel.Used, In) != Level::Sequential;
    const bool IsReshaped = anyLoop(std::mem_fn(&Loop::IsReshaped));
    std::string Gangs = !HasGangs ? "1" : IsReshaped ? "" : gangCount();
    forEachLoop(Loops, [&](Loop &Each) {
      if (Gangs.empty() && Each.Workers && Each.TakesGangs)
        Gangs = gangsForWorkers(Each, *Each.Workers, Kernel);
    });
    const std::pair<const char *, std::string> Sizes[] = {
        {"num_teams", Gangs},
        {"thread_limit", !HasThreads || IsReshaped        ? ""
                         : Region.Kind == Setting::Serial ? "1"
                                                          : threadCount()}};
    if (!AtLaunch.empty())
      Setup += "const int __acc_apart = " + allOf(AtLaunch) + "; ";
    std::string Clauses;
    for (const auto &[Clause, Size] : Sizes) {
      if (Size.empty() && AtLaunch.empty())
        continue;
      // At run time, 0 leaves the choice open.
      const bool IsConstant = AtLaunch.empty() && StringRef(Size).find_first_not_of(
                                                      "0123456789()* ") == StringRef::npos;
      if (!IsConstant)
        Setup += formatv("int __acc_{0} = {1} ? (int)({2}) : 1; ", Clause,
                         AtLaunch.empty() ? "1" : "__acc_apart", Size.empty() ? "0" : Size);
      Clauses += formatv(" {0}({1})", Clause, IsConstant ? Size : std::string("__acc_") + Clause);
    }
    return Clauses;
  }

  std::string targetDirective() {
    const ImplicitData Implicit = planImplicitData(Kernel, Region.Around, Settled, At);
    const Calls &Runtime = Region.Runtime;
    Setup += Implicit.Setup + declareReductions(Loops, Kernel);
    Setup += formatv("{0}({1}); ", abi::ConstructMarker, Runtime.place(At));
    Conditions Lasting;
    for (const std::string &Each : Implicit.Fleeting)
      Lasting.insert("__ferry_acc_holds((const void *)" + Each + ")");
    const bool IsDeferred = Runtime.IsAsync && MayDefer;
    if (IsDeferred)
      Setup += formatv("__ferry_acc_defer({0}, {1}, {2}); ", Runtime.Site, Runtime.Queue,
                       allOf(Lasting));
    else if (Runtime.IsAsync)
      Setup += formatv("__ferry_acc_wait({0}, {1}, {2}, 1, {3}); ", Runtime.Site, abi::AccNoNumber,
                       abi::AccNoQueue, Runtime.Queue);
    if (!IsDeferred)
      Setup += "if (__builtin_expect(__ferry_acc_must_prepare, 0)) __ferry_acc_prepare(); ";
    return "`target" + Region.Maps + TargetClauses + Implicit.Clauses +
           (Runtime.Condition.empty() ? "" : " if(" + Runtime.Condition + ")") +
           (IsDeferred ? " nowait@ " : "@ ");
  }

  const Compute &Region;
  const Directive &Says;
  Unit &In;
  const SourceLocation At;
  Team Kernel;
  std::vector<Loop> Loops;
  llvm::DenseSet<const VarDecl *> Settled;
  std::vector<Item> Private;
  Conditions AtLaunch;
  bool IsOnlyNest = false, HasGangs = false, MayDefer = true;
  std::string Setup, TargetClauses;
  std::string Prologue; ///< For each gang.
  SmallVector<std::string> PerGang;
};

} // namespace

Compute::Compute(const OpenACCConstructStmt &Construct, const Scope &Outside)
    : Says(Construct, Outside.In), Around(Outside), Runtime(Says, Outside),
      Kind(settingOf(Says.Kind)),
      Body(isa<OpenACCCombinedConstruct>(Construct) ? &Construct : bodyOf(Construct)),
      InFunction(Kind == Setting::Kernels ? Outside.Function.getBody() : nullptr, Outside.In) {
  Around.Around.push_back(Says);
}

bool Compute::mayBePresent(const VarDecl &Scalar) const {
  return !isPointer(Scalar) && !Scalar.getType().isConstQualified() &&
         (Around.In.Named.contains(&Scalar) || Scalar.hasExternalFormalLinkage() ||
          Scalar.getType()->isReferenceType() || InFunction.letsEscape(&Scalar));
}

bool Compute::isOnHost(const VarDecl &Scalar) const {
  return isScalar(Scalar) &&
         (Fetched.contains(&Scalar) ||
          (!mayBePresent(Scalar) && (isPointer(Scalar) || !Around.mentionOf(Scalar).IsWhole)));
}

Team Compute::teamFor(Code Statements) const {
  Unit &In = Around.In;
  Team Made(Statements, In);
  for (const Item &Each : Says.copies<OpenACCFirstPrivateClause>())
    Made.Copied.insert(Each.Root);
  if (isOpenACCComputeDirectiveKind(Says.Kind)) {
    for (const Item &Each : Says.copies<OpenACCPrivateClause>())
      Made.Copied.insert(Each.Root);
    Made.Reductions = Says.Reductions;
  }
  for (const Item &Each : llvm::concat<const Item>(Says.items<OpenACCFirstPrivateClause>(),
                                                   Says.items<OpenACCPrivateClause>()))
    if (Each.IsPart)
      Made.CopiedParts.insert(pathOf(*Each.Base, In));
  for (const VarDecl *Each : Made.Used.Outer) {
    const Mention Said = Around.mentionOf(*Each);
    const bool Changes = Made.Used.changes(Each);
    if (Said.IsDevicePointer)
      Made.DevicePointers.insert(Each);
    if (!isScalar(*Each) || Made.Copied.contains(Each))
      continue;
    const bool IsReduced =
        llvm::any_of(Says.Reductions, [&](const Reduction &One) { return One.Root == Each; });
    const auto IsNeededLater = [&] {
      return !Each->hasLocalStorage() || Each->getDeclContext() != &Around.Function ||
             isReadAfter(*Statements.back(), Around.Function.getBody(), *Each, In);
    };
    if (isPointer(*Each)
            ? Said.IsWhole && Changes
            : Said.IsWhole || IsReduced ||
                  (Kind == Setting::Kernels && (!isOnHost(*Each) || (Changes && IsNeededLater()))))
      Made.Shared.insert(Each);
  }
  return Made;
}

void writeKernel(const Compute &Region, Code Statements, SourceLocation At) {
  Writer(Region, Statements, At).write();
}

} // namespace ferry::acc
