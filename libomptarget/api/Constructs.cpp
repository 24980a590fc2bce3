/// \file
/// The calls that Clang emits for registration and for target constructs.
#include "libomptarget/api/Constructs.h"
#include "libomptarget/mapping/Descriptors.h"

#include "libomptarget/api/ConstructTracer.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/deferred/Bypass.h"
#include "libomptarget/deferred/RunAhead.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/SiteText.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/runtime/LoaderLock.h"
#include "libomptarget/runtime/ProcessExit.h"
#include "libomptarget/runtime/UnifiedMemory.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/support/LoadedObjects.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/trace/Catalogue.h"

#include <algorithm>

using namespace ferry;

namespace {

enum class Outcome : uint8_t { RanOnDevice, LeftInFlight, RunOnHost };

std::string nameOf(OffloadDevice &Target) {
  return "device " + std::to_string(Target.hardware().number());
}

[[gnu::always_inline]] inline LaunchRequest requestFrom(const clang::KernelArguments &Arguments,
                                                        const Settings &Options) {
  auto LeastShared = static_cast<uint32_t>(Options.SharedBytes.value_or(0));
  LaunchRequest Request{.HasTeams = Arguments.Teams[0] != -1,
                        .TripCount = Arguments.TripCount,
                        .SharedBytes = std::max(Arguments.SharedBytes, LeastShared)};
  for (size_t Axis = 0; Axis < Request.Teams.size(); ++Axis) {
    Request.Teams[Axis] = std::max(Arguments.Teams[Axis], 0);
    Request.Threads[Axis] = std::max(Arguments.Threads[Axis], 0);
  }
  return Request;
}

/// Decides on a region for which the device has no code. The host's copies of items that are mapped
/// may be stale, so then it cannot take over. If it can, the result says why it must.
llvm::Expected<std::string> fallBack(OffloadDevice &Target, const Construct &Work,
                                     llvm::Error Why) {
  if (!hasKind(Why, ErrorKind::Unsupported))
    return Why;
  if (runtime().devices().Policy == OffloadPolicy::Mandatory)
    return withContext(std::move(Why), "offload is mandatory");
  if (Target.data().holdsAnyOf(Work))
    return withContext(std::move(Why), "its data is on the device, but its code is not");
  std::string Reason = llvm::toString(std::move(Why));
  warnOnce("a target region runs on the host instead of " + nameOf(Target) + ": " + Reason);
  return Reason;
}

/// Ahead is null unless the region may be left in flight.
template <typename Tracer>
llvm::Expected<Outcome> runRegion(OffloadDevice &Target, const void *RegionId,
                                  const clang::KernelArguments &Arguments, Workspace &Space,
                                  Flight *Ahead, Tracer &Watcher) {
  if (Arguments.Version != clang::KernelArgumentsVersion) [[unlikely]]
    return makeError("it was compiled by a Clang that Ferry does not support; use Clang 19 to 22");
  const auto IsPartlyPresent = [&](const MapItem &Item) {
    return Target.data().holdsPartOf(*Space.Work.Slot, Item);
  };
  if (llvm::Error Err =
          ItemReader(Space.Work.Items, IsPartlyPresent).read(Arguments.Count, Arguments.Maps))
    return Err;
  Target.data().loosePointers().attach(Space.Work.Items);
  Watcher.didReadItems();
  if (Target.isUnified()) [[unlikely]]
    shareHostStorage(Target.data().table(), Space.Work);
  llvm::Expected<const Kernel *> Code = runtime().findKernel(Target, RegionId, Space);
  if (!Code) [[unlikely]] {
    llvm::Expected<std::string> Reason = fallBack(Target, Space.Work, Code.takeError());
    if (!Reason)
      return Reason.takeError();
    Watcher.willFallBack(*Reason);
    return Outcome::RunOnHost;
  }
  llvm::Expected<Queue &> Through = Target.hardware().queue();
  if (!Through)
    return Through.takeError();
  Region Running(Target.data(), *Through, **Code, Space.Work);
  LaunchRequest Request = requestFrom(Arguments, Target.hardware().options());
  Running.prepare(Request);
  const bool MayStayInFlight = Ahead && Ahead->admit(Target, **Code, Space.Work);
  Request.Deferred = MayStayInFlight;
  Request.IsUnified = Target.isUnified();
  Watcher.willRun(*Through, Running.code(), Request);
  if (llvm::Error Err = Running.start(Request, Space.Arguments))
    return Err;
  if (MayStayInFlight && Ahead->adopt(Target, *Through, RegionId, Space.Work))
    return Outcome::LeftInFlight;
  if (llvm::Error Err = Running.finish())
    return Err;
  return Outcome::RanOnDevice;
}

template <typename Tracer>
Outcome offloadRegion(const Caller &From, OffloadDevice &Target, const void *RegionId,
                      const clang::KernelArguments &Arguments, Flight *Ahead) {
  Workspace::Lease Space = Workspace::take();
  Space->Work.At = {From.Where, From.CodeAddress};
  Tracer Watcher(trace::Kind::Region, From, Target, Space->Work, RegionId);
  llvm::Expected<Outcome> Result = runRegion(Target, RegionId, Arguments, *Space, Ahead, Watcher);
  if (Result) [[likely]]
    return *Result;
  Watcher.didFail();
  fail(From.Where, runtime().describeRegion(RegionId) + ", failed on " + nameOf(Target),
       Target.data().explain(Result.takeError()));
}

/// Target is null if the region has no device.
[[gnu::noinline]] Outcome offloadTraced(const Caller &From, OffloadDevice *Target, int64_t Number,
                                        const void *RegionId,
                                        const clang::KernelArguments &Arguments, Flight *Ahead) {
  if (Target)
    return offloadRegion<ConstructTracer>(From, *Target, RegionId, Arguments, Ahead);
  if (std::optional<std::string> Reason = whyNoDevice(Number))
    traceFallback(From, nullptr, RegionId, std::move(*Reason));
  return Outcome::RunOnHost;
}

/// Returns whether the host must run the region.
[[gnu::always_inline]] inline bool launch(const Caller &From, OffloadDevice *Target, int64_t Number,
                                          const void *RegionId,
                                          const clang::KernelArguments &Arguments, Flight *Ahead) {
  Outcome Result = Outcome::RunOnHost;
  if (trace::isOn())
    Result = offloadTraced(From, Target, Number, RegionId, Arguments, Ahead);
  else if (Target)
    Result = offloadRegion<NoTracer>(From, *Target, RegionId, Arguments, Ahead);
  if (Ahead && Result != Outcome::LeftInFlight)
    Ahead->land();
  return Result == Outcome::RunOnHost;
}

/// For `use_device_ptr` and `use_device_addr`.
void returnAddresses(std::span<const MapItem> Items, const clang::MapArrays &Maps) {
  size_t Index = 0;
  for (const MapItem &Item : Items) {
    if (!Item.has(MapReturn))
      continue;
    while (!(Maps.Types[Index] & MapReturn))
      ++Index;
    Maps.Bases[Index++] = reinterpret_cast<void *>(Item.deviceBase());
  }
}

llvm::Error moveData(OffloadDevice &Target, Phase When, const clang::MapArrays &Maps,
                     Construct &Work) {
  if (Target.isUnified()) [[unlikely]]
    shareHostStorage(Target.data().table(), Work);
  llvm::Expected<Queue &> Through = Target.hardware().queue();
  if (!Through)
    return Through.takeError();
  if (When == Phase::Update)
    return Target.data().update(Work, *Through);
  if (When == Phase::Exit)
    return Target.data().exit(Work, *Through);
  Target.data().loosePointers().makeRoom(Work.Items);
  if (llvm::Error Err = Target.data().enter(Work, *Through))
    return Err;
  Target.data().loosePointers().note(Work.Items);
  returnAddresses(Work.Items, Maps);
  return llvm::Error::success();
}

trace::Kind kindOf(Phase When) {
  if (When == Phase::Update)
    return trace::Kind::Update;
  return When == Phase::Entry ? trace::Kind::EnterData : trace::Kind::ExitData;
}

template <typename Tracer>
void offloadData(Phase When, const Caller &From, OffloadDevice &Target, int32_t Count,
                 const clang::MapArrays &Maps) {
  Workspace::Lease Space = Workspace::take();
  Space->Work.At = {From.Where, From.CodeAddress};
  Space->Work.IsScope = From.IsScope;
  Tracer Watcher(kindOf(When), From, Target, Space->Work);
  auto Move = [&] {
    dropAbsentDescriptors(Space->Work.Items, [&](uintptr_t Address) {
      return Target.data().translate(*Space->Work.Slot, Address) != 0;
    });
    Watcher.didReadItems();
    return moveData(Target, When, Maps, Space->Work);
  };
  llvm::Error Err = ItemReader(Space->Work.Items, When, Move).read(Count, Maps);
  if (!Err)
    Err = Move();
  if (!Err)
    return;
  Watcher.didFail();
  const std::string Construct = placeOf(From.Where).Construct;
  fail(From.Where,
       (From.Where ? asPrefix(Construct) : asPrefix(lineOf(Space->Work.At))) + nameOf(Target),
       Target.data().explain(std::move(Err)));
}

/// What a library has mapped may stay after it, and messages still name it.
void keepNamesIn(const clang::Descriptor &Source) {
  const LoadedObject Object = objectAt(&Source);
  if (!Object.Record || staysUntilExit(&Source))
    return;
  for (const std::unique_ptr<OffloadDevice> &Each : runtime().knownDevices())
    Each->data().outlive({Object.Begin, Object.End});
}

} // namespace

void ferry::runDataConstruct(Phase When, const Caller &From, int64_t Number, int32_t Count,
                             const clang::MapArrays &Maps) {
  const AtWork Busy;
  OffloadDevice *Target = deviceForConstruct(From.Where, Number);
  if (Target && trace::isOn())
    offloadData<ConstructTracer>(When, From, *Target, Count, Maps);
  else if (Target)
    offloadData<NoTracer>(When, From, *Target, Count, Maps);
}

void __tgt_register_lib(const clang::Descriptor *Source) { runtime().registerLibrary(*Source); }

void __tgt_unregister_lib(const clang::Descriptor *Source) {
  if (runtime().wasForkedMidWork())
    return;
  const AtWork Unregistering;
  Flight::forgetCode();
  orFatal(runtime().unregisterLibrary(*Source));
  keepNamesIn(*Source);
  trace::forgetKeys();
}

/// Starting a device needs the loader's lock, which a constructor has while it awaits its threads.
FERRY_EXPORT void __tgt_ferry_before_threads() {
  if (!isCalledByLoader() || isExiting())
    return;
  for (const std::unique_ptr<OffloadDevice> &Each : runtime().devices().Devices)
    Each->loadAll();
  seesAllTasks();
}

int __tgt_get_num_devices() { return runtime().devices().size(); }

int __tgt_target_kernel(const clang::Location *Where, int64_t Device, int32_t, int32_t,
                        const void *RegionId, const clang::KernelArguments *Arguments) {
  const AtWork Busy;
  Flight *Ahead = Arguments->hasNowait() ? Flight::claim(Where) : nullptr;
  return launch({Where, __builtin_return_address(0), Arguments->hasNowait()},
                deviceForConstruct(Where, Device), Device, RegionId, *Arguments, Ahead);
}

FERRY_EXPORT int __tgt_ferry_launch_ahead(const clang::Location *Where, int64_t Device, int32_t,
                                          int32_t, const void *RegionId,
                                          const clang::KernelArguments *Arguments) {
  const AtWork Busy;
  OffloadDevice *Target = deviceForConstruct(Where, Device);
  // A tool that is told of a region's end could tell.
  const bool MayGoOn = Target && !trace::isOn() && !Arguments->hasNowait();
  if (!MayGoOn)
    ahead::catchUp();
  const int RunsOnHost =
      launch({Where, __builtin_return_address(0), Arguments->hasNowait()}, Target, Device, RegionId,
             *Arguments, MayGoOn ? ahead::flightFor(*Target, RegionId, Where) : nullptr);
  ahead::settle(RegionId);
  return RunsOnHost;
}

FERRY_EXPORT void __tgt_ferry_touch(const void *Address) { ahead::touch(Address); }

FERRY_EXPORT void __tgt_ferry_catch_up() { ahead::catchUp(); }

// A `nowait` construct is already inside a task of libomp's, which has honoured its dependences.
// Its entry point differs only by trailing arguments that are always empty.
#define FERRY_DATA_CALL(Name, When, ...)                                                           \
  FERRY_EXPORT void Name(const clang::Location *Where, int64_t Device, int32_t Count,              \
                         void **Bases, void **Begins, const int64_t *Sizes, const uint64_t *Types, \
                         const char *const *Names, void *const *Mappers) {                         \
    runDataConstruct(When, {Where, __builtin_return_address(0), __VA_ARGS__}, Device, Count,       \
                     {Bases, Begins, Sizes, Types, Names, Mappers});                               \
  }
#define FERRY_DATA_CONSTRUCT(Verb, When)                                                           \
  FERRY_DATA_CALL(__tgt_target_data_##Verb##_mapper, When, false)                                  \
  FERRY_DATA_CALL(__tgt_target_data_##Verb##_nowait_mapper, When, true)

FERRY_DATA_CONSTRUCT(begin, Phase::Entry)
FERRY_DATA_CONSTRUCT(end, Phase::Exit)
FERRY_DATA_CONSTRUCT(update, Phase::Update)
// Clang makes the same calls for `target data` as for the other constructs. Ferry's plugin does
// not.
FERRY_DATA_CALL(__tgt_ferry_begin_scope, Phase::Entry, false, true)
FERRY_DATA_CALL(__tgt_ferry_end_scope, Phase::Exit, false, true)

int64_t __tgt_mapper_num_components(void *Handle) {
  return static_cast<ItemReader *>(Handle)->componentCount();
}

void __tgt_push_mapper_component(void *Handle, void *Base, void *Begin, int64_t Size, uint64_t Type,
                                 const char *Name) {
  static_cast<ItemReader *>(Handle)->addComponent({.Base = reinterpret_cast<uintptr_t>(Base),
                                                   .Begin = reinterpret_cast<uintptr_t>(Begin),
                                                   .Size = static_cast<size_t>(Size),
                                                   .Flags = Type,
                                                   .Name = Name});
}
