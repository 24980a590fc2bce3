/// \file
/// Target tasks that one thread runs in order, and that grow in number while it does.
#ifndef FERRY_RUNTIME_CHAIN_H
#define FERRY_RUNTIME_CHAIN_H

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace ferry {

/// The start of a task's record, as Clang and libomp lay it out. Its private data follows.
struct TaskRecord {
  using Routine = int32_t (*)(int32_t Thread, TaskRecord *);

  void *Shareds;
  Routine Entry;
  int32_t Part;
  Routine Destructors; ///< Null if there are none.
  void *Priority;
};

/// A task's record in memory of Ferry's, which Clang's code fills and runs as it would libomp's.
class TargetTask {
public:
  TargetTask(size_t RecordBytes, size_t SharedBytes, TaskRecord::Routine Entry);

  TaskRecord *record() const { return Record; }
  /// Runs the body and destroys the private data.
  void run(int32_t Thread) const;

private:
  std::unique_ptr<std::byte[]> Storage;
  TaskRecord *Record;
};

/// One thread appends and another takes.
class Chain {
public:
  /// A running chain makes the appender pause at each multiple of this many waiting tasks.
  static constexpr size_t Backlog = 1 << 14;

  explicit Chain(TargetTask First) { Waiting.push_back(std::move(First)); }

  /// Takes Task, unless the chain is closed. Pauses, but never for ever, if it is far behind.
  bool append(TargetTask &Task);

  /// Replaces Into with all waiting tasks, and returns whether there are any.
  bool take(std::vector<TargetTask> &Into);
  /// Refuses further tasks, unless some are waiting.
  bool tryToClose();

private:
  std::mutex Mutex; ///< Guards all that follows.
  std::condition_variable Emptied;
  std::vector<TargetTask> Waiting;
  enum class Stage : uint8_t { Blocked, Running, Closed } Now = Stage::Blocked;
};

} // namespace ferry

#endif // FERRY_RUNTIME_CHAIN_H
