/// \file
/// What constructs cost on the host, through the functions that Clang calls.
#include "benchmarks/host/IdlePlugin.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/process/Tracing.h"
#include "test/unit/host/FakeProgram.h"
#include "test/unit/host/FakeTask.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <fstream>
#include <malloc.h>
#include <random>
#include <unistd.h>

using namespace ferry;
using namespace ferry::test;

static thread_local size_t HeapAllocations = 0;

[[gnu::noinline]] void *operator new(size_t Size) {
  ++HeapAllocations;
  return std::malloc(Size);
}
[[gnu::noinline]] void operator delete(void *Address) noexcept { std::free(Address); }
[[gnu::noinline]] void operator delete(void *Address, size_t) noexcept { std::free(Address); }

namespace {

/// A program with one kernel, on a runtime of its own.
struct Program {
  Program() {
    substituteRuntime(&Offload);
    Region = Code.addKernel("kernel");
    Code.open();
  }

  Runtime Offload{{.LoadPlugin = [](llvm::StringRef) { return Plugin::fromTable(idlePlugin()); },
                   .ReadSettings = settings,
                   .ReadPolicy = [] { return OffloadPolicy::Mandatory; },
                   .ReadDefaultDevice = [] { return 0; },
                   .StartTracing = startTracing}};
  FakeLibrary Code;
  const void *Region;
};

std::unique_ptr<Program> Running;
double Arrays[3][1024];

void start(const benchmark::State &) {
  Running = std::make_unique<Program>();
  Maps{whole(Arrays[0], MapTo), whole(Arrays[1], MapTo), whole(Arrays[2], MapTo)}.enter();
}
void stop(const benchmark::State &) {
  Running.reset();
  substituteRuntime(nullptr);
}

void launchRepeatedly(benchmark::State &State, Maps Items) {
  auto Launch = [&] { Items.launch(Running->Region, 0, 0, 1024); };
  Launch(); // A thread's first launch makes its queue and buffers.
  size_t Before = HeapAllocations;
  for (auto _ : State)
    Launch();
  size_t Allocations = HeapAllocations - Before;
  State.counters["allocations"] = Allocations;
  State.SetItemsProcessed(State.iterations());
}

void launchWithThreePresentArrays(benchmark::State &State) {
  launchRepeatedly(State, {whole(Arrays[0], MapToFrom | MapParameter),
                           whole(Arrays[1], MapTo | MapParameter),
                           section(Arrays[2], 0, 0, MapImplicit | MapParameter)});
}
BENCHMARK(launchWithThreePresentArrays)
    ->Setup(start)
    ->Teardown(stop)
    ->DenseThreadRange(1, 2)
    ->UseRealTime();

/// An iteration is a thousand steps and a taskwait. Compare with FERRY_DISABLE=chaining.
void launchAChain(benchmark::State &State) {
  constexpr int Steps = 1000;
  Maps Items{whole(Arrays[0], MapToFrom | MapParameter), whole(Arrays[1], MapTo | MapParameter)};
  for (auto _ : State) {
    for (int Step = 0; Step < Steps; ++Step)
      defer({writes(Arrays[0])}, [&] { Items.launchNowait(Running->Region); });
    taskwait();
  }
  State.counters["per_step"] = {Steps, benchmark::Counter::kIsIterationInvariantRate |
                                           benchmark::Counter::kInvert};
}
BENCHMARK(launchAChain)->Setup(start)->Teardown(stop)->UseRealTime();

void launchWithAReductionVariable(benchmark::State &State) {
  double Sum = 0;
  launchRepeatedly(State, {whole(Arrays[0], MapParameter), whole(Arrays[1], MapParameter),
                           whole(Sum, MapToFrom | MapParameter)});
}
BENCHMARK(launchWithAReductionVariable)->Setup(start)->Teardown(stop);

void launchWithSixSmallArrays(benchmark::State &State) {
  double Small[6][16] = {};
  std::vector<Clause> Items;
  for (auto &Each : Small)
    Items.push_back(whole(Each, (Items.size() < 4 ? uint64_t{MapTo} : MapToFrom) | MapParameter));
  launchRepeatedly(State, Items);
}
BENCHMARK(launchWithSixSmallArrays)->Setup(start)->Teardown(stop);

void launchWithADeepCopy(benchmark::State &State) {
  Matrix Data(State.range(0), 64);
  const std::vector<Row> Original = Data.Rows;
  Maps Items{Data.clause(MapToFrom | MapParameter)};
  for (auto _ : State) {
    Items.launch(Running->Region, 0, 0, Original.size());
    Data.Rows = Original; // The idle plugin sends back garbage, also for the rows' lengths.
  }
}
BENCHMARK(launchWithADeepCopy)
    ->Setup(start)
    ->Teardown(stop)
    ->Arg(5000)
    ->Unit(benchmark::kMicrosecond);

/// The addresses of Count separate items, in order or shuffled.
std::vector<void *> itemAddresses(size_t Count, bool Shuffled) {
  static char Memory[64 << 20]; // Never touched: the items are only allocated.
  std::vector<void *> Addresses(Count);
  for (size_t Index = 0; Index < Count; ++Index)
    Addresses[Index] = Memory + 64 * Index;
  if (Shuffled)
    std::ranges::shuffle(Addresses, std::mt19937(Count));
  return Addresses;
}

void mapOneByOne(const std::vector<void *> &Addresses) {
  Maps Item{{nullptr, nullptr, 32, 0}};
  for (void *Address : Addresses) {
    Item.Bases[0] = Item.Begins[0] = Address;
    Item.enter();
  }
}

double residentBytes() {
  double Total = 0, Resident = 0;
  std::ifstream("/proc/self/statm") >> Total >> Resident;
  return Resident * getpagesize();
}

/// For tracing-costs, which counts instructions and watches memory under each view.
void launchAFixedNumberOfTimes(benchmark::State &State) {
  const double Before = residentBytes();
  launchWithThreePresentArrays(State);
  State.counters["grown_MiB"] = (residentBytes() - Before) / (1 << 20);
}
BENCHMARK(launchAFixedNumberOfTimes)->Setup(start)->Teardown(stop)->Iterations(100'000);
BENCHMARK(launchAFixedNumberOfTimes)->Setup(start)->Teardown(stop)->Iterations(5'000'000);

void mapManyItems(benchmark::State &State) {
  std::vector<void *> Addresses = itemAddresses(State.range(0), State.range(1));
  for (auto _ : State) {
    State.PauseTiming();
    Running.reset();
    Running = std::make_unique<Program>();
    malloc_trim(0); // Every size pays for fresh pages.
    double Before = residentBytes();
    State.ResumeTiming();
    mapOneByOne(Addresses);
    State.PauseTiming();
    State.counters["bytes_per_mapping"] = (residentBytes() - Before) / Addresses.size();
    State.ResumeTiming();
  }
}
BENCHMARK(mapManyItems)
    ->Teardown(stop)
    ->ArgNames({"items", "shuffled"})
    ->ArgsProduct({{100000, 1000000}, {0, 1}})
    ->Unit(benchmark::kMillisecond);

void launchAmongAMillionMappings(benchmark::State &State) {
  std::vector<void *> Addresses = itemAddresses(1000000, true);
  mapOneByOne(Addresses);
  std::ranges::shuffle(Addresses, std::mt19937(Addresses.size() + 1));
  Maps Item{{nullptr, nullptr, 32, MapPresent | MapParameter}};
  size_t Next = 0;
  for (auto _ : State) {
    Item.Bases[0] = Item.Begins[0] = Addresses[Next++ % Addresses.size()];
    Item.launch(Running->Region);
  }
}
BENCHMARK(launchAmongAMillionMappings)->Setup(start)->Teardown(stop)->Iterations(1000000);

} // namespace
