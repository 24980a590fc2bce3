#include "libomptarget/profile/Totals.h"

#include "base/OpenAccWords.h"

#include <algorithm>
#include <cmath>

namespace ferry::profile {
namespace {

uint64_t volume(const std::array<uint32_t, 3> &Sides) {
  return uint64_t{Sides[0]} * Sides[1] * Sides[2];
}

void widen(uint64_t &Least, uint64_t &Most, uint64_t Value, bool IsFirst) {
  Least = IsFirst ? Value : std::min(Least, Value);
  Most = std::max(Most, Value);
}

void addLaunch(KernelRecord &Kernel, const trace::Event &Event, bool IsFirst) {
  const GridSize Grid = gridOf(Event);
  widen(Kernel.FewestTeams, Kernel.MostTeams, Grid.Teams, IsFirst);
  widen(Kernel.FewestThreads, Kernel.MostThreads, Grid.Threads, IsFirst);
  Kernel.OccupancySum += std::lround(Event.Launch.Occupancy * ShareScale);
  Kernel.AskedTeams = std::max<uint64_t>(Kernel.AskedTeams, Event.Launch.RequestedTeams);
  Kernel.MostIterations = std::max(Kernel.MostIterations, Event.Launch.TripCount);
  if (const trace::KernelFacts *Facts = Event.Launch.Kernel) {
    Kernel.Registers = Facts->Registers;
    Kernel.LocalBytes = Facts->LocalBytes;
    Kernel.SharedBytes =
        std::max(Kernel.SharedBytes, uint64_t{Facts->SharedBytes} + Event.Launch.SharedBytes);
  }
}

llvm::StringRef nameOf(const trace::Event &Event) {
  if (Event.Launch.Kernel)
    return Event.Launch.Kernel->Name;
  return Event.Name ? Event.Name->Text : llvm::StringRef();
}

} // namespace

GridSize gridOf(const trace::Event &Launch) {
  if (Launch.Device && Launch.Device->Info.Kind == FERRY_DEVICE_CPU)
    return {Launch.Launch.RequestedTeams, 0};
  return {volume(Launch.Launch.Teams), volume(Launch.Launch.Threads)};
}

const TotalRecord &Totals::add(Activity What, const trace::Event &Event) {
  const auto [Total, Kernel] = rowFor(What, Event);
  const bool IsFirst = Total->Count == 0;
  if (Kernel)
    addLaunch(*Kernel, Event, IsFirst);
  widen(Total->Shortest, Total->Longest, Event.OnDevice.length(), IsFirst);
  Total->IsNowait |= Event.IsNowait;
  Total->Count += 1;
  Total->Bytes += Event.Bytes;
  Total->HostTime += Event.OnHost.length();
  Total->DeviceTime += Event.OnDevice.length();
  return *Total;
}

Totals::Row &Totals::rowFor(Activity What, const trace::Event &Event) {
  const void *Subject = Event.Launch.Kernel;
  Key Own{static_cast<uint32_t>(What), Event.Device, Event.Where, Subject ? Subject : Event.Name,
          Event.Ranges};
  if (auto Found = Rows.find(Own); Found != Rows.end())
    return Found->second;
  // Lines matter more than ranges, and keep half of the rows.
  auto &Ranges = std::get<const trace::Label *>(Own);
  if (Ranges && (Ranges->Text.empty() || Rows.size() >= MostRows / 2)) {
    HasDroppedRanges = true;
    Ranges = nullptr;
    if (auto Found = Rows.find(Own); Found != Rows.end())
      return Found->second;
  }
  if (Rows.size() < MostRows) {
    const Row Added = addRow(What, Event, Event.Where, nameOf(Event));
    if (Ranges)
      File.add(RangesRecord{File.refOf(Added.Total), File.text(Ranges->Text)});
    return Rows[Own] = Added;
  }

  Row &Others = Rows[{static_cast<uint32_t>(What), Event.Device, nullptr, this, nullptr}];
  if (!Others.Total)
    Others = addRow(What, Event, nullptr, "(all others)");
  return Others;
}

Totals::Row Totals::addRow(Activity What, const trace::Event &Event, const trace::Site *Where,
                           llvm::StringRef Name) {
  TotalRecord Total{.What = What, .Name = File.text(Name)};
  if (Event.Device)
    Total.Device = Event.Device->Number;
  if (Where) {
    Total.File = File.text(Where->File);
    Total.Function = File.text(Where->Construct.empty()
                                   ? Where->Function
                                   : Where->Function + BeforeConstruct.str() + Where->Construct);
    Total.Line = Where->Line;
  }
  Row Added{&File.add(Total)};
  if (What == Activity::Launch)
    Added.Kernel = &File.add(KernelRecord{.Total = File.refOf(Added.Total)});
  return Added;
}

SymptomRecord &Totals::symptom(const TotalRecord &Row, Symptom What) {
  SymptomRecord *&Found = Symptoms[{&Row, static_cast<uint32_t>(What)}];
  if (!Found)
    Found = &File.add(SymptomRecord{.Total = File.refOf(&Row), .What = What});
  return *Found;
}

void Totals::note(const TotalRecord &Row, Symptom What, uint64_t Bytes, Nanoseconds Time) {
  SymptomRecord &Part = symptom(Row, What);
  Part.Count += 1;
  Part.Bytes += Bytes;
  Part.Time += Time;
}

} // namespace ferry::profile
