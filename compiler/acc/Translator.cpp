#include "compiler/acc/Translator.h"

#include "abi/OpenAccAbi.h"
#include "compiler/acc/Callees.h"
#include "compiler/acc/Compute.h"
#include "compiler/acc/Sharing.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/driver/ReportProtocol.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace ferry::acc {
namespace {

class FunctionTranslator {
public:
  FunctionTranslator(const FunctionDecl &Function, Unit &In)
      : In(In), Now{In, Function}, Outermost(levelOf(Function, In)),
        IsRoutine(In.Routines.contains(Function.getCanonicalDecl()) ||
                  Outermost != Level::Sequential) {
    visit(Function.getBody());
    if (IsRoutine)
      bindCalls(*Function.getBody(), In);
  }

private:
  /// A device has nothing to do for a data directive, and no host library.
  bool isOnDevice() const { return IsRoutine && In.isForDevice(); }

  void visit(const Stmt *Root) {
    walk(Root, [&](const Stmt &Node) {
      if (const auto *Construct = dyn_cast<OpenACCConstructStmt>(&Node)) {
        visitConstruct(*Construct);
      } else if (isa<CompoundStmt>(Node)) {
        const size_t Outside = Now.Around.size();
        llvm::for_each(Node.children(), [&](const Stmt *Each) { visit(Each); });
        Now.Around.erase(Now.Around.begin() + static_cast<ptrdiff_t>(Outside), Now.Around.end());
      } else if (const auto *List = dyn_cast<DeclStmt>(&Node)) {
        for (const Decl *Each : List->decls())
          if (const auto *Declare = dyn_cast<OpenACCDeclareDecl>(Each))
            declare(
                {OpenACCDirectiveKind::Declare, Declare->getBeginLoc(), Declare->clauses(), In});
      }
      return !isa<OpenACCConstructStmt, CompoundStmt>(Node);
    });
  }

  void visitConstruct(const OpenACCConstructStmt &Construct) {
    const Directive Says(Construct, In);
    if (const auto *Atomic = dyn_cast<OpenACCAtomicConstruct>(&Construct)) {
      const char *const Kinds[] = {"read", "write", "update", "capture", ""};
      return In.Text.wrap(
          &Construct, Says.At,
          llvm::Twine("`atomic ") + Kinds[static_cast<int>(Atomic->getAtomicKind())] + "@", "");
    }
    if (isa<OpenACCCacheConstruct>(Construct)) // The hardware's caches see to it.
      return;
    if (isa<OpenACCLoopConstruct>(Construct)) {
      if (!IsInCompute && !IsInLoop)
        shareOrphan(Construct);
      const llvm::SaveAndRestore Inside(IsInLoop, true);
      return visit(bodyOf(Construct));
    }
    if (IsInCompute)
      return In.refuse(Says.At,
                       "'" + Says.name() +
                           "' cannot run on the device; move it out of the compute construct");
    if (!isa<OpenACCComputeConstruct, OpenACCCombinedConstruct>(Construct))
      return callRuntime(Construct, Says);
    if (IsRoutine)
      return In.refuse(Says.At, "a routine cannot start a kernel; use 'loop' in it, and '" +
                                    Says.name() + "' around its call");
    writeCompute(Construct, Now);
    const llvm::SaveAndRestore Inside(IsInCompute, true);
    visit(bodyOf(Construct));
    bindCalls(Construct, In);
  }

  void shareOrphan(const Stmt &Construct) {
    Team Around(Now.Function.getBody(), In);
    for (const VarDecl *Each : Around.Used.Outer)
      if (!Each->hasLocalStorage() || Each->getType()->isReferenceType() ||
          Each->getDeclContext() != &Now.Function)
        Around.Shared.insert(Each);
    std::vector<Loop> Loops = findLoops(&Construct, Setting::Parallel, Around);
    assignLevels(Loops,
                 {.Gangs = Outermost == Level::Gang,
                  .Threads = Outermost != Level::Sequential,
                  .GangsUnasked = true},
                 Around, nullptr);
    // The host runs a routine on the thread that calls it, and gives all of a gang loop to one
    // gang.
    SmallVector<Loop *> ForOneGang;
    forEachLoop(Loops, [&](Loop &Each) {
      if (Each.TakesGangs && Each.Says && !Each.Says->Reductions.empty())
        In.refuse(Each.Says->At, "gangs cannot reduce in a routine; use 'atomic', or move the loop "
                                 "into the compute construct");
      if (In.isForDevice())
        return;
      if (Each.TakesGangs)
        ForOneGang.push_back(&Each);
      Each.TakesGangs = Each.TakesThreads = Each.JoinsInner = false;
    });
    planSharing(Loops, Around);
    for (Loop *Each : ForOneGang)
      Each->Open += "if (__ferry_acc_gang() == 0)";
    In.Text.wrap(&Construct, Construct.getBeginLoc(), "{ " + declareReductions(Loops, Around), "}");
    writeLoops(Loops, Around);
    if (IsRoutine && In.isForDevice()) {
      In.Remarks.push_back({Now.Function.getLocation(),
                            static_cast<char>(abi::RegionTopic::Construct),
                            "acc routine " + Now.Function.getNameAsString()});
      describeLoops(Loops, Now.Function.getLocation(), In);
    }
  }

  void declare(const Directive &Says) {
    Now.Around.push_back(Says);
    if (isOnDevice())
      return;
    std::vector<DataItem> Scoped, Lasting;
    for (const DataItem &Each : dataItemsOf(Says, In))
      (Each.Root && Each.Root->isStaticLocal() && Each.Shape.empty() ? Lasting : Scoped)
          .push_back(Each);
    const Calls Runtime(Says, Now);
    In.Text.replace(Says.At,
                    Runtime.region(Scoped) +
                        (Lasting.empty()
                             ? ""
                             : "{ static int __acc_met; if (!__acc_met) { __acc_met = 1; " +
                                   Runtime.move(abi::AccEnter, Lasting) + "} }"));
  }

  std::string useDevice(const Directive &Says, const Calls &Runtime) const {
    std::string Text = Runtime.move(abi::AccRequire, dataItemsOf(Says, In)) + "`target data";
    for (const Item &Each : Says.items<OpenACCUseDeviceClause>())
      Text += (Each.Base->getType()->isPointerType() ? " use_device_ptr(" : " use_device_addr(") +
              In.text(Each.Base) + ")";
    return Text + (Runtime.Condition.empty() ? "@" : " if(" + Runtime.Condition + ")@");
  }

  void callRuntime(const OpenACCConstructStmt &Construct, const Directive &Says) {
    using enum OpenACCDirectiveKind;
    const Calls Runtime(Says, Now);
    const std::vector<DataItem> Items = dataItemsOf(Says, In);
    std::string Text = "{ " + Runtime.prologue();
    if (Says.Kind == Data || Says.Kind == HostData) {
      if (!isOnDevice())
        In.Text.wrap(&Construct, Says.At,
                     Text + (Says.Kind == Data ? Runtime.region(Items) : useDevice(Says, Runtime)),
                     "}");
      Now.Around.push_back(Says);
      visit(bodyOf(Construct));
      return Now.Around.pop_back();
    }
    if (Says.Kind == EnterData || Says.Kind == ExitData || Says.Kind == Update) {
      Text += Runtime.move(Says.Kind == EnterData  ? abi::AccEnter
                           : Says.Kind == ExitData ? abi::AccExit
                                                   : abi::AccUpdate,
                           Items);
    } else {
      const auto *Waits = dyn_cast<OpenACCWaitConstruct>(&Construct);
      Text += "if (" + (Runtime.Condition.empty() ? "1" : Runtime.Condition) + ") { " +
              (Waits ? Runtime.wait(Waits->getDevNumExpr(), Waits->getQueueIdExprs())
                     : Runtime.control()) +
              "} ";
    }
    In.Text.replace(Says.At, isOnDevice() ? "{}" : Text + "}");
  }

  Unit &In;
  Scope Now;
  const Level Outermost;
  const bool IsRoutine;
  bool IsInCompute = false, IsInLoop = false;
};

/// Gathers what must be known before any function is translated.
class Collector : public DynamicRecursiveASTVisitor {
public:
  Collector(Unit &In, std::set<std::string> &Overloaded) : In(In), Overloaded(Overloaded) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(Decl *Each) override {
    const bool IsKept = !Each || isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(Each) ||
                        In.Text.keeps(Each->getLocation());
    return !IsKept || DynamicRecursiveASTVisitor::TraverseDecl(Each);
  }

  bool VisitFunctionDecl(FunctionDecl *Function) override {
    for (const auto *Says : Function->specific_attrs<OpenACCRoutineDeclAttr>())
      addRoutine(*Function, Says->Clauses);
    Names.insert(Function->getNameAsString());
    if (const Stmt *Body = Function->doesThisDeclarationHaveABody() ? Function->getBody() : nullptr)
      Bodies[Body->getBeginLoc()].insert(Function);
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr *Lambda) override {
    return VisitFunctionDecl(Lambda->getCallOperator());
  }

  bool VisitOpenACCRoutineDecl(OpenACCRoutineDecl *Says) override {
    const auto *Name = dyn_cast_or_null<DeclRefExpr>(Says->getFunctionReference());
    if (const auto *Function = Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr) {
      addRoutine(*Function, Says->clauses());
      Overloaded.erase(Function->getNameAsString());
    }
    return true;
  }

  bool VisitOpenACCDeclareDecl(OpenACCDeclareDecl *Declare) override {
    const Directive Says(OpenACCDirectiveKind::Declare, Declare->getBeginLoc(), Declare->clauses(),
                         In);
    noteNames(Says);
    if (!Declare->getLexicalDeclContext()->isFunctionOrMethod())
      declareGlobals(Says);
    return true;
  }

  bool VisitOpenACCConstructStmt(OpenACCConstructStmt *Construct) override {
    const Directive Says(*Construct, In);
    noteNames(Says);
    for (const OpenACCClause *Clause : Construct->clauses())
      if (isa<OpenACCPrivateClause, OpenACCFirstPrivateClause>(Clause))
        for (const Expr *Written : cast<OpenACCClauseWithVarList>(Clause)->getVarList())
          checkCopied(Item(Written), In.Operators.contains(Clause->getBeginLoc()));
    return true;
  }

  bool VisitUnaryOperator(UnaryOperator *Operation) override {
    if (Operation->getOpcode() == UO_AddrOf)
      In.Named.insert(variableOf(Operation->getSubExpr()));
    return true;
  }

  /// A string names a symbol, unless this file has a function of that name.
  void settleBinds() {
    for (const auto &[Function, Clause] : Binds) {
      const std::string Name =
          (Clause->isStringArgument() ? Clause->getStringArgument()->getString()
                                      : Clause->getIdentifierArgument()->getName())
              .str();
      In.Routines[Function].Bound =
          !Clause->isStringArgument() || Names.contains(Name)
              ? Name
              : llvm::formatv("__acc_bound_{0} __asm__(\"{0}\")", Name).str();
    }
  }

  /// A template's pattern and its instances share a place.
  llvm::MapVector<SourceLocation, llvm::SetVector<const FunctionDecl *>> Bodies;

private:
  void addRoutine(const FunctionDecl &Function, ArrayRef<const OpenACCClause *> Clauses) {
    const Directive Says(OpenACCDirectiveKind::Routine, Function.getLocation(), Clauses, In);
    In.Routines[Function.getCanonicalDecl()].Outermost =
        Says.find<OpenACCGangClause>()     ? Level::Gang
        : Says.find<OpenACCWorkerClause>() ? Level::Worker
        : Says.find<OpenACCVectorClause>() ? Level::Vector
                                           : Level::Sequential;
    if (const auto *Bind = Says.find<OpenACCBindClause>())
      Binds[Function.getCanonicalDecl()] = Bind;
  }

  void checkCopied(const Item &Each, bool IsReduced) {
    const QualType Type = Each.Base->getType();
    const bool HasRows = Each.Shape.size() > 1 && !Type->isDependentType() &&
                         (Type->isPointerType() ? Type->getPointeeOrArrayElementType()
                                                : Type->getBaseElementTypeUnsafe())
                             ->isPointerType();
    const SourceLocation At = Each.Whole->getBeginLoc();
    if (HasRows)
      In.refuse(At, "Ferry makes no private copy of rows behind pointers; use a flat array");
    else if (Each.IsPart && IsReduced)
      In.refuse(At, "a struct's member cannot be reduced; name the whole struct, or use a local "
                    "variable");
    else if (Each.IsPart && !isa<MemberExpr>(Each.Base))
      In.refuse(At, "Ferry makes no private copy of a member that depends on a template's "
                    "parameters; use a local variable");
    else if (Each.IsPart)
      In.PrivateParts.insert(pathOf(*Each.Base, In));
  }

  void noteNames(const Directive &Says) {
    for (const DataItem &Each : dataItemsOf(Says, In))
      In.Named.insert(Each.Root);
  }

  std::string markerFor(const Item &Global) const {
    const SourceManager &Files = In.Context.getSourceManager();
    const llvm::sys::fs::UniqueID File =
        Files.getFileEntryForID(Files.getMainFileID())->getUniqueID();
    const std::string Name = In.text(Global.Base);
    return llvm::formatv(
        R"(`begin declare target@ __attribute__((used)) static const volatile void *__acc_declared_{0} __asm__("{1}{2:x-}_{0}_{3}") = &{4}; `end declare target@ )",
        In.Declared.size(), abi::DeclaredMarker, File.getFile(),
        Global.Root ? Global.Root->getName() : "", Name);
  }

  void declareGlobals(const Directive &Says) {
    std::vector<Item> All = Says.items<OpenACCDevicePtrClause>();
    for (const Item &Each : All)
      In.DevicePointers.insert(Each.Root);
    llvm::append_range(All, dataItemsOf(Says, In));
    std::string Text;
    for (const Item &Each : All) {
      if (!Each.IsOfRoot || (isPointer(*Each.Root) && !Each.Shape.empty()))
        In.refuse(
            Each.Whole->getBeginLoc(),
            "outside a function, 'declare' takes whole variables; map this with 'enter data'");
      Text += "`declare target(" + In.text(Each.Base) + ")@ ";
      if (In.Declared.insert(Each.Root).second && Each.Root && Each.Root->isFileVarDecl() &&
          !Each.Root->isStaticDataMember())
        Text += markerFor(Each);
    }
    for (const Item &Each : Says.items<OpenACCLinkClause>()) {
      Text += "`declare target link(" + In.text(Each.Base) + ")@ ";
      In.Linked.insert(Each.Root);
    }
    In.Text.replace(Says.At, Text);
  }

  Unit &In;
  std::set<std::string> &Overloaded;
  std::set<std::string> Names;
  llvm::DenseMap<const FunctionDecl *, const OpenACCBindClause *> Binds;
};

struct Version {
  Edits Text;
  std::vector<Remark> Remarks;
};

Version translateFunction(const FunctionDecl &Function, Unit &In) {
  const FunctionTranslator Done(Function, In);
  return {In.Text.take(), std::exchange(In.Remarks, {})};
}

/// The instances of a template show more than its pattern does, but there is one text for them all.
Version translateBody(ArrayRef<const FunctionDecl *> Functions, Unit &In) {
  std::optional<Version> Agreed;
  for (const FunctionDecl *Each : Functions) {
    if (Each->isDependentContext())
      continue;
    Version Next = translateFunction(*Each, In);
    if (Agreed && Agreed->Text != Next.Text)
      return translateFunction(*Functions.front(), In);
    Agreed = std::move(Next);
  }
  return Agreed ? *Agreed : translateFunction(*Functions.front(), In);
}

} // namespace

Translation translate(Unit &In, std::set<std::string> Overloaded) {
  Collector Found(In, Overloaded);
  Found.TraverseAST(In.Context);
  if (!In.Refused.empty())
    return {};
  Found.settleBinds();
  Translation Made{In.Text.take(), Overloaded};
  for (const auto &[Place, Functions] : Found.Bodies) {
    const FunctionDecl &First = *Functions.front();
    if (!In.Text.hasDirectives(*First.getBody()) && !In.Routines.contains(First.getCanonicalDecl()))
      continue;
    Version Chosen = translateBody(Functions.getArrayRef(), In);
    Made.Text.merge(Chosen.Text);
    for (const Remark &Each : Chosen.Remarks) {
      const PresumedLoc At = In.Context.getSourceManager().getPresumedLoc(Each.At);
      abi::reportRegion(At.getFilename() + (":" + std::to_string(At.getLine())),
                        static_cast<abi::RegionTopic>(Each.Topic), Each.Text);
    }
  }
  for (const auto &[Function, Said] : In.Routines)
    if (Said.Bound.empty())
      Made.ForDevice.insert(signatureOf(*Function));
  for (const VarDecl *Each : In.Constants)
    Made.ForDevice.insert(Each->getQualifiedNameAsString());
  return Made;
}

} // namespace ferry::acc
