#include "libomptarget/profile/DataWatch.h"

namespace ferry::profile {

using trace::Kind;

static Nanoseconds costOf(const trace::Event &Event) {
  return std::max(Event.OnHost.length(), Event.OnDevice.length());
}

void DataWatch::observe(const trace::Event &Event, const TotalRecord &Row) {
  const bool IsLarge = Event.Bytes > LargestIgnored;
  switch (Event.What) {
  case Kind::DeviceCopy:
    ++Uses[Event.Peer].Count;
    [[fallthrough]];
  case Kind::Launch:
    ++Uses[Event.Device].Count;
    break;
  case Kind::EnterData:
    if (Event.LendsAddresses)
      Uses[Event.Device].IsLent = true;
    break;
  case Kind::Allocate:
    if (IsLarge)
      allocate(Event, Row);
    break;
  case Kind::Free:
    release(Event);
    break;
  case Kind::Upload:
  case Kind::Download:
    if (IsLarge)
      transfer(Event, Row);
    break;
  default:
    break;
  }
}

void DataWatch::allocate(const trace::Event &Event, const TotalRecord &Row) {
  forgetIfFull();
  Places[{Event.Device, Event.DeviceAddress}] = {.Allocation = invest(Event, Row)};
  Object &Data = Objects[{Event.Device, Event.HostAddress, Event.Bytes}];
  if (!std::exchange(Data.WasFreed, false))
    return;
  Sums.note(Row, Symptom::AllocatedAgain, Event.Bytes, costOf(Event));
  Data.Repeat = &Sums.symptom(Row, Symptom::AllocatedAgain);
}

void DataWatch::release(const trace::Event &Event) {
  auto Found = Places.find({Event.Device, Event.DeviceAddress});
  if (Found == Places.end())
    return;
  auto [Allocation, Upload] = Found->second;
  Places.erase(Found);
  Allocation.Time += costOf(Event);
  settle(Event.Device, Allocation, Symptom::UnusedAllocation);
  settle(Event.Device, Upload, Symptom::UnusedUpload);

  auto Known = Objects.find({Event.Device, Event.HostAddress, Allocation.Bytes});
  if (Known == Objects.end())
    return;
  Known->second.WasFreed = true;
  if (SymptomRecord *Repeat = std::exchange(Known->second.Repeat, nullptr))
    Repeat->Time += costOf(Event);
}

void DataWatch::transfer(const trace::Event &Event, const TotalRecord &Row) {
  forgetIfFull();
  Object &Data = Objects[{Event.Device, Event.HostAddress, Event.Bytes}];
  if (Data.Repeat)
    Data.Repeat->Time += costOf(Event);
  constexpr uint32_t MovesToPayForPin = 8;
  if (Event.IsStaged && ++Data.StagedMoves > MovesToPayForPin)
    Sums.note(Row, Symptom::StagedAgain, Event.Bytes, costOf(Event) - Event.OnDevice.length());
  if (Event.HasHash)
    compareContents(Event, Row, Data);
  if (Event.What != Kind::Upload)
    return;
  Investment &Previous = Places[{Event.Device, Event.DeviceAddress}].Upload;
  if (Previous.Bytes <= Event.Bytes)
    settle(Event.Device, Previous, Symptom::UnusedUpload);
  Previous = invest(Event, Row);
}

/// A copy shows one symptom at most: that whose cure removes it.
void DataWatch::compareContents(const trace::Event &Event, const TotalRecord &Row, Object &Data) {
  const bool IsUpload = Event.What == Kind::Upload;
  if (Data.Sent == Event.Hash)
    Sums.note(Row, IsUpload ? Symptom::SentAgain : Symptom::CameBackUnchanged, Event.Bytes,
              costOf(Event));
  else if (Data.Fetched == Event.Hash)
    Sums.note(Row, IsUpload ? Symptom::SentBackUnchanged : Symptom::FetchedAgain, Event.Bytes,
              costOf(Event));
  (IsUpload ? Data.Sent : Data.Fetched) = Event.Hash;
}

DataWatch::Investment DataWatch::invest(const trace::Event &Event, const TotalRecord &Row) {
  return {&Row, Uses[Event.Device].Count, Event.Bytes, costOf(Event)};
}

void DataWatch::settle(Device Where, const Investment &Spent, Symptom IfUnused) {
  const DeviceUse Use = Uses.lookup(Where);
  if (Spent.Row && Spent.UsesBefore == Use.Count && !Use.IsLent)
    Sums.note(*Spent.Row, IfUnused, Spent.Bytes, Spent.Time);
}

void DataWatch::forgetIfFull() {
  if (Places.size() < MostAddresses && Objects.size() < MostAddresses)
    return;
  Places.clear();
  Objects.clear();
  HasForgotten = true;
}

void DataWatch::finish() {
  for (const auto &[Key, Left] : Places) {
    settle(Key.first, Left.Allocation, Symptom::UnusedAllocation);
    settle(Key.first, Left.Upload, Symptom::UnusedUpload);
  }
}

} // namespace ferry::profile
