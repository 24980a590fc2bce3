/// \file
/// The exact sums of a profile, by activity, device, source line, name and ranges.
#ifndef FERRY_PROFILE_TOTALS_H
#define FERRY_PROFILE_TOTALS_H

#include "libomptarget/profile/RecordFile.h"
#include "libomptarget/trace/Event.h"

#include "llvm/ADT/DenseMap.h"

#include <tuple>

namespace ferry::profile {

class Totals {
public:
  /// Further lines and names are summed in one row for each activity and device.
  static constexpr size_t MostRows = 16384;

  explicit Totals(RecordFile &File) : File(File) {}

  /// Returns the row that it was added to.
  const TotalRecord &add(Activity What, const trace::Event &Event);
  /// The part of Row that shows a symptom. Starts at zero.
  SymptomRecord &symptom(const TotalRecord &Row, Symptom What);
  /// Counts one event there.
  void note(const TotalRecord &Row, Symptom What, uint64_t Bytes, Nanoseconds Time);

  bool hasDroppedRanges() const { return HasDroppedRanges; }

private:
  struct Row {
    TotalRecord *Total = nullptr;
    KernelRecord *Kernel = nullptr;
  };
  /// The activity, the device, the site, the label or kernel, and the ranges.
  using Key = std::tuple<uint32_t, const void *, const void *, const void *, const trace::Label *>;

  Row &rowFor(Activity What, const trace::Event &Event);
  Row addRow(Activity What, const trace::Event &Event, const trace::Site *Where,
             llvm::StringRef Name);

  RecordFile &File;
  bool HasDroppedRanges = false;
  llvm::DenseMap<Key, Row> Rows;
  llvm::DenseMap<std::pair<const TotalRecord *, uint32_t>, SymptomRecord *> Symptoms;
};

struct GridSize {
  uint64_t Teams;
  uint64_t Threads; ///< In each team.
};

/// A device that starts its own teams gives 0 for what no clause has fixed.
GridSize gridOf(const trace::Event &Launch);

} // namespace ferry::profile

#endif // FERRY_PROFILE_TOTALS_H
