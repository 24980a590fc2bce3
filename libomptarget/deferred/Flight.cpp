#include "libomptarget/deferred/Flight.h"

#include "libomptarget/process/Process.h"
#include "libomptarget/process/Tracing.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace ferry {
namespace {

/// An endless chain lands this often, which bounds the queue and lets output and faults through.
constexpr uint32_t MaxLaunches = 4096;
/// The loan is searched linearly.
constexpr size_t MaxLentItems = 128;

constinit thread_local Flight *Unclaimed = nullptr;

/// The task bodies that have been seen to offer their region to Ferry. Any other may go straight to
/// host code, as for `if(false)`, or may move data.
class OffloadingBodies {
public:
  static OffloadingBodies &get() {
    static OffloadingBodies &Only = *new OffloadingBodies;
    return Only;
  }

  bool contains(TaskRecord::Routine Body) {
    std::lock_guard Held(Mutex);
    return Known.contains(reinterpret_cast<const void *>(Body));
  }
  void insert(TaskRecord::Routine Body) {
    std::lock_guard Held(Mutex);
    Known.insert(reinterpret_cast<const void *>(Body));
  }
  void clear() {
    std::lock_guard Held(Mutex);
    Known.clear();
  }

private:
  std::mutex Mutex;
  llvm::DenseSet<const void *> Known;
};

} // namespace

Flight *Flight::claim(const clang::Location *Where) {
  if (Unclaimed)
    Unclaimed->Claimant = Where;
  return std::exchange(Unclaimed, nullptr);
}

void Flight::forgetCode() { OffloadingBodies::get().clear(); }

void Flight::run(const TargetTask &Task, int32_t Thread) {
  // Destructors are host code, which must follow the region.
  if (Task.record()->Destructors) {
    land();
    llvm::SaveAndRestore<Flight *> NoOffer(Unclaimed, nullptr);
    return Task.run(Thread);
  }
  TaskRecord::Routine Body = Task.record()->Entry;
  bool IsKnown = Body == LastOffloading || OffloadingBodies::get().contains(Body);
  if (!IsKnown || isFull())
    land();

  llvm::SaveAndRestore Offer(Unclaimed, this);
  Task.run(Thread);
  if (Unclaimed)
    return;
  LastOffloading = Body;
  if (IsKnown)
    return;
  OffloadingBodies::get().insert(Body);
  // Most faults come in a region's first run, and a device without marks names only a lone kernel.
  land();
}

bool Flight::isFull() const {
  return Launches >= MaxLaunches || Loan->Work.Items.size() > MaxLentItems;
}

void Flight::expect(const clang::Location *Where) {
  IsUnasked = true;
  Claimant = Where;
  if (isFull())
    land();
}

bool Flight::admit(OffloadDevice &Next, const Kernel &Code, Construct &Work) {
  // Such a kernel prints nothing, and its fault can be told from its neighbours'.
  constexpr uint32_t Quiet = abi::SignalsCompletion | abi::MarksItsStart;
  const bool IsFit =
      (!IsUnasked || (Code.Traits.Flags & Quiet) == Quiet) && canBorrow(Next.data().table(), Work);
  if (!IsFit || Target != &Next)
    land();
  return IsFit;
}

bool Flight::adopt(OffloadDevice &Next, Queue &On, const void *RegionId, Construct &Work) {
  if (!passLoan(Next.data().table(), Work, Loan->Work))
    return false;
  Target = &Next;
  Through = &On;
  Regions.insert(RegionId);
  Latest = Claimant;
  LatestRegion = RegionId;
  ++Launches;
  return true;
}

void Flight::land() {
  if (!Target)
    return;
  if (llvm::Error Err = trace::isOn() ? finishTraced() : finish())
    fail(Regions.size() == 1 ? Latest : nullptr,
         describe() + ", failed on device " + llvm::Twine(Target->hardware().number()),
         std::move(Err));
  Target = nullptr;
  Loan->Work.Items.clear();
  Regions.clear();
  Launches = 0;
}

llvm::Error Flight::finish() {
  if (llvm::Error Err = Through->wait())
    return Err;
  if (endLoan(Target->data().table(), Loan->Work))
    return llvm::Error::success();
  return Target->data().exitRegion(Loan->Work, *Through, {});
}

llvm::Error Flight::finishTraced() {
  trace::Event Wait = constructEvent(trace::Kind::Wait, {Latest, nullptr, true},
                                     Target->hardware().facts(), LatestRegion);
  Wait.Queue = Through->number();
  const trace::Scope Within(Wait);
  trace::begin(Wait);
  if (llvm::Error Err = Through->wait())
    return Err;
  trace::end(Wait);
  return finish();
}

std::string Flight::describe() const {
  std::string Names;
  for (const void *Each : Regions)
    Names += (Names.empty() ? "" : ", or ") + runtime().describeRegion(Each);
  return Names;
}

} // namespace ferry
