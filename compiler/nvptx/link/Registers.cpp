#include "compiler/nvptx/link/Registers.h"

#include "base/PtxScanner.h"
#include "compiler/ir/Traits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ferry::link {
namespace {

/// To try a longer one with few registers is not worth a further run of ptxas.
constexpr size_t LongKernelLines = 6000;
constexpr unsigned MostSpilledBytes = 1024;
constexpr unsigned RegistersInLargeTeams = 64;

/// The number that stands before the first Unit in Text, or 0.
unsigned figureBefore(StringRef Text, StringRef Unit) {
  unsigned Figure = 0;
  if (size_t At = Text.find(Unit); At != StringRef::npos)
    Text.take_front(At).rsplit(' ').second.getAsInteger(10, Figure);
  return Figure;
}

/// A kernel that wants far more would keep its hottest values in memory.
bool isNear(unsigned Registers, unsigned Limit) {
  return Registers > Limit && Registers <= Limit * 11 / 8;
}

/// A failure shows again when the program is assembled.
std::vector<Resources> measure(StringRef Ptx, const Assembler &Ptxas) {
  return readResources(expectedToOptional(Ptxas.measure(Ptx, true)).value_or(""));
}

using Limits = StringMap<unsigned>;

/// From the kernel's name to the end of its body. Empty if it has a limit.
StringRef unlimitedKernel(StringRef Function) {
  const StringRef Text = Function.split(".entry ").second;
  return Text.split("\n{").first.contains(".maxnreg") ? "" : Text;
}

std::string withLimits(StringRef Ptx, const Limits &Chosen) {
  std::string Result;
  for (const StringRef Function : splitPtxAfterFunctions(Ptx)) {
    Result += Function;
    const StringRef Kernel = unlimitedKernel(Function);
    if (const unsigned Limit = Chosen.lookup(Kernel.split('(').first))
      Result.insert(Result.size() - Kernel.size() + Kernel.find("\n{"),
                    "\n.maxnreg " + std::to_string(Limit));
  }
  return Result;
}

/// What a callee spills is not reported with the kernel. The maths library's need few registers.
bool mayFitOffer(StringRef Kernel) {
  return Kernel.count('\n') <= LongKernelLines && !Kernel.contains(".callprototype") &&
         all_of(drop_begin(split(Kernel, "\tcall.uni")),
                [](StringRef Call) { return Call.split(';').first.contains("__internal_"); });
}

} // namespace

std::vector<Resources> readResources(StringRef Log) {
  std::vector<Resources> All;
  for (StringRef Entry : drop_begin(split(Log, "Compiling entry function '")))
    All.push_back({Entry.split('\'').first.str(), figureBefore(Entry, " registers"),
                   figureBefore(Entry, " bytes spill stores"),
                   figureBefore(Entry, " bytes stack frame"), figureBefore(Entry, " bytes smem")});
  return All;
}

StringSet<> kernelsWithLargeTeams(Module &M) {
  StringSet<> Names;
  for (const Function &F : M)
    if (const auto Traits = publishedTraits(F);
        Traits && std::min(Traits->DefaultThreads, Traits->MaxThreads) > 512)
      Names.insert(F.getName());
  return Names;
}

std::string budgetRegisters(StringRef Ptx, const StringSet<> &LargeTeams, const Assembler &Ptxas) {
  Limits Chosen;
  for (const StringRef Function : splitPtxAfterFunctions(Ptx))
    if (const StringRef Kernel = unlimitedKernel(Function); !Kernel.empty())
      Chosen[Kernel.split('(').first] = mayFitOffer(Kernel) ? RegistersInLargeTeams : 0;

  // A kernel goes from the offer to no limit, to a limit that is near, and back. Most stop at once.
  StringSet<> Held;
  for (bool Changed = !Chosen.empty(); std::exchange(Changed, false);)
    for (const Resources &Each : measure(withLimits(Ptx, Chosen), Ptxas)) {
      if (!Chosen.contains(Each.Kernel))
        continue;
      unsigned &Limit = Chosen[Each.Kernel];
      const unsigned Near =
          LargeTeams.contains(Each.Kernel) && isNear(Each.Registers, RegistersInLargeTeams)
              ? RegistersInLargeTeams
              : ManyRegisters;
      if (Limit && Each.SpilledBytes > (Held.contains(Each.Kernel) ? MostSpilledBytes : 0))
        Limit = 0, Changed = true;
      else if (!Limit && isNear(Each.Registers, Near) && Held.insert(Each.Kernel).second)
        Limit = Near, Changed = true;
    }
  return withLimits(Ptx, Chosen);
}

} // namespace ferry::link
