/// \file
/// Immediate command lists. Each has a thread, which runs the newest command that events and
/// barriers allow: a list promises no order of its own, and relying on one must show.
#include "test/level_zero/driver/Events.h"
#include "test/level_zero/driver/Memory.h"
#include "test/level_zero/driver/Modules.h"

#include <algorithm>
#include <functional>
#include <list>
#include <thread>

using namespace ferry::test::ze;

namespace {

struct Command {
  /// Returns what a kernel printed. Empty for a barrier.
  std::function<std::string()> Work;
  ze_event_handle_t Done = nullptr;
  std::vector<ze_event_handle_t> Awaited;

  bool isBarrier() const { return !Work; }
};

} // namespace

struct _ze_command_list_handle_t {
  _ze_command_list_handle_t(ze_device_handle_t Device, uint32_t Group)
      : Device(Device), Group(Group), Engine([this] { run(); }) {}

  ~_ze_command_list_handle_t() {
    {
      std::lock_guard Guard(schedule().Lock);
      require(Pending.empty() || IsLost, "a list was destroyed while it had work");
      IsClosing = true;
    }
    schedule().Changed.notify_all();
    Engine.join();
  }

  ze_result_t append(std::function<std::string()> Work, ze_event_handle_t Done, uint32_t Count,
                     ze_event_handle_t *Awaited) {
    std::lock_guard Guard(schedule().Lock);
    if (IsLost)
      return ZE_RESULT_ERROR_DEVICE_LOST;
    if (Done) {
      require(!Done->IsPromised, "an event is signalled twice without a reset");
      Done->IsPromised = true;
    }
    Pending.push_back({std::move(Work), Done, {Awaited, Awaited + Count}});
    countUses(Pending.back(), 1);
    schedule().Changed.notify_all();
    return ZE_RESULT_SUCCESS;
  }

  _ze_device_handle_t *const Device;
  const uint32_t Group;

private:
  using Position = std::list<Command>::iterator;

  void countUses(const Command &User, int Change) const {
    auto Count = [&](ze_event_handle_t Event) {
      require(deviceOf(Event) == Device, "an event is not visible to the list's device");
      require(Event->IsPromised, "a command waits for an event that nothing signals");
      Event->Users += Change;
    };
    std::ranges::for_each(User.Awaited, Count);
    if (User.Done)
      Count(User.Done);
  }

  Position choose() {
    auto Chosen = Pending.end();
    for (auto Each = Pending.begin(); Each != Pending.end(); ++Each) {
      bool FollowsAll = Each->isBarrier() && Each->Awaited.empty();
      if (FollowsAll ? Each == Pending.begin()
                     : std::ranges::all_of(Each->Awaited, &_ze_event_handle_t::IsSignalled))
        Chosen = Each;
      if (Each->isBarrier())
        break;
    }
    return Chosen;
  }

  void execute(Position Next, std::unique_lock<std::mutex> &Guard) {
    constexpr uint64_t Period = uint64_t{1} << KernelTimestampBits;
    Guard.unlock();
    uint64_t Began = ticks();
    std::string Output = Next->isBarrier() ? "" : Next->Work();
    Guard.lock();
    if (IsLost)
      return;
    if (Next->Done) {
      Next->Done->Times = {Began % Period, ticks() % Period};
      Next->Done->Output = std::move(Output);
      Next->Done->IsSignalled = true;
    }
    countUses(*Next, -1);
    Pending.erase(Next);
    schedule().Changed.notify_all();
  }

  void run() {
    std::unique_lock Guard(schedule().Lock);
    while (!IsClosing) {
      if (auto Next = IsLost ? Pending.end() : choose(); Next != Pending.end())
        execute(Next, Guard);
      else
        schedule().Changed.wait(Guard);
    }
  }

  std::list<Command> Pending;
  bool IsClosing = false;
  std::thread Engine;
};

namespace ferry::test::ze {
namespace {

bool isOnDevice(Place Where) { return Where == Place::Device || Where == Place::Executor; }

ze_result_t createList(ze_context_handle_t, ze_device_handle_t Device,
                       const ze_command_queue_desc_t *Wanted, ze_command_list_handle_t *Out) {
  if (Wanted->ordinal > (model().HasCopyEngine ? CopyGroup : ComputeGroup) || Wanted->index != 0)
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *Out = new _ze_command_list_handle_t(Device, Wanted->ordinal);
  return ZE_RESULT_SUCCESS;
}

ze_result_t resetList(ze_command_list_handle_t) { return ZE_RESULT_SUCCESS; }

ze_result_t appendBarrier(ze_command_list_handle_t List, auto... Events) {
  return List->append({}, Events...);
}

/// Stricter than Intel's driver: a copy from host to host means that an address was mistaken.
ze_result_t appendCopy(ze_command_list_handle_t List, void *Destination, const void *Source,
                       size_t Size, auto... Events) {
  Place To = locate(List->Device, Destination, Size).Where;
  Place From = locate(List->Device, Source, Size).Where;
  if (To == Place::Invalid || From == Place::Invalid ||
      (!isOnDevice(To) && !isOnDevice(From) && (To == Place::Pageable || From == Place::Pageable)))
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  auto Copy = [=] {
    Location Into = locate(List->Device, Destination, Size);
    Location OutOf = locate(List->Device, Source, Size);
    require(Into.Where == To && OutOf.Where == From, "a block was freed before its copy ran");
    if (From == Place::Executor)
      Into.write(OutOf.read(Size));
    else
      Into.write({OutOf.Address, Size});
    return std::string();
  };
  return List->append(Copy, Events...);
}

ze_result_t appendFill(ze_command_list_handle_t List, void *Destination, const void *Pattern,
                       size_t PatternSize, size_t Size, auto... Events) {
  Location Into = locate(List->Device, Destination, Size);
  if (PatternSize != 1)
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  if (Into.Where == Place::Pageable || Into.Where == Place::Invalid)
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  auto Fill = [=, Byte = *static_cast<const char *>(Pattern)] {
    if (Into.Where == Place::Executor)
      Into.write(std::string(Size, Byte));
    else
      std::memset(Into.Address, Byte, Size);
    return std::string();
  };
  return List->append(Fill, Events...);
}

ze_result_t appendLaunch(ze_command_list_handle_t List, ze_kernel_handle_t Kernel,
                         const ze_group_count_t *Groups, auto... Events) {
  require(List->Group == ComputeGroup, "a kernel was appended to a copy engine's list");
  auto Launch = [Fields = describeLaunch(Kernel, List->Device, *Groups)] {
    std::this_thread::sleep_for(
        std::chrono::milliseconds(std::stoi(variable("ZE_TEST_KERNEL_MS", "0"))));
    if (!hasExecutor())
      return std::string();
    Reply Answer = askExecutor(Request::Launch, Fields);
    require(IsLost || Answer.Error.empty(), Answer.Error.c_str());
    return IsLost ? "" : Answer.Fields[0];
  };
  return List->append(Launch, Events...);
}

} // namespace

void addCommands(ze_dditable_t &Tables) {
  ZE_ENTRY(CommandList, CreateImmediate, createList);
  ZE_ENTRY(CommandList, Destroy, destroy);
  ZE_ENTRY(CommandList, Reset, resetList);
  ZE_ENTRY(CommandList, AppendBarrier, appendBarrier);
  ZE_ENTRY(CommandList, AppendMemoryCopy, appendCopy);
  ZE_ENTRY(CommandList, AppendMemoryFill, appendFill);
  ZE_ENTRY(CommandList, AppendLaunchKernel, appendLaunch);
}

} // namespace ferry::test::ze
