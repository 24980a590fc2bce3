#include "libomptarget/runtime/Runtime.h"

#include "libomptarget/image/SourceText.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/runtime/ProcessExit.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Silence.h"
#include "libomptarget/trace/Stream.h"

#include <thread>
#include <unistd.h>

extern "C" int omp_get_cancellation();

namespace ferry {

constexpr char ForkedMidWork[] =
    "this process was forked while another thread was offloading, and so can use no device; fork "
    "while no other thread offloads, or call exec in the child";
constexpr char ForkedAfterStart[] =
    "this process was forked after its parent had started the GPU, which drivers do not allow; "
    "fork before the first use of a device, or call exec in the child";

void Runtime::registerLibrary(const clang::Descriptor &Source) {
  if (WasForkedMidWork)
    return;
  const AtWork Registering;
  const LibraryRef Added = Libraries.add(Source);
  if (Outside.MoveDefaultDevice && settingsChooseDefault() && knownDevices().empty())
    anticipateDefaultDevice(*Added);
}

// libomp answers omp_get_default_device without asking, and threads inherit the answer, so it must
// be right before main. The list is not fixed yet, since more libraries may follow. The loader's
// lock may be held here, so discovery's is not taken.
void Runtime::anticipateDefaultDevice(const Library &Added) {
  const bool IsSettled = SettledFor && (demandsOf(Added) & ~*SettledFor) == 0;
  if (IsSettled || Outside.ReadPolicy() == OffloadPolicy::Disabled)
    return;
  const std::vector<LibraryRef> All = Libraries.all();
  const Discovery Found = discoverDevices(Outside.LoadPlugin, All, Outside.ReadSettings());
  uint64_t Demands = 0;
  for (const LibraryRef &Each : All)
    Demands |= demandsOf(*Each);
  const bool IsFinal = !Found.Devices.empty() && Found.Problems.empty();
  SettledFor = IsFinal ? std::optional(Demands) : std::nullopt;
  // A bad choice is reported when the program first asks for a device.
  if (auto Chosen = llvm::expectedToOptional(chooseDefaultDevice(Found.Devices)))
    moveDefaultDevice(*Chosen);
}

void Runtime::moveDefaultDevice(std::optional<int32_t> Number) {
  if (!Number)
    return;
  if (const int32_t Before = ChosenDefault.exchange(*Number); Before != *Number)
    Outside.MoveDefaultDevice(Before, *Number);
}

llvm::Error Runtime::unregisterLibrary(const clang::Descriptor &Source) {
  bool IsLeaving = !staysUntilExit(&Source);
  if (IsLeaving)
    Libraries.remove(Source);
  const DeviceList *Known = Current.load(std::memory_order_acquire);
  if (!Known)
    return llvm::Error::success();
  for (const std::unique_ptr<OffloadDevice> &Each : Known->Devices) {
    if (Known->Process != getpid() && !Each->hardware().isCpu())
      continue;
    if (llvm::Error Err = Each->finalize(Source))
      return Err;
    if (IsLeaving)
      Each->unload(Source);
  }
  return llvm::Error::success();
}

void Runtime::adaptToFork() {
  WasForkedMidWork = Activity::ofOtherThreads();
  const DeviceList *Known = Current;
  if (!Known)
    return;
  for (const std::unique_ptr<OffloadDevice> &Each : Known->Devices) {
    if (WasForkedMidWork)
      Each->disown(ForkedMidWork, /*MayFinish=*/false);
    else if (!Each->hardware().isCpu() && Each->hardware().isStarted())
      Each->disown(ForkedAfterStart, /*MayFinish=*/true);
  }
  // Exit handlers that are newer than the parent's watches may let go of their data too.
  if (!WasForkedMidWork)
    watchForExit(this);
}

void Runtime::shutOutOtherThreads() {
  silenceOtherThreads();
  IsShut = true;
  Current = nullptr;
}

llvm::ArrayRef<std::unique_ptr<OffloadDevice>> Runtime::knownDevices() const {
  const DeviceList *Known = Current.load(std::memory_order_acquire);
  // A forked child inherits the list, but the devices are still its parent's.
  if (!Known || Known->Process != getpid())
    return {};
  return Known->Devices;
}

const DeviceList &Runtime::discover() {
  while (IsShut && isSilenced())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  if (WasForkedMidWork)
    fatal(ForkedMidWork);
  const AtWork Discovering;
  // This may start libomp, which asks for the devices itself if it has an OMPT tool.
  const OffloadPolicy Policy = Outside.ReadPolicy();
  // It asks under its own lock, which each thread needs for its first question about its task.
  Outside.ReadDefaultDevice();
  if (Outside.StartTracing)
    Outside.StartTracing();
  std::lock_guard Held(DiscoveryMutex);
  uint64_t Generation = Libraries.generation();
  if (!Lists.empty() && (Lists.back().size() > 0 || Lists.back().Generation == Generation))
    return Lists.back();
  DeviceList &Fresh = Lists.emplace_back();
  Fresh.Policy = Policy;
  Fresh.Generation = Generation;
  Fresh.Process = getpid();
  if (Fresh.Policy == OffloadPolicy::Disabled)
    Fresh.WhyEmpty = "OMP_TARGET_OFFLOAD is 'disabled'";
  else
    populate(Fresh);
  // Or each library that a program without devices opens would leave a list behind.
  if (DeviceList *Before = Lists.size() > 1 ? &*std::prev(Lists.end(), 2) : nullptr;
      Before && Fresh.size() == 0 && Fresh.WhyEmpty == Before->WhyEmpty) {
    Before->Generation = Generation;
    Before->OwesNotice = Fresh.OwesNotice.load();
    Lists.pop_back();
  }
  Current.store(&Lists.back(), std::memory_order_release);
  return Lists.back();
}

void Runtime::populate(DeviceList &Into) {
  const trace::Span Finding(trace::Kind::Discovery);
  Settings Options = Outside.ReadSettings();
  Discovery Found = discoverDevices(Outside.LoadPlugin, Libraries.all(), Options);
  if (Outside.MoveDefaultDevice)
    moveDefaultDevice(orFatal(chooseDefaultDevice(Found.Devices)));
  Into.FirstDefault = plainDefaultDevice().value_or(ChosenDefault);
  abi::DeviceEnvironment Environment{.DeviceNumber = 0,
                                     .DeviceCount = static_cast<int32_t>(Found.Devices.size()),
                                     .DefaultDevice = Outside.ReadDefaultDevice(),
                                     .MaxTeams = static_cast<int32_t>(Options.NumTeams.value_or(0)),
                                     .TeamsThreadLimit =
                                         static_cast<int32_t>(Options.TeamsThreadLimit.value_or(0)),
                                     .Cancellation = omp_get_cancellation()};
  for (const DeviceOffer &Offer : Found.Devices) {
    Into.Devices.push_back(std::make_unique<OffloadDevice>(Offer, Environment, Options, Libraries));
    ++Environment.DeviceNumber;
  }

  Into.WhyEmpty = Found.WhyEmpty;
  Into.OwesNotice = Into.size() == 0 && Found.Problems.empty() &&
                    llvm::any_of(Libraries.all(), std::mem_fn(&Library::hasGpuCode));
  // Otherwise the first construct stops the program, with the same words.
  if (Into.size() > 0 || Into.Policy != OffloadPolicy::Mandatory)
    for (const std::string &Problem : Found.Problems)
      warnOnce(Problem);
}

llvm::Expected<const Kernel *> Runtime::findKernel(OffloadDevice &Target, const void *RegionId,
                                                   Workspace &Space) {
  if (uint64_t Generation = Libraries.generation(); Space.KernelsGeneration != Generation) {
    Space.Kernels.clear();
    Space.KernelsGeneration = Generation;
  }
  if (const Kernel *Known = Space.Kernels.lookup({&Target, RegionId})) [[likely]]
    return Known;
  llvm::Expected<const Kernel *> Found = Target.findKernel(RegionId);
  if (Found)
    Space.Kernels[{&Target, RegionId}] = *Found;
  return Found;
}

llvm::StringRef Runtime::kernelName(const void *RegionId) const {
  LibraryRef Code = Libraries.ownerOf(RegionId);
  return Code ? Code->Kernels.lookup(RegionId) : "";
}

std::string Runtime::describeRegion(const void *RegionId) const {
  const llvm::StringRef Name = kernelName(RegionId);
  return Name.empty() ? "a target region" : ferry::describeRegion(Name.str().c_str());
}

} // namespace ferry
