#include "compiler/acc/Lanes.h"

#include "compiler/acc/Data.h"

#include "clang/Basic/TargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;

namespace ferry::acc {
namespace {

using llvm::formatv;

/// Elsewhere a worker has one lane, which has nobody to talk to.
bool hasLanes(const Unit &In) { return In.Context.getTargetInfo().getTriple().isNVPTX(); }

std::string sync(const Unit &In) { return hasLanes(In) ? "__ferry_acc_sync(__acc_width); " : ""; }

std::string pass(StringRef Name, StringRef Flip, const Unit &In) {
  return hasLanes(In) ? formatv("__ferry_acc_pass(__acc_width, (void *)__builtin_addressof({0}), "
                                "sizeof {0}, {1}); ",
                                Name, Flip)
                            .str()
                      : "";
}

std::string typeOf(const LoopForm &Form) {
  return Form.Counter->getType().getCanonicalType().getAsString();
}

/// Declares Own_first, Own_step and Own_count.
std::string count(const LoopForm &Form, StringRef Own, const Unit &In) {
  return formatv(
      "const {1} {0}_first = {2}; const unsigned long {0}_step = {3}(unsigned long)({4}), "
      "{0}_count = {0}_first {5}{6} ({7}) ? ({8}((unsigned long)({7}) - (unsigned long){0}_first) "
      "- {9}) / ({8}{0}_step) + 1 : 0; ",
      Own, typeOf(Form), In.text(Form.First), Form.Subtracts ? "-" : "",
      Form.Step ? In.text(Form.Step) : "1", Form.GoesDown ? ">" : "<", Form.ReachesBound ? "=" : "",
      In.text(Form.Bound), Form.GoesDown ? "-" : "", Form.ReachesBound ? 0 : 1);
}

/// Has a nest run only the iterations from First on at this Stride, one for each time that it is
/// entered. Before and After go around all of that.
void deal(Loop &Head, StringRef Key, StringRef Before, StringRef First, StringRef Stride,
          StringRef After, Unit &In) {
  const SmallVector<Loop *> Members = Head.members();
  std::string Counts, Counters, Total = "1";
  for (const auto &[Index, Each] : llvm::enumerate(llvm::reverse(Members))) {
    const LoopForm &Form = Each->Form;
    const std::string Own = formatv("__acc_{0}{1}", Key, Index);
    Counts += count(Form, Own, In);
    const auto &For = cast<ForStmt>(*Each->For);
    if (!isa<DeclStmt>(For.getInit()))
      Counters += formatv("{0} {1}; ", typeOf(Form), Form.Counter->getName());
    In.Text.wrapOperand(*Form.First,
                        formatv("(1 ? ({1})({0}_first + __acc_{2} / ({3}){4} * {0}_step) : ({1})(",
                                Own, typeOf(Form), Key, Total,
                                Each == &Head ? "" : " % " + Own + "_count"),
                        "))");
    In.Text.wrapOperand(*For.getCond(), "(1 || (", "))");
    Total += " * " + Own + "_count";
  }
  In.Text.wrap(Head.For, Head.Whole->getBeginLoc(),
               formatv("{{ {0}{1}for (unsigned long __acc_{2} = {3}; __acc_{2} < {4}; __acc_{2} += "
                       "{5}) {{ {6}",
                       Before, Counts, Key, First, Total, Stride, Counters),
               "} " + After + "}");
}

} // namespace

std::string gangsForWorkers(Loop &Head, const Crew &Plan, const Team &Around) {
  // The first is about what a large GPU runs at once.
  constexpr int Unknown = 2048, Most = 16384;
  const auto IsOnHost = [&](const Access &Each) {
    return Each.Root && Each.Steps.empty() && Around.Used.Outer.contains(Each.Root) &&
           !Around.Used.changes(Each.Root) && !Around.Shared.contains(Each.Root);
  };
  std::string Steps;
  for (const Loop *Each : Head.members()) {
    const LoopForm &Form = Each->Form;
    for (const Expr *Part : {Form.First, Form.Bound, Form.Step})
      if (!llvm::all_of(Uses(Part, Around.In).Accesses, IsOnHost))
        return std::to_string(Unknown);
    Steps += "{ " + count(Form, "__acc_row", Around.In) + "__acc_rows *= __acc_row_count; } ";
  }
  return formatv(
      "({{ unsigned long __acc_rows = 1; {0}__acc_rows / {1} < {2} ? __acc_rows / {1} + 1 "
      ": {2}; })",
      Steps, Plan.Workers, Most);
}

void dealToWorkers(Loop &Head, const Crew &Plan, StringRef Clauses, Unit &In) {
  std::string Slices, Views;
  for (const Item &Each : Plan.Slices) {
    const StringRef Name = Each.Root->getName();
    const bool IsSection = isPointer(*Each.Root);
    const Bounds Section = IsSection ? boundsOf(Each, 0, In) : Bounds{};
    Slices += IsSection
                  ? formatv("__typeof__(*{0}) __acc_slices_{0}[{1}][{2}]; ", Name, Plan.Workers,
                            Section.Length)
                        .str()
                  : formatv("__typeof__({0}) __acc_slices_{0}[{1}]; ", Name, Plan.Workers).str();
    Views +=
        formatv("__typeof__(**__acc_slices_{0}) *{0} = __acc_slices_{0}[__acc_worker] - ({1}); ",
                Name, IsSection ? Section.First : "0");
  }
  const std::string Start = formatv(
      "const int __acc_width = {3}, __acc_lanes = {0}; const unsigned __acc_lane = "
      "__ferry_acc_thread() & "
      "(__acc_lanes - 1), __acc_worker = (unsigned)__ferry_acc_thread() >> "
      "__builtin_ctz(__acc_lanes); unsigned __acc_workers = (unsigned)__ferry_acc_threads() >> "
      "__builtin_ctz(__acc_lanes); {1}if (__acc_worker < __acc_workers) {{ {2}",
      hasLanes(In) ? "__ferry_acc_lanes(__acc_width)" : "1",
      Slices.empty()
          ? ""
          : formatv("if (__acc_workers > {0}) __acc_workers = {0}; ", Plan.Workers).str(),
      Views, Plan.Lanes);
  In.Text.wrap(Head.For, Head.Whole->getBeginLoc(),
               "{ " + Slices + "`parallel" + Clauses + "@ { " + Start, "} } }");
  deal(Head, "row", "",
       Head.TakesGangs ? "(unsigned long)__ferry_acc_gang() * __acc_workers + __acc_worker"
                       : "__acc_worker",
       Head.TakesGangs ? "(unsigned long)__ferry_acc_gangs() * __acc_workers" : "__acc_workers", "",
       In);
}

void dealToLanes(Loop &Head, Unit &In) {
  std::string Before = sync(In), After = sync(In);
  for (const Reduction &Each : hasLanes(In) ? ArrayRef(Head.OverLanes) : ArrayRef<Reduction>()) {
    // With the other operators, the original may count any number of times.
    if (llvm::is_contained({"+", "*", "^"}, Each.Operator))
      Before += formatv("if (__acc_lane) {0} = {1}; ", Each.Text, Each.Operator == "*" ? 1 : 0);
    const bool IsExtreme = Each.Operator == "max" || Each.Operator == "min";
    After += formatv("if (__acc_lanes > 1) for (int __acc_flip = __acc_width / 2; __acc_flip; "
                     "__acc_flip /= 2) {{ "
                     "__typeof__({0}) __acc_other = {0}; {1}{0} = {0} {2} __acc_other{3}; } {4}",
                     Each.Text, pass("__acc_other", "__acc_flip", In),
                     !IsExtreme               ? Each.Operator
                     : Each.Operator == "max" ? "<"
                                              : ">",
                     IsExtreme ? " ? __acc_other : " + Each.Text : "", pass(Each.Text, "0", In));
  }
  deal(Head, "cell", Before, "__acc_lane", "__acc_lanes", After, In);
}

void writeCrew(const Crew &Plan, Unit &In) {
  if (!hasLanes(In))
    return;
  for (const auto &[Statement, Changed] : Plan.Single) {
    std::string After = "} " + sync(In);
    for (const VarDecl *Each : Changed)
      After += pass(Each->getName(), "0", In);
    In.Text.wrap(Statement, Statement->getBeginLoc(), "{ " + sync(In) + "if (!__acc_lane) { ",
                 After + "}");
  }
  for (const Expr *Each : Plan.Tests)
    In.Text.wrapOperand(*Each, "__ferry_acc_agree(__acc_width, (", ") ? 1 : 0)");
}

} // namespace ferry::acc
