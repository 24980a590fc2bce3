#include "libomptarget/device/ParallelCopy.h"

#include "libomptarget/device/Process.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ferry {
namespace {

constexpr unsigned MaxThreads = 12; // With the caller.
/// With so many, the caller does better to keep the device supplied.
constexpr unsigned EnoughHelpers = 5;
/// Bridges the gaps within a transfer, and between those of one construct.
constexpr std::chrono::microseconds LingerTime(200);

struct Crew {
  Crew() {
    for (unsigned Count = 0; Count < Helpers; ++Count)
      startBackgroundThread("ferry-copy", &Crew::serve, this);
  }

  static void *serve(void *Self) {
    auto &Mine = *static_cast<Crew *>(Self);
    while (true) {
      const uint32_t Seen = Mine.Calls;
      while (Mine.Shared.doOne()) {
      }
      const auto Bedtime = std::chrono::steady_clock::now() + LingerTime;
      while (Mine.Calls == Seen && std::chrono::steady_clock::now() < Bedtime)
        std::this_thread::yield();
      Mine.Calls.wait(Seen);
    }
  }

  ParallelCopy::Board Shared;
  const unsigned Helpers = std::min(MaxThreads, processCpuCount()) - 1;
  const ForkTracker Forks;
  std::atomic<bool> IsTaken = false;
  std::atomic<uint32_t> Calls = 0;
};

Crew &crew() {
  static Crew &Only = *new Crew; // Its threads last as long as the process.
  return Only;
}

} // namespace

bool ParallelCopy::hasHelpers() { return crew().Helpers > 0; }

bool ParallelCopy::Board::doOne() {
  for (size_t Next = Claimed; Next < Allowed;)
    if (Claimed.compare_exchange_weak(Next, Next + 1)) {
      Work(Next - First);
      Finished[Next % Window] = Next + 1;
      return true;
    }
  return false;
}

ParallelCopy::ParallelCopy(llvm::function_ref<void(size_t)> Work)
    : Shared(crew().Forks.inChild() || crew().IsTaken.exchange(true) ? Own : crew().Shared) {
  Shared.Work = Work;
  Shared.First = Shared.Allowed;
}

ParallelCopy::~ParallelCopy() {
  while (Shared.First + done() < Shared.Allowed)
    if (!Shared.doOne())
      std::this_thread::yield();
  if (&Shared != &Own)
    crew().IsTaken = false;
}

void ParallelCopy::allow(size_t Slices) {
  if (Shared.First + Slices == Shared.Allowed)
    return;
  Shared.Allowed = Shared.First + Slices;
  if (&Shared != &Own) {
    ++crew().Calls;
    crew().Calls.notify_all();
  }
}

size_t ParallelCopy::done() {
  while (Shared.Finished[(Shared.First + Done) % Window] == Shared.First + Done + 1)
    ++Done;
  return Done;
}

bool ParallelCopy::help() {
  const bool AreAtWork = Shared.Claimed > Shared.First + done();
  return !(AreAtWork && crew().Helpers >= EnoughHelpers) && Shared.doOne();
}

} // namespace ferry
