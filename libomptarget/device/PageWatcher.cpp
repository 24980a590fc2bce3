#include "libomptarget/device/PageWatcher.h"

#include "llvm/ADT/StringRef.h"

#include <cerrno>
#include <chrono>
#include <fcntl.h>
#include <fstream>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <thread>

namespace ferry {
namespace {

/// Threads that unmap without pause must not hold up a copy for long.
constexpr std::chrono::milliseconds SettleTime(2);

struct Mapping {
  HostRange Range;
  bool IsPlainMemory = false;
};

/// Line is "begin-end permissions offset device inode name".
Mapping parseMapping(llvm::StringRef Line) {
  std::array<llvm::StringRef, 5> Fields;
  for (llvm::StringRef &Field : Fields)
    std::tie(Field, Line) = Line.split(' ');
  const auto [Begin, End] = Fields[0].split('-');
  Mapping Result;
  if (Begin.getAsInteger(16, Result.Range.Begin) || End.getAsInteger(16, Result.Range.End))
    return {};
  Result.IsPlainMemory =
      Fields[1].starts_with("rw") && Fields[1].ends_with("p") && Fields[4] == "0";
  return Result;
}

/// The extent of the mappings that hold Pages, if they are private, anonymous and writable.
std::optional<HostRange> plainMappingsAround(HostRange Pages) {
  std::ifstream Maps("/proc/self/maps");
  HostRange Found{Pages.Begin, Pages.Begin};
  for (std::string Line; std::getline(Maps, Line);) {
    const Mapping Next = parseMapping(Line);
    if (Next.Range.End <= Found.End)
      continue;
    if (Next.Range.Begin > Found.End || !Next.IsPlainMemory)
      break;
    Found = {std::min(Found.Begin, Next.Range.Begin), Next.Range.End};
    if (Found.End >= Pages.End)
      return Found;
  }
  return std::nullopt;
}

} // namespace

std::unique_ptr<PageWatcher> PageWatcher::create() {
  std::unique_ptr<PageWatcher> Watcher(new PageWatcher);
  return Watcher->start() ? std::move(Watcher) : nullptr;
}

bool PageWatcher::start() {
  Events = static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY));
  uffdio_api Api{.api = UFFD_API,
                 .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE |
                             UFFD_FEATURE_EVENT_REMAP};
  if (Events < 0 || ioctl(Events, UFFDIO_API, &Api) != 0)
    return false;

  StopRequest = eventfd(0, EFD_CLOEXEC);
  void *Page = mmap(nullptr, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Page != MAP_FAILED)
    ProbePage = Page;
  if (StopRequest < 0 || !ProbePage)
    return false;

  Monitor = startBackgroundThread("ferry-pages", &PageWatcher::monitor, this);
  return Monitor && enroll(HostRange::of(ProbePage, getpagesize()));
}

PageWatcher::~PageWatcher() {
  if (ProbePage)
    munmap(ProbePage, getpagesize());
  if (Monitor) {
    eventfd_write(StopRequest, 1);
    pthread_join(*Monitor, nullptr);
  } else if (Events >= 0) {
    close(Events);
  }
  if (StopRequest >= 0)
    close(StopRequest);
  sem_destroy(&News);
}

bool PageWatcher::enroll(HostRange Pages) const {
  uffdio_register Request{.range = {Pages.Begin, Pages.size()}, .mode = UFFDIO_REGISTER_MODE_WP};
  return ioctl(Events, UFFDIO_REGISTER, &Request) == 0;
}

bool PageWatcher::watch(HostRange Pages) {
  // Watching part of a mapping would split it in two, and mremap refuses to move those together.
  const std::optional<HostRange> Mappings = plainMappingsAround(Pages);
  return Mappings && !Deaf && enroll(*Mappings);
}

/// An address can be mapped again by one thread while the munmap of another still waits for the
/// monitor. From before an address is free until its event has been read, the kernel answers this
/// otherwise idle request with EAGAIN.
bool PageWatcher::settle() const {
  uffdio_writeprotect Probe{
      .range = {reinterpret_cast<uintptr_t>(ProbePage), static_cast<uint64_t>(getpagesize())}};
  const auto Deadline = std::chrono::steady_clock::now() + SettleTime;
  while (ioctl(Events, UFFDIO_WRITEPROTECT, &Probe) != 0) {
    if (errno != EAGAIN || std::chrono::steady_clock::now() > Deadline)
      return false;
    std::this_thread::yield();
  }
  while (Reading)
    std::this_thread::yield();
  return true;
}

bool PageWatcher::takeLosses(llvm::function_ref<void(HostRange)> Report) {
  const bool Settled = !Deaf && settle();
  for (const uint64_t Last = Published; Taken != Last; ++Taken)
    Report(Losses[Taken % Losses.size()]);
  if (Overflowed.exchange(false) || Deaf)
    Report(HostRange::everything());
  return Settled;
}

void PageWatcher::awaitLosses() {
  sem_wait(&News);
  while (sem_trywait(&News) == 0) {
  }
}

void *PageWatcher::monitor(void *Self) {
  auto &Watcher = *static_cast<PageWatcher *>(Self);
  std::array<pollfd, 2> Sources = {{{Watcher.Events, POLLIN, 0}, {Watcher.StopRequest, POLLIN, 0}}};
  while (!Watcher.Deaf) {
    if (poll(Sources.data(), Sources.size(), -1) <= 0)
      continue;
    if (Sources[1].revents == POLLIN) {
      close(Watcher.Events); // Releases any thread that waits for an event to be read.
      break;
    }
    Watcher.Deaf = Sources[0].revents != POLLIN || Sources[1].revents != 0 || !Watcher.readEvents();
    Watcher.wake();
  }
  return nullptr;
}

bool PageWatcher::readEvents() {
  // The read lets the program's thread go on, so Reading must be raised before it.
  Reading = true;
  uffd_msg Message;
  const ssize_t Bytes = read(Events, &Message, sizeof(Message));
  const bool Complete = Bytes == sizeof(Message);
  if (Complete && Message.event == UFFD_EVENT_REMAP)
    publish({Message.arg.remap.from, Message.arg.remap.from + Message.arg.remap.len});
  else if (Complete)
    publish({Message.arg.remove.start, Message.arg.remove.end});
  const bool Healthy = Complete || (Bytes < 0 && (errno == EAGAIN || errno == EINTR));
  Reading = false;
  return Healthy;
}

void PageWatcher::publish(HostRange Lost) {
  if (Published - Taken == Losses.size()) {
    Overflowed = true;
    return;
  }
  Losses[Published % Losses.size()] = Lost;
  ++Published;
}

} // namespace ferry
