#include "libomptarget/trace/views/Views.h"

#include "libomptarget/trace/Stream.h"

namespace ferry::trace {

void startViews() {
  startInfo();
  addSink(makeAccNotify());
  addSink(makeIntelTable());
  addSink(makeAccTime());
  addSink(makeChromeTrace());
#ifdef FERRY_HAS_NVTX
  addSink(makeNvtxRanges());
#endif
  // Not yet: before libomp starts a tool, it asks Ferry to list the devices.
  beforeFirstDevice(connectOmptTool);
}

} // namespace ferry::trace
