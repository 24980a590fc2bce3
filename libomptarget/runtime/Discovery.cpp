#include "libomptarget/runtime/Discovery.h"

#include "abi/SpirvImage.h"
#include "base/ElfView.h"
#include "base/OneApiSelector.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/support/Messages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace ferry {
namespace {

/// A bad value gets one warning, and is ignored.
OneApiSelector readSelector() {
  const std::string Text = textSetting("ONEAPI_DEVICE_SELECTOR");
  llvm::Expected<OneApiSelector> Parsed = OneApiSelector::parse(Text);
  if (Parsed)
    return std::move(*Parsed);
  warnOnce("ignoring ONEAPI_DEVICE_SELECTOR='" + Text + "': " + llvm::toString(Parsed.takeError()));
  return {};
}

void addOnce(std::vector<std::string> &Texts, std::string Text) {
  if (!llvm::is_contained(Texts, Text))
    Texts.push_back(std::move(Text));
}

llvm::Error checkRequirements(const Library &Code) {
  if (Code.Requirements & clang::ReverseOffload)
    return makeError(ErrorKind::Unsupported,
                     "the program has 'requires reverse_offload', which Ferry does not support");
  return llvm::Error::success();
}

llvm::Error checkMemory(const Plugin &Driver, int32_t Index, const Library &Code) {
  if (!Code.needsUnifiedMemory() || Driver.sharesHostMemory(Index))
    return llvm::Error::success();
  return makeError(
      ErrorKind::Unsupported,
      "the program has 'requires unified_shared_memory', but the device cannot address "
      "pageable host memory; use a system with HMM or ATS, or remove the directive "
      "and map the data");
}

/// One library's requirement binds the whole program, which may pass its pointers to the others.
llvm::Error checkRunsAny(const Plugin &Driver, int32_t Index,
                         llvm::ArrayRef<LibraryRef> Libraries) {
  for (const LibraryRef &Code : Libraries)
    if (llvm::Error Err = checkMemory(Driver, Index, *Code))
      return Err;
  std::vector<std::string> Reasons;
  for (const LibraryRef &Code : Libraries) {
    llvm::Error Err = chooseImage(Driver, Index, *Code).takeError();
    if (!hasKind(Err, ErrorKind::Unsupported))
      return Err;
    addOnce(Reasons, llvm::toString(std::move(Err)));
  }
  return makeError(ErrorKind::Unsupported, llvm::join(Reasons, "; "));
}

bool isSpirv(llvm::StringRef Image) {
  const std::optional<ElfView> File = ElfView::open(Image.data(), Image.size());
  return File && File->header().e_machine == abi::SpirvElfMachine;
}

class Discoverer {
public:
  Discoverer(const PluginLoader &Load, llvm::ArrayRef<LibraryRef> Libraries)
      : Load(Load), Libraries(Libraries) {}

  Discovery run(const Settings &Options) && {
    for (const LibraryRef &Code : Libraries)
      note(checkRequirements(*Code));
    if (Found.Problems.empty()) {
      note(withContext(offerGpus("cuda"), "cannot use this machine's NVIDIA GPUs"));
      if (needsLevelZero())
        note(withContext(offerGpus("level_zero"), "cannot use this machine's Intel GPUs"));
      note(withContext(offerCpus(Options.CpuDevices), "cannot use the CPU device"));
    }
    const bool HadDevices = !Found.Devices.empty();
    keepAvailableDevices(Found.Devices);
    if (Found.Devices.empty())
      Found.WhyEmpty = HadDevices ? "OMP_AVAILABLE_DEVICES leaves no device" : explainAbsence();
    return std::move(Found);
  }

  Discovery survey(const Settings &Options) && {
    IsSurvey = true;
    return std::move(*this).run(Options);
  }

private:
  void note(llvm::Error Err) {
    if (Err)
      addOnce(Found.Problems, llvm::toString(std::move(Err)));
  }

  llvm::Error absent(llvm::StringRef PluginName, const llvm::Twine &Why) {
    Found.Absences.push_back({PluginName.upper(), Why.str()});
    return llvm::Error::success();
  }

  /// Hardware or a plugin that is not there is no problem.
  llvm::Error absentIfNotFound(llvm::StringRef PluginName, llvm::Error Err) {
    if (!hasKind(Err, ErrorKind::NotFound))
      return Err;
    return absent(PluginName, llvm::toString(std::move(Err)));
  }

  std::string explainAbsence() const {
    if (!Found.Problems.empty())
      return llvm::join(Found.Problems, "; ");
    std::vector<std::string> Gpus;
    std::string Cpu;
    for (const Absence &Each : Found.Absences)
      if (Each.Plugin == "CPU")
        Cpu = ", and " + Each.Why;
      else
        addOnce(Gpus, Each.Why);
    return "no GPU was found (" + llvm::join(Gpus, "; ") + ")" + Cpu;
  }

  /// Intel's loader and driver take long to open, which other programs should not pay for.
  bool needsLevelZero() const {
    return Libraries.empty() || OnlyPlugin == "level_zero" ||
           llvm::any_of(Libraries,
                        [](const LibraryRef &Code) { return llvm::any_of(Code->Images, isSpirv); });
  }

  bool isRuledOut(llvm::StringRef PluginName) {
    if (OnlyPlugin.empty() || OnlyPlugin == "all" || OnlyPlugin == PluginName)
      return false;
    llvm::cantFail(absent(PluginName, "LIBOMPTARGET_PLUGIN is " + OnlyPlugin));
    return true;
  }

  llvm::Error offerGpus(llvm::StringRef PluginName) {
    constexpr llvm::StringLiteral Deselected = "ONEAPI_DEVICE_SELECTOR leaves out ";
    if (isRuledOut(PluginName))
      return llvm::Error::success();
    if (!Selector.mayUse(PluginName))
      return absent(PluginName, Deselected + PluginName);
    llvm::Expected<Plugin> Driver = Load(PluginName);
    if (!Driver)
      return absentIfNotFound(PluginName, Driver.takeError());
    int32_t Count = 0;
    if (llvm::Error Err = Driver->check((*Driver)->discover(&Count)))
      return absentIfNotFound(PluginName, std::move(Err));
    // Only the Level Zero plugin knows the tiles of its cards, so it applies the selector itself.
    std::vector<int32_t> Selected;
    for (int32_t Index = 0; Index < Count; ++Index)
      if (PluginName == "level_zero" || Selector.selects(PluginName, {uint32_t(Index)}))
        Selected.push_back(Index);
    if (Count == 0)
      return absent(PluginName, "the driver sees no GPU");
    if (Selected.empty())
      return absent(PluginName, Deselected + "all " + llvm::Twine(Count) + " of " + PluginName);
    for (const int32_t Index : Selected)
      note(offerGpu(*Driver, Index));
    return llvm::Error::success();
  }

  llvm::Error offerGpu(const Plugin &Driver, int32_t Index) {
    llvm::Expected<ferry_device_info> Info = Driver.describe(Index);
    if (!Info)
      return withContext(Info.takeError(), "cannot use GPU " + llvm::Twine(Index));
    if (!Libraries.empty())
      if (llvm::Error Err = checkRunsAny(Driver, Index, Libraries))
        return withContext(std::move(Err), llvm::Twine("cannot use the GPU ") + Info->Name + " (" +
                                               Info->Architecture + ")");
    Found.Devices.push_back({Driver, Index, *Info});
    return llvm::Error::success();
  }

  llvm::Error offerCpus(std::optional<uint64_t> Requested) {
    if (isRuledOut("cpu"))
      return llvm::Error::success();
    if (Requested == 0)
      return absent("cpu", "FERRY_CPU_DEVICES is 0");
    if (!Requested && !Found.Devices.empty() && !settingsAskForCpu())
      return absent("cpu", "a GPU takes its place; FERRY_CPU_DEVICES=N adds N CPU devices");
    if (!Requested && Libraries.empty() && !IsSurvey)
      return absent("cpu", "the program has no device code");
    llvm::Expected<Plugin> Driver = Load("cpu");
    if (!Driver)
      return Driver.takeError();
    llvm::Expected<int32_t> Most = Driver->discover();
    if (!Most)
      return Most.takeError();
    if (!Requested && !Libraries.empty())
      if (llvm::Error Err = checkRunsAny(*Driver, 0, Libraries)) {
        if (!hasKind(Err, ErrorKind::Unsupported))
          return Err;
        llvm::consumeError(std::move(Err));
        return absent("cpu", "the program has no image for the CPU device; add one with "
                             "-fopenmp-targets=x86_64-pc-linux-gnu");
      }
    auto Count = static_cast<int32_t>(std::min<uint64_t>(Requested.value_or(1), *Most));
    for (int32_t Index = 0; Index < Count; ++Index) {
      llvm::Expected<ferry_device_info> Info = Driver->describe(Index);
      if (!Info)
        return Info.takeError();
      Found.Devices.push_back({*Driver, Index, *Info});
    }
    return llvm::Error::success();
  }

  const PluginLoader &Load;
  llvm::ArrayRef<LibraryRef> Libraries;
  const std::string OnlyPlugin = textSetting("LIBOMPTARGET_PLUGIN");
  const OneApiSelector Selector = readSelector();
  bool IsSurvey = false;
  Discovery Found;
};

} // namespace

Discovery discoverDevices(const PluginLoader &Load, llvm::ArrayRef<LibraryRef> Libraries,
                          const Settings &Options) {
  return Discoverer(Load, Libraries).run(Options);
}

uint64_t demandsOf(const Library &Code) {
  constexpr uint64_t LevelZero = uint64_t{1} << 63;
  return Code.Requirements | (llvm::any_of(Code.Images, isSpirv) ? LevelZero : 0);
}

Discovery surveyDevices(const PluginLoader &Load, const Settings &Options) {
  return Discoverer(Load, {}).survey(Options);
}

llvm::Expected<llvm::StringRef> chooseImage(const Plugin &Driver, int32_t Index,
                                            const Library &Code) {
  if (llvm::Error Err = checkRequirements(Code))
    return Err;
  if (llvm::Error Err = checkMemory(Driver, Index, Code))
    return Err;
  std::optional<int32_t> BestRank;
  llvm::StringRef Best;
  std::vector<std::string> Reasons;
  for (llvm::StringRef Image : Code.Images) {
    llvm::Expected<int32_t> Rank = Driver.rateImage(Index, Image.data(), Image.size());
    if (llvm::Error Err = Rank.takeError()) {
      // A plugin that fails now may rate the image later, when its variables have been passed over.
      if (!hasKind(Err, ErrorKind::Unsupported))
        return Err;
      addOnce(Reasons, llvm::toString(std::move(Err)));
    } else if (!BestRank || *Rank > *BestRank) {
      BestRank = *Rank;
      Best = Image;
    }
  }
  if (BestRank)
    return Best;
  return makeError(ErrorKind::Unsupported,
                   "the program has no image for it: " + llvm::join(Reasons, "; "));
}

} // namespace ferry
