#include "libomptarget/trace/Sinks.h"

#include "base/Clock.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/trace/Stream.h"

#include <pthread.h>
#include <utility>

namespace ferry::trace {
namespace {

constexpr size_t MaxSinks = 16;
/// Small enough for every machine to load and store at once.
struct alignas(8) AtomicNeeds : Needs {};

constinit std::mutex ListMutex; ///< For those who change the next three.
constinit std::array<Sink *, MaxSinks> Added{};
constinit std::atomic<size_t> AddedCount = 0;
constinit std::atomic<AtomicNeeds> Needed;

constinit std::mutex RecordMutex;
constinit bool IsFinished = false;

const uint64_t LoadTime = now();

/// The sinks' files and totals are the parent's, and another thread may have held their locks.
void silenceChild() {
  HasSinks = false;
  AddedCount = 0;
  Needed = AtomicNeeds{};
}

} // namespace

uint64_t now() { return monotonicNanoseconds(); }

uint64_t loadTime() { return LoadTime; }

std::span<Sink *const> sinks() {
  return {Added.data(), AddedCount.load(std::memory_order_acquire)};
}

bool hasBeenOn() { return !sinks().empty(); }

void addSink(std::unique_ptr<Sink> Fresh) {
  if (!Fresh)
    return;
  {
    const std::scoped_lock Lock(ListMutex);
    if (AddedCount == 0) {
      pthread_atfork(nullptr, nullptr, silenceChild);
      beforeFatalExit([] { finish(Ending::Failure); });
    }
    Added.at(AddedCount) = Fresh.release();
    ++AddedCount;
  }
  reviewNeeds();
  HasSinks = true;
}

void reviewNeeds() {
  const std::scoped_lock Lock(ListMutex);
  AtomicNeeds All{};
  for (const Sink *Each : sinks())
    for (bool Needs::*Need :
         {&Needs::Records, &Needs::DeviceTimes, &Needs::Hashes, &Needs::Items, &Needs::Tables})
      All.*Need |= Each->needs().*Need;
  Needed = All;
}

Needs needs() { return Needed.load(std::memory_order_relaxed); }

std::mutex &recordMutex() { return RecordMutex; }

void recordInSinks(const Event &Finished) {
  if (!IsFinished)
    for (Sink *Each : sinks())
      Each->record(Finished);
}

void finishSinks(Ending How) {
  if (std::exchange(IsFinished, true))
    return;
  HasSinks = false;
  for (Sink *Each : sinks())
    Each->finish(How);
}

} // namespace ferry::trace
