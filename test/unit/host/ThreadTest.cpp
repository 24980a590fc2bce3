#include "test/unit/host/HostFixture.h"

#include <algorithm>
#include <future>
#include <latch>
#include <thread>

namespace ferry::test {
namespace {

class Threads : public WithAndWithoutTricks {
protected:
  /// Runs Body on a new thread from inside the first copy in Direction, and gives it time to get
  /// ahead of that copy if nothing holds it back.
  void duringCopy(ferry_direction Direction, const std::function<void()> &Body) {
    Gpu.BeforeCopy = [=, this](ferry_direction Actual) {
      if (Actual != Direction || HasRival.exchange(true))
        return;
      std::latch Started(1);
      Rival = std::jthread([&Started, Body] {
        Started.count_down();
        Body();
      });
      Started.wait();
      for (int Turn = 0; Turn < 20; ++Turn)
        std::this_thread::yield();
    };
  }

  std::atomic<bool> HasRival = false;
  std::jthread Rival;
};
FERRY_FOR_ALL_TRICKS(Threads);

TEST_P(Threads, NoneWaitsForLibompWhileLibompWaitsForTheDevices) {
  kernel({});
  std::future<int> LibompsStart;
  DefaultDevice = [&] {
    if (!HasRival.exchange(true)) {
      LibompsStart = std::async(std::launch::async, __tgt_get_num_devices);
      EXPECT_EQ(LibompsStart.wait_for(std::chrono::minutes(1)), std::future_status::ready);
    }
    return 0;
  };
  EXPECT_EQ(__tgt_get_num_devices(), 1);
  EXPECT_EQ(LibompsStart.get(), 1);
}

TEST_P(Threads, APresentItemIsNotUsedBeforeItArrives) {
  int Value = 42, Seen = 0;
  auto Read = kernel([&](const KernelCall &Call) { Seen = *Call.pointer<int>(0); });
  duringCopy(FERRY_TO_DEVICE, [&] { Maps{whole(Value, MapTo | MapParameter)}.launch(Read); });
  Maps{whole(Value, MapTo)}.enter();
  Rival.join();
  EXPECT_EQ(Seen, 42);
}

TEST_P(Threads, AnItemIsNotMappedAgainBeforeItHasReturned) {
  int Value = 1;
  Maps{whole(Value, MapTo)}.enter();
  onDevice(Value) = 2;
  duringCopy(FERRY_TO_HOST, [&] { Maps{whole(Value, MapTo)}.enter(); });
  Maps{whole(Value, MapFrom)}.exit();
  Rival.join();
  ASSERT_TRUE(isPresent(&Value));
  EXPECT_EQ(onDevice(Value), 2);
}

TEST_P(Threads, ARegionThatOutlastsTheOtherReferencesCopiesBack) {
  int Value = 1;
  Maps{whole(Value, MapTo)}.enter();
  Maps{whole(Value, MapToFrom | MapParameter), section(&Value, 0, 0, MapParameter)}.launch(
      kernel([&](const KernelCall &Call) {
        std::jthread([&] { Maps{whole(Value, MapFrom)}.exit(); }).join();
        EXPECT_TRUE(isPresent(&Value));
        ++*Call.pointer<int>(0);
      }));
  EXPECT_EQ(Value, 2);
  EXPECT_EQ(mappings(), 0U);
}

TEST_P(Threads, ThreadsMapOneArrayAndWriteTheirOwnElements) {
  constexpr int Count = 4, Rounds = 500;
  int Shared[Count] = {}, Step = 1;
  auto Add = kernel([](const KernelCall &Call) {
    Call.pointer<int>(0)[reinterpret_cast<intptr_t>(Call.Arguments[1])] += *Call.pointer<int>(2);
    std::this_thread::yield();
  });
  {
    std::vector<std::jthread> Workers;
    Workers.reserve(Count);
    for (intptr_t Index = 0; Index < Count; ++Index)
      Workers.emplace_back([&, Index] {
        Maps Outer{whole(Shared, MapToFrom), whole(Step, MapTo)};
        Maps Inner{whole(Shared, MapToFrom | MapParameter),
                   {nullptr, reinterpret_cast<void *>(Index), 8, MapLiteral | MapParameter},
                   whole(Step, MapTo | MapParameter)};
        for (int Round = 0; Round < Rounds; ++Round) {
          bool IsNested = (Round + Index) % 3 == 0;
          if (IsNested)
            Outer.enter();
          Inner.launch(Add);
          if (IsNested)
            Outer.exit();
        }
      });
  }
  EXPECT_EQ(std::ranges::count(Shared, Rounds), Count);
  EXPECT_EQ(mappings(), 0U);
}

} // namespace
} // namespace ferry::test
