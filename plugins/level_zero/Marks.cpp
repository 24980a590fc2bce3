#include "plugins/level_zero/Marks.h"

namespace ferry::plugins::ze {

Mark::~Mark() {
  if (Shared && --Shared->Shares == 0)
    Shared->Pool->giveBack(*Shared);
}

MarkPool::~MarkPool() {
  for (size_t Index = 0; Index < Slots.size(); ++Index)
    destroyBefore(Slots[Index].Event, Blocks[Index / EventsPerBlock]);
}

ze_result_t MarkPool::take(Mark &Into) {
  Mark Fresh;
  {
    std::lock_guard Guard(Lock);
    if (Free.empty())
      if (ze_result_t Result = grow())
        return Result;
    Fresh.Shared = Free.back();
    Free.pop_back();
  }
  Fresh.Shared->Shares = 1;
  Into = std::move(Fresh);
  return ZE_RESULT_SUCCESS;
}

ze_result_t MarkPool::grow() {
  if (Slots.size() == Blocks.size() * EventsPerBlock) {
    ze_event_pool_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                                .flags = Flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                .count = EventsPerBlock};
    decltype(Blocks)::value_type Block;
    if (ze_result_t Result = create(Block, Api.zeEventPoolCreate, Context, &Wanted, 1U, &Device))
      return Result;
    Blocks.push_back(std::move(Block));
  }
  // The host, or another engine, may be the next to read what an operation wrote.
  ze_event_desc_t Wanted{.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                         .index = static_cast<uint32_t>(Slots.size() % EventsPerBlock),
                         .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                         .wait = ZE_EVENT_SCOPE_FLAG_HOST};
  decltype(Mark::Slot::Event) Event;
  if (ze_result_t Result = create(Event, Api.zeEventCreate, Blocks.back().get(), &Wanted))
    return Result;
  Free.push_back(&Slots.emplace_back(this, std::move(Event)));
  return ZE_RESULT_SUCCESS;
}

void MarkPool::giveBack(Mark::Slot &Used) {
  // An event that stays signalled would end later waits too soon.
  if (Api.zeEventHostReset(Used.Event.get()) != ZE_RESULT_SUCCESS)
    return;
  std::lock_guard Guard(Lock);
  Free.push_back(&Used);
}

} // namespace ferry::plugins::ze
