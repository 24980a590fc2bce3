#include "compiler/nvptx/link/Registers.h"

#include "compiler/ir/Traits.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ferry::link {
namespace {

/// A shorter function is not worth a further run of ptxas.
constexpr size_t LongFunctionLines = 700;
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

/// Returns false if the kernel has a limit.
bool addLimit(std::string &Ptx, StringRef Kernel, unsigned Registers) {
  const size_t Head = Ptx.find((".entry " + Kernel + "(").str()), Body = Ptx.find("\n{", Head);
  if (Body == std::string::npos || StringRef(Ptx).slice(Head, Body).contains(".maxnreg"))
    return false;
  Ptx.insert(Body, "\n.maxnreg " + std::to_string(Registers));
  return true;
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

std::string budgetRegisters(std::string Ptx, const StringSet<> &LargeTeams,
                            const Assembler &Ptxas) {
  if (none_of(split(Ptx, "\n}\n"),
              [](StringRef Function) { return Function.count('\n') > LongFunctionLines; }))
    return Ptx;
  std::string Trial = Ptx;
  StringMap<unsigned> Limits;
  for (const Resources &Each : measure(Ptx, Ptxas)) {
    const unsigned Limit =
        LargeTeams.contains(Each.Kernel) && isNear(Each.Registers, RegistersInLargeTeams)
            ? RegistersInLargeTeams
            : ManyRegisters;
    if (isNear(Each.Registers, Limit) && addLimit(Trial, Each.Kernel, Limit))
      Limits[Each.Kernel] = Limit;
  }
  if (!Limits.empty())
    for (const Resources &Each : measure(Trial, Ptxas))
      if (Limits.contains(Each.Kernel) && Each.SpilledBytes <= MostSpilledBytes)
        addLimit(Ptx, Each.Kernel, Limits[Each.Kernel]);
  return Ptx;
}

} // namespace ferry::link
