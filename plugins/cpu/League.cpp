#include "plugins/cpu/League.h"

#include "plugins/cpu/Faults.h"
#include "plugins/cpu/Libomp.h"
#include "plugins/cpu/Pool.h"

#include <cstdarg>
#include <mutex>
#include <utility>

namespace ferry::plugins::cpu {
namespace {

/// Up to this many teams all run at once, for programs whose teams wait for each other.
constexpr int32_t TeamsAtOnce = 16;

struct League {
  int32_t Teams;
  int32_t ThreadLimit;
  int32_t MostThreads; ///< That a region gets.
  std::mutex Reducing;
};

struct Membership {
  League *Of = nullptr;
  int32_t Team = 0;
};

struct Request {
  int32_t Teams = 0;
  int32_t ThreadLimit = 0;
};

// This model spares a thread's first use of them the loader's lock, which a host thread holds when
// it offloads from a library's constructor. A thread of libomp's keeps its membership after a
// region, for the tasks that it runs at the closing barrier.
[[gnu::tls_model("initial-exec")]] constinit thread_local Membership Own;
[[gnu::tls_model("initial-exec")]] constinit thread_local Request Requested;

constinit std::atomic<bool> MayHaveTasks = false;

bool isInTeamCode() { return Own.Of && libomp().level() == 0; }

/// The code of a `teams` or a `parallel` construct, with its captures.
class Body {
public:
  Body(AnyFunction Code, int32_t Count, va_list Captures) : Code(Code), Count(Count + 2) {
    if (this->Count > Few.size())
      Many.resize(this->Count);
    for (uint64_t &Word : words().subspan(2))
      Word = va_arg(Captures, uint64_t);
  }

  /// Each thread needs a copy of its own.
  void run(int32_t *GlobalThread, int32_t *BoundThread) {
    words()[0] = reinterpret_cast<uint64_t>(GlobalThread);
    words()[1] = reinterpret_cast<uint64_t>(BoundThread);
    callWithWords(Code, words());
  }

  Health *Device = currentDevice();
  Membership Within = Own;

private:
  std::span<uint64_t> words() {
    return Many.empty() ? std::span(Few).first(Count) : std::span(Many);
  }

  AnyFunction Code;
  size_t Count;
  std::array<uint64_t, 16> Few{};
  std::vector<uint64_t> Many;
};

/// libomp's threads serve the host too, so they are marked anew for each region.
void enterRegion(int32_t *GlobalThread, int32_t *BoundThread, const Body *Work) {
  const KernelScope Scope(Work->Device);
  Own = Work->Within;
  Body(*Work).run(GlobalThread, BoundThread);
  // libomp lets a thread go on looking for tasks after the region's last barrier, and aborts if the
  // next region has begun by then with fewer threads. So that barrier must not be the tasks' own.
  if (MayHaveTasks)
    libomp().barrier(nullptr, *GlobalThread);
}

void forkRegion(void *Location, int32_t Count, AnyFunction Code, ...) {
  va_list Captures;
  va_start(Captures, Code);
  const Body Work(Code, Count, Captures);
  va_end(Captures);
  libomp().forkCall(Location, 1, reinterpret_cast<AnyFunction>(enterRegion), &Work);
}

void forkTeams(void *Location, int32_t Count, AnyFunction Code, ...) {
  va_list Captures;
  va_start(Captures, Code);
  const Body Work(Code, Count, Captures);
  va_end(Captures);

  const Libomp &Omp = libomp();
  const Request Asked = std::exchange(Requested, {});
  const int32_t Teams = std::max(Asked.Teams ? Asked.Teams : Omp.maxTeams(), 1);
  const int32_t Limit = Asked.ThreadLimit ? Asked.ThreadLimit : Omp.teamsThreadLimit();
  const int32_t Available = Omp.maxThreads(),
                Most = Limit > 0 ? std::min(Limit, Available) : Available;
  const int32_t Width = std::clamp(Available / Teams, 1, Most);
  League All{Teams, Limit > 0 ? Limit : Most, Most};
  const int32_t Runners = Teams <= TeamsAtOnce ? Teams : std::min(Teams, Available);
  const int32_t Batch = std::max(Teams / (8 * Runners), 1);
  std::atomic<int64_t> Taken = 0;
  runOnPool(Runners - 1, [&] {
    const KernelScope Scope(Work.Device);
    Body Copy = Work;
    int32_t Thread = Omp.globalThread(Location), Zero = 0;
    const int Before = Omp.maxThreads();
    Omp.setThreads(Width);
    for (int64_t First = 0; (First = Taken.fetch_add(Batch)) < Teams;)
      for (int64_t Team = First; Team < std::min<int64_t>(First + Batch, Teams); ++Team) {
        Own = {&All, static_cast<int32_t>(Team)};
        Copy.run(&Thread, &Zero);
      }
    Omp.setThreads(Before);
    Own = {};
  });
}

void requestTeams(void *, int32_t, int32_t Teams, int32_t ThreadLimit) {
  Requested = {Teams, ThreadLimit};
}

void requestRangeOfTeams(void *, int32_t, int32_t Least, int32_t Most, int32_t ThreadLimit) {
  Requested = {Most ? Most : Least, ThreadLimit};
}

void requestThreads(void *Location, int32_t Thread, int32_t Threads) {
  libomp().pushThreads(Location, Thread, Own.Of ? std::min(Threads, Own.Of->MostThreads) : Threads);
}

/// To libomp a team is alone, and may update the originals as it likes.
template <Libomp::Reduce Libomp::*Original>
int32_t reduce(void *Location, int32_t Thread, int32_t Count, size_t Bytes, void *List,
               AnyFunction Combine, void *Lock) {
  if (!isInTeamCode())
    return (libomp().*Original)(Location, Thread, Count, Bytes, List, Combine, Lock);
  Own.Of->Reducing.lock();
  return 1;
}

template <Libomp::EndReduce Libomp::*Original>
void endReduce(void *Location, int32_t Thread, void *Lock) {
  if (isInTeamCode())
    Own.Of->Reducing.unlock();
  else
    (libomp().*Original)(Location, Thread, Lock);
}

int teamNumber() { return positionInLeague().Team; }
int teamCount() { return positionInLeague().Teams; }
int threadLimit() { return Own.Of ? Own.Of->ThreadLimit : libomp().threadLimit(); }

template <class Function> void *address(Function *Of) { return reinterpret_cast<void *>(Of); }

} // namespace

Position positionInLeague() { return Own.Of ? Position{Own.Team, Own.Of->Teams} : Position{}; }

void *leagueFunction(std::string_view Name) {
  if (Name == "__kmpc_omp_task_alloc")
    MayHaveTasks = true;
  const std::pair<std::string_view, void *> StandIns[] = {
      {"__kmpc_fork_call", address(forkRegion)},
      {"__kmpc_fork_teams", address(forkTeams)},
      {"__kmpc_push_num_teams", address(requestTeams)},
      {"__kmpc_push_num_teams_51", address(requestRangeOfTeams)},
      {"__kmpc_push_num_threads", address(requestThreads)},
      {"__kmpc_reduce", address(reduce<&Libomp::reduce>)},
      {"__kmpc_reduce_nowait", address(reduce<&Libomp::reduceNowait>)},
      {"__kmpc_end_reduce", address(endReduce<&Libomp::endReduce>)},
      {"__kmpc_end_reduce_nowait", address(endReduce<&Libomp::endReduceNowait>)},
      {"omp_get_team_num", address(teamNumber)},
      {"omp_get_num_teams", address(teamCount)},
      {"omp_get_thread_limit", address(threadLimit)}};
  for (const auto &[Known, StandIn] : StandIns)
    if (Name == Known)
      return StandIn;
  return nullptr;
}

} // namespace ferry::plugins::cpu
