/// \file
/// OpenACC's data routines, each as the OpenMP construct or routine that does the same. So the
/// references that they make are among OpenMP's, and every view of a program shows their transfers.
#include "libomptarget/api/Acc.h"
#include "libomptarget/api/Association.h"
#include "libomptarget/api/Constructs.h"
#include "libomptarget/api/Copies.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/PlanningSteps.h"
#include "libomptarget/mapping/SiteText.h"

#include <map>

using namespace ferry;
using namespace ferry::acc;

namespace {

uintptr_t addressOf(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

std::string describe(const void *Host, size_t Bytes) {
  return describeItem(nullptr, addressOf(Host), Bytes);
}

/// How many of each mapping's references OpenACC's routines have made, by device and first byte.
struct DynamicCounts {
  static DynamicCounts &all() {
    static DynamicCounts &Instance = *new DynamicCounts;
    return Instance;
  }
  std::mutex Mutex; ///< Comes before the table's lock.
  std::map<std::pair<int, uintptr_t>, uint32_t> Counts;
};

/// One call of a routine, on one device.
class Call {
public:
  /// Comes after the work on Queue, which for a routine without one is the synchronous queue.
  Call(const char *Routine, int Queue, std::optional<int> OnDevice = std::nullopt,
       const void *CodeAddress = __builtin_return_address(0))
      : Routine(Routine), CodeAddress(CodeAddress),
        Number(OnDevice ? *OnDevice : currentDevice(Routine)),
        Target(deviceForRoutine(Routine, Number)) {
    awaitQueue(Routine, Number, Queue);
  }

  /// The device's copy of a range that is wholly present, or null.
  void *find(void *Host, size_t Bytes) const {
    if (!Target || !Host)
      return Host;
    const std::optional<Mapping> Found = firstOverlap(addressOf(Host), std::max<size_t>(Bytes, 1));
    if (!Found)
      return Target->isUnified() ? Host : nullptr;
    return Found->contains(addressOf(Host), Bytes)
               ? reinterpret_cast<void *>(Found->toDevice(addressOf(Host)))
               : nullptr;
  }

  void *require(void *Host, size_t Bytes) const {
    if (void *Copy = find(Host, Bytes))
      return Copy;
    const std::string Part =
        Target ? Target->data().describeOverlap(HostRange::of(Host, Bytes)) : "";
    stop(makeError(describe(Host, Bytes) + " are not all present on device " + llvm::Twine(Number) +
                   (Part.empty() ? "" : ", which has only " + Part) +
                   "; map them first, as with acc_copyin"));
  }

  void map(void *Host, void *OnDevice, size_t Bytes) const {
    if (Target)
      if (llvm::Error Err = associate({Routine, CodeAddress}, *Target, Host, OnDevice, Bytes))
        stop(std::move(Err));
  }

  void unmap(void *Host) const {
    if (Target)
      if (llvm::Error Err = disassociate({Routine, CodeAddress}, *Target, Host))
        stop(withContext(std::move(Err),
                         "the address is not one that acc_map_data mapped, or is in use"));
  }

  /// The table is ordered by host address, so this takes a pass over it.
  void *findHost(void *OnDevice) const {
    if (!Target || !OnDevice)
      return OnDevice;
    uintptr_t From = 1;
    while (const std::optional<Mapping> Each = firstOverlap(From, ~From)) {
      if (const uintptr_t Offset = addressOf(OnDevice) - Each->Device; Offset < Each->size())
        return reinterpret_cast<void *>(Each->Begin + Offset);
      From = Each->End;
    }
    return Target->isUnified() ? OnDevice : nullptr;
  }

  void *enter(void *Host, size_t Bytes, uint64_t Flags) const {
    if (!Host || Bytes == 0)
      return nullptr;
    run(Phase::Entry, Host, Host, Bytes, Flags);
    count(Host, Bytes, [](uint32_t Own, uint32_t All) { return std::min(Own + 1, All); });
    return find(Host, Bytes);
  }

  /// Never drops the references of a `target data`, nor any others while OpenACC has its own.
  void exit(void *Host, size_t Bytes, uint64_t Flags) const {
    if (!Host || Bytes == 0)
      return;
    uint32_t Times = 1;
    count(Host, Bytes, [&](uint32_t Own, uint32_t All) {
      Times = Flags & MapDelete ? (Own ? Own : All) : std::min(All, 1U);
      return Own - std::min(Own, Times);
    });
    while (Times-- > 0)
      run(Phase::Exit, Host, Host, Bytes, Flags & ~MapDelete);
  }

  void update(void *Host, size_t Bytes, uint64_t Direction) const {
    if (!Host || Bytes == 0)
      return;
    require(Host, Bytes);
    run(Phase::Update, Host, Host, Bytes, Direction);
  }

  void copy(void *To, int ToDevice, void *From, int FromDevice, size_t Bytes) const {
    if (To && From)
      copyOrStop({Routine, nullptr}, To, ToDevice, From, FromDevice, Bytes);
    else if (Bytes > 0)
      refuse(Routine, "cannot copy to or from a null pointer");
  }

  void dropAll() const;
  void attach(void **Pointer) const;
  void detach(void **Pointer, bool IsFinal) const;

  int device() const { return Number; }

private:
  /// Change gets OpenACC's count of the range's mapping and the whole dynamic count, and gives the
  /// first anew.
  void count(void *Host, size_t Bytes,
             llvm::function_ref<uint32_t(uint32_t, uint32_t)> Change) const {
    DynamicCounts &Dynamic = DynamicCounts::all();
    const AtWork Busy;
    const std::scoped_lock Lock(Dynamic.Mutex);
    const std::optional<Mapping> Found =
        Target ? firstOverlap(addressOf(Host), Bytes) : std::nullopt;
    if (!Found)
      return;
    uint32_t &Own = Dynamic.Counts[{Number, Found->Begin}];
    const uint32_t All = Found->References - Found->Scopes;
    Own = Change(std::min(Own, All), All);
    if (Own == 0)
      Dynamic.Counts.erase({Number, Found->Begin});
  }

  [[noreturn]] void stop(llvm::Error Cause) const {
    fail(nullptr, asPrefix(lineOf({nullptr, CodeAddress})) + Routine, std::move(Cause));
  }

  std::optional<Mapping> firstOverlap(uintptr_t Begin, size_t Bytes) const {
    const AtWork Busy;
    const Workspace::Lease Space = Workspace::take();
    const MappingTable &Table = Target->data().table();
    const BigReaderLock::Reader Held(Table.Lock, *Space->Work.Slot);
    const Mapping *Found = Table.find(Begin, Bytes);
    return Found ? std::optional(*Found) : std::nullopt;
  }

  void run(Phase When, void *Base, void *Begin, size_t Bytes, uint64_t Flags) const {
    const auto Size = static_cast<int64_t>(Bytes);
    runDataConstruct(When, {nullptr, CodeAddress}, Number, 1,
                     {&Base, &Begin, &Size, &Flags, &Routine, nullptr});
  }

  const char *Routine;
  const void *CodeAddress;
  int Number;
  OffloadDevice *Target;
};

void Call::dropAll() const {
  std::vector<uintptr_t> Begins;
  {
    const std::scoped_lock Lock(DynamicCounts::all().Mutex);
    for (const auto &[Owner, Begin] : llvm::make_first_range(DynamicCounts::all().Counts))
      if (Owner == Number)
        Begins.push_back(Begin);
  }
  for (const uintptr_t Begin : Begins)
    exit(reinterpret_cast<void *>(Begin), 1, MapDelete);
}

/// The table knows whether a pointer is attached; OpenACC also counts how often.
struct Reattachments {
  static Reattachments &all() {
    static Reattachments &Instance = *new Reattachments;
    return Instance;
  }

  std::mutex Mutex; ///< Comes before the table's lock.
  std::map<std::pair<int, void **>, unsigned> Counts;
};

void Call::attach(void **Pointer) const {
  void *Pointee = Target && Pointer && find(Pointer, sizeof *Pointer) ? find(*Pointer, 0) : nullptr;
  if (!Pointee)
    return;
  Reattachments &Again = Reattachments::all();
  const AtWork Busy;
  const std::scoped_lock Lock(Again.Mutex);
  MappingTable &Table = Target->data().table();
  MappingTable::Writer Held(Table.Lock);
  if (Table.isAttached(addressOf(Pointer), addressOf(Pointee))) {
    ++Again.Counts[{Number, Pointer}];
    return;
  }
  Held.unlock();
  Again.Counts.erase({Number, Pointer});
  run(Phase::Entry, Pointer, *Pointer, sizeof *Pointer, MapAttach | MapAlways);
}

/// Returns whether the pointer was attached.
bool forgetAttachment(MappingTable &Table, uintptr_t Pointer) {
  MappingTable::Writer Held(Table.Lock);
  const MapItem Slot{Pointer, Pointer, sizeof(void *), 0};
  awaitItems(Table, Held, {&Slot, 1});
  bool IsAttached = false;
  Table.forEachAttachment(Pointer, Pointer + 1,
                          [&](uintptr_t Each, uintptr_t) { IsAttached |= Each == Pointer; });
  if (IsAttached)
    Table.detach(Pointer);
  return IsAttached;
}

void Call::detach(void **Pointer, bool IsFinal) const {
  if (!Target || !Pointer)
    return;
  Reattachments &Again = Reattachments::all();
  const AtWork Busy;
  const std::scoped_lock Lock(Again.Mutex);
  if (!IsFinal && Again.Counts[{Number, Pointer}]-- > 0)
    return;
  Again.Counts.erase({Number, Pointer});
  if (forgetAttachment(Target->data().table(), addressOf(Pointer)))
    update(Pointer, sizeof *Pointer, MapTo);
}

void upload(const Call &Now, void *To, void *From, size_t Bytes) {
  Now.copy(To, Now.device(), From, InitialDevice, Bytes);
}
void download(const Call &Now, void *To, void *From, size_t Bytes) {
  Now.copy(To, InitialDevice, From, Now.device(), Bytes);
}
void copyWithin(const Call &Now, void *To, void *From, size_t Bytes) {
  Now.copy(To, Now.device(), From, Now.device(), Bytes);
}

void copyAcross(const char *Routine, void *To, void *From, size_t Bytes, int ToNumber,
                int FromNumber, int Queue) {
  const Call Source(Routine, Queue, siblingDevice(Routine, FromNumber));
  const Call Sink(Routine, acc_async_sync, siblingDevice(Routine, ToNumber));
  if (Bytes > 0)
    Sink.copy(Sink.require(To, Bytes), Sink.device(), Source.require(From, Bytes), Source.device(),
              Bytes);
}

} // namespace

void acc::dropData(const char *Routine, int Device) {
  Call(Routine, acc_async_sync, Device).dropAll();
}

// Each of these defines a routine and its _async form.
#define FERRY_RANGE_ROUTINE(Result, Name, Step, Flags)                                             \
  Result Name(void *Host, size_t Bytes) {                                                          \
    return Call(__func__, acc_async_sync).Step(Host, Bytes, Flags);                                \
  }                                                                                                \
  void Name##_async(void *Host, size_t Bytes, int Queue) {                                         \
    Call(__func__, Queue).Step(Host, Bytes, Flags);                                                \
  }
#define FERRY_COPY_ROUTINE(Name, Step)                                                             \
  void Name(void *To, void *From, size_t Bytes) {                                                  \
    Step(Call(__func__, acc_async_sync), To, From, Bytes);                                         \
  }                                                                                                \
  void Name##_async(void *To, void *From, size_t Bytes, int Queue) {                               \
    Step(Call(__func__, Queue), To, From, Bytes);                                                  \
  }
#define FERRY_POINTER_ROUTINE(Name, Step)                                                          \
  void Name(void **Pointer) { Call(__func__, acc_async_sync).Step; }                               \
  void Name##_async(void **Pointer, int Queue) { Call(__func__, Queue).Step; }

FERRY_RANGE_ROUTINE(void *, acc_copyin, enter, MapTo)
FERRY_RANGE_ROUTINE(void *, acc_create, enter, 0)
FERRY_RANGE_ROUTINE(void, acc_copyout, exit, MapFrom)
FERRY_RANGE_ROUTINE(void, acc_copyout_finalize, exit, MapFrom | MapDelete)
FERRY_RANGE_ROUTINE(void, acc_delete, exit, 0)
FERRY_RANGE_ROUTINE(void, acc_delete_finalize, exit, MapDelete)
FERRY_RANGE_ROUTINE(void, acc_update_device, update, MapTo)
FERRY_RANGE_ROUTINE(void, acc_update_self, update, MapFrom)
FERRY_COPY_ROUTINE(acc_memcpy_to_device, upload)
FERRY_COPY_ROUTINE(acc_memcpy_from_device, download)
FERRY_COPY_ROUTINE(acc_memcpy_device, copyWithin)
FERRY_POINTER_ROUTINE(acc_attach, attach(Pointer))
FERRY_POINTER_ROUTINE(acc_detach, detach(Pointer, /*IsFinal=*/false))
FERRY_POINTER_ROUTINE(acc_detach_finalize, detach(Pointer, /*IsFinal=*/true))

void acc_memcpy_d2d(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber) {
  copyAcross(__func__, To, From, Bytes, ToNumber, FromNumber, acc_async_sync);
}
void acc_memcpy_d2d_async(void *To, void *From, size_t Bytes, int ToNumber, int FromNumber,
                          int Queue) {
  copyAcross(__func__, To, From, Bytes, ToNumber, FromNumber, Queue);
}

void *acc_pcopyin(void *Host, size_t Bytes) { return acc_copyin(Host, Bytes); }
void *acc_present_or_copyin(void *Host, size_t Bytes) { return acc_copyin(Host, Bytes); }
void *acc_pcreate(void *Host, size_t Bytes) { return acc_create(Host, Bytes); }
void *acc_present_or_create(void *Host, size_t Bytes) { return acc_create(Host, Bytes); }

void *acc_malloc(size_t Bytes) {
  const int Number = currentDevice(__func__);
  const RoutineScope Within(FERRY_THIS_ROUTINE);
  return omp_target_alloc(Bytes, Number);
}

// The pool may hand the block on at once, so no stream may still be using it.
void acc_free(void *OnDevice) {
  const int Number = currentDevice(__func__);
  awaitAllQueues(__func__, Number);
  const RoutineScope Within(FERRY_THIS_ROUTINE);
  omp_target_free(OnDevice, Number);
}

void *acc_deviceptr(void *Host) { return Call(__func__, acc_async_sync).find(Host, 0); }
void *acc_hostptr(void *OnDevice) { return Call(__func__, acc_async_sync).findHost(OnDevice); }

int acc_is_present(void *Host, size_t Bytes) {
  return Call(__func__, acc_async_sync).find(Host, Bytes) != nullptr;
}

void acc_map_data(void *Host, void *OnDevice, size_t Bytes) {
  Call(__func__, acc_async_sync).map(Host, OnDevice, Bytes);
}

void acc_unmap_data(void *Host) { Call(__func__, acc_async_sync).unmap(Host); }
