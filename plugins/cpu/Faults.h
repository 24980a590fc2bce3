/// \file
/// Turns a kernel's crash into a lost device, and leaves the host's crashes to the host.
///
/// A thread that faults cannot be resumed or unwound, because its team waits for it inside libomp.
/// It records the cause, wakes whoever waits, and sleeps until the process ends.
#ifndef FERRY_PLUGINS_CPU_FAULTS_H
#define FERRY_PLUGINS_CPU_FAULTS_H

#include "ferry/plugin.h"

#include <atomic>
#include <cstdint>

namespace ferry::plugins::cpu {

/// Changes whenever a queue finishes a step or a device is lost.
extern std::atomic<uint32_t> Progress;
void announceProgress();

/// Whether a device has been lost, and why. Once it has, the object must never be destroyed.
class Health {
public:
  Health() = default;
  explicit Health(unsigned GraceSeconds) : GraceSeconds(GraceSeconds) {}

  bool isLost() const { return State == Lost; }
  /// FERRY_OK, or FERRY_KERNEL_FAULT with the cause.
  ferry_status status() const;
  /// Ends the calling thread's part in a kernel. The first cause is kept. Safe in a signal handler.
  [[noreturn]] void abandon(const char *Why);
  /// Loses this device for the reason that Other was lost.
  void follow(const Health &Other);

private:
  bool record(const char *Why);

  /// How long the program has, after a fault, to report it and end before the plugin does.
  unsigned GraceSeconds = 10;
  enum Stage { Healthy, Recording, Lost };
  std::atomic<Stage> State = Healthy;
  mutable std::atomic<bool> WasReported = false;
  char Cause[768] = {};
};

/// While any exists, fault signals come to the plugin, which passes on those of host code.
class FaultWatch {
public:
  FaultWatch();
  ~FaultWatch();
  FaultWatch(const FaultWatch &) = delete;
  FaultWatch &operator=(const FaultWatch &) = delete;
};

/// Marks the calling thread as running code of Device, and gives it a stack for signal handlers.
class KernelScope {
public:
  explicit KernelScope(Health *Device);
  ~KernelScope();
  KernelScope(const KernelScope &) = delete;
  KernelScope &operator=(const KernelScope &) = delete;

private:
  Health *Outer;
};

/// The device whose code the calling thread runs, or null in host code.
Health *currentDevice();

/// Declares that [Begin, End) is code of Device. This finds the owner of a task that libomp runs
/// at the end of a parallel region, outside any KernelScope.
class CodeRange {
public:
  CodeRange(uintptr_t Begin, uintptr_t End, Health &Device);
  ~CodeRange();
  CodeRange(const CodeRange &) = delete;
  CodeRange &operator=(const CodeRange &) = delete;

  struct Entry;

private:
  Entry *Slot;
};

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_FAULTS_H
