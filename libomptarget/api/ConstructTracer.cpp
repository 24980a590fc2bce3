#include "libomptarget/api/ConstructTracer.h"

#include "libomptarget/device/KernelClock.h"
#include "libomptarget/mapping/Journal.h"
#include "libomptarget/trace/Catalogue.h"

#include <algorithm>
#include <bit>

namespace ferry {
namespace {

/// After a longer region, recording it at once costs nothing to speak of, and a program that
/// is killed loses less.
constexpr uint64_t LongestPostponed = 1'000'000;

/// A chain's records are made in batches, since a plugin reads many timers quicker than one by one.
bool isBatchDue(uint64_t Now) {
  static constinit thread_local uint64_t LastBatch = 0;
  if (Now - LastBatch < LongestPostponed)
    return false;
  LastBatch = Now;
  return true;
}

ferry_kernel_info describe(const Plugin &Driver, const Kernel &Code) {
  ferry_kernel_info Info{.Size = sizeof Info};
  if (!Driver->describeKernel || Driver->describeKernel(Code.Handle, &Info) != FERRY_OK)
    return {};
  return Info;
}

const trace::KernelFacts *factsOf(const Plugin &Driver, const Kernel &Code) {
  return trace::recall<trace::KernelFacts>(&Code, [&] {
    const ferry_kernel_info Info = describe(Driver, Code);
    return trace::intern(trace::KernelFacts{.Name = Code.Name,
                                            .Registers = Info.Registers,
                                            .LocalBytes = Info.LocalBytes,
                                            .SharedBytes = Info.SharedBytes});
  });
}

float measureOccupancy(const Device &Target, const Kernel &Code, uint32_t Threads,
                       uint32_t SharedBytes) {
  const Plugin &Driver = Target.plugin();
  const float Capacity =
      1.0F * describe(Driver, Code).MaxThreadsPerMultiprocessor * Target.info().Multiprocessors;
  uint32_t Teams = 0;
  if (Capacity == 0 || Driver->residentTeams(Code.Handle, Threads, SharedBytes, &Teams) != FERRY_OK)
    return 0;
  return 1.0F * Teams * Threads / Capacity;
}

float occupancyOf(const Device &Target, const Kernel &Code, const ferry_launch &Shape) {
  const uint32_t Threads = Shape.Threads[0] * Shape.Threads[1] * Shape.Threads[2];
  const uint32_t Bits = trace::recall(&Code, uint64_t{Threads} << 32 | Shape.SharedBytes, [&] {
    return std::bit_cast<uint32_t>(measureOccupancy(Target, Code, Threads, Shape.SharedBytes));
  });
  return std::bit_cast<float>(Bits);
}

bool mayTimeItself(const Kernel &Code) {
  return (Code.Traits.Flags & abi::TimesItself) && trace::needs().DeviceTimes;
}

} // namespace

ConstructTracer::ConstructTracer(trace::Kind What, const Caller &From, OffloadDevice &Target,
                                 Construct &Work, const void *RegionId)
    : From(From), Target(Target), Work(Work), RegionId(RegionId),
      Whole(constructEvent(What, From, Target.hardware().facts(), RegionId)) {
  Whole.ConstructId = Whole.Id;
  trace::begin(Whole);
}

ConstructTracer::~ConstructTracer() {
  if (Through)
    Through->observe(nullptr);
  if (Launch) {
    Launch->IsChained = true;
    trace::end(*Launch, Clock);
  }
  reportTable(Target.data().table(), *Work.Slot);
  trace::end(Whole);
  if ((Clock || Stamps) && Whole.OnHost.length() < LongestPostponed)
    Within.postponeRecords();
}

void ConstructTracer::didReadItems() {
  Whole.LendsAddresses =
      Whole.What == trace::Kind::EnterData &&
      std::ranges::any_of(Work.Items, [](const MapItem &Item) { return Item.has(MapReturn); });
  reportArguments(Work);
}

void ConstructTracer::willRun(Queue &On, const Kernel &Chosen, const LaunchRequest &Request) {
  Through = &On;
  Code = &Chosen;
  Requested = {.RequestedTeams = Request.HasTeams ? Request.Teams[0] : 1,
               .TripCount = Request.TripCount};
  IsDeferred = Request.Deferred;
  if (mayTimeItself(Chosen))
    On.hurrySignal();
  On.observe(this);
}

void ConstructTracer::willFallBack(const std::string &Why) {
  traceFallback(From, Whole.Device, RegionId, Why);
}

void ConstructTracer::didFail() { reportTable(Target.data().table(), *Work.Slot); }

void ConstructTracer::willLaunch(const ferry_launch &Shape) {
  reportLoan(Target.data().table(), Work);
  Launch = trace::makeEvent(trace::Kind::Launch, Whole.Device);
  Launch->Queue = Through->number();
  trace::LaunchFacts &Facts = Launch->Launch = Requested;
  Facts.Kernel = factsOf(Target.hardware().plugin(), *Code);
  Facts.Teams = std::to_array(Shape.Teams);
  Facts.Threads = std::to_array(Shape.Threads);
  Facts.SharedBytes = Shape.SharedBytes;
  Facts.Occupancy = occupancyOf(Target.hardware(), *Code, Shape);
  trace::begin(*Launch);
  startClock(Shape);
}

// A signal that is not 0 shows that this queue's kernels do reach it.
void ConstructTracer::startClock(const ferry_launch &Shape) {
  auto *Block = static_cast<abi::LaunchBlock *>(Shape.Arguments[0]);
  if (mayTimeItself(*Code) && Block->Signal && *Block->Signal) {
    Block->Timed = abi::Timing::ByCount;
    Stamps = reinterpret_cast<abi::TimedSignal *>(Block->Signal);
    Stamps->End = 0; // A kernel that faults has no time.
    return;
  }
  if (mayTimeItself(*Code))
    Clock = Through->kernelClock().time(*Block, Code->Traits, Shape.Teams[0]);
  if (!Clock)
    Clock = Through->timeNext();
}

void ConstructTracer::didLaunch() {
  if (!IsDeferred) {
    Wait = trace::makeEvent(trace::Kind::Wait, Whole.Device);
    Wait->Queue = Through->number();
    trace::begin(*Wait);
  }
  // The device is busy now, so earlier events are recorded for free.
  if (!IsDeferred || isBatchDue(Whole.OnHost.Begin))
    trace::deliver();
}

void ConstructTracer::didFinish() {
  if (Launch && Stamps)
    Launch->OnDevice = placeRecentKernel(*Stamps, Launch->OnHost.Begin);
  if (Wait)
    trace::end(*Wait);
  if (Launch)
    trace::end(*Launch, Clock);
  Wait = Launch = std::nullopt;
}

} // namespace ferry
