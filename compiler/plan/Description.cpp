#include "compiler/plan/Description.h"

#include "compiler/ir/Variables.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ferry {
namespace {

using abi::KernelShape;
using abi::RegionTopic;

constexpr char RecordName[] = "ferry.plan", VariableName[] = "ferry.name";

template <class Enum> StringRef nameOf(Enum Value, ArrayRef<StringRef> Names) {
  return Names[static_cast<size_t>(Value)];
}

std::string inWords(const Verdict &Found) {
  return Found ? "yes" : "no, as " + Found.obstacle().str();
}

std::string describeShape(const abi::KernelTraits &Traits) {
  std::string Threads = std::to_string(std::min(Traits.DefaultThreads, Traits.MaxThreads));
  if (Traits.ThreadsParameter && Traits.Shape == KernelShape::TeamLoop)
    return "in teams of as many threads as its regions ask for";
  switch (Traits.Shape) {
  case KernelShape::ThreadLoop:
    return "its loop is shared among all threads, in teams of " + Threads + " by default";
  case KernelShape::TeamLoop:
    return "in teams of " + Threads + " threads by default, which share each parallel region";
  case KernelShape::Serial:
    return "each team is one GPU thread";
  case KernelShape::Bare:
    return "on the grid that its clauses give";
  }
  return "";
}

class Describer {
public:
  explicit Describer(const KernelPlan &Plan) {
    describeExecution(Plan);
    for (const LoopPlan &Each : Plan.Loops)
      describe(Each);
    describe(Plan.Sums);
    for (const ReductionPlan &Each : Plan.Reductions)
      describe(Each, Plan.Sums.Kept.at(&Each.Reduce.call()));
    describe(Plan.Atomics);
    describe(Plan.Variables);
    if (Plan.Runs.Repetition)
      describe(*Plan.Runs.Repetition);
    for (const auto &[Kind, Found] : Plan.Twins)
      add("twin " +
          nameOf(Kind, {"", "with lanes", "with packed teams", "without a loop", "of 32 bits",
                        "with a team for each iteration", "with full teams"}) +
          ": " + inWords(Found));
    add("batches: " + inWords(Plan.Batches));
    add("even teams: " + inWords(Plan.EvenTeams));
    add("shared memory for variables: " + Twine(SharedBytes) + " bytes");
  }

  std::vector<PlanLine> Lines;

private:
  void add(const Twine &Text, std::optional<RegionTopic> Topic = std::nullopt) {
    Lines.push_back({Topic, Text.str()});
  }

  void describeExecution(const KernelPlan &Plan) {
    const abi::KernelTraits &Traits = Plan.Traits;
    add("execution: " + nameOf(Plan.Runs.Mode, {"Lockstep", "Forked", "SoloThreads", "SoloTeams"}) +
        ", as " + Plan.Runs.Reason);
    add("runs: " + describeShape(Traits) +
            (Traits.Flags & abi::PrefersResidentGrid
                 ? "; at most the teams that the GPU holds at once"
                 : "") +
            (Plan.reducesOverLeague() ? "; reduces over the teams" : ""),
        RegionTopic::Execution);
    if (Traits.Shape == KernelShape::Serial)
      add("slow: it has no parallel region, so without 'teams distribute' one thread does all the "
          "work",
          RegionTopic::Slowness);
    if (Plan.Runs.Mode == abi::Execution::Forked)
      add("slow: one thread of each team runs the code between parallel regions while the others "
          "wait, as " +
              Plan.Runs.Reason + "; 'target teams distribute parallel for' avoids that",
          RegionTopic::Slowness);
    add(Twine("tells the host of its end: ") +
        (Traits.Flags & abi::SignalsCompletion ? "yes" : "no"));
  }

  void describe(const LoopPlan &Plan) {
    add("loop: " +
        nameOf(Plan.Among, {"among threads", "among teams", "whole, to each team",
                            "among the threads of all teams"}) +
        (Plan.IsCounted ? "; counted" : "; ends by its own test") +
        (Plan.MayUnroll ? "; may be unrolled" : "; not unrolled") +
        (Plan.MayHoist ? "" : "; nothing hoisted"));
    if (Plan.Among == abi::Sharing::Teams || Plan.Among == abi::Sharing::FlatOuter)
      add("  flattened: " + inWords(Plan.Flattens));
  }

  void describe(const AccumulatorPlan &Plan) {
    if (Plan.DissolvedInRegions)
      add("reductions over regions that add atomically: " + Twine(Plan.DissolvedInRegions));
    for (const Accumulator &Each : Plan.Accumulators) {
      add(Twine("accumulator: ") + (Each.IsExact ? "exact" : "plain") + ", with " +
          Twine(Each.SharedBytes) + " bytes of shared memory");
      SharedBytes += Each.SharedBytes;
    }
  }

  void describe(const ReductionPlan &Plan, const Verdict &Accumulates) {
    add(Twine("reduction over ") + (Plan.Reduce.isOverLeague() ? "the league: " : "a region: ") +
        nameOf(Plan.How,
               {"by its threads", "by whole blocks", "by main threads", "by atomics", "in turns"}));
    add("  accumulators: " + inWords(Accumulates));
    add("  moves values: " + inWords(Plan.Moves));
    if (Plan.How == ReductionPlan::Method::Turns)
      add("slow: threads take turns at a reduction, as " + Plan.Moves.obstacle(),
          RegionTopic::Slowness);
    if (Plan.How == ReductionPlan::Method::Blocks)
      add(Twine("  closes the kernel: ") + (Plan.ClosesKernel ? "yes" : "no") +
          "; late parameters: " + Twine(popcount(Plan.LateParameters)));
  }

  void describe(const TallyPlan &Plan) {
    if (Plan.Applies)
      add("tallies: " + inWords(*Plan.Applies));
    SharedBytes += Plan.Bytes * Plan.Tallies.size();
  }

  void describe(const VariablePlan &Plan) {
    for (const CapturePlan &Each : Plan.Captures)
      add("capture by value: " + inWords(Each.ByValue));
    for (const TeamLocal &Each : Plan.Locals) {
      add("team variable: " + Twine(Each.Bytes) + " bytes " +
          (Each.IsOnHeap ? "on the heap" : "in shared memory"));
      SharedBytes += Each.IsOnHeap ? 0 : Each.Bytes;
    }
  }

  void describe(const RepetitionPlan &Plan) {
    add("guarded runs: " + Twine(Plan.Runs.size()) +
        "; barriers: " + Twine(Plan.AfterBarrier.size()));
    for (const AllocaInst *Each : Plan.Shared) {
      add("team variable: " + Twine(sizeOf(*Each)) + " bytes in shared memory");
      SharedBytes += sizeOf(*Each);
    }
  }

  uint64_t SharedBytes = 0;
};

} // namespace

void recordNames(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      StringRef Name = I.getName();
      if (!isa<AllocaInst>(I) || Name.empty() || Name.contains('.') ||
          is_contained({"retval", "tmp", "vla"}, Name.rtrim("0123456789")))
        continue;
      // A private copy has the name of its original, and a number.
      if (const StringRef Stem = Name.rtrim("0123456789");
          any_of(F.args(), [&](const Argument &Each) { return Each.getName() == Stem; }))
        Name = Stem;
      I.setMetadata(VariableName, MDNode::get(M.getContext(), MDString::get(M.getContext(), Name)));
    }
}

StringRef recordedName(const AllocaInst &Local) {
  const MDNode *Record = Local.getMetadata(VariableName);
  return Record ? cast<MDString>(Record->getOperand(0))->getString() : "";
}

void recordPlan(const KernelPlan &Plan) {
  LLVMContext &Context = Plan.Kernel->getContext();
  SmallVector<Metadata *> Texts; // Each starts with its topic, or a space.
  for (const PlanLine &Line : Describer(Plan).Lines)
    Texts.push_back(
        MDString::get(Context, (Line.Topic ? static_cast<char>(*Line.Topic) : ' ') + Line.Text));
  Plan.Kernel->setMetadata(RecordName, MDNode::get(Context, Texts));
}

std::vector<PlanLine> recordedPlan(const Function &Kernel) {
  std::vector<PlanLine> Lines;
  if (const MDNode *Record = Kernel.getMetadata(RecordName))
    for (const MDOperand &Each : Record->operands()) {
      const StringRef Text = cast<MDString>(Each)->getString();
      Lines.push_back(
          {Text[0] == ' ' ? std::nullopt : std::optional(static_cast<RegionTopic>(Text[0])),
           Text.drop_front().str()});
    }
  return Lines;
}

} // namespace ferry
