#include "libomptarget/profile/Timeline.h"
#include "tools/report/Views.h"
#include "tools/report/Words.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/JSON.h"

namespace ferry::report {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using profile::SpanRecord;

constexpr llvm::StringLiteral Template =
#include "report.html.inc"
    ;
constexpr llvm::StringLiteral DataMarker = "{DATA}";

// Together these keep the page well under 10 MB.
constexpr size_t MostRows = 512;
constexpr size_t MostSpans = 100'000;
constexpr size_t MostLabels = 4096;

/// What a bar's tooltip says. Each is stored once, and number 0 is for bars that have none.
class Labels {
public:
  size_t numberOf(const Row &Source) {
    // A kernel's symbol says nothing that its location does not.
    const bool IsNamed = Source.Sums.What != Activity::Launch || !Source.Where.isKnown();
    const std::string Name = IsNamed ? Source.Name : "", Where = nameOf(Source.Where);
    const std::string Key = nameOf(Source.Sums.What) + ('\0' + Name + '\0' + Where);
    if (const size_t Known = Numbers.lookup(Key); Known || All.size() == MostLabels)
      return Known;
    All.push_back(Array{nameOf(Source.Sums.What), Name, Where});
    return Numbers[Key] = All.size() - 1;
  }
  Array take() { return std::move(All); }

private:
  llvm::StringMap<size_t> Numbers;
  Array All{nullptr};
};

/// Five numbers for each span: its begin after the previous one's, its length, how much of that
/// was not busy, its count of events, and its label.
Array describeLanes(const Process &Owner, std::vector<SpanRecord> Spans, Labels &Names) {
  auto LaneOf = [](const SpanRecord &Span) { return std::pair(Span.Where, Span.Owner); };
  std::ranges::sort(Spans, {}, [&](auto &Span) { return std::pair(LaneOf(Span), Span.Begin); });
  std::vector<std::optional<size_t>> LabelOfRow(Owner.Rows.size() + 1);
  LabelOfRow[0] = 0;

  Array Lanes;
  for (auto Span = Spans.begin(); Span != Spans.end();) {
    const auto Lane = LaneOf(*Span);
    Array Numbers;
    for (Nanoseconds Previous = 0; Span != Spans.end() && LaneOf(*Span) == Lane; ++Span) {
      std::optional<size_t> &Label = LabelOfRow[Span->Total];
      if (!Label)
        Label = Names.numberOf(Owner.Rows[Span->Total - 1]);
      const Nanoseconds Length = Span->End - Span->Begin;
      for (const uint64_t Number : {Span->Begin - std::exchange(Previous, Span->Begin), Length,
                                    Length - std::min(Length, Span->Busy), Span->Count, *Label})
        Numbers.push_back(Number);
    }
    Lanes.push_back(Object{{"lane", static_cast<uint64_t>(Lane.first)},
                           {"owner", Lane.second},
                           {"spans", std::move(Numbers)}});
  }
  return Lanes;
}

Object describeTimeline(const Profile &Whole) {
  const auto Shown = llvm::ArrayRef(Whole.Processes).take_front(MostTimelines);
  Nanoseconds Origin = UINT64_MAX, Coarsest = 0;
  for (const Process &Each : Shown)
    Origin = std::min(Origin, Each.Facts.Started);

  Labels Names;
  Array Processes;
  for (const Process &Each : Shown) {
    std::vector<SpanRecord> Spans = Each.Spans;
    Nanoseconds Resolution = Each.Facts.Resolution;
    profile::thinSpans(Spans, MostSpans / Shown.size(), Resolution);
    Coarsest = std::max(Coarsest, Resolution);
    Nanoseconds End = Each.Facts.Elapsed; // Which is less in a narrowed profile.
    for (const SpanRecord &Span : Spans)
      End = std::max(End, Span.End);
    Processes.push_back(Object{{"offset_ns", Each.Facts.Started - Origin},
                               {"length_ns", End},
                               {"lanes", describeLanes(Each, std::move(Spans), Names)}});
  }
  return Object{
      {"resolution_ns", Coarsest}, {"processes", std::move(Processes)}, {"labels", Names.take()}};
}

} // namespace

void writePage(const Profile &Whole, llvm::raw_ostream &Out) {
  Object Data = describeProfile(Whole, MostRows);
  Data["timeline"] = describeTimeline(Whole);
  std::string Json;
  llvm::raw_string_ostream(Json) << llvm::json::Value(std::move(Data));

  const auto [Before, After] = Template.split(DataMarker);
  Out << Before;
  // Only '<' can end a script element, and JSON has it only inside strings.
  for (const char Each : Json)
    Each == '<' ? Out << "\\u003c" : Out << Each;
  Out << After;
}

} // namespace ferry::report
