/// \file
/// The threads of one block, and how they wait for each other.
#ifndef FERRY_TEST_EMULATOR_DRIVER_BLOCK_H
#define FERRY_TEST_EMULATOR_DRIVER_BLOCK_H

#include "test/emulator/driver/Fibers.h"

#include <array>
#include <cstdint>
#include <string>

namespace ferry::emulator {

inline constexpr unsigned WarpSize = 32;

struct Thread {
  enum class State : uint8_t { Ready, AtBarrier, InCollective, AskingForLanes, Ended } Now;
  uint32_t Barrier;
  Collective Kind;
  uint32_t Lanes, Value, Operand, Bounds;
  const void *Place; ///< Where it asks for the active lanes.
  uint32_t Result;
  Fiber Stack;
};

/// Each wait is noted here by the thread that is about to suspend itself. The wait's last arrival
/// makes all of its threads Ready, with their Results.
class Block {
public:
  void reset(unsigned Count);

  void arriveAtBarrier(unsigned Self, uint32_t Number, uint32_t Expected, Tally Kind, bool Vote);
  /// The thread's fields describe the collective.
  void joinCollective(unsigned Self);
  /// Groups the lanes of Self's warp that are asking at the same Place.
  void groupLanes(unsigned Self);
  /// As on a GPU, nobody waits for a thread that has ended.
  void end(unsigned Self);

  bool hasEnded() const { return Alive == 0; }
  std::string describeWaits() const;

  std::vector<Thread> Threads;
  std::vector<unsigned> Woken; ///< Those that have become Ready, for the scheduler to take.

private:
  struct Barrier {
    uint32_t Arrived, Expected, Votes;
    Tally Kind;
  };

  void wake(unsigned Index, uint32_t Result);
  void tryBarrier(uint32_t Number);
  void tryCollective(unsigned Self);

  std::array<Barrier, 16> Barriers{};
  unsigned Alive = 0;
  unsigned Waiting = 0; ///< At barriers and in collectives.
};

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_DRIVER_BLOCK_H
