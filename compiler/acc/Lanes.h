/// \file
/// Writes the loops that Workers.h has planned.
#ifndef FERRY_COMPILER_ACC_LANES_H
#define FERRY_COMPILER_ACC_LANES_H

#include "compiler/acc/Levels.h"

namespace ferry::acc {

/// For the host to compute: how many gangs suit a loop over gangs and their workers.
std::string gangsForWorkers(Loop &Head, const Crew &Plan, const Team &Around);

// Both go around all else that is written for the loop.
void dealToWorkers(Loop &Head, const Crew &Plan, llvm::StringRef Clauses, Unit &In);
void dealToLanes(Loop &Head, Unit &In);

/// Has the lanes keep together in the body of a loop of workers. Call it before the loops in that
/// are written.
void writeCrew(const Crew &Plan, Unit &In);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_LANES_H
