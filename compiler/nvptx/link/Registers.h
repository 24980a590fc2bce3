/// \file
/// What kernels take of a GPU, and how many registers they may.
#ifndef FERRY_COMPILER_NVPTX_LINK_REGISTERS_H
#define FERRY_COMPILER_NVPTX_LINK_REGISTERS_H

#include "compiler/nvptx/link/Programs.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Module.h"

#include <vector>

namespace ferry::link {

/// With more, a multiprocessor holds under a quarter of its threads.
inline constexpr unsigned ManyRegisters = 128;

struct Resources {
  std::string Kernel;
  unsigned Registers, SpilledBytes, StackBytes, SharedBytes;
};

/// From the output of `ptxas -v`.
std::vector<Resources> readResources(llvm::StringRef Log);

/// The kernels whose clauses may ask for the largest teams.
llvm::StringSet<> kernelsWithLargeTeams(llvm::Module &M);

/// Left to itself, ptxas saves registers in a short kernel, at the price of loads in flight, and
/// gives a long one up to 255. So each kernel that has no limit yet is offered as many as large
/// teams allow, if it then spills nothing. Another is held to ManyRegisters, or to that offer, if
/// it is near and then spills little. Ptx is a whole program.
std::string budgetRegisters(llvm::StringRef Ptx, const llvm::StringSet<> &LargeTeams,
                            const Assembler &Ptxas);

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_REGISTERS_H
