#include "libomptarget/profile/Timeline.h"

#include "llvm/ADT/DenseMap.h"

#include <algorithm>

namespace ferry::profile {
namespace {

constexpr Nanoseconds FinestResolution = 1000;
constexpr Nanoseconds CoarsestResolution = 1ULL << 62;

bool absorb(SpanRecord &Into, const SpanRecord &Next, Nanoseconds Resolution) {
  const Nanoseconds Begin = std::min(Into.Begin, Next.Begin), End = std::max(Into.End, Next.End);
  if (End - Begin > Resolution)
    return false;
  Into.Total = Into.Total == Next.Total ? Into.Total : 0;
  Into.Begin = Begin;
  Into.End = End;
  Into.Busy += Next.Busy;
  Into.Count += Next.Count;
  return true;
}

void mergeNeighbours(std::vector<SpanRecord> &Spans, Nanoseconds Resolution) {
  llvm::SmallDenseMap<std::pair<uint8_t, uint32_t>, size_t, 32> LatestInLane;
  size_t Kept = 0;
  for (const SpanRecord &Span : Spans) {
    auto [Latest, IsFirst] =
        LatestInLane.try_emplace({static_cast<uint8_t>(Span.Where), Span.Owner}, Kept);
    if (!IsFirst && absorb(Spans[Latest->second], Span, Resolution))
      continue;
    Latest->second = Kept;
    Spans[Kept++] = Span;
  }
  Spans.resize(Kept);
}

} // namespace

void thinSpans(std::vector<SpanRecord> &Spans, size_t Most, Nanoseconds &Resolution) {
  if (Spans.size() <= Most)
    return;
  Resolution = std::max(Resolution, FinestResolution);
  mergeNeighbours(Spans, Resolution);
  while (Spans.size() > Most && Resolution < CoarsestResolution) {
    Resolution *= 2;
    mergeNeighbours(Spans, Resolution);
  }
}

void Timeline::add(SpanRecord Span) {
  Span.Owner = std::min(Span.Owner, LastOwner);
  if (Used == Capacity)
    makeRoom();
  if (Used == Slots.size())
    Slots.push_back(&File.add(Span));
  else
    *Slots[Used] = Span;
  ++Used;
}

void Timeline::makeRoom() {
  Scratch.clear();
  for (size_t Index = KeptWhole; Index < Capacity; ++Index)
    Scratch.push_back(*Slots[Index]);
  thinSpans(Scratch, (Capacity - KeptWhole) / 2, Resolution);
  Used = KeptWhole;
  for (const SpanRecord &Span : Scratch)
    *Slots[Used++] = Span;
  for (size_t Index = Used; Index < Capacity; ++Index)
    Slots[Index]->Count = 0;
}

} // namespace ferry::profile
