/// \file
/// Workers as a level between gangs and vector lanes. On an NVIDIA GPU a worker is a warp, or a
/// part of one; elsewhere it is a thread with one lane.
///
/// All lanes run a worker's own code alike, each on its copy of the private variables. A statement
/// that does anything else is left to the first lane.
#ifndef FERRY_COMPILER_ACC_WORKERS_H
#define FERRY_COMPILER_ACC_WORKERS_H

#include "compiler/acc/Levels.h"

namespace ferry::acc {

/// Whether its iterations can be counted and numbered in the source.
bool canBeDealt(const Loop &Each, const Unit &In);

/// Gives Head workers and Vectors their lanes, or notes why not.
bool planWorkers(Loop &Head, llvm::ArrayRef<Loop *> Vectors, const Crew &Sizes, const Team &Around);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_WORKERS_H
