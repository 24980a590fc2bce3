/// \file
/// A plugin that passes each call on to the real one in the file FAULTY_PLUGIN, unless
/// FAULTY_PLUGIN_FAIL plans its failure (FaultPlan.h). A question that fails is answered with no.
#include "ferry/plugin.h"
#include "test/faults/FaultPlan.h"

#include <cstdio>
#include <dlfcn.h>
#include <map>

namespace {

using ferry::test::FaultPlan;

const ferry_plugin *Real = nullptr;
/// Null unless this thread's latest call was made to fail.
thread_local const char *Injected = nullptr;

[[noreturn]] void stop(const char *Why) {
  std::fprintf(stderr, "faulty-plugin: %s\n", Why);
  std::abort();
}

template <typename Function> ferry_status attempt(const char *Name, Function Call) {
  static FaultPlan &Plan = *new FaultPlan("FAULTY_PLUGIN_FAIL", FERRY_FAILED);
  Injected = Name;
  return Plan.run(Name, [&] {
    Injected = nullptr;
    return Call();
  });
}

const char *lastError() {
  thread_local char Text[64];
  if (!Injected)
    return Real->lastError();
  std::snprintf(Text, sizeof Text, "injected fault in %s", Injected);
  return Text;
}

/// A pin that outlives its pages makes a GPU move the old ones, so one that the host library has
/// failed to remove must never serve again.
class Pins {
public:
  static Pins &all() {
    static Pins &Only = *new Pins;
    return Only;
  }
  void add(const void *Address, size_t Size) {
    const std::scoped_lock Lock(Mutex);
    Ranges[reinterpret_cast<uintptr_t>(Address)] = {Size, false};
  }
  void setAbandoned(const void *Address, bool IsAbandoned) {
    const std::scoped_lock Lock(Mutex);
    Ranges[reinterpret_cast<uintptr_t>(Address)].IsAbandoned = IsAbandoned;
  }
  void checkUse(const void *Address) {
    const std::scoped_lock Lock(Mutex);
    for (const auto &[Begin, Pin] : Ranges)
      if (Pin.IsAbandoned && reinterpret_cast<uintptr_t>(Address) - Begin < Pin.Size)
        stop("a copy goes through a pin that could not be removed");
  }

private:
  struct Range {
    size_t Size;
    bool IsAbandoned;
  };
  std::mutex Mutex;
  std::map<uintptr_t, Range> Ranges;
};

ferry_status pin(ferry_device *Device, void *Address, size_t Size) {
  const ferry_status Status = attempt("pin", [&] { return Real->pin(Device, Address, Size); });
  if (Status == FERRY_OK)
    Pins::all().add(Address, Size);
  return Status;
}

ferry_status unpin(ferry_device *Device, void *Address) {
  const ferry_status Status = attempt("unpin", [&] { return Real->unpin(Device, Address); });
  Pins::all().setAbandoned(Address, Status != FERRY_OK);
  return Status;
}

/// An operation that fails uses up the queue's timer too, as an empty one does.
template <typename Function>
ferry_status operate(const char *Name, ferry_queue *On, Function Call) {
  const ferry_status Status = attempt(Name, Call);
  if (Injected)
    Real->fill(On, nullptr, 0, 0);
  return Status;
}

ferry_status copy(ferry_queue *On, ferry_direction Way, void *To, const void *From, size_t Size) {
  Pins::all().checkUse(Way == FERRY_TO_HOST ? To : From);
  return operate("copy", On, [&] { return Real->copy(On, Way, To, From, Size); });
}

ferry_status fill(ferry_queue *On, void *To, uint8_t Byte, size_t Size) {
  return operate("fill", On, [&] { return Real->fill(On, To, Byte, Size); });
}

ferry_status launch(ferry_queue *On, ferry_kernel *Kernel, const ferry_launch *Launch) {
  return operate("launch", On, [&] { return Real->launch(On, Kernel, Launch); });
}

template <auto Member, typename Name, typename... Types>
void wrap(ferry_status (*&Entry)(Types...), Name) {
  if (Entry)
    Entry = [](Types... Arguments) {
      return attempt(Name()(), [&] { return (Real->*Member)(Arguments...); });
    };
}

template <auto Member, typename Name, typename... Types> void wrap(int (*&Entry)(Types...), Name) {
  if (Entry)
    Entry = [](Types... Arguments) {
      return attempt(Name()(), [] { return FERRY_OK; }) ? 0 : (Real->*Member)(Arguments...);
    };
}

ferry_plugin makeTable() {
  void *Library = dlopen(std::getenv("FAULTY_PLUGIN"), RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    stop(dlerror());
  Real = reinterpret_cast<decltype(&ferry_get_plugin)>(dlsym(Library, "ferry_get_plugin"))();

  ferry_plugin Table = *Real;
  Table.lastError = lastError;
  Table.pin = pin;
  Table.unpin = unpin;
  Table.copy = copy;
  Table.fill = fill;
  Table.launch = launch;
#define WRAP(Function) wrap<&ferry_plugin::Function>(Table.Function, [] { return #Function; });
  // clang-format off
  WRAP(discover) WRAP(describe) WRAP(rateImage) WRAP(openDevice) WRAP(closeDevice) WRAP(loadImage)
  WRAP(unloadImage) WRAP(findGlobal) WRAP(findKernel) WRAP(maxThreads) WRAP(residentTeams)
  WRAP(allocate) WRAP(release) WRAP(createQueue) WRAP(destroyQueue) WRAP(wait) WRAP(poll)
  WRAP(createEvent) WRAP(destroyEvent) WRAP(recordEvent) WRAP(queueAfter) WRAP(waitEvent)
  WRAP(setStackSize) WRAP(isPinned) WRAP(identify) WRAP(sharesHostMemory) WRAP(canAddress)
  WRAP(reachPeer) WRAP(exposeQueue) WRAP(describeKernel) WRAP(createTimer) WRAP(destroyTimer)
  WRAP(timeNext) WRAP(readTimer) WRAP(setHeapSize) WRAP(freeMemory) WRAP(trim)
  return Table;
  // clang-format on
}

} // namespace

const ferry_plugin *ferry_get_plugin() {
  static const ferry_plugin Table = makeTable();
  return &Table;
}
