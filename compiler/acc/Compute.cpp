#include "compiler/acc/Compute.h"

#include "abi/OpenAccAbi.h"
#include "compiler/acc/Callees.h"
#include "compiler/acc/Kernel.h"
#include "compiler/acc/Sharing.h"
#include "compiler/driver/PluginProtocol.h"

#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;
using Part = SmallVector<const Stmt *>;

/// Gives each parallel nest of `kernels` a kernel. The code around them stays on the host if it
/// needs only scalars, and otherwise runs in one gang.
class Divider {
public:
  explicit Divider(const Compute &Region) : Region(Region), In(Region.Around.In) {}

  /// Returns false if Node cannot become whole kernels and host code.
  bool divide(const Stmt *Node) {
    if (!Node || isForHost(Node))
      return true;
    std::vector<Loop> Loops = findLoops(Node, Setting::Kernels, Region.teamFor(Node));
    const bool IsNest =
        Loops.size() == 1 && Loops[0].Whole == Node && Loops[0].Verdict.Obstacle.empty();
    const size_t Earlier = Parts.size();
    if (!IsNest && hasParallelLoop(Loops) && divideInside(*Node))
      return true;
    Parts.truncate(Earlier);
    return add(Node);
  }

  SmallVector<Part> Parts;

private:
  static bool hasParallelLoop(std::vector<Loop> &Loops) {
    bool Found = false;
    forEachLoop(Loops, [&](Loop &Each) { Found |= Each.Verdict.Obstacle.empty(); });
    return Found;
  }

  bool isForHost(const Stmt *Node) const {
    const Uses Used(Node, In);
    bool HasDirective = false;
    walk(Node,
         [&](const Stmt &Each) { return !(HasDirective |= isa<OpenACCConstructStmt>(Each)); });
    return !HasDirective && Used.Calls.empty() &&
           llvm::all_of(Used.Locals, [&](const VarDecl *Each) { return Region.isOnHost(*Each); }) &&
           llvm::all_of(Used.Accesses, [&](const Access &Each) {
             return Each.Root && Each.Steps.empty() && Each.How != Mode::Escape &&
                    Region.isOnHost(*Each.Root);
           });
  }

  bool add(Code Statements) {
    const Uses Used(Statements, In);
    const auto LosesPointer = [&](const VarDecl *Each) {
      return isPointer(*Each) && Used.changes(Each) &&
             isReadAfter(*Statements.back(), Region.Body, *Each, In);
    };
    Parts.emplace_back(Statements);
    return !Used.Jumps && !Used.Continues && llvm::none_of(Used.Outer, LosesPointer);
  }

  bool divideBlock(const CompoundStmt &Block) {
    Part Run;
    const auto EndRun = [&] { return Run.empty() || add(std::exchange(Run, {})); };
    for (const Stmt *Each : Block.body()) {
      std::vector<Loop> Loops = findLoops(Each, Setting::Kernels, Region.teamFor(Each));
      if (isForHost(Each) || hasParallelLoop(Loops)) {
        if (!EndRun() || !divide(Each))
          return false;
      } else if (isa<DeclStmt, LabelStmt>(Each)) {
        return false;
      } else {
        Run.push_back(Each);
      }
    }
    return EndRun();
  }

  bool divideInside(const Stmt &Node) {
    if (const auto *Block = dyn_cast<CompoundStmt>(&Node))
      return divideBlock(*Block);
    if (isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(Node))
      return !Directive(cast<OpenACCConstructStmt>(Node), In).find<OpenACCPrivateClause>() &&
             divideInside(*bodyOf(Node));
    Part Bodies;
    if (const auto *Choice = dyn_cast<IfStmt>(&Node))
      Bodies = {Choice->getThen(), Choice->getElse()};
    else if (isa<ForStmt, WhileStmt, DoStmt>(Node))
      Bodies = {isa<DoStmt>(Node) ? cast<DoStmt>(Node).getBody() : bodyOf(Node)};
    return !Bodies.empty() && llvm::all_of(Node.children(), [&](const Stmt *Each) {
      return llvm::is_contained(Bodies, Each) ? divide(Each) : isForHost(Each);
    });
  }

  const Compute &Region;
  const Unit &In;
};

/// `kernels` copies its scalars, so it must see a copy that the device has. Those that it only
/// reads are fetched, and can then be passed by value.
std::string fetchScalars(Compute &Region) {
  const Unit &In = Region.Around.In;
  const Uses Used(Region.Body, In);
  std::string Text;
  for (const VarDecl *Each : Used.Outer) {
    if (!isScalar(*Each) || !Region.mayBePresent(*Each) || Used.changes(Each) ||
        Region.Around.mentionOf(*Each).IsNamed || !canHide(*Each, Region.Body))
      continue;
    Region.Fetched.insert(Each);
    Text +=
        formatv("__typeof__({0}) __acc_now_{0} = {0}; if ({1}) __ferry_acc_read({2}, {3}, "
                "&__acc_now_{0}, (const void *)&{0}, sizeof {0}); "
                "const __typeof__({0}) {0} = __acc_now_{0}; ",
                Each->getName(), Region.Runtime.Condition.empty() ? "1" : Region.Runtime.Condition,
                Region.Runtime.Site, Region.Runtime.Queue);
  }
  return Text;
}

/// Whether OpenMP's `map` does the same, so that the launch can see to it.
bool isPlain(const DataItem &Each, ArrayRef<DataItem> All, const Unit &In) {
  constexpr int Known = abi::AccIn | abi::AccOut | abi::AccMustBePresent | abi::AccOrTarget;
  const QualType Type = Each.Base->getType();
  return Each.IsOfRoot && Each.Shape.size() <= 1 && !(Each.Flags & ~Known) &&
         !In.Declared.contains(Each.Root) &&
         llvm::count_if(All, [&](const DataItem &Other) { return Other.Root == Each.Root; }) == 1 &&
         !(Type->isPointerType() && (Each.Root->getType()->isReferenceType() ||
                                     Type->getPointeeType()->isIncompleteType())) &&
         (!Each.isBarePointer() || Each.Flags & abi::AccOrTarget);
}

std::string mapClause(const DataItem &Each, const Unit &In) {
  const char *const Types[] = {"alloc", "to", "from", "tofrom"};
  std::string Text = In.text(Each.Base);
  if (const Bounds Section = boundsOf(Each, 0, In); !Each.Shape.empty() || Each.isBarePointer())
    Text += Each.isBarePointer() ? "[0:0]" : "[" + Section.First + ":" + Section.Length + "]";
  return formatv(" {0}(ompx_hold, {1}{2} : {3})", Each.isBarePointer() ? abi::ImplicitMap : "map",
                 Each.Flags & abi::AccMustBePresent ? "present, " : "",
                 Types[Each.Flags & (abi::AccIn | abi::AccOut)], Text);
}

/// The arrays that several kernels use stay on the device between them.
void addImplicitArrays(const Compute &Region, std::vector<DataItem> &Items) {
  const Uses Used(Region.Body, Region.Around.In);
  llvm::DenseSet<const VarDecl *> Seen;
  for (const Access &Each : Used.Accesses)
    if (Used.Outer.contains(Each.Root) && Each.Root->getType()->isConstantArrayType() &&
        Seen.insert(Each.Root).second && !Region.Around.defaultKind() &&
        !Region.Around.mentionOf(*Each.Root).IsNamed &&
        !(Region.Runtime.IsAsync && Each.Root->hasLocalStorage()))
      Items.push_back({Item(Each.Start), abi::AccImplicit | abi::AccIn |
                                             (Used.changes(Each.Root) ? abi::AccOut : 0)});
}

} // namespace

void writeCompute(const OpenACCConstructStmt &Construct, const Scope &Outside) {
  Unit &In = Outside.In;
  Compute Region(Construct, Outside);
  std::string Fetches;
  SmallVector<Part> Parts{{Region.Body}};
  if (Region.Kind == Setting::Kernels) {
    Fetches = fetchScalars(Region);
    if (Divider Division(Region); Division.divide(Region.Body))
      Parts = Division.Parts;
  }
  const bool IsWhole =
      Parts.size() == 1 && Parts[0].front()->IgnoreContainers() == Region.Body->IgnoreContainers();

  // A test for overlap may need the data to be present before the launch.
  bool MayTest = Region.Kind == Setting::Kernels;
  walk(&Construct, [&](const Stmt &Each) {
    MayTest |= isa<OpenACCConstructStmt>(Each) &&
               Directive(cast<OpenACCConstructStmt>(Each), In).find<OpenACCAutoClause>();
    return true;
  });
  const std::vector<DataItem> All = dataItemsOf(Region.Says, In);
  const Uses Used(Region.Body, In);
  std::vector<DataItem> Apart;
  for (const DataItem &Each : All)
    if (IsWhole && isPlain(Each, All, In) && (!MayTest || Each.Flags & abi::AccMustBePresent) &&
        !(Each.isBarePointer() && Used.changes(Each.Root))) {
      Region.Maps += mapClause(Each, In);
      Region.Mapped.insert(Each.Root);
    } else {
      Apart.push_back(Each);
    }
  if (!IsWhole)
    addImplicitArrays(Region, Apart);

  In.Text.wrap(&Construct, Region.Says.At,
               "{ " + Region.Runtime.prologue() + Region.Runtime.region(Apart) + "{ " + Fetches,
               "} }");
  for (const Part &Each : Parts)
    writeKernel(Region, Each, IsWhole ? Region.Says.At : Each.front()->getBeginLoc());
}

} // namespace ferry::acc
