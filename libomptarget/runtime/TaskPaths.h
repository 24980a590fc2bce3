/// \file
/// Decides which deferred target tasks may share a chain.
///
/// A *path* is a run of sibling tasks, each of which depends on the one before, so that running
/// them in order loses nothing. Sharing has a price: whoever waits for one task waits for all. So
/// only a path that has begun to repeat itself, as in a loop, is gathered into a chain.
///
/// Tasks without dependences are only ever waited for together. Those that one construct creates
/// for one device are a *fan*, and are dealt in turn to a few chains, which run side by side.
#ifndef FERRY_RUNTIME_TASKPATHS_H
#define FERRY_RUNTIME_TASKPATHS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <array>
#include <cstdint>
#include <memory>

namespace ferry {

class Chain;

/// One item of a `depend` clause, as Clang and libomp lay it out.
struct Dependence {
  static constexpr uint8_t In = 1, Out = 2, InOut = 3, Exclusive = 4, AllMemory = 0x80;

  intptr_t Address;
  size_t Size;
  uint8_t Kind;

  bool writes() const { return Kind != In; }
  bool isAllMemory() const { return Kind == AllMemory || Address == -1; }
};
using Dependences = llvm::ArrayRef<Dependence>;

/// What a task inherits from where it is created. Those of one chain must agree.
struct TaskOrigin {
  const void *Parent = nullptr;
  int DefaultDevice = 0;
  int MaxThreads = 0;

  bool operator==(const TaskOrigin &) const = default;
};

/// The paths that one thread is extending. No two have dependences that conflict.
class TaskPaths {
public:
  struct Advice {
    /// Where the path keeps its latest chain; null if the task is on no path.
    std::shared_ptr<Chain> *Latest = nullptr;
    /// Whether that chain's dependences stand for the task's too.
    bool MayJoin = false;
    /// What a new chain must give to libomp if the task does not join. Includes the task's own.
    Dependences Carried;
  };

  /// As many as there are threads for target tasks.
  static constexpr size_t FanWidth = 8;

  /// These record a target task, with and without dependences. The result lasts until the next
  /// call.
  Advice add(const TaskOrigin &Origin, Dependences Needs);
  Advice addIndependent(const TaskOrigin &Origin, const void *Body, int64_t Device);
  /// Ends the paths that a task with these dependences must be ordered with.
  void cut(Dependences Needs);
  /// Ends all paths and fans.
  void cutAll();

private:
  using DependenceSet = llvm::SmallVector<Dependence, 4>;

  struct Path {
    TaskOrigin Origin;
    DependenceSet All; ///< Empty if the path is not in use.
    DependenceSet Last;
    DependenceSet Carried;             ///< What libomp was given for Latest is at least this.
    llvm::SmallVector<size_t, 4> Seen; ///< A hash of each distinct task's dependences.
    std::shared_ptr<Chain> Latest;
    uint64_t LastUse = 0;

    bool continuesWith(const TaskOrigin &From, Dependences Needs) const;
    void clear();
  };

  struct Fan {
    TaskOrigin Origin;
    const void *Body = nullptr;
    int64_t Device = 0;
    std::array<std::shared_ptr<Chain>, FanWidth> Chains;
    size_t Dealt = 0;
  };

  Path &pathFor(const TaskOrigin &Origin, Dependences Needs);

  std::array<Path, 16> Paths;
  uint64_t Uses = 0;
  llvm::SmallVector<Fan, 0> Fans; ///< Oldest first.
};

} // namespace ferry

#endif // FERRY_RUNTIME_TASKPATHS_H
