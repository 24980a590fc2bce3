#include "libomptarget/deferred/Lanes.h"

#include "libomptarget/deferred/LibompCalls.h"
#include "libomptarget/support/Activity.h"

#include "llvm/ADT/STLExtras.h"

#include <map>
#include <pthread.h>

namespace ferry::lanes {
namespace {

/// Beyond this, a lane remembers only the span of its ranges.
constexpr size_t MostRanges = 64;

bool isPending(const std::shared_ptr<Job> &Each) { return Each && !Each->isDone(); }

struct Record {
  Jobs Ends;           ///< What the next work comes after.
  bool IsOpen = false; ///< The only end may grow, as nothing waits for it.
  std::shared_ptr<Job> LastEntry, LastChange;
  std::vector<HostRange> Changing;

  bool changes(HostRange Range) const {
    return isPending(LastChange) &&
           llvm::any_of(Changing, [&](HostRange Each) { return Each.overlaps(Range); });
  }

  void note(const Change &Does) {
    if (!isPending(LastChange))
      Changing.clear();
    llvm::append_range(Changing, Does.Ranges);
    if (Changing.size() > MostRanges)
      Changing = {{std::ranges::min(Changing, {}, &HostRange::Begin).Begin,
                   std::ranges::max(Changing, {}, &HostRange::End).End}};
    LastChange = Ends.front();
    if (Does.What == Change::Maps)
      LastEntry = LastChange;
    IsOpen = false;
  }
};

struct Registry {
  std::mutex Mutex;
  std::map<Lane, Record> All;
};

constinit Registry *Current = nullptr;

[[gnu::constructor]] void createRegistry() {
  Current = new Registry;
  pthread_atfork(nullptr, nullptr, [] { Current = new Registry; });
}

/// Forgets the lanes that have nothing left to do.
void forEachLane(std::optional<int> Device, llvm::function_ref<void(Lane, Record &)> Visit) {
  for (auto Place = Current->All.begin(); Place != Current->All.end();) {
    auto &[On, Each] = *Place;
    llvm::erase_if(Each.Ends, std::not_fn(isPending));
    if (!Each.Ends.empty() && Device.value_or(On.Device) == On.Device)
      Visit(On, Each);
    Place = Each.Ends.empty() ? Current->All.erase(Place) : std::next(Place);
  }
}

Jobs collect(std::optional<int> Device, llvm::function_ref<void(Lane, Record &, Jobs &)> Add) {
  const AtWork Busy;
  const std::scoped_lock Held(Current->Mutex);
  Jobs Found;
  forEachLane(Device, [&](Lane On, Record &Each) { Add(On, Each, Found); });
  return Found;
}

/// thread_local objects are destroyed before any exit handler has run, such as the driver's.
void awaitWorkAtEnd() {
  thread_local struct Waiter {
    ~Waiter() { await(markEnd(std::nullopt, std::nullopt)); }
  } AtEnd;
}

struct Closure {
  TaskRecord Header;
  std::function<void()> Work;
};

int32_t runClosure(int32_t, TaskRecord *Record) {
  std::exchange(reinterpret_cast<Closure *>(Record)->Work, nullptr)();
  return 0;
}

} // namespace

void post(Lane On, TargetTask Task, const Change &Does) {
  awaitWorkAtEnd();
  const TaskOrigin Origin{nullptr, On.Device, omp_get_max_threads()};
  const AtWork Busy;
  const std::scoped_lock Held(Current->Mutex);
  Jobs Earlier;
  forEachLane(On.Device, [&](Lane Other, Record &Each) {
    if (Other == On)
      return;
    if (llvm::any_of(Does.Ranges, [&](HostRange Range) { return Each.changes(Range); }))
      Earlier.push_back(Each.LastChange);
    else if (isPending(Each.LastEntry))
      Earlier.push_back(Each.LastEntry);
  });
  Record &Own = Current->All[On];
  if (!Earlier.empty() || !Own.IsOpen || !Own.Ends.front()->append(Task)) {
    Earlier.append(Own.Ends);
    Own.Ends = {std::make_shared<Job>(std::move(Task), Origin)};
    Own.IsOpen = true;
    Own.Ends.front()->startAfter(Earlier);
  }
  if (Does.What != Change::None)
    Own.note(Does);
}

void post(Lane On, std::function<void()> Work, const Change &Does) {
  TargetTask Task(sizeof(Closure), 0, runClosure);
  std::construct_at(&reinterpret_cast<Closure *>(Task.record())->Work, std::move(Work));
  post(On, std::move(Task), Does);
}

Jobs markEnd(std::optional<int> Device, std::optional<int> Number) {
  return collect(Device, [&](Lane On, Record &Each, Jobs &Found) {
    if (Number.value_or(On.Number) != On.Number)
      return;
    Each.IsOpen = false;
    Found.append(Each.Ends);
  });
}

void holdBack(Lane On, const Jobs &Until) {
  const AtWork Busy;
  const std::scoped_lock Held(Current->Mutex);
  Record &Own = Current->All[On];
  Own.IsOpen = false;
  for (const std::shared_ptr<Job> &Each : Until)
    if (!llvm::is_contained(Own.Ends, Each))
      Own.Ends.push_back(Each);
}

bool isIdle(int Device, std::optional<int> Number) {
  return collect(Device,
                 [&](Lane On, Record &Each, Jobs &Found) {
                   if (Number.value_or(On.Number) == On.Number)
                     Found.append(Each.Ends);
                 })
      .empty();
}

Jobs pendingChanges(std::optional<int> Device, HostRange Of) {
  return collect(Device, [&](Lane, Record &Each, Jobs &Found) {
    if (Each.changes(Of))
      Found.push_back(Each.LastChange);
  });
}

void await(const Jobs &All) {
  for (const std::shared_ptr<Job> &Each : All)
    Each->wait();
}

} // namespace ferry::lanes
