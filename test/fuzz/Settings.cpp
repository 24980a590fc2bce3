/// \file
/// Reads the input as an environment, with a NAME=VALUE on each line, and gives the first value to
/// every setting. A value is taken or warned of, and its case and outer spaces change nothing.
#include "base/DiskCache.h"
#include "base/OneApiSelector.h"
#include "libomptarget/runtime/DeviceChoice.h"
#include "libomptarget/runtime/DeviceTraits.h"
#include "libomptarget/support/Rank.h"
#include "libomptarget/support/SettingKinds.h"
#include "test/fuzz/Target.h"

#include "llvm/ADT/StringExtras.h"

#include <set>
#include <unistd.h>

namespace ferry::test {
namespace {

using llvm::StringRef;

ferry_status identify(int32_t Index, char *Name, size_t Size) {
  std::snprintf(Name, Size, "GPU-%d", Index);
  return FERRY_OK;
}

Plugin pluginCalled(const char *Name, ferry_plugin &Table) {
  Table.Size = sizeof Table;
  Table.Version = FERRY_PLUGIN_VERSION;
  Table.Name = Name;
  Table.identify = identify;
  return llvm::cantFail(Plugin::fromTable(Table));
}

std::vector<DeviceOffer> fourDevices() {
  static ferry_plugin Cuda, LevelZero, Cpu;
  return {{pluginCalled("CUDA", Cuda), 0, {.Kind = FERRY_DEVICE_GPU, .Architecture = "sm_80"}},
          {pluginCalled("CUDA", Cuda), 1, {.Kind = FERRY_DEVICE_GPU, .Architecture = "sm_90"}},
          {pluginCalled("LEVEL_ZERO", LevelZero), 2, {.Kind = FERRY_DEVICE_GPU, .Vendor = "Intel"}},
          {pluginCalled("CPU", Cpu), 3, {.Kind = FERRY_DEVICE_CPU}}};
}

/// The same value as another person might type it.
std::string retyped(StringRef Value) { return " " + Value.upper() + "\r"; }

std::optional<uint64_t> numberIn(const SettingInfo &Setting, const std::string &Value) {
  warnings().clear();
  const SettingValue Read = readSetting(Setting, [&](const char *) { return Value.c_str(); });
  require(warnings().size() == (!Read.Name.empty() && !Read.Number ? 1 : 0));
  require(!Read.Number || (*Read.Number >= Setting.Minimum && *Read.Number <= Setting.Maximum));
  return Read.Number;
}

std::optional<std::vector<int32_t>> devicesIn(StringRef Value) {
  const std::vector<DeviceOffer> Offers = fourDevices();
  const auto Matches = llvm::expectedToOptional(matchTraits(Value, Offers));
  if (!Matches)
    return std::nullopt;
  std::set<int32_t> Seen;
  for (const int32_t Number : Matches->Numbers)
    require(Number >= 0 && Number < std::ssize(Offers) && Seen.insert(Number).second);
  return Matches->Numbers;
}

/// What the selector says of some devices and their parts.
std::vector<bool> answersOf(const OneApiSelector &Selector) {
  static const std::vector<uint32_t> Paths[] = {{0}, {1}, {0, 1}, {1, 0, 0}};
  std::vector<bool> Answers;
  for (const StringRef Backend : {"cuda", "level_zero"})
    for (const std::vector<uint32_t> &Path : Paths) {
      Answers.push_back(Selector.selects(Backend, Path));
      require(!Answers.back() || (Selector.mayUse(Backend) && !Selector.excludes(Backend, Path)));
    }
  return Answers;
}

std::vector<bool> selectionIn(StringRef Value) {
  const auto Selector = llvm::expectedToOptional(OneApiSelector::parse(Value));
  return Selector ? answersOf(*Selector) : std::vector<bool>();
}

void giveToEverySetting(const std::string &Value) {
  const std::string Other = retyped(Value);
  for (const SettingGroup &Group : settingGroups())
    for (const SettingInfo &Setting : Group.Rows)
      require(numberIn(Setting, Value) == numberIn(Setting, Other));
  require(devicesIn(Value) == devicesIn(Other));
  require(selectionIn(Value) == selectionIn(Other));
}

void readEnvironment() {
  checkEnvironment();
  launcherRank();
  DiskCache::fromEnvironment();
  std::vector<DeviceOffer> Offers = fourDevices();
  keepAvailableDevices(Offers);
  settingsAskForCpu();
  require(plainDefaultDevice().value_or(0) >= 0);
  if (const auto Default = llvm::expectedToOptional(chooseDefaultDevice(Offers)))
    require(Default->value_or(0) >= 0 && Default->value_or(0) <= std::ssize(Offers));
}

} // namespace

void fuzz(std::string_view Input) {
  const StringRef Text = StringRef(Input).split('\0').first;
  giveToEverySetting(Text.split('\n').first.split('=').second.str());

  std::vector<std::string> Lines;
  for (const StringRef Line : llvm::split(Text, '\n'))
    Lines.push_back(Line.str());
  // setenv would keep every value for ever.
  std::vector<char *> Entries(Lines.size() + 1);
  llvm::transform(Lines, Entries.begin(), [](std::string &Line) { return Line.data(); });
  char **Inherited = std::exchange(environ, Entries.data());
  readEnvironment();
  environ = Inherited;
}

} // namespace ferry::test
