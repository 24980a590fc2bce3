#include "test/emulator/driver/Launch.h"

#include "test/emulator/driver/Block.h"

#include <numeric>
#include <random>
#include <span>

namespace ferry::emulator {
namespace {

/// A thread gives way after at most this many steps, and after at most this many polls.
constexpr unsigned LongestTurn = 2048, MostPolls = 16;

/// A GPU does not stop at once: the rest of the block goes on, and the first block has started.
constexpr uint64_t StepsAfterFault = 100000;

uint64_t number(const char *Name, const char *Default) {
  return std::stoull(fake::setting(Name, Default));
}

/// Guarded by the machine's lock.
struct Launch {
  const uint64_t Seed = number("GPU_EMULATOR_SEED", "0");
  const uint64_t StepsForBlock = number("GPU_EMULATOR_STEPS", "200000000");

  const Kernel *Code = nullptr;
  void **Arguments = nullptr;
  std::minstd_rand Random{static_cast<std::minstd_rand::result_type>(Seed)};
  Block Current;
  unsigned Self = 0;
  uint64_t StepsLeft = 0;
  unsigned TurnLeft = 0;
  CUresult Fault = CUDA_SUCCESS;
};

Launch &launch() {
  static auto *Instance = new Launch; // Kernels also run during the process's exit.
  return *Instance;
}

uint32_t *registers(Register Which) { return &emulated_registers[static_cast<uint32_t>(Which)]; }

void setPosition(Register Which, uint64_t Index, const std::array<unsigned, 3> &Size) {
  const bool IsLine = Size[1] == 1 && Size[2] == 1;
  registers(Which)[0] = IsLine ? Index : Index % Size[0];
  registers(Which)[1] = IsLine ? 0 : Index / Size[0] % Size[1];
  registers(Which)[2] = IsLine ? 0 : Index / Size[0] / Size[1];
}

void report(const std::string &Problem) {
  if (!launch().Fault)
    std::fprintf(stderr, "gpu-emulator: %s, in block %u of %s, with seed %lu\n", Problem.c_str(),
                 *registers(Register::Block), launch().Code->Name, launch().Seed);
}

void runThread() {
  Launch &Now = launch();
  Now.Code->Entry(Now.Arguments);
  Now.Current.end(Now.Self);
  Fiber::abandon();
}

void yield() {
  launch().Current.Woken.push_back(launch().Self);
  Fiber::suspend();
}

uint32_t awaitResult() {
  Fiber::suspend();
  return launch().Current.Threads[launch().Self].Result;
}

void runBlock(const fake::Grid &Size) {
  Launch &Now = launch();
  for (const Range &Each : std::span(Now.Code->Shared, Now.Code->SharedCount))
    std::memset(Each.Begin, Garbage, Each.Bytes);
  std::memset(emulated_dynamic_shared, Garbage, Size.SharedBytes);
  Now.Current.reset(Size.Threads[0] * Size.Threads[1] * Size.Threads[2]);
  for (Thread &Each : Now.Current.Threads)
    Each.Stack.prepare(runThread);
  Now.StepsLeft = Now.Fault ? StepsAfterFault : Now.StepsForBlock;

  for (std::vector<unsigned> Round; !Now.Current.Woken.empty(); Round.clear()) {
    Round.swap(Now.Current.Woken);
    std::ranges::shuffle(Round, Now.Random);
    for (const unsigned Index : Round) {
      Now.Self = Index;
      Now.TurnLeft = 1 + Now.Random() % LongestTurn;
      setPosition(Register::Thread, Index, Size.Threads);
      *registers(Register::Lane) = Index % WarpSize;
      Now.Current.Threads[Index].Stack.resume();
    }
  }
  if (!Now.Current.hasEnded() && !Now.Fault) {
    report("deadlock: of the threads, " + Now.Current.describeWaits());
    Now.Fault = CUDA_ERROR_LAUNCH_TIMEOUT;
  }
}

void spend(unsigned Steps) {
  Launch &Now = launch();
  if (Now.StepsLeft < Steps)
    fault(CUDA_ERROR_LAUNCH_TIMEOUT, "runaway loop or endless wait: the block has taken " +
                                         std::to_string(Now.StepsForBlock) +
                                         " steps (GPU_EMULATOR_STEPS)");
  Now.StepsLeft -= Steps;
  if (Now.TurnLeft <= Steps)
    yield();
  else
    Now.TurnLeft -= Steps;
}

} // namespace

uint32_t emulated_registers[static_cast<uint32_t>(Register::Count)];
alignas(128) char emulated_dynamic_shared[fake::MaxSharedBytes];

CUresult runGrid(const Kernel &Code, const fake::Grid &Size, void **Arguments) {
  Launch &Now = launch();
  Now.Code = &Code;
  Now.Arguments = Arguments;
  Now.Fault = CUDA_SUCCESS;
  Now.Random.seed(std::mt19937_64(Now.Seed)());
  std::ranges::copy(Size.Threads, registers(Register::BlockSize));
  std::ranges::copy(Size.Blocks, registers(Register::GridSize));

  const uint64_t Blocks = uint64_t{Size.Blocks[0]} * Size.Blocks[1] * Size.Blocks[2];
  uint64_t Stride = 1 + Now.Random() % Blocks, Next = Now.Random() % Blocks;
  while (std::gcd(Stride, Blocks) != 1)
    ++Stride;
  for (uint64_t Done = 0; Done < Blocks; ++Done, Next = (Next + Stride) % Blocks)
    if (!Now.Fault || Next == 0) {
      setPosition(Register::Block, Next, Size.Blocks);
      runBlock(Size);
    }
  return Now.Fault;
}

void fault(CUresult Code, const std::string &Problem) {
  if (!Problem.empty())
    report(Problem + ", by thread " + std::to_string(launch().Self));
  if (!launch().Fault) {
    launch().Fault = Code;
    launch().StepsLeft = StepsAfterFault;
  }
  Fiber::abandon();
}

void mayYield() {
  Launch &Now = launch();
  Now.TurnLeft -= std::min(Now.TurnLeft, LongestTurn / MostPolls);
  spend(1);
}

void emulated_step() {
  constexpr ptrdiff_t RoomForLibraries = 256 << 10;
  if (static_cast<char *>(__builtin_frame_address(0)) - Fiber::stack().Begin < RoomForLibraries)
    fault(CUDA_ERROR_ILLEGAL_ADDRESS, "stack overflow");
  spend(1);
}

void emulated_pause() {
  launch().TurnLeft = 0;
  spend(1);
}

uint32_t emulated_barrier(uint32_t Number, uint32_t Threads, Tally Kind, uint32_t Vote) {
  launch().Current.arriveAtBarrier(launch().Self, Number, Threads, Kind, Vote);
  return awaitResult();
}

uint32_t emulated_collective(Collective Kind, uint32_t Lanes, uint32_t Value, uint32_t Operand,
                             uint32_t Bounds) {
  Launch &Now = launch();
  if (!(Lanes >> Now.Self % WarpSize & 1))
    fault(CUDA_ERROR_ILLEGAL_INSTRUCTION, "a warp's operation leaves out the lane that runs it");
  Thread &Self = Now.Current.Threads[Now.Self];
  Self.Kind = Kind, Self.Lanes = Lanes, Self.Value = Value, Self.Operand = Operand,
  Self.Bounds = Bounds;
  Now.Current.joinCollective(Now.Self);
  return awaitResult();
}

/// The lanes that come to the same place within one round count as active together.
uint32_t emulated_active_lanes() {
  Launch &Now = launch();
  Thread &Self = Now.Current.Threads[Now.Self];
  Self.Now = Thread::State::AskingForLanes;
  Self.Place = __builtin_return_address(0);
  yield();
  if (Self.Now == Thread::State::AskingForLanes)
    Now.Current.groupLanes(Now.Self);
  return Self.Result;
}

} // namespace ferry::emulator
