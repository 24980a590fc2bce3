/// \file
/// A consumer of the stream of events. views/Views.cpp and api/Tracing.cpp add those that
/// settings switch on.
#ifndef FERRY_TRACE_SINK_H
#define FERRY_TRACE_SINK_H

#include "libomptarget/trace/Event.h"

#include <memory>
#include <span>

namespace ferry::trace {

/// What costs time, and is left out unless some sink asks for it.
struct Needs {
  bool Records = false;     ///< Calls of `record`.
  bool DeviceTimes = false; ///< Event::OnDevice.
  bool Hashes = false;      ///< Event::Hash, whose time is in no transfer's OnHost.
  bool Items = false;       ///< Listing::Arguments and Listing::Mapped.
  bool Tables = false;      ///< Listing::Table.
};

enum class Ending : uint8_t {
  Exit,   ///< After the program's own destructors.
  Failure ///< Ferry is stopping the program with a message.
};

/// A sink is never destroyed, and hears nothing in a forked child. It may not use a device.
class Sink {
public:
  virtual ~Sink() = default;

  virtual Needs needs() const = 0;

  /// These two come on the thread that does the work, as it does it, and nest. Threads call at the
  /// same time. The event has no times yet.
  virtual void begin(const Event &) {}
  virtual void end(const Event &) {}
  /// As those two, between a construct's.
  virtual void list(Listing, const Event & /*Construct*/, std::span<const Item>) {}

  /// The finished event. Calls never overlap, so a sink needs no lock for them, but they come on
  /// any thread and late: mostly while the thread's next kernel runs. One thread's events come in
  /// the order in which they ended, so a construct follows its parts.
  virtual void record(const Event &) {}

  /// Once, after the last `record`. Not called if the process is killed or calls _exit.
  virtual void finish(Ending) {}
};

/// Starts feeding the sink. Does nothing with null, which a view that is off passes.
void addSink(std::unique_ptr<Sink> Added);
/// For a sink to call when its needs have changed.
void reviewNeeds();

/// Nanoseconds on CLOCK_MONOTONIC.
uint64_t now();
/// When Ferry was loaded, which for a program that links it is just before `main`.
uint64_t loadTime();

} // namespace ferry::trace

#endif // FERRY_TRACE_SINK_H
