#include "test/unit/host/FakeTask.h"
#include "test/unit/host/HostFixture.h"

#include <latch>
#include <set>
#include <thread>

namespace ferry::test {
namespace {

constexpr uint64_t Argument = MapToFrom | MapParameter;

class Paths : public testing::Test {
protected:
  bool joins(std::initializer_list<Dependence> Needs) { return Known.add(Origin, Needs).MayJoin; }

  TaskPaths Known;
  TaskOrigin Origin;
  int A = 0, B = 0, C = 0;
};

TEST_F(Paths, ARepeatedTaskJoins) {
  EXPECT_FALSE(joins({reads(&A), writes(&B)}));
  EXPECT_TRUE(joins({writes(&B), reads(&A)}));
}

TEST_F(Paths, ACycleJoinsOnceItsChainCarriesAllOfIt) {
  EXPECT_FALSE(joins({reads(&A), writes(&B)}));
  EXPECT_FALSE(joins({reads(&B), writes(&A)}));
  TaskPaths::Advice Third = Known.add(Origin, {reads(&A), writes(&B)});
  EXPECT_FALSE(Third.MayJoin);
  ASSERT_EQ(Third.Carried.size(), 2U);
  EXPECT_EQ(Third.Carried[0].Kind, Dependence::InOut);
  EXPECT_EQ(Third.Carried[1].Kind, Dependence::InOut);
  EXPECT_TRUE(joins({reads(&B), writes(&A)}));
  EXPECT_TRUE(joins({reads(&A), writes(&B)}));
}

TEST_F(Paths, BranchesStayApart) {
  for (int Round = 0; Round < 3; ++Round) {
    EXPECT_FALSE(joins({writes(&A)}));
    EXPECT_FALSE(joins({reads(&A), writes(&B)}));
    EXPECT_FALSE(joins({reads(&A), writes(&C)}));
  }
}

TEST_F(Paths, PathsThatShareAnInputInterleave) {
  for (int Round = 0; Round < 3; ++Round) {
    TaskPaths::Advice Left = Known.add(Origin, {reads(&A), writes(&B)});
    TaskPaths::Advice Right = Known.add(Origin, {reads(&A), writes(&C)});
    EXPECT_EQ(Left.MayJoin, Round > 0);
    EXPECT_EQ(Right.MayJoin, Round > 0);
    EXPECT_NE(Left.Latest, Right.Latest);
  }
}

TEST_F(Paths, OnlyAConflictCuts) {
  auto Step = [&] { return joins({reads(&A), writes(&B)}); };
  Step();
  Known.cut({reads(&A), writes(&C)});
  EXPECT_TRUE(Step());
  for (Dependence Other : {writes(&A), reads(&B), Dependence{0, 0, Dependence::AllMemory}}) {
    Known.cut(Other);
    EXPECT_FALSE(Step());
  }
}

TEST_F(Paths, AnotherParentStartsAnew) {
  joins({writes(&A)});
  Origin.Parent = &B;
  EXPECT_FALSE(joins({writes(&A)}));
}

TEST_F(Paths, IndependentTasksAreDealtByDevice) {
  std::set<const void *> Chains;
  for (size_t Index = 0; Index < 3 * TaskPaths::FanWidth; ++Index)
    for (int64_t Device : {0, 1}) {
      TaskPaths::Advice Next = Known.addIndependent(Origin, &A, Device);
      EXPECT_EQ(Next.MayJoin, Index >= TaskPaths::FanWidth);
      if (Next.MayJoin)
        Chains.insert(Next.Latest);
    }
  EXPECT_EQ(Chains.size(), 2 * TaskPaths::FanWidth);
}

class Chains : public HostFixture {
protected:
  Chains() { Maps{whole(Value, MapTo)}.enter(); }

  /// Runs Create while a task holds back all that depends on Value.
  void burst(llvm::function_ref<void()> Create) {
    std::latch Created(1);
    defer({writes(&Value), writes(&Created)}, [&] { Created.wait(); });
    Create();
    resetCounts();
    Created.count_down();
    taskwait();
  }
  void step(const void *Region, uint64_t Flags = Argument) {
    defer({writes(&Value)}, [=, this] { Maps{whole(Value, Flags)}.launchNowait(Region); });
  }

  int Value = 0;
  const void *Increment = kernel([](const KernelCall &Call) { ++*Call.pointer<int>(0); });
};

TEST_F(Chains, NothingWaitsBetweenLaunches) {
  step(Increment); // Loads the image, which waits.
  taskwait();
  burst([&] {
    for (int Step = 0; Step < 1000; ++Step)
      step(Increment);
  });
  EXPECT_EQ(onDevice(Value), 1001);
  EXPECT_EQ(Gpu.Waits, 1);
}

TEST_F(Chains, AnEndlessChainWaitsNowAndThen) {
  burst([&] {
    for (int Step = 0; Step < 20000; ++Step)
      step(Increment);
  });
  EXPECT_EQ(onDevice(Value), 20000);
  EXPECT_GE(Gpu.Waits, 5);
  EXPECT_LE(Gpu.Waits, 8);
}

TEST_F(Chains, AStalledChainDoesNotStopItsCreator) {
  std::latch Running(1), Created(1);
  size_t Done = 0;
  for (size_t Step = 0; Step <= Chain::Backlog + 1; ++Step) {
    defer({writes(&Done)}, [&] {
      if (Done++ == 0) {
        Running.count_down();
        Created.wait();
      }
    });
    Running.wait();
  }
  Created.count_down();
  taskwait();
  EXPECT_EQ(Done, Chain::Backlog + 2);
}

TEST_F(Chains, HostCodeFollowsTheRegionsBeforeIt) {
  std::vector<int> Seen;
  burst([&] {
    for (int Step = 0; Step < 3; ++Step) {
      step(Increment);
      defer({writes(&Value)}, [&] { Seen.push_back(onDevice(Value)); });
    }
  });
  EXPECT_EQ(Seen, (std::vector{1, 2, 3}));
}

TEST_F(Chains, ARegionThatMovesDataTakesItsTurn) {
  burst([&] {
    step(Increment);
    step(Increment);
    step(Increment, MapFrom | MapAlways | MapParameter);
    step(Increment);
  });
  EXPECT_EQ(Value, 3);
  EXPECT_EQ(onDevice(Value), 4);
}

TEST_F(Chains, DataStaysMappedUntilTheLastRegionIsDone) {
  std::latch Running(1), Released(1);
  const void *Blocking = kernel([&](const KernelCall &) {
    Running.count_down();
    Released.wait();
  });
  std::jthread Unmapper([&] {
    Running.wait();
    Maps{whole(Value, MapDelete)}.exit(0);
    EXPECT_TRUE(isPresent(&Value));
    Released.count_down();
  });
  burst([&] {
    for (const void *Region : {Increment, Blocking, Increment, Increment})
      step(Region);
  });
  EXPECT_EQ(Value, 3);
  EXPECT_FALSE(isPresent(&Value));
}

} // namespace
} // namespace ferry::test
