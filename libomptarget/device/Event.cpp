#include "libomptarget/device/Event.h"

#include "libomptarget/device/Device.h"

namespace ferry {

llvm::Expected<Event> Event::create(Device &Owner) {
  if (llvm::Error Err = Owner.start())
    return Err;
  ferry_event *Handle = nullptr;
  if (llvm::Error Err = Owner.check(Owner.plugin()->createEvent(Owner.handle(), &Handle)))
    return Err;
  return Event(Owner, Handle);
}

Event::~Event() {
  if (Handle)
    Owner->plugin()->destroyEvent(Handle);
}

llvm::Error Event::wait() const { return Owner->check(Owner->plugin()->waitEvent(Handle)); }

} // namespace ferry
