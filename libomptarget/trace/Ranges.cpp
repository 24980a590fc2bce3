#include "libomptarget/trace/Ranges.h"

#include "libomptarget/trace/Catalogue.h"
#include "libomptarget/trace/Stream.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace ferry::trace {

struct NamedRange {
  const Label *Name = nullptr;
  uint64_t Openings = 0;
  uint64_t Began = 0;
  uint32_t Depth = 0;
};

namespace {

constexpr size_t LongestName = 200;
constexpr size_t MostCombinations = 4096, LongestCombination = 4096;

struct Book {
  static Book &get() {
    static Book &Only = *new Book;
    return Only;
  }

  void publish() {
    std::string Names;
    for (const NamedRange *Each : Open)
      Names.append(Each->Name->Text).push_back('\n');
    if (Names.size() > LongestCombination ||
        (Combinations.size() >= MostCombinations && !Combinations.contains(Names)))
      Names.clear();
    const Label *&Known = Combinations[Names];
    if (!Known)
      Known = intern(Label{.Text = Names});
    OpenRanges = Open.empty() ? nullptr : Known;
  }

  std::mutex Mutex;
  llvm::StringMap<NamedRange> ByName;
  std::vector<NamedRange *> Open;
  llvm::StringMap<const Label *> Combinations;
};

void close(NamedRange &Range, uint64_t Times) {
  Book &All = Book::get();
  std::unique_lock Lock(All.Mutex);
  const uint64_t Before = Range.Openings;
  Range.Openings -= std::min(Times, Before);
  if (Before == 0 || Range.Openings != 0)
    return;
  std::erase(All.Open, &Range);
  All.publish();
  Event Done = makeEvent(Kind::Range, nullptr);
  Done.Name = Range.Name;
  Done.Queue = Range.Depth;
  Done.OnHost = {Range.Began, now()};
  Lock.unlock();
  recordOnly(Done);
}

} // namespace

NamedRange *openRange(llvm::StringRef Name) {
  if (!isOn())
    return nullptr;
  std::string Text = Name.empty() ? "(unnamed)" : Name.take_front(LongestName).str();
  std::ranges::replace(Text, '\n', ' ');
  Book &All = Book::get();
  const std::scoped_lock Lock(All.Mutex);
  if (All.ByName.size() >= MostRangeNames && !All.ByName.contains(Text))
    Text = "(all others)";
  NamedRange &Range = All.ByName[Text];
  if (!Range.Name)
    Range.Name = intern(Label{.Text = Text});
  if (Range.Openings++ == 0) {
    Range.Depth = All.Open.size();
    All.Open.push_back(&Range);
    All.publish();
    Range.Began = now();
  }
  return &Range;
}

void closeRange(NamedRange *Range) {
  if (Range && isOn())
    close(*Range, 1);
}

void closeAllRanges() {
  if (!isOn())
    return;
  std::unique_lock Lock(Book::get().Mutex);
  const std::vector<NamedRange *> Open = Book::get().Open;
  Lock.unlock();
  for (NamedRange *Each : llvm::reverse(Open))
    close(*Each, UINT64_MAX);
}

} // namespace ferry::trace
