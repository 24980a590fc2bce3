/// \file
/// What the runtime tells of its work. Every view, from a line of ACC_NOTIFY to a saved profile, is
/// made from these events alone.
///
/// Events follow the program, not the driver: each mapped item has its own allocation and its own
/// transfers, however they were packed or split. Items that shared a copy share its time.
#ifndef FERRY_TRACE_EVENT_H
#define FERRY_TRACE_EVENT_H

#include "ferry/plugin.h"

#include <array>
#include <cstdint>
#include <string>

namespace ferry::trace {

// Sites, labels, kernels and devices never change and are never freed, so a sink may keep pointers
// to them. Equal ones are one object, and the Ids of each type count up from 0.

/// A construct's place in the source. For a routine such as omp_target_memcpy, only its name.
struct Site {
  uint32_t Id = 0;
  std::string File;      ///< Empty if unknown.
  std::string Function;  ///< Empty if unknown.
  uint32_t Line = 0;     ///< 0 if unknown.
  std::string Construct; ///< Such as "acc kernels". Empty for OpenMP.
};

struct Label {
  uint32_t Id = 0;
  std::string Text;
};

/// The figures are 0 where the device has none.
struct KernelFacts {
  uint32_t Id = 0;
  std::string Name;
  uint32_t Registers = 0;
  uint32_t LocalBytes = 0;
  uint32_t SharedBytes = 0; ///< Static.
};

struct DeviceFacts {
  int32_t Number = 0; ///< OpenMP's.
  std::string Plugin; ///< "CUDA", "LEVEL_ZERO" or "CPU".
  std::string Uid;    ///< The same in every process of the machine. Empty if unknown.
  ferry_device_info Info{};
};

enum class Kind : uint8_t {
  // Start-up. These never overlap on one thread, but may lie inside a construct.
  Discovery,   ///< Opening the drivers and listing their devices. Has no Device.
  DeviceFound, ///< An instant, once for each device that the program may use.
  DeviceStart,
  ImageLoad,   ///< The image of Bytes at HostAddress goes to the device, compiled if need be.
  ImageLink,   ///< The image gets its environment and heap, and its constructors run.
  EntriesInit, ///< Its variables are looked up.
  ImageUnload, ///< An instant, with the ImageLoad's HostAddress. Not sent at the process's end.

  // Constructs. `target data` is an EnterData and later an ExitData, with one Site.
  Region,
  EnterData,
  ExitData,
  Update,

  // What constructs and routines do.
  Allocate,
  Free,
  Upload,
  Download,
  DeviceCopy, ///< From HostAddress on Peer, which may be Device itself.
  Fill,
  Associate,
  Disassociate,
  Launch,       ///< On the host it lasts until the kernel is over, unless it IsChained.
  Wait,         ///< For kernels: inside their Launch, or after a chain of them.
  HostFallback, ///< An instant: a region that was meant for a device. Name says why. Device may be
                ///< null.

  Range ///< The program's own, by Name. Only ever recorded, with its depth for a Queue.
};
inline constexpr unsigned KindCount = static_cast<unsigned>(Kind::Range) + 1;

/// Nanoseconds on CLOCK_MONOTONIC.
struct Interval {
  uint64_t Begin = 0;
  uint64_t End = 0;

  uint64_t length() const { return End - Begin; }
};

/// A CPU device starts its own teams, and shows one team of one thread.
struct LaunchFacts {
  const KernelFacts *Kernel = nullptr;
  std::array<uint32_t, 3> Teams{};
  std::array<uint32_t, 3> Threads{};
  uint32_t SharedBytes = 0;    ///< Dynamic.
  uint32_t RequestedTeams = 0; ///< By a clause; 1 with no teams construct; else 0.
  float Occupancy =
      0; ///< The share of the device's threads that such teams can fill; 0 if unknown.
  uint64_t TripCount = 0; ///< 0 if unknown.
};

struct Event {
  Kind What = Kind::Discovery;
  bool IsNowait = false;       ///< Of the construct.
  bool IsChained = false;      ///< A Launch that nobody waited for alone.
  bool IsCarried = false;      ///< A transfer that its kernel made, in no time of its own.
  bool IsStaged = false;       ///< A long transfer of pageable memory.
  bool IsCompiled = false;     ///< An ImageLoad of code that was not yet the machine's.
  bool LendsAddresses = false; ///< An EnterData with `use_device_ptr` or `use_device_addr`.
  bool HasHash = false;
  /// Counts from 0. When a thread has ended, a new one may get its number.
  uint32_t Thread = 0;
  uint32_t Queue = 0;       ///< Counts from 0 on each device. For transfers, launches and waits.
  uint64_t Id = 0;          ///< Never 0 and never repeated. Rises as one thread's events begin.
  uint64_t ConstructId = 0; ///< The Id of the construct that this is, or is a part of; else 0.

  const DeviceFacts *Device = nullptr;
  const DeviceFacts *Peer = nullptr;
  const Site *Where = nullptr;       ///< Null outside any construct or routine.
  const void *CodeAddress = nullptr; ///< Where the call into Ferry returns to.
  const Label *Name = nullptr;       ///< The item as its clause spells it. Null if unknown.
  const Label *Ranges = nullptr;     ///< What openRanges gave when its construct began.

  uintptr_t HostAddress = 0; ///< 0 for omp_target_alloc and omp_target_free.
  uintptr_t DeviceAddress = 0;
  uint64_t Bytes = 0; ///< A section with gaps counts only what moves, from its first address.
  uint64_t Hash = 0;  ///< Of the host's bytes of an Upload or Download, if it HasHash.

  Interval OnHost;
  /// By the device's clock; all 0 if it was not timed. A transfer that moved in parts starts with
  /// the first, and is as long as their sum.
  Interval OnDevice;

  LaunchFacts Launch; ///< For a Launch.
};

/// An item of a construct, or an entry of a device's mapping table.
struct Item {
  const Label *Name = nullptr;
  uintptr_t HostAddress = 0;
  uint64_t Bytes = 0;

  bool IsTo : 1 = false;
  bool IsFrom : 1 = false;
  bool IsDeleted : 1 = false;
  bool IsImplicit : 1 = false;
  bool IsPrivate : 1 = false; ///< Or a value that is passed as it is.
  bool IsLent : 1 = false;    ///< By `use_device_ptr` or `use_device_addr`.

  // Not yet known in Listing::Arguments.
  bool IsNew : 1 = false;
  bool IsPermanent : 1 = false;
  uintptr_t DeviceAddress = 0; ///< 0 if nothing is mapped for it.
  uint32_t References = 0;
  uint32_t Holds = 0;
};

enum class Listing : uint8_t {
  Arguments, ///< A construct's items, with mappers expanded, before it does anything.
  Mapped,    ///< Those that can have a mapping, once it has changed their counts.
  Table      ///< All mappings of its device, when it has ended or failed.
};

} // namespace ferry::trace

#endif // FERRY_TRACE_EVENT_H
