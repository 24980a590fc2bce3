#include "compiler/nvptx/link/KernelReport.h"

#include "abi/KernelName.h"
#include "compiler/ir/Traits.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Runtime.h"
#include "compiler/nvptx/link/DeviceCode.h"
#include "compiler/nvptx/link/Registers.h"
#include "compiler/plan/Description.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <set>

using namespace llvm;

namespace ferry::link {
namespace {

using abi::RegionTopic;

void report(StringRef Kernel, RegionTopic Topic, const Twine &Text) {
  abi::reportRegion(Kernel, Topic, ((Topic == RegionTopic::Slowness ? "slow: " : "") + Text).str());
}

/// What a call costs, or nothing. The program answers only for those in its own functions.
std::string costOf(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (Callee && Callee->getName().contains("vprintf"))
    return "it may print, so each launch ends with a wait for the driver";
  if (Call.isInlineAsm() || Call.getFunction()->hasFnAttribute(RuntimeAttribute))
    return "";
  if (!Callee)
    return "it calls through a pointer, which prevents inlining";
  if (Callee->isIntrinsic() || Callee->hasFnAttribute(RuntimeAttribute) ||
      Callee->getName().contains("ferry") || Callee->getName().starts_with("__"))
    return "";
  return "it calls " + demangle(Callee->getName()) + ", which was not inlined";
}

void reportCosts(Function &Kernel) {
  if (Kernel.hasOptNone())
    return report(Kernel.getName(), RegionTopic::Slowness, "it is not optimised; compile with -O2");
  SetVector<Function *> Reached;
  Reached.insert(&Kernel);
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> InMemory;
  for (size_t I = 0; I < Reached.size(); ++I)
    for (Instruction &Step : instructions(Reached[I])) {
      if (auto *Local = dyn_cast<AllocaInst>(&Step); Local && !recordedName(*Local).empty())
        InMemory.insert((recordedName(*Local) + " (" + Twine(sizeOf(*Local)) + " bytes)").str());
      auto *Call = dyn_cast<CallBase>(&Step);
      if (const std::string Cost = Call ? costOf(*Call) : ""; !Cost.empty())
        report(Kernel.getName(), RegionTopic::Slowness, Cost);
      if (Call && Call->getCalledFunction())
        Reached.insert(Call->getCalledFunction());
    }
  if (!InMemory.empty())
    report(Kernel.getName(), RegionTopic::Slowness,
           "kept in memory and not in registers, for a varying index or an address that a call is "
           "given: " +
               join(InMemory, ", "));
}

} // namespace

void reportKernels(Module &M) {
  for (Function *Kernel : regionKernels(M)) {
    const StringRef Original = abi::originalKernel(Kernel->getName());
    const abi::Twin Kind = publishedTraits(*Kernel).value_or(abi::KernelTraits{}).Kind;
    if (Kind == abi::Twin::Lanes || Kind == abi::Twin::Packed)
      report(Original, RegionTopic::Execution,
             Twine("where the loops' lengths suit it, each iteration gets a warp ") +
                 (Kind == abi::Twin::Lanes ? "for its 'simd' loops" : "as its team"));
    if (Kind != abi::Twin::None)
      continue;
    for (const PlanLine &Line : recordedPlan(*Kernel))
      if (Line.Topic)
        abi::reportRegion(Kernel->getName(), *Line.Topic, Line.Text);
    reportCosts(*Kernel);
  }
}

void reportResources(StringRef Log, StringRef Architecture) {
  const std::vector<Resources> All = readResources(Log);
  StringSet<> Symbols;
  for (const Resources &Each : All)
    Symbols.insert(Each.Kernel);
  for (const auto &[Symbol, Registers, Spilled, Stack, Shared] : All) {
    // Most launches take the twin that assumes least.
    const StringRef Kernel = abi::originalKernel(Symbol);
    const auto Suffixes = reverse(abi::TwinSuffixes);
    if (Symbol != Kernel.str() + *find_if(Suffixes, [&](const char *Suffix) {
                    return Symbols.contains(Kernel.str() + Suffix);
                  }))
      continue;
    report(Kernel, RegionTopic::Resources,
           Architecture + ": " + Twine(Registers) + " registers, " + Twine(Spilled) +
               " bytes of spills, " + Twine(Shared) + " bytes of shared memory, " + Twine(Stack) +
               " bytes of stack");
    if (Spilled)
      report(Kernel, RegionTopic::Slowness,
             "registers spill to memory; split the region, or raise a maxregcount or lower a "
             "thread_limit");
    if (Registers > ManyRegisters)
      report(Kernel, RegionTopic::Slowness,
             "its registers leave room for under a quarter of the GPU's threads; split the region");
  }
}

} // namespace ferry::link
