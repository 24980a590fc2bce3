/// \file
/// The driver's events, which mark the end of one operation each and are then used again.
#ifndef FERRY_PLUGINS_LEVEL_ZERO_MARKS_H
#define FERRY_PLUGINS_LEVEL_ZERO_MARKS_H

#include "plugins/level_zero/Loader.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace ferry::plugins::ze {

class MarkPool;

/// A share in an event. The last share to go resets the event and gives it back to its pool, so
/// whoever hands an event to the device keeps a share until the device has finished with it.
class Mark {
public:
  Mark() = default;
  Mark(const Mark &Other) : Shared(Other.Shared) {
    if (Shared)
      ++Shared->Shares;
  }
  Mark(Mark &&Other) noexcept : Shared(std::exchange(Other.Shared, nullptr)) {}
  Mark &operator=(Mark Other) noexcept {
    std::swap(Shared, Other.Shared);
    return *this;
  }
  ~Mark();

  /// Gives the share up without ever letting the event be used again.
  void abandon() { Shared = nullptr; }
  explicit operator bool() const { return Shared; }
  ze_event_handle_t handle() const { return Shared->Event.get(); }

private:
  friend MarkPool;

  struct Slot {
    MarkPool *Pool = nullptr;
    Owned<ze_event_handle_t, &LoaderFunctions::zeEventDestroy> Event;
    std::atomic<uint32_t> Shares = 0;
  };
  Slot *Shared = nullptr;
};

/// Grows on demand, and must outlive its marks. Any thread may use it.
class MarkPool {
public:
  /// Flags are added to ZE_EVENT_POOL_FLAG_HOST_VISIBLE.
  MarkPool(ze_context_handle_t Context, ze_device_handle_t Device, ze_event_pool_flags_t Flags)
      : Context(Context), Device(Device), Flags(Flags) {}

  ~MarkPool();

  /// Gives Into an event that is not signalled.
  ze_result_t take(Mark &Into);

private:
  friend Mark;
  static constexpr uint32_t EventsPerBlock = 256;

  ze_result_t grow();
  void giveBack(Mark::Slot &Used);

  ze_context_handle_t Context;
  ze_device_handle_t Device;
  ze_event_pool_flags_t Flags;

  std::mutex Lock; ///< Guards the rest.
  std::vector<Owned<ze_event_pool_handle_t, &LoaderFunctions::zeEventPoolDestroy>> Blocks;
  std::deque<Mark::Slot> Slots;
  std::vector<Mark::Slot *> Free;
};

} // namespace ferry::plugins::ze

#endif // FERRY_PLUGINS_LEVEL_ZERO_MARKS_H
