#include "libomptarget/device/Event.h"

#include "libomptarget/device/Device.h"

namespace ferry {

llvm::Expected<Event> Event::create(Device &Owner) {
  if (llvm::Error Err = Owner.start())
    return Err;
  const Plugin &Driver = Owner.plugin();
  ferry_event *Handle = nullptr;
  if (llvm::Error Err = Driver.check(Driver->createEvent(Owner.handle(), &Handle)))
    return Err;
  return Event(Driver, Handle);
}

Event::~Event() {
  if (Handle)
    Driver->destroyEvent(Handle);
}

} // namespace ferry
