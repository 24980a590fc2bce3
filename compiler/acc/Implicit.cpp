#include "compiler/acc/Implicit.h"

#include "compiler/acc/Subscripts.h"
#include "compiler/driver/PluginProtocol.h"
#include "compiler/driver/ReportProtocol.h"

#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;

class Planner {
public:
  Planner(const Team &Kernel, const Scope &Around, SourceLocation At)
      : Kernel(Kernel), Used(Kernel.Used), Around(Around), In(Kernel.In), At(At) {}

  void add(const VarDecl &Variable) {
    const Mention Said = Around.mentionOf(Variable);
    const Access &First =
        *llvm::find_if(Used.Accesses, [&](const Access &Each) { return Each.Root == &Variable; });
    const std::string Name = In.text(First.Start);
    if (In.Declared.contains(&Variable))
      return;
    if (Said.IsDevicePointer)
      Made.Clauses += " firstprivate(" + Name + ")";
    else if (isPointer(Variable) && !Kernel.Shared.contains(&Variable))
      addPointee(Variable, Name, Said);
    else if (!isScalar(Variable) || Kernel.Shared.contains(&Variable))
      addWhole(Variable, Name, Said);
  }

  void addReduction(const Reduction &Each) {
    Made.Clauses += formatv(" {0}(tofrom : {1})", abi::ImplicitMap, Each.Text);
  }

  ImplicitData Made;

private:
  bool mustBePresent() const { return Around.defaultKind() == OpenACCDefaultClauseKind::Present; }

  void remark(bool Writes, const std::string &What) const {
    In.Remarks.push_back(
        {At, static_cast<char>(abi::RegionTopic::Implicit),
         formatv("implicit {0}({1}), unless it is present", Writes ? "copy" : "copyin", What)});
  }

  void addWhole(const VarDecl &Variable, const std::string &Name, Mention Said) {
    const QualType Type = Variable.getType().getNonReferenceType();
    const bool IsConstant = Type.isConstant(In.Context), IsKnown = Said.IsWhole || Said.HasSection;
    const bool Writes = !IsConstant && Used.changes(&Variable);
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    if (mustBePresent() && !Said.IsNamed && !isScalar(Variable) && !IsConstant &&
        !(Class && Class->isLambda())) {
      Made.Clauses += formatv(" {0}(ompx_hold, present, alloc : {1})", abi::ImplicitMap, Name);
      return;
    }
    if (!IsKnown && Variable.hasLocalStorage())
      Made.Fleeting.push_back("__builtin_addressof(" + Name + ")");
    if (!IsKnown)
      remark(Writes, Name);
    // Clang sees to a lambda's captures only if no clause names it.
    if (Type->isIncompleteArrayType())
      Made.Clauses +=
          formatv(" {0}(ompx_hold, present, alloc : {1}[0 : 0])", abi::ImplicitMap, Name);
    else if (!Class || !Class->isLambda())
      Made.Clauses += formatv(" {0}({1} : {2})", abi::ImplicitMap, Writes ? "tofrom" : "to", Name);
  }

  /// Whether the subscripts that the condition lets through may be fewer than the loops' bounds
  /// give.
  bool limitsSubscripts(const Expr *Guard) const {
    bool Limits = false;
    walk(Guard, [&](const Stmt &Node) {
      const VarDecl *Variable = isa<DeclRefExpr>(Node) ? variableOf(&Node) : nullptr;
      Limits |= Variable && !Variable->getType()->isFloatingType() &&
                (Used.Locals.contains(Variable) || Used.changes(Variable));
      return !isa<ArraySubscriptExpr>(Node);
    });
    return Limits;
  }

  /// Empty unless the loops' bounds show which elements the kernel reaches through the pointer.
  std::vector<Range> extentsOf(const VarDecl &Pointer) const {
    const Subscripts Reader(Used, In, [](const Expr *) { return true; });
    std::vector<Range> Sure, All;
    for (const bool Guarded : {false, true}) {
      for (const Access &Each : Used.Accesses) {
        if (Each.Root != &Pointer || Guarded != llvm::any_of(Each.Guards, [&](const Expr *Guard) {
                                       return limitsSubscripts(Guard);
                                     }))
          continue;
        const bool IsElement =
            !Each.Steps.empty() && Each.How != Mode::Escape &&
            llvm::none_of(llvm::drop_begin(Each.Steps), std::mem_fn(&Access::Step::Follows));
        Access Outermost = Each;
        Outermost.Steps.truncate(IsElement ? 1 : 0);
        const std::optional<Range> Found = IsElement ? Reader.extent(Outermost) : std::nullopt;
        if (!Found)
          return {};
        merge(All, *Found);
      }
      if (!Guarded)
        Sure = All;
    }
    const auto IsSame = [](const Range &One, const Range &Other) {
      return One.Least == Other.Least && One.Most == Other.Most;
    };
    return std::ranges::equal(Sure, All, IsSame) ? All : std::vector<Range>();
  }

  void addPointee(const VarDecl &Pointer, const std::string &Name, Mention Said) {
    if (Said.HasSection || mustBePresent() || !Used.any(&Pointer, std::mem_fn(&Access::follows)))
      return;
    const std::vector<Range> Extents = extentsOf(Pointer);
    if (Extents.empty())
      return In.Remarks.push_back(
          {At, static_cast<char>(abi::RegionTopic::Implicit),
           "what '" + Name + "' points to must be present, as its extent is not known"});
    const std::string First = "__acc_first_" + Pointer.getNameAsString(),
                      End = "__acc_end_" + Pointer.getNameAsString();
    Made.Setup += formatv("long {0} = 0, {1} = 0; ", First, End);
    for (const Range &Each : Extents)
      Made.Setup += formatv("if ({2} && {3}) {{ if ({0} == {1}) {0} = {1} = {4}; if ({4} < {0}) "
                            "{0} = {4}; if ({5} > {1}) {1} = {5}; } ",
                            First, End, allOf(Each.Counts), allOf(Each.Signs), Each.Least.text(),
                            (Each.Most + 1).text());
    const bool Writes = Used.any(&Pointer, std::mem_fn(&Access::writes));
    Made.Clauses += formatv(" {0}({1} : {2}[{3} : {4} - {3}])", abi::ImplicitMap,
                            Writes ? "tofrom" : "to", Name, First, End);
    remark(Writes, "the elements of " + Name + " that the loops reach");
  }

  const Team &Kernel;
  const Uses &Used;
  const Scope &Around;
  Unit &In;
  SourceLocation At;
};

} // namespace

ImplicitData planImplicitData(const Team &Kernel, const Scope &Around,
                              const llvm::DenseSet<const VarDecl *> &Settled, SourceLocation At) {
  Planner Plan(Kernel, Around, At);
  llvm::DenseSet<const VarDecl *> Done = Settled;
  for (const Reduction &Each : Kernel.Reductions)
    if (Each.Root && !Settled.contains(Each.Root) && !Kernel.In.Declared.contains(Each.Root)) {
      Done.insert(Each.Root);
      Plan.addReduction(Each);
    }
  for (const VarDecl *Each : Kernel.Used.Outer)
    if (!Done.contains(Each))
      Plan.add(*Each);
  if (llvm::any_of(Kernel.Used.Accesses, std::mem_fn(&Access::IsOfThis)))
    Plan.Made.Fleeting.emplace_back("this");
  const auto IsInSight = [&](const VarDecl *Each) {
    return Kernel.In.Context.getSourceManager().isBeforeInTranslationUnit(Each->getLocation(),
                                                                          At) &&
           !Done.contains(Each);
  };
  // Routines may use these. Only a region's clause tells the device where a linked variable is.
  for (const VarDecl *Each : llvm::make_filter_range(Kernel.In.DevicePointers, IsInSight))
    Plan.Made.Clauses += " map(always, to : " + Each->getQualifiedNameAsString() + ")";
  for (const VarDecl *Each : llvm::make_filter_range(Kernel.In.Linked, IsInSight))
    if (!Kernel.Used.Calls.empty() && !Kernel.Used.Outer.contains(Each))
      Plan.Made.Clauses += " map(to : " + Each->getQualifiedNameAsString() +
                           (Each->getType()->isArrayType() ? "[0:0])" : ")");
  return Plan.Made;
}

} // namespace ferry::acc
