#include "libomptarget/process/Tracing.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/process/Export.h"
#include "libomptarget/process/Process.h"
#include "libomptarget/profile/Recorder.h"
#include "libomptarget/trace/Catalogue.h"
#include "libomptarget/trace/Ranges.h"
#include "libomptarget/trace/views/Views.h"

namespace ferry {
namespace {

/// Runs after the destructors of all that link against Ferry, and before libomp's.
[[gnu::destructor]] void finishTracing() {
  trace::closeAllRanges();
  trace::finish(trace::Ending::Exit);
}

const trace::Site *siteOf(const clang::Location *Where, const void *RegionId) {
  // Without -g, all constructs of a file share one location.
  return trace::recall<trace::Site>(RegionId ? RegionId : Where, [&] {
    SourcePlace Place = placeOf(Where);
    if (Place.File.empty() && RegionId)
      Place = placeOfKernel(runtime().kernelName(RegionId));
    return trace::intern(trace::Site{.File = std::move(Place.File),
                                     .Function = std::move(Place.Function),
                                     .Line = Place.Line,
                                     .Construct = std::move(Place.Construct)});
  });
}

} // namespace

void startTracing() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    trace::startViews();
    trace::addSink(profile::makeRecorder());
  });
}

trace::Event constructEvent(trace::Kind What, const Caller &From, const trace::DeviceFacts *Device,
                            const void *RegionId) {
  trace::Event Made = trace::makeEvent(What, Device);
  Made.IsNowait = From.IsNowait;
  Made.Where = siteOf(From.Where, RegionId);
  Made.CodeAddress = From.CodeAddress;
  return Made;
}

void traceFallback(const Caller &From, const trace::DeviceFacts *Device, const void *RegionId,
                   std::string Why) {
  trace::Event Fallback = constructEvent(trace::Kind::HostFallback, From, Device, RegionId);
  Fallback.Name = trace::intern(trace::Label{.Text = std::move(Why)});
  trace::mark(Fallback);
}

RoutineScope::RoutineScope(const Routine &Called) {
  if (!trace::isOn() || trace::isInScope())
    return;
  Call = {.Where = trace::recall<trace::Site>(
              Called.Name, [&] { return trace::intern(trace::Site{.Function = Called.Name}); }),
          .CodeAddress = Called.CodeAddress};
  Within.emplace(*Call);
}

} // namespace ferry

FERRY_EXPORT void __tgt_set_info_flag(uint32_t Bits) { ferry::trace::setInfoBits(Bits); }

// For standin/Nvtx.cpp.
FERRY_EXPORT void *__tgt_ferry_open_range(const char *Name) {
  ferry::startTracing();
  return ferry::trace::openRange(Name);
}
FERRY_EXPORT void __tgt_ferry_close_range(void *Range) {
  ferry::trace::closeRange(static_cast<ferry::trace::NamedRange *>(Range));
}
