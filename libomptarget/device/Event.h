/// \file
/// A point in a queue that any thread can wait for.
#ifndef FERRY_DEVICE_EVENT_H
#define FERRY_DEVICE_EVENT_H

#include "libomptarget/plugin/Plugin.h"

#include <utility>

namespace ferry {

class Device;

/// See Queue::record. Move-only; must not outlive its device.
class Event {
public:
  static llvm::Expected<Event> create(Device &Owner);
  Event(Event &&Other) noexcept
      : Owner(Other.Owner), Handle(std::exchange(Other.Handle, nullptr)) {}
  Event &operator=(Event &&Other) noexcept {
    std::swap(Owner, Other.Owner);
    std::swap(Handle, Other.Handle);
    return *this;
  }
  ~Event();

  /// Blocks until the recorded work is over. Any thread may call it.
  llvm::Error wait() const;
  ferry_event *handle() const { return Handle; }

private:
  Event(const Device &Owner, ferry_event *Handle) : Owner(&Owner), Handle(Handle) {}

  const Device *Owner;
  ferry_event *Handle;
};

} // namespace ferry

#endif // FERRY_DEVICE_EVENT_H
