/// \file
/// One of OpenACC's data routines or directives, on one device. Each step is the OpenMP construct
/// that does the same. So its references are among OpenMP's, and every view of a program shows its
/// transfers.
#ifndef FERRY_LIBOMPTARGET_API_ACCCALL_H
#define FERRY_LIBOMPTARGET_API_ACCCALL_H

#include "libomptarget/api/Acc.h"
#include "libomptarget/api/AccSections.h"
#include "libomptarget/api/Constructs.h"

namespace ferry::acc {

/// Which of the two reference counts changes.
enum class Count : uint8_t { Structured, Dynamic };

class Call {
public:
  Call(const char *Name, int Queue, std::optional<int> OnDevice = std::nullopt,
       const void *CodeAddress = __builtin_return_address(0));
  /// For a directive. Site is as in abi/OpenAccAbi.h.
  static Call at(const char *Site, int Queue);

  /// Runs Step on the call's queue. The functions after `settled` are for such steps. A brief
  /// one runs at once if the queue is idle.
  void submit(const lanes::Change &Does, std::function<void(const Call &)> Step,
              bool IsBrief = false) const;
  void submit(abi::AccMove Action, Sections All) const;
  /// Without `async`, waits for all queues. Programs often leave that out, and would lose results.
  void beforeUnmapping() const;
  /// Waits for the call's queue, and for what other queues change in the table.
  const Call &settled(HostRange Range = HostRange::everything()) const;

  /// Leaves in All what exit must undo, and returns whether any of it was absent.
  bool enter(Sections &All, Count Which) const;
  void exit(Sections All, Count Which) const;
  void update(Sections All) const;
  /// Stops the program if some are absent that may not be, and empties the others that are.
  void resolve(Sections &All) const;

  /// The device's copy of a range that is wholly present, or null.
  void *find(const void *Host, size_t Bytes) const;
  void *require(const void *Host, size_t Bytes, const char *Item = nullptr) const;
  void *findHost(void *OnDevice) const;
  /// The first mapping that overlaps the range. Without bytes, that to which a pointer belongs.
  std::optional<Mapping> mappingOf(HostRange Range) const;

  void map(void *Host, void *OnDevice, size_t Bytes) const;
  void unmap(void *Host) const;
  void copy(void *To, int ToDevice, const void *From, int FromDevice, size_t Bytes) const;
  void dropAll() const;

  int device() const { return Number; }

private:
  struct Items;

  void attach(void **Pointer) const;
  void detach(void **Pointer, bool IsFinal) const;
  void addLoosePointers(const Sections &All, Items &Batch) const;
  /// Change gets OpenACC's count of the mapping and the whole dynamic count, and gives the first
  /// anew.
  void count(uintptr_t Begin, llvm::function_ref<uint32_t(uint32_t, uint32_t)> Change) const;
  bool releaseAllButOne(const Mapping &Entry, bool IsFinal) const;
  void run(Phase When, Items &Batch) const;
  [[noreturn]] void stop(llvm::Error Cause) const;

  const char *Name;
  Caller From;
  int Queue;
  int Number;
  OffloadDevice *Target;
};

} // namespace ferry::acc

#endif // FERRY_LIBOMPTARGET_API_ACCCALL_H
