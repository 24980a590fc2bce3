#include "tools/machine/Machine.h"

#include "compiler/driver/Toolchain.h"
#include "libomptarget/runtime/DeviceChoice.h"

namespace ferry {
namespace {

llvm::Expected<Plugin> loadPlugin(llvm::StringRef Name) {
  return Plugin::loadFile((findPrefix() + "/lib/ferry/libferry-" + Name + ".so").str());
}

llvm::Expected<int32_t> findDefault(llvm::ArrayRef<DeviceOffer> Devices) {
  llvm::Expected<std::optional<int32_t>> Chosen = chooseDefaultDevice(Devices);
  if (!Chosen)
    return Chosen.takeError();
  const int32_t Number = Chosen->value_or(plainDefaultDevice().value_or(0));
  if (Number > std::ssize(Devices))
    return makeError("OMP_DEFAULT_DEVICE=" + llvm::Twine(Number) + " names no device; " +
                     describeChoices(Devices.size()));
  return Number;
}

} // namespace

Machine Machine::survey(const LibraryRef &Code) {
  const Settings &Options = settings();
  if (llvm::StringRef(textSetting("OMP_TARGET_OFFLOAD")).equals_insensitive("disabled")) {
    const std::string Why = "OMP_TARGET_OFFLOAD is 'disabled'";
    return {{.Problems = {Why}, .WhyEmpty = Why}, 0};
  }
  Machine Found{Code ? discoverDevices(loadPlugin, Code, Options)
                     : surveyDevices(loadPlugin, Options),
                std::nullopt};
  if (llvm::Error Err = findDefault(Found.Devices).moveInto(Found.DefaultDevice))
    Found.Problems.push_back(llvm::toString(std::move(Err)));
  return Found;
}

llvm::Error unexpectedArgument(llvm::StringRef Command, llvm::StringRef Argument) {
  return makeError("'ferry " + Command + "' does not take '" + Argument + "'; see 'ferry " +
                   Command + " --help'");
}

} // namespace ferry
