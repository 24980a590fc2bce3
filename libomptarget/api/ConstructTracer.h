/// \file
/// Follows one construct for the stream of events.
#ifndef FERRY_API_CONSTRUCTTRACER_H
#define FERRY_API_CONSTRUCTTRACER_H

#include "libomptarget/launch/Region.h"
#include "libomptarget/process/Tracing.h"
#include "libomptarget/runtime/OffloadDevice.h"

namespace ferry {

/// Lives as long as its construct. The other layers report the construct's data.
class ConstructTracer final : QueueObserver {
public:
  /// RegionId is null for a data construct.
  ConstructTracer(trace::Kind What, const Caller &From, OffloadDevice &Target, Construct &Work,
                  const void *RegionId = nullptr);
  ~ConstructTracer();

  /// Work holds the construct's items now.
  void didReadItems();
  /// The next launch on the queue is the region's.
  void willRun(Queue &On, const Kernel &Chosen, const LaunchRequest &Request);
  void willFallBack(const std::string &Why);
  void didFail();

private:
  void willLaunch(const ferry_launch &Shape) override;
  void didLaunch() override;
  void didFinish() override;
  void startClock(const ferry_launch &Shape);

  const Caller From;
  OffloadDevice &Target;
  Construct &Work;
  const void *const RegionId;
  trace::Event Whole;
  trace::Scope Within{Whole};

  Queue *Through = nullptr;
  const Kernel *Code = nullptr;
  trace::LaunchFacts Requested;
  bool IsDeferred = false;
  std::optional<trace::Event> Launch; ///< From its beginning to its end, as is Wait.
  std::optional<trace::Event> Wait;
  trace::Timer Clock;
  abi::TimedSignal *Stamps = nullptr; ///< In place of Clock, if the kernel times itself.
};

/// Takes ConstructTracer's place while tracing is off, and compiles to nothing.
struct NoTracer {
  explicit NoTracer(const auto &...) {}
  void didReadItems() {}
  void willRun(const auto &...) {}
  void willFallBack(const std::string &) {}
  void didFail() {}
};

} // namespace ferry

#endif // FERRY_API_CONSTRUCTTRACER_H
