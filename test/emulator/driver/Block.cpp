#include "test/emulator/driver/Block.h"

#include <algorithm>
#include <map>
#include <span>

namespace ferry::emulator {
namespace {

using State = Thread::State;

/// The lane that a shuffle reads, by the rules of PTX's `shfl.sync`.
unsigned sourceLane(const Thread &Asker, int Lane) {
  const int Operand = static_cast<int>(Asker.Operand % WarpSize);
  const int Segment = static_cast<int>(Asker.Bounds >> 8 & 31),
            Clamp = static_cast<int>(Asker.Bounds & 31);
  const int Limit = (Lane & Segment) | (Clamp & ~Segment);
  if (Asker.Kind == Collective::Up)
    return Lane - Operand >= Limit ? Lane - Operand : Lane;
  const int Source = Asker.Kind == Collective::Down ? Lane + Operand
                     : Asker.Kind == Collective::Butterfly
                         ? Lane ^ Operand
                         : (Lane & Segment) | (Operand & ~Segment);
  return Source <= Limit ? Source : Lane;
}

uint32_t resultFor(unsigned Lane, std::span<const Thread> Warp, uint32_t Present) {
  const Thread &Asker = Warp[Lane];
  auto Where = [&](auto Test) {
    uint32_t Lanes = 0;
    for (unsigned Each = 0; Each < Warp.size(); ++Each)
      Lanes |= uint32_t{Test(Warp[Each].Value)} << Each;
    return Lanes & Present;
  };
  auto IsTrue = [](uint32_t Value) { return Value != 0; };
  switch (Asker.Kind) {
  case Collective::Sync:
    return 0;
  case Collective::Ballot:
    return Where(IsTrue);
  case Collective::Any:
    return Where(IsTrue) != 0;
  case Collective::All:
    return Where(IsTrue) == Present;
  case Collective::Match:
    return Where([&](uint32_t Value) { return Value == Asker.Value; });
  default:
    const unsigned Source = sourceLane(Asker, static_cast<int>(Lane));
    return Present >> Source & 1 ? Warp[Source].Value : Garbage * 0x01010101U;
  }
}

std::span<Thread> warpOf(std::vector<Thread> &Threads, unsigned Index) {
  const size_t First = Index - Index % WarpSize;
  return std::span(Threads).subspan(First, std::min<size_t>(WarpSize, Threads.size() - First));
}

} // namespace

void Block::reset(unsigned Count) {
  Threads.resize(Count);
  Alive = Count;
  Waiting = Count;
  Barriers = {};
  Woken.clear();
  for (unsigned Index = 0; Index < Count; ++Index)
    wake(Index, 0);
}

void Block::wake(unsigned Index, uint32_t Result) {
  Threads[Index].Now = State::Ready;
  Threads[Index].Result = Result;
  Woken.push_back(Index);
  --Waiting;
}

void Block::arriveAtBarrier(unsigned Self, uint32_t Number, uint32_t Expected, Tally Kind,
                            bool Vote) {
  Threads[Self].Now = State::AtBarrier;
  ++Waiting;
  Threads[Self].Barrier = Number;
  Barrier &Meeting = Barriers.at(Number);
  Meeting = {Meeting.Arrived + 1, Expected ? Expected : UINT32_MAX, Meeting.Votes + Vote, Kind};
  tryBarrier(Number);
}

void Block::tryBarrier(uint32_t Number) {
  const Barrier Meeting = Barriers[Number];
  if (!Meeting.Arrived || Meeting.Arrived < std::min(Meeting.Expected, Alive))
    return;
  Barriers[Number] = {};
  const uint32_t Result = Meeting.Kind == Tally::Any   ? Meeting.Votes != 0
                          : Meeting.Kind == Tally::All ? Meeting.Votes == Meeting.Arrived
                                                       : Meeting.Votes;
  for (unsigned Index = 0; Index < Threads.size(); ++Index)
    if (Threads[Index].Now == State::AtBarrier && Threads[Index].Barrier == Number)
      wake(Index, Result);
}

void Block::joinCollective(unsigned Self) {
  Threads[Self].Now = State::InCollective;
  ++Waiting;
  tryCollective(Self);
}

void Block::tryCollective(unsigned Self) {
  const Thread &Asker = Threads[Self];
  const std::span<Thread> Warp = warpOf(Threads, Self);
  uint32_t Present = 0;
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane) {
    const Thread &Other = Warp[Lane];
    if (!(Asker.Lanes >> Lane & 1) || Other.Now == State::Ended)
      continue;
    if (Other.Now != State::InCollective || Other.Kind != Asker.Kind || Other.Lanes != Asker.Lanes)
      return;
    Present |= 1U << Lane;
  }
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane)
    if (Present >> Lane & 1)
      wake(Self - Self % WarpSize + Lane, resultFor(Lane, Warp, Present));
}

void Block::groupLanes(unsigned Self) {
  const std::span<Thread> Warp = warpOf(Threads, Self);
  uint32_t Group = 0;
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane)
    if (Warp[Lane].Now == State::AskingForLanes && Warp[Lane].Place == Threads[Self].Place)
      Group |= 1U << Lane;
  for (unsigned Lane = 0; Lane < Warp.size(); ++Lane)
    if (Group >> Lane & 1)
      Warp[Lane].Now = State::Ready, Warp[Lane].Result = Group;
}

void Block::end(unsigned Self) {
  Threads[Self].Now = State::Ended;
  --Alive;
  if (!Waiting)
    return;
  for (uint32_t Number = 0; Number < Barriers.size(); ++Number)
    if (Barriers[Number].Arrived)
      tryBarrier(Number);
  for (const Thread &Other : warpOf(Threads, Self))
    if (Other.Now == State::InCollective)
      tryCollective(&Other - Threads.data());
}

std::string Block::describeWaits() const {
  std::map<std::string, unsigned> Counts;
  for (const Thread &Each : Threads)
    if (Each.Now != State::Ended)
      ++Counts[Each.Now == State::AtBarrier ? "at barrier " + std::to_string(Each.Barrier)
                                            : "for their warps"];
  std::string Text;
  for (const auto &[Where, Count] : Counts)
    Text += (Text.empty() ? "" : ", ") + std::to_string(Count) + " wait " + Where;
  return Text;
}

} // namespace ferry::emulator
