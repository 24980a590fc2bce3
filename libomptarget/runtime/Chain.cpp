#include "libomptarget/runtime/Chain.h"

#include "llvm/Support/Alignment.h"

#include <algorithm>
#include <chrono>

namespace ferry {

constexpr std::chrono::milliseconds FirstPause{100};

TargetTask::TargetTask(size_t RecordBytes, size_t SharedBytes, TaskRecord::Routine Entry) {
  // As libomp aligns its own records.
  constexpr llvm::Align CacheLine = llvm::Align::Constant<64>();
  size_t SharedOffset = llvm::alignTo(RecordBytes, sizeof(void *));
  Storage =
      std::make_unique_for_overwrite<std::byte[]>(CacheLine.value() + SharedOffset + SharedBytes);
  std::byte *Start = Storage.get() + llvm::offsetToAlignedAddr(Storage.get(), CacheLine);
  Record = new (Start)
      TaskRecord{.Shareds = SharedBytes ? Start + SharedOffset : nullptr, .Entry = Entry};
}

void TargetTask::run(int32_t Thread) const {
  Record->Entry(Thread, Record);
  if (Record->Destructors)
    Record->Destructors(Thread, Record);
}

bool Chain::append(TargetTask &Task) {
  std::unique_lock Held(Mutex);
  // The chain may be waiting for something that this thread has yet to do, so a pause ends. Each is
  // twice as long as the one before, which still bounds the backlog of a chain that moves.
  if (size_t Count = Waiting.size(); Now == Stage::Running && Count > 0 && Count % Backlog == 0)
    Emptied.wait_for(Held, FirstPause * (1U << std::min<size_t>(Count / Backlog - 1, 20)),
                     [&] { return Waiting.empty(); });
  if (Now == Stage::Closed)
    return false;
  Waiting.push_back(std::move(Task));
  return true;
}

bool Chain::take(std::vector<TargetTask> &Into) {
  Into.clear();
  std::lock_guard Held(Mutex);
  Now = Stage::Running;
  Into.swap(Waiting);
  Emptied.notify_one();
  return !Into.empty();
}

bool Chain::tryToClose() {
  std::lock_guard Held(Mutex);
  if (!Waiting.empty())
    return false;
  Now = Stage::Closed;
  Waiting.shrink_to_fit();
  return true;
}

} // namespace ferry
