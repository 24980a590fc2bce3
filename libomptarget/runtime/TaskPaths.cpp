#include "libomptarget/runtime/TaskPaths.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace ferry {
namespace {

/// Bounds a path's addresses and distinct tasks, which are searched linearly.
constexpr size_t MaxPathEntries = 64;
constexpr size_t MaxFans = 16;

/// Tasks with `inoutset` need not run in order, and so form no path.
bool isOrdinary(const Dependence &Item) {
  return Item.Address != 0 && !Item.isAllMemory() && Item.Kind <= Dependence::InOut;
}

bool conflict(Dependences Earlier, Dependences Later) {
  for (const Dependence &Old : Earlier)
    for (const Dependence &New : Later)
      if (New.isAllMemory() || (Old.Address == New.Address && (Old.writes() || New.writes())))
        return true;
  return false;
}

bool covers(Dependences Set, Dependences Needs) {
  return llvm::all_of(Needs, [&](const Dependence &Need) {
    return llvm::any_of(Set, [&](const Dependence &Held) {
      return Held.Address == Need.Address && (Held.writes() || !Need.writes());
    });
  });
}

void unite(llvm::SmallVectorImpl<Dependence> &Set, Dependences Needs) {
  for (const Dependence &Need : Needs) {
    auto *Held = std::ranges::find(Set, Need.Address, &Dependence::Address);
    if (Held == Set.end())
      Set.push_back(Need);
    else if (Need.writes())
      Held->Kind = Dependence::InOut;
  }
}

size_t hashOf(Dependences Needs) {
  size_t Sum = 0;
  for (const Dependence &Need : Needs)
    Sum += llvm::hash_value(Need.Address * uint64_t{2} + Need.writes());
  return Sum;
}

} // namespace

bool TaskPaths::Path::continuesWith(const TaskOrigin &From, Dependences Needs) const {
  return Origin == From && conflict(Last, Needs) && All.size() <= MaxPathEntries &&
         Seen.size() <= MaxPathEntries;
}

void TaskPaths::Path::clear() {
  All.clear();
  Last.clear();
  Carried.clear();
  Seen.clear();
  Latest.reset();
  LastUse = 0;
}

TaskPaths::Path &TaskPaths::pathFor(const TaskOrigin &Origin, Dependences Needs) {
  Path *Chosen = nullptr;
  for (Path &Each : Paths) {
    if (!conflict(Each.All, Needs))
      continue;
    if (!Chosen && Each.continuesWith(Origin, Needs))
      Chosen = &Each;
    else
      Each.clear();
  }
  if (!Chosen) {
    Chosen = &*std::ranges::min_element(Paths, {}, &Path::LastUse);
    Chosen->clear();
    Chosen->Origin = Origin;
  }
  Chosen->LastUse = ++Uses;
  return *Chosen;
}

TaskPaths::Advice TaskPaths::add(const TaskOrigin &Origin, Dependences Needs) {
  if (Needs.size() > MaxPathEntries || !llvm::all_of(Needs, isOrdinary)) {
    cut(Needs);
    return {.Carried = Needs};
  }
  Path &On = pathFor(Origin, Needs);
  On.Last.assign(Needs.begin(), Needs.end());
  unite(On.All, Needs);
  if (size_t Hash = hashOf(Needs); !llvm::is_contained(On.Seen, Hash)) {
    On.Seen.push_back(Hash);
    On.Carried = On.Last;
    return {.Latest = &On.Latest, .Carried = On.Carried};
  }
  bool MayJoin = covers(On.Carried, Needs);
  if (!MayJoin)
    On.Carried = On.All;
  return {&On.Latest, MayJoin, On.Carried};
}

TaskPaths::Advice TaskPaths::addIndependent(const TaskOrigin &Origin, const void *Body,
                                            int64_t Device) {
  Fan *Found = llvm::find_if(Fans, [&](const Fan &Each) {
    return Each.Body == Body && Each.Device == Device && Each.Origin == Origin;
  });
  if (Found == Fans.end()) {
    if (Fans.size() == MaxFans)
      Fans.erase(Fans.begin());
    Found = &Fans.emplace_back(Fan{.Origin = Origin, .Body = Body, .Device = Device});
  }
  std::shared_ptr<Chain> &Next = Found->Chains[Found->Dealt % FanWidth];
  return {.Latest = &Next, .MayJoin = Found->Dealt++ >= FanWidth};
}

void TaskPaths::cut(Dependences Needs) {
  for (Path &Each : Paths)
    if (conflict(Each.All, Needs))
      Each.clear();
}

void TaskPaths::cutAll() {
  Fans.clear();
  for (Path &Each : Paths)
    if (!Each.All.empty())
      Each.clear();
}

} // namespace ferry
