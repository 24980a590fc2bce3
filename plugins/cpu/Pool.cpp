#include "plugins/cpu/Pool.h"

#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <vector>

namespace ferry::plugins::cpu {
namespace {

/// Wide, so that a large frame lands in it and not in whatever lies below the stack.
constexpr size_t GuardBytes = size_t{64} << 20;

struct Job {
  const std::function<void()> &Work;
  unsigned Wanted;
  unsigned Running = 0;
};

struct Pool {
  std::mutex Lock; ///< Guards the rest, and the jobs.
  std::condition_variable Posted, Ended;
  std::vector<Job *> Jobs; ///< Those that still want helpers.
  unsigned Threads = 0;
};

Pool *Current;

/// A forked child has none of the threads.
[[gnu::constructor]] void createPool() {
  Current = new Pool;
  pthread_atfork(nullptr, nullptr, [] { Current = new Pool; });
}

void *help(void *) {
  Pool &All = *Current;
  for (std::unique_lock Held(All.Lock);;) {
    All.Posted.wait(Held, [&] { return !All.Jobs.empty(); });
    Job &Next = *All.Jobs.back();
    if (--Next.Wanted == 0)
      All.Jobs.pop_back();
    ++Next.Running;
    Held.unlock();
    Next.Work();
    Held.lock();
    if (--Next.Running == 0)
      All.Ended.notify_all();
  }
}

/// With as large a stack as the caller's.
bool startThread() {
  pthread_attr_t Attributes;
  size_t StackBytes = 0;
  pthread_getattr_np(pthread_self(), &Attributes);
  pthread_attr_getstacksize(&Attributes, &StackBytes);
  pthread_attr_destroy(&Attributes);
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackBytes);
  pthread_attr_setguardsize(&Attributes, GuardBytes);
  pthread_attr_setdetachstate(&Attributes, PTHREAD_CREATE_DETACHED);
  pthread_t Started{};
  const int Error = pthread_create(&Started, &Attributes, help, nullptr);
  pthread_attr_destroy(&Attributes);
  return Error == 0;
}

} // namespace

void runOnPool(unsigned Helpers, const std::function<void()> &Work) {
  if (Helpers == 0)
    return Work();
  Pool &All = *Current;
  Job Own{Work, Helpers};
  std::unique_lock Held(All.Lock);
  while (All.Threads < Helpers && startThread())
    ++All.Threads;
  All.Jobs.push_back(&Own);
  Held.unlock();
  for (unsigned Woken = 0; Woken < Helpers; ++Woken)
    All.Posted.notify_one();
  Work();
  Held.lock();
  std::erase(All.Jobs, &Own);
  All.Ended.wait(Held, [&] { return Own.Running == 0; });
}

} // namespace ferry::plugins::cpu
