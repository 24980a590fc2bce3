/// \file
/// The table through which the host library drives one kind of device.
///
/// A plugin is a shared object in lib/ferry that exports `ferry_get_plugin`. It loads, allocates,
/// copies and launches, and holds no OpenMP logic.
///
/// Compatibility: the table and the structs that start with `Size` grow only at the end. Any other
/// change raises FERRY_PLUGIN_VERSION, and the host library refuses a version that it does not
/// know.
///
/// Threads: any function may be called from any thread, with no per-thread set-up. Calls on one
/// queue are never concurrent, except that events may be waited on at any time.
#ifndef FERRY_PLUGIN_H
#define FERRY_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FERRY_PLUGIN_VERSION 1

/// After any status but FERRY_OK and FERRY_PENDING, `lastError` explains.
typedef enum ferry_status {
  FERRY_OK = 0,
  FERRY_PENDING,       ///< Only from `poll`: work is still running.
  FERRY_OUT_OF_MEMORY, ///< The device is unharmed, and a smaller request may succeed.
  FERRY_NOT_FOUND,     ///< No such symbol; from `discover`, no such hardware or driver.
  FERRY_UNSUPPORTED,   ///< This device, driver or plugin cannot do it.
  FERRY_KERNEL_FAULT,  ///< A kernel crashed, trapped or failed an assert. The device is lost.
  FERRY_FAILED         ///< Anything else.
} ferry_status;

typedef struct ferry_device ferry_device;
typedef struct ferry_module ferry_module;
typedef struct ferry_kernel ferry_kernel; ///< Lives as long as its module.
typedef struct ferry_queue ferry_queue;   ///< Runs its work in order.
typedef struct ferry_event ferry_event;
typedef struct ferry_timer ferry_timer; ///< Times one operation by the device's clock.

typedef enum ferry_device_kind {
  FERRY_DEVICE_GPU, ///< Kernels run on a grid, with Ferry's device runtime.
  FERRY_DEVICE_CPU  ///< Kernels are plain functions that start their own teams.
} ferry_device_kind;

typedef enum ferry_memory_kind {
  FERRY_MEMORY_DEVICE,
  FERRY_MEMORY_PINNED, ///< Host memory that kernels can address too, by the same pointer.
  FERRY_MEMORY_MANAGED,
  /// Device memory that the driver keeps once it is released, but yields to any other allocation of
  /// the process. It cannot be shared with other processes. Only for a plugin that has `trim`.
  FERRY_MEMORY_YIELDING
} ferry_memory_kind;

typedef enum ferry_direction {
  FERRY_TO_DEVICE,
  FERRY_TO_HOST,
  FERRY_WITHIN_DEVICE
} ferry_direction;

/// The caller sets Size; the plugin fills the rest.
typedef struct ferry_device_info {
  size_t Size;
  ferry_device_kind Kind;
  char Name[128];
  char Architecture[32]; ///< As the compiler spells it, such as "sm_90".
  uint64_t MemoryBytes;
  uint32_t Multiprocessors;
  uint32_t WarpSize;
  uint32_t MaxThreadsPerTeam;
  uint32_t MaxTeams;
  uint32_t CoresPerMultiprocessor; ///< 0 if unknown.
  char Vendor[32];                 ///< As OpenMP's `vendor` trait spells it, such as "nvidia".
  char DriverVersion[32];
  char CompileFlags[96]; ///< What to give ferry-cc to build for this device.
  /// Whether the host may touch managed memory only after `wait`, even if it knows a kernel's end.
  uint32_t NeedsWaits;
} ferry_device_info;

/// The caller sets Size; the plugin fills the rest, with 0 for what it cannot tell.
typedef struct ferry_kernel_info {
  size_t Size;
  uint32_t Registers;   ///< Of each thread.
  uint32_t LocalBytes;  ///< Each thread's stack and spills.
  uint32_t SharedBytes; ///< Static team-shared memory.
  uint32_t MaxThreadsPerMultiprocessor;
} ferry_kernel_info;

typedef struct ferry_launch {
  size_t Size;
  uint32_t Teams[3];
  uint32_t Threads[3];
  uint32_t SharedBytes; ///< Dynamic team-shared memory.
  uint32_t ArgumentCount;
  void **Arguments; ///< The address of each argument's value; read before `launch` returns.
  const uint32_t *ArgumentSizes;
  int32_t DeviceNumber;   ///< What omp_get_device_num answers inside a CPU kernel.
  uint32_t MayStartEarly; ///< Not 0 if the kernel itself waits for the queue's earlier kernel.
} ferry_launch;

/// What lies behind a queue, for a program that calls the vendor's libraries itself. The caller
/// sets Size; the plugin fills the rest. Ids and names are from OpenMP's Additional Definitions.
typedef struct ferry_native_handles {
  size_t Size;
  int32_t RuntimeId;
  int32_t VendorId;
  const char *RuntimeName;
  const char *VendorName;
  int32_t Device; ///< As that runtime numbers it.
  void *Context;
  void *Queue;
  const char *ContextType; ///< As C spells it, like QueueType.
  const char *QueueType;
  /// For a runtime that names these by handles. A null DeviceHandle leaves Device to stand for it.
  void *Platform;
  void *DeviceHandle;
  const char *PlatformType;
  const char *DeviceType;
} ferry_native_handles;

typedef struct ferry_plugin {
  size_t Size;
  uint32_t Version;
  const char *Name; ///< In capitals: "CUDA", "LEVEL_ZERO", "CPU".

  /// The cause of this thread's latest failure, valid until its next call.
  const char *(*lastError)(void);

  /// Opens the driver and counts its devices, starting none. No driver call precedes this one.
  /// FERRY_NOT_FOUND means that the machine has no such hardware, which is not worth a message.
  /// A plugin that can open any number of devices, as the CPU's can, reports INT32_MAX.
  ferry_status (*discover)(int32_t *Count);
  ferry_status (*describe)(int32_t Index, ferry_device_info *Info);
  /// Says, without starting the device, whether it can run Image. Among images that it can, the
  /// highest Rank is best. FERRY_UNSUPPORTED comes with the reason. LLVM bitcode is rated
  /// too, but the host library compiles it before `loadImage`.
  ferry_status (*rateImage)(int32_t Index, const void *Image, size_t Size, int32_t *Rank);

  /// Starts a device. Different devices start in parallel.
  ferry_status (*openDevice)(int32_t Index, ferry_device **Device);
  /// Everything made from Device must have been released.
  ferry_status (*closeDevice)(ferry_device *Device);

  /// Each load has its own copy of the image's globals. Image outlives the module.
  ferry_status (*loadImage)(ferry_device *Device, const void *Image, size_t Size,
                            ferry_module **Module);
  ferry_status (*unloadImage)(ferry_module *Module);
  /// Size may be null.
  ferry_status (*findGlobal)(ferry_module *Module, const char *Name, void **Address, size_t *Size);
  ferry_status (*findKernel)(ferry_module *Module, const char *Name, ferry_kernel **Kernel);
  /// The largest team that Kernel's registers and launch bounds allow.
  ferry_status (*maxThreads)(ferry_kernel *Kernel, uint32_t *Threads);
  /// How many teams of this size the whole device runs at once. Slow: cache the answer.
  ferry_status (*residentTeams)(ferry_kernel *Kernel, uint32_t Threads, uint32_t SharedBytes,
                                uint32_t *Teams);

  /// The memory is aligned to 256 bytes.
  ferry_status (*allocate)(ferry_device *Device, ferry_memory_kind Kind, size_t Size,
                           void **Address);
  /// May wait for the whole device.
  ferry_status (*release)(ferry_device *Device, ferry_memory_kind Kind, void *Address);
  /// Locks whole pages of the program's own memory, for all of this plugin's devices, so that
  /// copies need no staging. FERRY_UNSUPPORTED where that would gain nothing.
  ferry_status (*pin)(ferry_device *Device, void *Address, size_t Size);
  ferry_status (*unpin)(ferry_device *Device, void *Address);

  ferry_status (*createQueue)(ferry_device *Device, ferry_queue **Queue);
  ferry_status (*destroyQueue)(ferry_queue *Queue);
  /// Queues a copy. Both ranges stay valid, and the source unchanged, until it has been waited for.
  ferry_status (*copy)(ferry_queue *Queue, ferry_direction Direction, void *Destination,
                       const void *Source, size_t Size);
  /// Queues the filling of device memory with one byte.
  ferry_status (*fill)(ferry_queue *Queue, void *Destination, uint8_t Byte, size_t Size);
  ferry_status (*launch)(ferry_queue *Queue, ferry_kernel *Kernel, const ferry_launch *Launch);
  /// Returns when the queue is empty and its kernels' printf output is out, or on a fault.
  ferry_status (*wait)(ferry_queue *Queue);
  /// FERRY_PENDING instead of blocking; otherwise as `wait`.
  ferry_status (*poll)(ferry_queue *Queue);

  ferry_status (*createEvent)(ferry_device *Device, ferry_event **Event);
  ferry_status (*destroyEvent)(ferry_event *Event);
  /// Makes Event stand for all that Queue holds now.
  ferry_status (*recordEvent)(ferry_queue *Queue, ferry_event *Event);
  /// Holds back later work on Queue until what Event stands for now is done. Does not block.
  ferry_status (*queueAfter)(ferry_queue *Queue, ferry_event *Event);
  ferry_status (*waitEvent)(ferry_event *Event);

  /// Gives each thread of later kernels a stack of at least Bytes. Call it before creating queues.
  /// On the CPU it is only for a kernel's initial thread: OMP_STACKSIZE governs the others.
  ferry_status (*setStackSize)(ferry_device *Device, size_t Bytes);
  /// Whether the whole range lies in one block of host memory that the driver has pinned, for Ferry
  /// or for the program. May be null.
  int (*isPinned)(ferry_device *Device, const void *Address, size_t Size);

  /// Writes a name that this device has in every process, and no other device of the machine has.
  ferry_status (*identify)(int32_t Index, char *Name, size_t Size);
  /// Whether kernels can use any memory of the process by the host's pointers. Null means no.
  int (*sharesHostMemory)(int32_t Index);
  /// Whether the whole range lies in one block of the driver's that this device's kernels can use
  /// by these addresses. Null means no.
  int (*canAddress)(ferry_device *Device, const void *Address, size_t Size);
  /// Lets Device's FERRY_WITHIN_DEVICE copies read the memory of Peer, another device of this
  /// plugin, if the hardware allows. Returns whether they may. Cheap when repeated. Null means no.
  int (*reachPeer)(ferry_device *Device, ferry_device *Peer);
  /// Lets the program add work of its own to Queue, which `wait` and `poll` cover from then on.
  /// If Handles->Queue is set, that is one of the program's, which an unused Queue may take in
  /// place of its own. Null if the device has no runtime but Ferry.
  ferry_status (*exposeQueue)(ferry_queue *Queue, ferry_native_handles *Handles);

  /// Null if the device has no such figures.
  ferry_status (*describeKernel)(ferry_kernel *Kernel, ferry_kernel_info *Info);
  /// The four timer functions are all null if the device has no clock.
  ferry_status (*createTimer)(ferry_device *Device, ferry_timer **Timer);
  ferry_status (*destroyTimer)(ferry_timer *Timer);
  /// Makes Timer time the next copy, fill or launch on Queue. Timer is new, or has been read. If
  /// that operation fails, the queue forgets Timer all the same.
  ferry_status (*timeNext)(ferry_queue *Queue, ferry_timer *Timer);
  /// When the operation began and ended, in nanoseconds. Their difference comes from the device's
  /// clock, and their origin is as near to CLOCK_MONOTONIC's as the plugin can put it.
  /// FERRY_PENDING until the operation has ended. May be called while the queue is in use.
  ferry_status (*readTimer)(ferry_timer *Timer, uint64_t *Begin, uint64_t *End);

  /// Sizes the driver's own heap, which serves malloc in images that lack Ferry's device runtime.
  /// Call it before their first launch. Null if the driver has none.
  ferry_status (*setHeapSize)(ferry_device *Device, size_t Bytes);

  /// Fails if the program has destroyed what Device held, its pinned memory included, through the
  /// vendor's own runtime. Cheap. Null if it cannot.
  ferry_status (*checkDevice)(ferry_device *Device);

  /// What no process has taken of the device's memory. Null if the driver does not tell.
  ferry_status (*freeMemory)(ferry_device *Device, size_t *Bytes);

  /// Frees what the driver has kept of FERRY_MEMORY_YIELDING. Null if there is no such memory.
  ferry_status (*trim)(ferry_device *Device);
} ferry_plugin;

/// The one symbol that a plugin exports. The table is never freed.
__attribute__((visibility("default"))) const ferry_plugin *ferry_get_plugin(void);

#ifdef __cplusplus
}
#endif

#endif // FERRY_PLUGIN_H
