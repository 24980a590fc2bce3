#include "libomptarget/device/ForeignQueue.h"

#include "libomptarget/support/Activity.h"

namespace ferry {

llvm::Expected<std::unique_ptr<ForeignQueue>> ForeignQueue::create(Device &Owner, void *Existing) {
  const AtWork Busy;
  const Plugin &Driver = Owner.plugin();
  if (!Driver->exposeQueue)
    return nullptr;
  ferry_queue *Handle = nullptr;
  if (llvm::Error Err = Owner.check(Driver->createQueue(Owner.handle(), &Handle)))
    return Err;
  std::unique_ptr<ForeignQueue> Created(new ForeignQueue(Owner, Handle));
  Created->Native.Queue = Existing;
  if (llvm::Error Err = Owner.check(Driver->exposeQueue(Handle, &Created->Native)))
    return Err;
  return Created;
}

llvm::Error ForeignQueue::wait() {
  const AtWork Busy;
  const std::scoped_lock Lock(Mutex);
  return Owner.check(Owner.plugin()->wait(Handle));
}

llvm::Expected<bool> ForeignQueue::poll() {
  const AtWork Busy;
  const std::scoped_lock Lock(Mutex);
  const ferry_status Status = Owner.plugin()->poll(Handle);
  if (Status == FERRY_PENDING)
    return false;
  if (llvm::Error Err = Owner.check(Status))
    return Err;
  return true;
}

} // namespace ferry
