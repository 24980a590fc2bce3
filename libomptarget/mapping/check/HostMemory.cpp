#include "libomptarget/mapping/check/HostMemory.h"

#include "libomptarget/support/LoadedObjects.h"
#include "libomptarget/support/Messages.h"

#include <cerrno>
#include <cstring>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace ferry::check {

bool readHost(uintptr_t Address, std::span<std::byte> Into) {
  const iovec To{Into.data(), Into.size()}, From{reinterpret_cast<void *>(Address), Into.size()};
  const ssize_t Read = process_vm_readv(syscall(SYS_gettid), &To, 1, &From, 1, 0);
  if (Read < 0 && errno != EFAULT)
    warnOnce(llvm::Twine("FERRY_CHECK cannot look for stale data or unmapped pointers, since this "
                         "system refuses process_vm_readv: ") +
             std::strerror(errno));
  return Read == std::ssize(Into);
}

HostUse useOf(uintptr_t Address) {
  if (std::byte First{}; !readHost(Address, {&First, 1}))
    return HostUse::Unreadable;
  const SegmentKind Kind = segmentAt(Address);
  if (Kind == SegmentKind::Code)
    return HostUse::Code;
  return Kind == SegmentKind::Constants ? HostUse::Constants : HostUse::Variables;
}

} // namespace ferry::check
