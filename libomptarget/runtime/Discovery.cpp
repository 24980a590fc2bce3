#include "libomptarget/runtime/Discovery.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace ferry {
namespace {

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
    if (!Err)
      return llvm::Error::success();
    addOnce(Reasons, llvm::toString(std::move(Err)));
  }
  return makeError(ErrorKind::Unsupported, llvm::join(Reasons, "; "));
}

class Discoverer {
public:
  Discoverer(const PluginLoader &Load, llvm::ArrayRef<LibraryRef> Libraries)
      : Load(Load), Libraries(Libraries) {}

  Discovery run(const Settings &Options) && {
    for (const LibraryRef &Code : Libraries)
      note(checkRequirements(*Code));
    if (!Found.Problems.empty())
      return std::move(Found);
    note(withContext(offerGpus("cuda"), "cannot use this machine's NVIDIA GPUs"));
    note(withContext(offerCpus(Options.CpuDevices), "cannot use the CPU device"));
    return std::move(Found);
  }

private:
  void note(llvm::Error Err) {
    if (Err)
      addOnce(Found.Problems, llvm::toString(std::move(Err)));
  }

  llvm::Error offerGpus(llvm::StringRef PluginName) {
    llvm::Expected<Plugin> Driver = Load(PluginName);
    if (llvm::Error Err = Driver.takeError()) {
      if (!hasKind(Err, ErrorKind::NotFound))
        return Err;
      llvm::consumeError(std::move(Err)); // Ferry was built without this plugin.
      return llvm::Error::success();
    }
    llvm::Expected<int32_t> Count = Driver->discover();
    if (!Count)
      return Count.takeError();
    for (int32_t Index = 0; Index < *Count; ++Index)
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
    if (Requested ? *Requested == 0 : !Found.Devices.empty() || Libraries.empty())
      return llvm::Error::success();
    llvm::Expected<Plugin> Driver = Load("cpu");
    if (!Driver)
      return Driver.takeError();
    llvm::Expected<int32_t> Most = Driver->discover();
    if (!Most)
      return Most.takeError();
    if (!Requested && llvm::errorToBool(checkRunsAny(*Driver, 0, Libraries)))
      return llvm::Error::success();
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
  Discovery Found;
};

} // namespace

Discovery discoverDevices(const PluginLoader &Load, llvm::ArrayRef<LibraryRef> Libraries,
                          const Settings &Options) {
  return Discoverer(Load, Libraries).run(Options);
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
    if (!Rank) {
      addOnce(Reasons, llvm::toString(Rank.takeError()));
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
