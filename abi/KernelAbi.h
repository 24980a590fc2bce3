/// \file
/// What the host library, the pass plugin and the device runtime agree on about a GPU kernel.
/// Freestanding, because device code includes it. CPU images hold none of this.
#ifndef FERRY_ABI_KERNELABI_H
#define FERRY_ABI_KERNELABI_H

#include <stdint.h>

namespace ferry::abi {

/// Programs carry their device code with them, so the host library must serve every earlier value.
inline constexpr uint32_t Version = 1;

/// How a kernel spreads the loop whose trip count Clang reports.
enum class KernelShape : uint32_t {
  ThreadLoop, ///< An iteration goes to a thread: `teams distribute parallel for`.
  TeamLoop,   ///< An iteration goes to a team, or there is no loop.
  Serial,     ///< As TeamLoop, but teams never fork, so each GPU thread acts as a team.
  Bare        ///< `ompx_bare`: the program gives the grid.
};

enum KernelFlags : uint32_t {
  /// The kernel moves the parcel described by its LaunchBlock.
  CarriesParcel = 1,
  /// A team has a fixed cost, such as a reduction, so few long teams beat many short ones.
  PrefersResidentGrid = 2,
  /// The kernel prints nothing, so LaunchBlock::Signal may stand in for a wait on the queue.
  SignalsCompletion = 4,
  /// A thread has set-up to do for its loop, which several iterations should share.
  PrefersLongThreads = 8,
  /// The kernel honours Timing::ByCount.
  TimesItself = 16,
  /// The kernel honours LaunchBlock::StartMark.
  MarksItsStart = 32,
  /// No team takes much longer than another, so the last to start is as good as the last to end.
  /// With TimesItself, the kernel honours Timing::ByLastTeam.
  HasEvenTeams = 64,
  /// Its reduction over the league is not held to MaxReducingTeams.
  ReducesAnyGrid = 128,
  /// Every thread has a large cost, in time or on the heap: one team for each multiprocessor will
  /// do.
  PrefersFewTeams = 256,
  /// No `num_threads` clause has a part in DefaultThreads, so smaller teams will do.
  AllowsSmallerTeams = 512,
  /// In its fast form, a thread starts the loads of BatchLength iterations before it stores.
  BatchesLoads = 1024,
  /// Of a twin with Lanes: its `simd` loops store.
  LanesStore = 2048,
  /// Its first act is to wait for the queue's earlier kernel, so it may be started before that
  /// ends.
  AwaitsPredecessor = 4096,
};
inline constexpr uint32_t BatchLength = 4;

/// A kernel may have *twins*: copies with traits of their own, which assume more of the grid. A
/// launch takes the first that suits it. All but Full need at most MostTwinIterations.
enum class Twin : uint32_t {
  None,
  Lanes,  ///< A warp for each iteration, whose lanes share its `simd` loops.
  Packed, ///< A team of one warp for each iteration, and PackedTeams of those in a block.
  Once,   ///< A thread for each iteration, and no more in a team than the region asks for.
  Narrow, ///< Any grid of at most MostTwinIterations threads.
  Rows,   ///< A team of MaxThreads for each iteration.
  Full    ///< Any number of teams of MaxThreads.
};
inline constexpr const char *TwinSuffixes[] = {"",        "_lanes", "_packed", "_once",
                                               "_narrow", "_rows",  "_full"};
inline constexpr uint32_t MostTwinIterations = 1U << 31;
inline constexpr uint32_t WarpThreads = 32, PackedTeams = 8;
/// The longest inner loop of a Packed twin, and the shortest of one with Lanes.
inline constexpr uint32_t MostPackedLength = 256, LeastLanesLength = 16;

/// The value of the global `<kernel><TraitsSuffix>`, which the pass plugin emits.
struct KernelTraits {
  uint32_t AbiVersion;
  KernelShape Shape;
  uint32_t Flags;
  uint32_t MaxThreads;     ///< No launch may have larger teams.
  uint32_t DefaultThreads; ///< The team size when neither a clause nor a setting gives one.
  uint32_t SlotBytes;      ///< Scratch that each team needs for the league's reduction, or 0.
  uint32_t Parameters;     ///< Counting the LaunchBlock.
  /// A bit for each of the first 32 parameters that only the end of the league's reduction uses.
  uint32_t LateParameters;

  // Kernels of earlier releases lack what follows, which then counts as 0.

  /// Unless it is 0, the regions ask for as many threads as this parameter's low 32 bits say, or
  /// for LeastThreads.
  uint32_t ThreadsParameter;
  uint32_t LeastThreads;
  /// What the kernel's fast form assumes, each with a bit for each of the first 32 parameters. Any
  /// two of Apart, of which one is Written, lead to different data.
  uint32_t Apart;
  uint32_t Written;
  uint32_t Aligned; ///< To FastAlignment.
  uint32_t Carried; ///< Their data, which is only read, lies in LaunchBlock::Inline.
  /// For the totals of exact sums: what LaunchBlock::Counters must have beyond CounterBytes.
  uint32_t TotalBytes;
  /// The parameters through which the kernel only adds to integers atomically, and all that it uses
  /// memory through. Each block has room to sum TallyBytes for each of the former.
  uint32_t Tallied;
  uint32_t Reached;
  uint32_t TallyBytes;
  Twin Kind;
  /// About the trip count of its inner loops: the greater of Length and the low 32 bits of that
  /// parameter. Both are 0 if that is unknown.
  uint32_t Length;
  uint32_t LengthParameter;

  bool hasFastForm() const { return Apart | Aligned | Carried; }
};
inline constexpr char TraitsSuffix[] = "_ferry_traits";

/// Device memory for teams to count each other in. The host zeroes it once; a kernel leaves it
/// ready for the next launch on the same queue.
inline constexpr uint32_t CounterBytes = 32768;
/// The most teams that a kernel with a league reduction gets, unless a clause asks for more.
inline constexpr uint32_t MaxReducingTeams = 65536;

/// Parcel addresses, offsets and sizes are multiples of this.
inline constexpr uint32_t ParcelAlignment = 16;
inline constexpr uint32_t InlineParcelBytes = 192;
/// Beside carried parameters, a parcel has only the first so many of those bytes.
inline constexpr uint32_t SharedInlineBytes = 32;
inline constexpr uint32_t FastAlignment = 16;

/// The place in LaunchBlock::Inline for the data of one of the parameters Carried.
struct CarriedSlot {
  constexpr CarriedSlot(uint32_t Carried, uint32_t Parameter)
      : Bytes((InlineParcelBytes - SharedInlineBytes) / FastAlignment /
              __builtin_popcount(Carried) * FastAlignment),
        Offset(SharedInlineBytes + Bytes * __builtin_popcount(Carried & ((1U << Parameter) - 1))) {}

  uint32_t Bytes;
  uint32_t Offset;
};

/// Beyond either limit for a parcel, the copy engines are faster.
inline constexpr uint32_t MaxParcelBytes = 4096;
inline constexpr uint32_t MaxParcelTeams = 4096;

/// How a kernel finds its own end, to read the clock there.
enum class Timing : uint8_t {
  None,
  ByCount,   ///< The teams count each other, as for any signal.
  ByLastTeam ///< The team with the highest number signals alone, so a grid may have any size.
};

/// What LaunchBlock::Signal points to when the launch is timed. That costs far less than the
/// driver's timers, and leaves out the time that the launch takes to reach the device.
struct TimedSignal {
  uint32_t Ticket;
  uint64_t Begin; ///< Nanoseconds by the device's clock, as is End. Both precede Ticket.
  uint64_t End;
};

/// A GPU kernel's first parameter, passed by value in place of Clang's launch environment.
///
/// The parcel is a block of device memory that holds a construct's small items. The kernel fills
/// it before any user code runs and sends it back when the last team ends, which saves two copies
/// through the driver. With InBytes and OutBytes 0 there is no parcel.
struct alignas(16) LaunchBlock {
  void *Counters;    ///< CounterBytes, owned by the queue.
  void *Slots;       ///< SlotBytes for each team, aligned to 256; any content.
  void *Parcel;      ///< Device memory.
  const void *Inbox; ///< Pinned memory with the bytes for Parcel[0, InBytes); null to use Inline.
  void *Outbox;      ///< Pinned memory that receives Parcel[OutOffset, OutOffset + OutBytes).
  uint16_t InBytes;
  /// The data of each of KernelTraits::Tallied fits, and no other of Reached leads to it.
  uint16_t Tallies;
  uint16_t OutOffset;
  uint16_t OutBytes;
  /// Not 0 if the parcel is reached only through KernelTraits::LateParameters.
  uint8_t NeededLate;
  bool TakesFastForm; ///< All holds that KernelTraits says that form assumes.
  Timing Timed;       ///< Needs Signal and TimesItself.
  /// Unless it is 0, the kernel's first act is to write this byte to Outbox, which shows the host
  /// whose a fault is. Needs MarksItsStart, and OutBytes to be 0.
  uint8_t StartMark;
  uint32_t Ticket; ///< Not 0, and different from that of the queue's previous launch.
  /// Null, or pinned memory that receives Ticket when the kernel has nothing left to do. The host
  /// sees that sooner than the driver's word. Needs Counters, and at most MaxParcelTeams.
  uint32_t *Signal;
  alignas(16) unsigned char Inline[InlineParcelBytes];
};
static_assert(sizeof(LaunchBlock) == 256);

/// The value of the global DeviceEnvironmentName, which the host writes on loading an image. An
/// image that never asks for these lacks the global.
struct DeviceEnvironment {
  int32_t DeviceNumber;
  int32_t DeviceCount;
  int32_t DefaultDevice;
  int32_t MaxTeams;         ///< OMP_NUM_TEAMS, or 0.
  int32_t TeamsThreadLimit; ///< OMP_TEAMS_THREAD_LIMIT, or 0.
  int32_t Cancellation;     ///< OMP_CANCELLATION.
};
inline constexpr char DeviceEnvironmentName[] = "__ferry_device_environment";

/// The value of the global HeapName, which only images that call malloc have. All images on a
/// device share one heap, of which the host zeroes the first HeapHeaderBytes, once.
struct HeapRange {
  void *Begin;
  uint64_t Bytes;
};
inline constexpr char HeapName[] = "__ferry_heap";
inline constexpr uint32_t HeapHeaderBytes = 1 << 20;

/// The value of the global FunctionTableName, which only images with indirect calls have: the
/// image's `declare target indirect` functions and the slots of its virtual tables
/// (VirtualFunctions.h), in the order of their host addresses.
struct FunctionTable {
  struct Entry {
    uintptr_t Host;
    void *Device;
  } *Entries;
  uint64_t Count;
};
inline constexpr char FunctionTableName[] = "__ferry_functions";

/// Only images whose stack use cannot be known when they are linked have this global.
inline constexpr char RecursionMarkName[] = "__ferry_may_recurse";
/// The same for calls between files, until a link that sees them all has found no cycle.
inline constexpr char CrossingMarkName[] = "__ferry_may_recurse_across_files";

} // namespace ferry::abi

#endif // FERRY_ABI_KERNELABI_H
