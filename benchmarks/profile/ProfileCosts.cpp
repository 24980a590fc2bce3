/// \file
/// What it costs to record events, and to report a million of them.
#include "test/report/ScriptedRun.h"
#include "tools/report/Views.h"

#include <benchmark/benchmark.h>
#include <sys/resource.h>

namespace ferry {
namespace {

constexpr int64_t EventsInRound = 5;

double peakBytes() {
  rusage Usage{};
  getrusage(RUSAGE_SELF, &Usage);
  return 1024.0 * Usage.ru_maxrss;
}

/// Regions at this many lines, each of which maps an array at an address never seen before.
void play(test::ScriptedRun &Run, int64_t Events, int64_t Lines) {
  std::vector<const trace::Site *> Sites;
  for (int64_t Line = 1; Line <= Lines; ++Line)
    Sites.push_back(Run.line(Line));
  for (int64_t Round = 0; Round < Events / EventsInRound; ++Round) {
    const trace::Site *Where = Sites[Round % Lines];
    const uintptr_t Address = 4096 * (Round + 1);
    Run.data(trace::Kind::Allocate, Where, Address);
    Run.data(trace::Kind::Upload, Where, Address);
    Run.launch(Where, 5000 + Round % 977 * 100);
    Run.data(trace::Kind::Download, Where, Address);
    Run.data(trace::Kind::Free, Where, Address);
  }
  Run.finish();
}

/// Memory is the process's peak so far, which is why these come first.
void record(benchmark::State &State) {
  for ([[maybe_unused]] auto Iteration : State) {
    const test::TemporaryFolder Folder;
    test::ScriptedRun Run(Folder);
    play(Run, State.range(0), State.range(1));
  }
  State.counters["per_event"] = {static_cast<double>(State.range(0)),
                                 benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
  State.counters["peak_memory"] = {peakBytes(), {}, benchmark::Counter::kIs1024};
}
BENCHMARK(record)
    ->ArgNames({"events", "lines"})
    ->Args({1'000'000, 20})
    ->Args({10'000'000, 20})
    ->Args({10'000'000, 50'000})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

void reportAMillionEvents(benchmark::State &State) {
  const test::TemporaryFolder Folder;
  for (int64_t Process = 0; Process < State.range(0); ++Process) {
    test::ScriptedRun Run(Folder);
    play(Run, 1'000'000 / State.range(0), State.range(1));
  }
  std::string Page;
  for ([[maybe_unused]] auto Iteration : State) {
    const report::Profile Whole = llvm::cantFail(report::readProfile(Folder.Path));
    report::printSummary(Whole, llvm::nulls());
    llvm::raw_string_ostream Out(Page);
    report::writePage(Whole, Out);
  }
  State.counters["page_bytes"] = Page.size();
}
BENCHMARK(reportAMillionEvents)
    ->ArgNames({"processes", "lines"})
    ->Args({1, 20})
    ->Args({1, 50'000})
    ->Args({32, 20})
    ->Args({1000, 20})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace ferry
