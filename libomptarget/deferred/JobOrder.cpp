#include "libomptarget/deferred/JobOrder.h"

#include "llvm/ADT/STLExtras.h"

namespace ferry {
namespace {

constexpr size_t SpareEntries = 64;

} // namespace

JobOrder::Addresses JobOrder::addressesOf(Dependences Needs) {
  Addresses All;
  for (const Dependence &Each : Needs)
    Each.isAllMemory() ? All.set() : All.set(static_cast<uintptr_t>(Each.Address) % All.size());
  return All;
}

void JobOrder::addHostTask(const void *Parent, Dependences Needs) {
  HostTasks[Parent] |= addressesOf(Needs);
}

void JobOrder::add(const std::shared_ptr<Job> &Next, const void *Parent, Dependences Needs,
                   bool KnowsSiblings) {
  if (Needs.empty())
    return Next->start();
  if (llvm::any_of(Needs, std::mem_fn(&Dependence::isAllMemory)))
    return addHostTask(Parent, Needs);

  llvm::SmallVector<std::shared_ptr<Job>> Earlier;
  for (const Dependence &Need : Needs) {
    Users &Known = Jobs[Need.Address];
    if (Known.Writer)
      Earlier.push_back(Known.Writer);
    if (Need.writes()) {
      llvm::append_range(Earlier, Known.Readers);
      Known = {.Writer = Next};
    } else {
      Known.Readers.push_back(Next);
    }
  }
  llvm::erase(Earlier, Next);
  if (KnowsSiblings && (HostTasks.lookup(Parent) & addressesOf(Needs)).none())
    Next->startAfter(Earlier);
  Entries += Needs.size();
  if (Entries > 2 * EntriesAtLastDrop + SpareEntries)
    dropFinished();
}

void JobOrder::dropFinished() {
  Entries = 0;
  for (auto Place = Jobs.begin(); Place != Jobs.end();) {
    Users &Known = Place->second;
    std::erase_if(Known.Readers, std::mem_fn(&Job::isDone));
    const size_t Left = Known.Readers.size() + (Known.Writer && !Known.Writer->isDone());
    Entries += Left;
    Place = Left ? std::next(Place) : Jobs.erase(Place);
  }
  EntriesAtLastDrop = Entries;
}

} // namespace ferry
