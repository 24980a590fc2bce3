/// \file
/// Feeds the recorder a made-up run on a made-up clock, for figures that a real one cannot repeat.
#ifndef FERRY_TEST_REPORT_SCRIPTEDRUN_H
#define FERRY_TEST_REPORT_SCRIPTEDRUN_H

#include "libomptarget/profile/Recorder.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <deque>

namespace ferry::test {

/// A folder that is removed with all it holds.
struct TemporaryFolder {
  TemporaryFolder() { std::ignore = llvm::sys::fs::createUniqueDirectory("ferry-profile", Path); }
  ~TemporaryFolder() { std::ignore = llvm::sys::fs::remove_directories(Path); }

  llvm::SmallString<128> Path;
};

/// One process with one GPU. Each step begins when the one before has ended.
class ScriptedRun {
public:
  explicit ScriptedRun(const TemporaryFolder &Folder)
      : Recorder(profile::makeRecorder({.Folder = Folder.Path.str().str(), .Origin = Clock})) {}

  const trace::Site *line(uint32_t Number) {
    return &Sites.emplace_back(trace::Site{.File = "app.c", .Function = "main", .Line = Number});
  }

  void pass(uint64_t Time) { Clock += Time; }

  void step(trace::Event Next, uint64_t Time) {
    Next.Id = ++Steps;
    Next.Device = &Gpu;
    Next.OnHost = Next.OnDevice = {Clock, Clock + Time};
    pass(Time);
    Recorder->record(Next);
  }
  void launch(const trace::Site *Where, uint64_t Time, uint32_t Teams = 64,
              uint32_t Threads = 128) {
    step({.What = trace::Kind::Launch,
          .Where = Where,
          .Launch = {.Kernel = &Kernel, .Teams = {Teams, 1, 1}, .Threads = {Threads, 1, 1}}},
         Time);
  }
  /// An allocation, a transfer or a release of the 1,000 bytes at Address, which takes 2 µs.
  void data(trace::Kind What, const trace::Site *Where, uintptr_t Address) {
    step({.What = What,
          .Where = Where,
          .HostAddress = Address,
          .DeviceAddress = Address,
          .Bytes = 1000},
         2000);
  }
  void finish() { Recorder->finish(trace::Ending::Exit); }

private:
  /// A day ahead, so that the real clock adds nothing to the run.
  uint64_t Clock = trace::now() + 86'400'000'000'000;
  uint64_t Steps = 0;
  const trace::DeviceFacts Gpu{.Plugin = "CUDA", .Uid = "one", .Info = {.Name = "Scripted GPU"}};
  const trace::KernelFacts Kernel{.Name = "kernel"};
  std::deque<trace::Site> Sites;
  std::unique_ptr<trace::Sink> Recorder;
};

} // namespace ferry::test

#endif // FERRY_TEST_REPORT_SCRIPTEDRUN_H
