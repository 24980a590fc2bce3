#include "libomptarget/mapping/check/HostMemory.h"

#include "libomptarget/support/Messages.h"

#include <cerrno>
#include <cstring>
#include <link.h>
#include <sys/uio.h>
#include <unistd.h>

namespace ferry::check {
namespace {

struct Question {
  uintptr_t Address;
  HostUse Answer = HostUse::Variables;
};

int searchObject(dl_phdr_info *Object, size_t, void *Argument) {
  Question &Asked = *static_cast<Question *>(Argument);
  for (const Elf64_Phdr &Segment : std::span(Object->dlpi_phdr, Object->dlpi_phnum)) {
    if (Asked.Address - (Object->dlpi_addr + Segment.p_vaddr) >= Segment.p_memsz)
      continue;
    if (Segment.p_type == PT_LOAD && (Segment.p_flags & PF_X))
      Asked.Answer = HostUse::Code;
    else if (Segment.p_type == PT_GNU_RELRO ||
             (Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_W)))
      Asked.Answer = HostUse::Constants;
  }
  return Asked.Answer != HostUse::Variables;
}

} // namespace

bool readHost(uintptr_t Address, std::span<std::byte> Into) {
  const iovec To{Into.data(), Into.size()}, From{reinterpret_cast<void *>(Address), Into.size()};
  const ssize_t Read = process_vm_readv(gettid(), &To, 1, &From, 1, 0);
  if (Read < 0 && errno != EFAULT)
    warnOnce(llvm::Twine("FERRY_CHECK cannot look for stale data or unmapped pointers, since this "
                         "system refuses process_vm_readv: ") +
             std::strerror(errno));
  return Read == std::ssize(Into);
}

HostUse useOf(uintptr_t Address) {
  if (std::byte First{}; !readHost(Address, {&First, 1}))
    return HostUse::Unreadable;
  Question Asked{Address};
  dl_iterate_phdr(searchObject, &Asked);
  return Asked.Answer;
}

} // namespace ferry::check
