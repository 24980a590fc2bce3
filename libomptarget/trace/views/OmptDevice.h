/// \file
/// OMPT's tracing interface for one device (OpenMP 5.2, 19.6.2): records in the tool's buffers.
#ifndef FERRY_TRACE_VIEWS_OMPTDEVICE_H
#define FERRY_TRACE_VIEWS_OMPTDEVICE_H

#include "libomptarget/trace/Event.h"

#include <omp-tools.h>

#include <atomic>
#include <map>
#include <mutex>

namespace ferry::trace {

/// What a tool knows as an ompt_device_t. Any thread may call any function, and so may the tool's
/// buffer callbacks. Times are nanoseconds on CLOCK_MONOTONIC.
class OmptDevice {
public:
  explicit OmptDevice(const DeviceFacts &Facts) : Facts(Facts) {}

  /// The entry points, by name.
  static ompt_interface_fn_t lookup(const char *Name);

  const DeviceFacts &facts() const { return Facts; }
  bool isStarted() const { return IsStarted; }

  /// Keeps the record of an event that has ended, if the tool wants it, until `complete` brings the
  /// times. Its type is a callback that is not EMI.
  void expect(const Event &Ended, const ompt_record_ompt_t &Record);
  void complete(const Event &Done);

  /// For the entry points.
  ompt_set_result_t select(bool Enable, unsigned Type);
  bool start(ompt_callback_buffer_request_t NewRequest,
             ompt_callback_buffer_complete_t NewComplete);
  bool pause(bool Begin);
  void flush();
  bool stop();

private:
  void append(const ompt_record_ompt_t &Record);
  void handOver();

  const DeviceFacts &Facts;
  std::atomic<bool> IsStarted = false;
  std::atomic<bool> IsPaused = false;
  std::atomic<uint64_t> Selected = 0; ///< A bit for each ompt_callbacks_t.

  /// Guards all that follows. It comes after the stream's locks.
  std::recursive_mutex Mutex;
  std::map<uint64_t, ompt_record_ompt_t> Expected; ///< By the event's Id.
  ompt_callback_buffer_request_t Request = nullptr;
  ompt_callback_buffer_complete_t Complete = nullptr;
  ompt_buffer_t *Buffer = nullptr;
  size_t Capacity = 0;
  size_t Filled = 0;
};

} // namespace ferry::trace

#endif // FERRY_TRACE_VIEWS_OMPTDEVICE_H
