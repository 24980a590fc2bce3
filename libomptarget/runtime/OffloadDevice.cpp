#include "libomptarget/runtime/OffloadDevice.h"

#include "libomptarget/runtime/LoaderLock.h"
#include "libomptarget/runtime/ProcessExit.h"
#include "libomptarget/support/Activity.h"
#include "libomptarget/trace/Stream.h"

#include <algorithm>

namespace ferry {
namespace {

/// Asks OffloadDevice::exclusively to start again.
struct LoaderLockNeeded : llvm::ErrorInfo<LoaderLockNeeded> {
  static inline char ID = 0;
  void log(llvm::raw_ostream &) const override {}
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

} // namespace

OffloadDevice::OffloadDevice(const DeviceOffer &Offer, const abi::DeviceEnvironment &Environment,
                             const Settings &Options, const Registry &Libraries)
    : Hardware(Offer.Driver, Offer.Index, Environment.DeviceNumber, Offer.Info, Options),
      Environment(Environment), Libraries(Libraries) {}

llvm::Error OffloadDevice::exclusively(llvm::function_ref<llvm::Error()> Work) {
  const AtWork Busy;
  const auto UnderMutex = [&] {
    std::lock_guard Held(Mutex);
    return Work();
  };
  return llvm::handleErrors(UnderMutex(), [&](const LoaderLockNeeded &) {
    std::optional<llvm::Error> Result;
    underLoaderLock([&] { Result.emplace(UnderMutex()); });
    return Result ? std::move(*Result) : llvm::Error::success();
  });
}

llvm::Expected<const char *> OffloadDevice::uid() {
  if (llvm::Error Err = exclusively([&] {
        return Uid.empty() ? Hardware.plugin().identify(Hardware.index()).moveInto(Uid)
                           : llvm::Error::success();
      }))
    return Err;
  return Uid.c_str();
}

void OffloadDevice::disown(const char *Why, bool MayFinish) {
  WhyDisowned = Why;
  this->MayFinish = MayFinish;
  PreparedFor = 0;
}

llvm::Error OffloadDevice::catchUp() {
  if (WhyDisowned)
    return MayFinish && isExiting() ? llvm::Error::success() : makeError(WhyDisowned);
  return exclusively([&] { return startAndAddVariables(); });
}

llvm::Error OffloadDevice::startAndAddVariables() {
  // A device that failed once is not tried again, or some of a program's data might move after all.
  if (StartFailure.empty() && !Hardware.isStarted()) {
    StartFailure = llvm::toString(Hardware.start());
    watchForExit(this);
  }
  if (!StartFailure.empty())
    return makeError(ErrorKind::Unsupported, StartFailure);

  uint64_t Generation = Libraries.generation();
  std::vector<LibraryRef> All = Libraries.all();
  if (std::ranges::any_of(All, &Library::needsUnifiedMemory))
    IsUnified = Hardware.plugin().sharesHostMemory(Hardware.index());
  for (const LibraryRef &Code : All) {
    if (Code->Variables.empty() && !isQuickToLoad(*Code))
      continue;
    llvm::Error Err = moduleFor(Code).takeError();
    if (Err && !hasKind(Err, ErrorKind::Unsupported) && !Code->Variables.empty())
      return Err;
    llvm::consumeError(std::move(Err)); // Its regions will say so, if any is run here.
  }
  PreparedFor.store(Generation, std::memory_order_release);
  return llvm::Error::success();
}

/// Such a library is loaded now, so that its first kernel takes as long as any other. The rest wait
/// for that kernel, unless they have variables.
bool OffloadDevice::isQuickToLoad(const Library &Code) const {
  return !Hardware.isCpu() && !Code.Kernels.empty() &&
         isMachineCode(
             llvm::expectedToOptional(chooseImage(Hardware.plugin(), Hardware.index(), Code))
                 .value_or(""));
}

std::list<OffloadDevice::LoadedLibrary>::iterator
OffloadDevice::findLoaded(const clang::Descriptor &Source) {
  return std::ranges::find_if(
      Loaded, [&](const LoadedLibrary &Each) { return Each.Code->Source == &Source; });
}

llvm::Expected<Module &> OffloadDevice::moduleFor(const LibraryRef &Code) {
  if (auto Known = findLoaded(*Code->Source); Known != Loaded.end())
    return *Known->Image;
  // The CPU device's images are shared objects.
  if (Hardware.isCpu() && !isUnderLoaderLock())
    return llvm::make_error<LoaderLockNeeded>();
  llvm::Expected<llvm::StringRef> Image = chooseImage(Hardware.plugin(), Hardware.index(), *Code);
  if (!Image)
    return Image.takeError();
  auto Fresh = Module::load(Hardware, *Image, Environment, Heap);
  if (!Fresh)
    return withContext(Fresh.takeError(), "cannot load the program's device code");
  if (llvm::Error Err = (*Fresh)->addFunctions(Code->IndirectFunctions))
    return withContext(std::move(Err), "cannot list the program's indirect functions");
  watchForExit(Code.get());
  LoadedLibrary &Added = Loaded.emplace_back(LoadedLibrary{Code, std::move(*Fresh)});
  if (llvm::Error Err = addVariables(Added))
    return Err;
  return *Added.Image;
}

llvm::Error OffloadDevice::addVariables(LoadedLibrary &Into) {
  const trace::Span Finding(trace::Kind::EntriesInit, Hardware.facts());
  for (const Variable &Each : Into.Code->Variables) {
    llvm::Expected<void *> OnDevice = Into.Image->findGlobal(Each.Name);
    if (!OnDevice)
      return withContext(OnDevice.takeError(),
                         llvm::Twine("cannot find the 'declare target' variable '") + Each.Name +
                             "' in the device code");
    if (isUnified() && Each.isStandIn()) {
      if (llvm::Error Err = pointAtHost(*OnDevice, Each))
        return Err;
      continue;
    }
    auto Begin = reinterpret_cast<uintptr_t>(Each.Address);
    // An inline or template variable has an entry from each file that uses it.
    if (Data.addPermanent({.Begin = Begin,
                           .End = Begin + Each.Size,
                           .Base = Begin,
                           .Device = reinterpret_cast<uintptr_t>(*OnDevice),
                           .Name = Each.Name,
                           .From = Mapping::Origin::Declared}))
      Into.Variables.push_back(Begin);
  }
  return llvm::Error::success();
}

llvm::Error OffloadDevice::pointAtHost(void *OnDevice, const Variable &StandIn) {
  llvm::Expected<Queue &> Through = Hardware.queue();
  if (!Through)
    return Through.takeError();
  if (llvm::Error Err = Through->upload(OnDevice, StandIn.Address, StandIn.Size))
    return Err;
  return Through->wait();
}

void OffloadDevice::loadAll() {
  if (llvm::errorToBool(prepare()))
    return;
  for (const LibraryRef &Code : Libraries.all())
    llvm::consumeError(exclusively([&] { return moduleFor(Code).takeError(); }));
}

llvm::Expected<const Kernel *> OffloadDevice::findKernel(const void *RegionId) {
  const Kernel *Found = nullptr;
  if (llvm::Error Err = exclusively([&]() -> llvm::Error {
        LibraryRef Code = Libraries.ownerOf(RegionId);
        if (!Code)
          return makeError(ErrorKind::Unsupported,
                           "the program has no image that holds it; compile and link all of its "
                           "files with the same Clang and the same offload targets");
        llvm::Expected<Module &> Image = moduleFor(Code);
        if (!Image)
          return Image.takeError();
        return Image->findKernel(Code->Kernels.lookup(RegionId)).moveInto(Found);
      }))
    return Err;
  return Found;
}

llvm::Error OffloadDevice::finalize(const clang::Descriptor &Source) {
  std::lock_guard Held(Mutex);
  auto Found = findLoaded(Source);
  return Found == Loaded.end() ? llvm::Error::success() : Found->Image->runDestructors();
}

void OffloadDevice::unload(const clang::Descriptor &Source) {
  std::lock_guard Held(Mutex);
  auto Found = findLoaded(Source);
  if (Found == Loaded.end())
    return;
  for (uintptr_t Begin : Found->Variables)
    Data.removePermanent(Begin, Mapping::Origin::Declared);
  stopWatchingForExit(Found->Code.get());
  Loaded.erase(Found);
}

} // namespace ferry
