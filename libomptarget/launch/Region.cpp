#include "libomptarget/launch/Region.h"

#include "libomptarget/launch/FastForm.h"
#include "libomptarget/mapping/check/RegionCheck.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {
namespace {

/// Returns the number of arguments, counting the first, which is not the program's.
uint32_t collectArguments(std::span<const MapItem> Items, ArgumentBuffer &Arguments) {
  uint32_t Count = 1;
  for (const MapItem &Item : Items)
    if (Item.has(MapParameter)) {
      Arguments.reserve(Count + 1);
      Arguments.Values[Count++] = Item.deviceBase();
    }
  Arguments.reserve(Count);
  return Count;
}

int32_t numberPassedAs(uint32_t Parameter, std::span<const MapItem> Items) {
  for (const MapItem &Item : Items)
    if (Item.has(MapParameter) && --Parameter == 0)
      return Item.has(MapLiteral) ? static_cast<int32_t>(Item.Begin) : 0;
  return 0;
}

/// Whether the construct's new data, which is its parcel, is reached through these parameters only.
bool isNeededLate(const Construct &Work, uint32_t LateParameters) {
  if (!LateParameters)
    return false;
  uint32_t Index = 0;
  for (const MapItem &Item : Work.Items) {
    Index += Item.has(MapParameter);
    bool IsLate = Item.has(MapParameter) && Index < 32 && (LateParameters >> Index & 1);
    bool IsNew = Item.has(MapPrivate) || (Item.Entry && Item.Entry->InTransit);
    if (IsNew && (!IsLate || Item.Pointer))
      return false;
  }
  return true;
}

} // namespace

void ArgumentBuffer::reserve(size_t Count) {
  if (Count <= Values.size()) [[likely]]
    return;
  Values.resize(std::max<size_t>(2 * Count, 32));
  Sizes.assign(Values.size(), sizeof(uintptr_t));
  Addresses.clear();
  for (uintptr_t &Value : Values)
    Addresses.push_back(&Value);
}

void Region::prepare(const LaunchRequest &Request) {
  if (!Through.device().options().uses(Trick::Assumptions))
    return;
  Block.Tallies = Code->Traits.Tallied && mayTally(Code->Traits, Data.table(), Work);
  if (!Code->Twins.empty())
    chooseTwin(Request);
  // With teams of its own choice, a program may know which iterations follow each other.
  const bool Batches =
      Code->Traits.Kind != abi::Twin::Once && (Code->Traits.Flags & abi::BatchesLoads);
  // The views of a program show every item, so they keep their mappings.
  if (Batches ? !gridRequestFor(Request).Teams : Code->Traits.hasFastForm())
    chooseForm(Code->Traits, Data.table(), Work, Block, /*DropsCarried=*/!trace::isOn());
}

void Region::chooseTwin(const LaunchRequest &Request) {
  GridRequest Wanted = gridRequestFor(Request);
  const uint32_t Threads = chooseThreads(Code->Traits, Code->Limits, Wanted);
  for (const Kernel &Twin : Code->Twins) {
    Wanted.Length = Twin.Traits.Length;
    if (const uint32_t Parameter = Twin.Traits.LengthParameter)
      Wanted.Length = std::max<int64_t>({Wanted.Length, numberPassedAs(Parameter, Work.Items), 1});
    TwinGrid = gridOfTwin(Twin.Traits, Twin.Limits, Wanted, Threads);
    if (TwinGrid) {
      Code = &Twin;
      return;
    }
  }
}

llvm::Error Region::start(const LaunchRequest &Request, ArgumentBuffer &Arguments) {
  const Device &Target = Through.device();
  ferry_launch Launch{.Size = sizeof(ferry_launch),
                      .Teams = {1, 1, 1},
                      .Threads = {1, 1, 1},
                      .SharedBytes = Request.SharedBytes,
                      .DeviceNumber = Target.number()};
  Launch.MayStartEarly = Request.Deferred && (Code->Traits.Flags & abi::AwaitsPredecessor) &&
                         Target.options().uses(Trick::Queueing);
  if (!Target.isCpu())
    chooseShape(Request, Launch);
  const uint64_t Teams =
      TwinGrid ? TwinGrid->Teams : uint64_t{Launch.Teams[0]} * Launch.Teams[1] * Launch.Teams[2];
  if (llvm::Error Err = mapItems(Teams))
    return Err;
  if (Data.checker()) [[unlikely]]
    if (llvm::Error Err = beginCheck(Request))
      return Err;

  if (llvm::Error Err = fillBlock(Teams, !Request.Deferred))
    return Err;
  Launch.ArgumentCount = collectArguments(Work.Items, Arguments);
  if (Code->Traits.Parameters > Launch.ArgumentCount) [[unlikely]]
    return makeError("its device code uses variables that its host code does not, so they were not "
                     "passed; use the same variables on both sides of each #if in the region");
  // A CPU kernel, or one of LLVM's, takes only the pointer that the block starts with.
  Arguments.Addresses[0] = &Block;
  Arguments.Sizes[0] = Target.isCpu() || Code->Llvm.Runtime ? sizeof(void *) : sizeof Block;
  Launch.Arguments = Arguments.Addresses.data();
  Launch.ArgumentSizes = Arguments.Sizes.data();
  return Through.launch(Code->Handle, Launch, {Code->Name, Work.At.Where},
                        Code->Traits.Flags & abi::MarksItsStart ? &Block : nullptr);
}

GridRequest Region::gridRequestFor(const LaunchRequest &Request) const {
  GridRequest Wanted{Request.Teams[0], Request.Threads[0], Request.TripCount};
  Wanted.Tallies = Block.Tallies;
  if (Code->Traits.ThreadsParameter)
    Wanted.RegionThreads = std::max(numberPassedAs(Code->Traits.ThreadsParameter, Work.Items), 0);
  if (!Request.HasTeams) {
    Wanted.Teams = 1;
    return Wanted;
  }
  const Settings &Options = Through.device().options();
  if (!Wanted.Teams)
    Wanted.Teams = Options.NumTeams.value_or(0);
  if (!Wanted.Threads)
    Wanted.Threads = Options.TeamsThreadLimit.value_or(0);
  return Wanted;
}

void Region::chooseShape(const LaunchRequest &Request, ferry_launch &Launch) const {
  if (Code->Traits.Shape == abi::KernelShape::Bare) {
    for (size_t Axis = 0; Axis < Request.Teams.size(); ++Axis) {
      Launch.Teams[Axis] = std::max(Request.Teams[Axis], 1U);
      Launch.Threads[Axis] = std::max(Request.Threads[Axis], 1U);
    }
    return;
  }
  const Grid Chosen = TwinGrid ? *TwinGrid
                      : Code->Llvm.Runtime
                          ? chooseLlvmGrid(*Code, gridRequestFor(Request))
                          : chooseGrid(Code->Traits, Code->Limits, gridRequestFor(Request));
  Launch.Teams[0] = Chosen.Teams;
  Launch.Threads[0] = Chosen.Threads;
  if (Code->Traits.Kind == abi::Twin::Packed) {
    Launch.Teams[0] /= abi::PackedTeams;
    Launch.Threads[1] = abi::PackedTeams;
  }
}

llvm::Error Region::mapItems(uint64_t Teams) {
  const Settings &Options = Through.device().options();
  IsBorrowing = Options.uses(Trick::Borrowing) && !Data.checker() && borrow(Data.table(), Work);
  if (IsBorrowing)
    return llvm::Error::success();
  bool CanCarry = (Code->Traits.Flags & abi::CarriesParcel) && Teams <= abi::MaxParcelTeams &&
                  Options.uses(Trick::Parcels);
  return Data.enter(Work, Through, CanCarry ? EntryKind::RegionWithParcel : EntryKind::Region);
}

void Region::EndCheck::operator()(check::RegionCheck *Ended) const { delete Ended; }

llvm::Error Region::beginCheck(const LaunchRequest &Request) {
  Check.reset(new check::RegionCheck(*Data.checker(), Work, Through, Request.IsUnified));
  return Check->beforeKernel();
}

llvm::Error Region::endCheck(llvm::Error Outcome) {
  const auto Ending = std::move(Check);
  if (!Outcome)
    return Ending->afterKernel();
  Ending->afterFault();
  return Outcome;
}

llvm::Error Region::fillBlock(uint64_t Teams, bool IsAwaited) {
  if (LlvmRuntime *Llvm = Code->Llvm.Runtime) [[unlikely]]
    return Llvm->launchEnvironment(Through, Code->Llvm.ReductionBytes).moveInto(Block.Counters);
  Block.Ticket = Through.nextTicket();
  if (IsAwaited && (Code->Traits.Flags & abi::SignalsCompletion) && Teams <= abi::MaxParcelTeams &&
      Through.device().options().uses(Trick::Signals))
    Block.Signal = Through.signal();
  AwaitedSignal = Block.Signal ? Block.Ticket : 0;

  const std::optional<Parcel> &Carried = Work.Steps.Carried;
  if (Carried || Block.Signal || Code->Traits.SlotBytes || Code->Traits.TotalBytes)
    if (llvm::Error Err = Through.counters(Code->Traits.TotalBytes).moveInto(Block.Counters))
      return Err;
  if (Code->Traits.SlotBytes)
    if (llvm::Error Err = Through.slots(Teams * Code->Traits.SlotBytes).moveInto(Block.Slots))
      return withContext(std::move(Err), "cannot allocate the scratch memory of its reduction");
  return Carried ? packParcel(*Carried) : llvm::Error::success();
}

llvm::Error Region::packParcel(const Parcel &Carried) {
  Block.Parcel = reinterpret_cast<void *>(Carried.Device);
  Block.InBytes = Carried.InBytes;
  Block.OutOffset = Carried.OutOffset;
  Block.OutBytes = Carried.OutBytes;
  Block.NeededLate = isNeededLate(Work, Code->Traits.LateParameters);

  const bool SharesInline = Block.TakesFastForm && Code->Traits.Carried;
  bool NeedsInbox =
      Carried.InBytes > (SharesInline ? abi::SharedInlineBytes : abi::InlineParcelBytes);
  if (size_t Pinned = Carried.OutBytes + (NeedsInbox ? Carried.InBytes : 0))
    if (llvm::Error Err = Through.stage(Pinned).moveInto(Boxes))
      return Err;
  Block.Outbox = Boxes.data();
  Outbox = {Carried.Device + Carried.OutOffset, {Boxes.data(), Carried.OutBytes}};

  auto *Inbound = reinterpret_cast<std::byte *>(Block.Inline);
  if (NeedsInbox)
    Block.Inbox = Inbound = Boxes.data() + Carried.OutBytes;
  for (const Run &Each : Work.Steps.Inbound.Runs)
    gather(Each, {Carried.Device, {Inbound, Carried.InBytes}});
  return llvm::Error::success();
}

llvm::Error Region::finish() {
  llvm::Error Outcome = AwaitedSignal ? Through.waitForSignal(AwaitedSignal) : Through.wait();
  if (Check) [[unlikely]]
    Outcome = endCheck(std::move(Outcome));
  if (Outcome)
    return Outcome;
  if (IsBorrowing && endLoan(Data.table(), Work))
    return llvm::Error::success();
  return Data.exitRegion(Work, Through, Outbox);
}

} // namespace ferry
