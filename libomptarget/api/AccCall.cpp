#include "libomptarget/api/AccCall.h"

#include "libomptarget/api/Association.h"
#include "libomptarget/api/Copies.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/mapping/PlanningSteps.h"
#include "libomptarget/mapping/SiteText.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <map>

namespace ferry::acc {
namespace {

using Part = Section::Part;

uintptr_t addressOf(const void *Pointer) { return reinterpret_cast<uintptr_t>(Pointer); }

/// How many of each mapping's references OpenACC has made, by device and first byte.
struct DynamicCounts {
  static DynamicCounts &all() {
    static DynamicCounts &Instance = *new DynamicCounts;
    return Instance;
  }
  std::mutex Mutex; ///< Comes before the table's lock.
  std::map<std::pair<int, uintptr_t>, uint32_t> Counts;
};

/// The table knows whether a pointer is attached; OpenACC also counts how often.
struct Reattachments {
  static Reattachments &all() {
    static Reattachments &Instance = *new Reattachments;
    return Instance;
  }

  std::mutex Mutex; ///< Comes before the table's lock.
  std::map<std::pair<int, void **>, unsigned> Counts;
};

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

uint64_t flagsOf(const Section &Item, const Part &Piece, Phase When, Count Which) {
  const auto If = [](bool Condition, uint64_t Flag) { return Condition ? Flag : 0; };
  uint64_t Flags =
      If(Which == Count::Structured, MapHold) | If(Item.has(abi::AccImplicit), MapImplicit);
  if (Piece.Holds == Part::Span)
    return Flags | MapSpan;
  if (Piece.Holds == Part::Table)
    return Flags | If(When == Phase::Entry, MapTo);
  Flags |= If(Item.has(abi::AccOnlyNumbers), MapOnlyNumbers);
  if (When != Phase::Exit && Item.has(abi::AccIn))
    Flags |= MapTo | If(Item.has(abi::AccAlwaysIn), MapAlways);
  if (When != Phase::Entry && Item.has(abi::AccOut))
    Flags |= MapFrom | If(Item.has(abi::AccAlwaysOut), MapAlways);
  return Flags;
}

} // namespace

struct Call::Items {
  llvm::SmallVector<void *> Bases, Begins;
  llvm::SmallVector<int64_t> Sizes;
  llvm::SmallVector<uint64_t> Types;
  llvm::SmallVector<const char *> Names;

  Items &add(void *Base, HostRange Range, uint64_t Flags, const char *Name) {
    Bases.push_back(Base);
    Begins.push_back(Range.address());
    Sizes.push_back(static_cast<int64_t>(Range.size()));
    Types.push_back(Flags);
    Names.push_back(Name);
    return *this;
  }
};

Call::Call(const char *Name, int Queue, std::optional<int> OnDevice, const void *CodeAddress)
    : Name(Name), From{nullptr, CodeAddress}, Queue(resolveQueue(Name, Queue)),
      Number(OnDevice ? *OnDevice : currentDevice(Name)), Target(deviceForRoutine(Name, Number)) {}

Call Call::at(const char *Site, int Queue) {
  Call Made(Site, Queue, std::nullopt, nullptr);
  const clang::Location Place = placeOfSite(Site);
  Made.From.Where = lastingCopy(&Place);
  return Made;
}

void Call::submit(const lanes::Change &Does, std::function<void(const Call &)> Step,
                  bool IsBrief) const {
  const std::optional<lanes::Lane> On = Target ? laneFor(Number, Queue) : std::nullopt;
  if (On && !(IsBrief && lanes::isIdle(Number, Queue) && lanes::pendingChanges(Number).empty()))
    return enqueue(*On, [Self = *this, Step = std::move(Step)] { Step(Self); }, Does);
  awaitQueue(Name, Number, Queue);
  if (mayHavePendingChanges())
    for (const HostRange Range : Does.Ranges)
      lanes::await(lanes::pendingChanges(Number, Range));
  Step(*this);
}

void Call::submit(abi::AccMove Action, Sections All) const {
  using Change = lanes::Change;
  const Change Does{Action == abi::AccEnter  ? Change::Maps
                    : Action == abi::AccExit ? Change::Unmaps
                                             : Change::None,
                    rangesOf(All)};
  if (Action == abi::AccExit)
    beforeUnmapping();
  const bool IsBrief = isBrief(All);
  submit(
      Does,
      [Action, All = std::move(All)](const Call &Now) mutable {
        if (Action == abi::AccEnter)
          Now.enter(All, Count::Dynamic);
        else if (Action == abi::AccExit)
          Now.exit(std::move(All), Count::Dynamic);
        else if (Action == abi::AccUpdate)
          Now.update(std::move(All));
        else
          Now.resolve(All);
      },
      IsBrief);
}

void Call::beforeUnmapping() const {
  if (Queue == acc_async_sync)
    lanes::await(lanes::markEnd(Number, std::nullopt));
}

const Call &Call::settled(HostRange Range) const {
  awaitQueue(Name, Number, Queue);
  lanes::await(lanes::pendingChanges(Number, Range));
  return *this;
}

void Call::resolve(Sections &All) const {
  for (Section &Each : All) {
    if (Each.has(abi::AccOrTarget) && !Each.Parts.empty() && !mappingOf(Each.Parts[0].Range)) {
      void *Pointee = *static_cast<void **>(Each.Parts[0].Base);
      Each.Parts.clear();
      if (const std::optional<Mapping> Found = mappingOf(HostRange::of(Pointee, 0)))
        Each.Parts = {{Part::Data, Pointee, {Found->Begin, Found->End}}};
      else if (Pointee && Each.has(abi::AccMustBePresent))
        require(Pointee, 1, Each.Name);
    }
    Each.Flags &= ~abi::AccOrTarget;
    if (Each.has(abi::AccMayBeAbsent))
      llvm::erase_if(Each.Parts, [&](const Part &Piece) {
        return !find(Piece.Range.address(), Piece.Range.size());
      });
    else if (Each.has(abi::AccMustBePresent))
      for (const Part &Piece : Each.Parts)
        if (!Each.has(abi::AccImplicit) || !mappingOf(Piece.Range))
          require(Piece.Range.address(), Piece.Range.size(), Each.Name);
  }
}

/// See mapping/LoosePointers.h.
void Call::addLoosePointers(const Sections &All, Items &Batch) const {
  for (const Section &Each : All) {
    const HostRange Slot = HostRange::of(static_cast<void *>(Each.Pointer), sizeof(void *));
    const uint64_t Offset = (Slot.Begin - addressOf(Each.Struct)) << MemberOffsetShift;
    const auto HoldsSlot = [&](const Section &Other) {
      return !Other.Parts.empty() && Other.Parts[0].Range.overlaps(Slot);
    };
    if (Each.Pointer && Each.Struct && !Each.Parts.empty() && !mappingOf(Slot) &&
        llvm::none_of(All, HoldsSlot))
      Batch.add(Slot.address(), Each.Parts[0].Range,
                MapAttach | MapMemberPointer | (Offset <= MapMemberOffset ? Offset : 0), Each.Name);
  }
}

bool Call::enter(Sections &All, Count Which) const {
  resolve(All);
  bool HasNew = false;
  Items Batch;
  std::vector<HostRange> Fresh;
  for (const Section &Each : All)
    for (const Part &Piece : Each.Parts) {
      const bool IsNew = !mappingOf(Piece.Range);
      HasNew |= IsNew;
      if (IsNew && Each.has(abi::AccZero) && Piece.Holds == Part::Data)
        Fresh.push_back(Piece.Range);
      // Members that were mapped one by one stay so.
      if (Piece.Holds != Part::Span || IsNew)
        Batch.add(Piece.Base, Piece.Range, flagsOf(Each, Piece, Phase::Entry, Which), Each.Name);
      if (Piece.Row)
        Batch.add(static_cast<void *>(Piece.Row), Piece.Range, MapAttach | MapAlways, Each.Name);
    }
  addLoosePointers(All, Batch);
  run(Phase::Entry, Batch);

  for (const HostRange Range : Fresh)
    if (const std::optional<Mapping> Made = mappingOf(Range))
      omp_target_memset(reinterpret_cast<void *>(Made->toDevice(Range.Begin)), 0, Range.size(),
                        Number);
  llvm::DenseSet<uintptr_t> Counted;
  for (const Section &Each : All) {
    if (!Each.Parts.empty() || Each.has(abi::AccPointerOnly))
      attach(Each.Pointer);
    if (Which == Count::Dynamic)
      for (const Part &Piece : Each.Parts)
        if (const auto Found = mappingOf(Piece.Range); Found && Counted.insert(Found->Begin).second)
          count(Found->Begin, [](uint32_t Own, uint32_t Sum) { return std::min(Own + 1, Sum); });
  }
  return HasNew;
}

/// Of those references that an exit drops, and returns whether there is one. They are never those
/// of a `target data`, nor any others while OpenACC has its own.
bool Call::releaseAllButOne(const Mapping &Entry, bool IsFinal) const {
  uint32_t Times = 0;
  count(Entry.Begin, [&](uint32_t Own, uint32_t Sum) {
    Times = IsFinal ? (Own ? Own : Sum) : std::min(Sum, 1U);
    return Own - std::min(Own, Times);
  });
  const HostRange Whole{Entry.Begin, Entry.End};
  for (uint32_t Done = 1; Done < Times; ++Done)
    run(Phase::Exit, Items().add(Whole.address(), Whole, 0, Entry.Name));
  return Times > 0;
}

void Call::exit(Sections All, Count Which) const {
  if (Which == Count::Dynamic)
    resolve(All);
  Items Batch;
  llvm::DenseMap<uintptr_t, bool> Releases;
  for (const Section &Each : All)
    for (const Part &Piece : Each.Parts) {
      const std::optional<Mapping> Found = mappingOf(Piece.Range);
      if (!Found)
        continue;
      const auto [Known, IsNew] = Releases.try_emplace(Found->Begin, true);
      if (IsNew && Which == Count::Dynamic)
        Known->second = releaseAllButOne(*Found, Each.has(abi::AccFinal));
      if (Known->second)
        Batch.add(Piece.Base, Piece.Range, flagsOf(Each, Piece, Phase::Exit, Which), Each.Name);
    }
  run(Phase::Exit, Batch);
  for (const Section &Each : All)
    if (!Each.Parts.empty() || Each.has(abi::AccPointerOnly))
      detach(Each.Pointer, Each.has(abi::AccFinal));
}

void Call::update(Sections All) const {
  resolve(All);
  Items Batch;
  for (const Section &Each : All)
    for (const Part &Piece : Each.Parts)
      if (Piece.Holds == Part::Data)
        Batch.add(Piece.Base, Piece.Range, flagsOf(Each, Piece, Phase::Update, Count::Dynamic),
                  Each.Name);
  run(Phase::Update, Batch);
}

void *Call::find(const void *Host, size_t Bytes) const {
  if (!Target || !Host)
    return const_cast<void *>(Host);
  const std::optional<Mapping> Found = mappingOf(HostRange::of(Host, std::max<size_t>(Bytes, 1)));
  if (!Found)
    return Target->isUnified() ? const_cast<void *>(Host) : nullptr;
  return Found->contains(addressOf(Host), Bytes)
             ? reinterpret_cast<void *>(Found->toDevice(addressOf(Host)))
             : nullptr;
}

void *Call::require(const void *Host, size_t Bytes, const char *Item) const {
  if (void *Copy = find(Host, Bytes))
    return Copy;
  const std::string Piece =
      Target ? Target->data().describeOverlap(HostRange::of(Host, Bytes)) : "";
  stop(makeError(describeItem(From.Where ? Item : nullptr, addressOf(Host), Bytes) +
                 (From.Where ? " is" : " are") + " not all present on device " +
                 llvm::Twine(Number) + (Piece.empty() ? "" : ", which has only " + Piece) +
                 (From.Where ? "; map it first, as with 'enter data copyin'"
                             : "; map them first, as with acc_copyin")));
}

/// The table is ordered by host address, so this takes a pass over it.
void *Call::findHost(void *OnDevice) const {
  if (!Target || !OnDevice)
    return OnDevice;
  uintptr_t Next = 1;
  while (const std::optional<Mapping> Each = mappingOf({Next, UINTPTR_MAX})) {
    if (const uintptr_t Offset = addressOf(OnDevice) - Each->Device; Offset < Each->size())
      return reinterpret_cast<void *>(Each->Begin + Offset);
    Next = Each->End;
  }
  return Target->isUnified() ? OnDevice : nullptr;
}

std::optional<Mapping> Call::mappingOf(HostRange Range) const {
  if (!Target || !Range.Begin)
    return std::nullopt;
  const AtWork Busy;
  const Workspace::Lease Space = Workspace::take();
  const MappingTable &Table = Target->data().table();
  const BigReaderLock::Reader Held(Table.Lock, *Space->Work.Slot);
  const Mapping *Found = Table.find(Range.Begin, Range.size());
  return Found ? std::optional(*Found) : std::nullopt;
}

void Call::map(void *Host, void *OnDevice, size_t Bytes) const {
  if (Target)
    if (llvm::Error Err = associate({Name, From.CodeAddress}, *Target, Host, OnDevice, Bytes))
      stop(std::move(Err));
}

void Call::unmap(void *Host) const {
  if (Target)
    if (llvm::Error Err = disassociate({Name, From.CodeAddress}, *Target, Host))
      stop(withContext(std::move(Err),
                       "the address is not one that acc_map_data mapped, or is in use"));
}

void Call::copy(void *To, int ToDevice, const void *Source, int FromDevice, size_t Bytes) const {
  if (To && Source)
    copyOrStop({Name, nullptr}, To, ToDevice, Source, FromDevice, Bytes);
  else if (Bytes > 0)
    refuse(Name, "cannot copy to or from a null pointer");
}

void Call::dropAll() const {
  Sections All;
  {
    const std::scoped_lock Lock(DynamicCounts::all().Mutex);
    for (const auto &[Owner, Begin] : llvm::make_first_range(DynamicCounts::all().Counts))
      if (Owner == Number)
        All.push_back(oneRange(Name, reinterpret_cast<void *>(Begin), 1, abi::AccFinal).front());
  }
  exit(std::move(All), Count::Dynamic);
}

void Call::attach(void **Pointer) const {
  const HostRange Slot = HostRange::of(static_cast<void *>(Pointer), sizeof(void *));
  const std::optional<Mapping> Pointee =
      mappingOf(Slot) ? mappingOf(HostRange::of(*Pointer, 0)) : std::nullopt;
  if (!Pointee)
    return;
  Reattachments &Again = Reattachments::all();
  const AtWork Busy;
  const std::scoped_lock Lock(Again.Mutex);
  MappingTable &Table = Target->data().table();
  MappingTable::Writer Held(Table.Lock);
  if (Table.isAttached(Slot.Begin, Pointee->toDevice(addressOf(*Pointer)))) {
    ++Again.Counts[{Number, Pointer}];
    return;
  }
  Held.unlock();
  Again.Counts.erase({Number, Pointer});
  run(Phase::Entry,
      Items().add(Slot.address(), {Pointee->Begin, Pointee->End}, MapAttach | MapAlways, Name));
}

void Call::detach(void **Pointer, bool IsFinal) const {
  if (!Target || !Pointer)
    return;
  const HostRange Slot = HostRange::of(static_cast<void *>(Pointer), sizeof(void *));
  Reattachments &Again = Reattachments::all();
  const AtWork Busy;
  const std::scoped_lock Lock(Again.Mutex);
  if (!IsFinal && Again.Counts[{Number, Pointer}]-- > 0)
    return;
  Again.Counts.erase({Number, Pointer});
  if (forgetAttachment(Target->data().table(), Slot.Begin))
    run(Phase::Update, Items().add(Slot.address(), Slot, MapTo, Name));
}

void Call::count(uintptr_t Begin, llvm::function_ref<uint32_t(uint32_t, uint32_t)> Change) const {
  DynamicCounts &Dynamic = DynamicCounts::all();
  const AtWork Busy;
  const std::scoped_lock Lock(Dynamic.Mutex);
  const std::optional<Mapping> Found = mappingOf({Begin, Begin + 1});
  if (!Found)
    return;
  uint32_t &Own = Dynamic.Counts[{Number, Begin}];
  const uint32_t Sum = Found->References - Found->Scopes;
  Own = Change(std::min(Own, Sum), Sum);
  if (Own == 0)
    Dynamic.Counts.erase({Number, Begin});
}

void Call::run(Phase When, Items &Batch) const {
  if (Target && !Batch.Bases.empty())
    runDataConstruct(When, From, Number, static_cast<int32_t>(Batch.Bases.size()),
                     {Batch.Bases.data(), Batch.Begins.data(), Batch.Sizes.data(),
                      Batch.Types.data(), Batch.Names.data(), nullptr});
}

void Call::stop(llvm::Error Cause) const {
  fail(nullptr, asPrefix(lineOf({From.Where, From.CodeAddress})) + Name, std::move(Cause));
}

} // namespace ferry::acc
