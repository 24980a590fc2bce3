#include "libomptarget/runtime/DeviceChoice.h"

#include "libomptarget/runtime/DeviceTraits.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Rank.h"

#include "llvm/ADT/StringExtras.h"

namespace ferry {
namespace {

using Choice = llvm::Expected<std::optional<int32_t>>;

std::optional<DeviceType> chosenType() {
  if (const std::optional<uint64_t> Place = numberSetting("ACC_DEVICE_TYPE"))
    return static_cast<DeviceType>(*Place);
  return std::nullopt;
}

bool bindsToRank() { return textSetting("FERRY_BIND") == "rank"; }

/// libomp reads plain numbers, and complains of most other things itself.
bool isBeyondLibomp(llvm::StringRef Text) { return llvm::any_of(Text, llvm::isAlpha); }

Choice chooseByTraits(const std::string &Text, llvm::ArrayRef<DeviceOffer> Offers) {
  if (llvm::StringRef(Text).equals_insensitive("initial"))
    return static_cast<int32_t>(Offers.size());
  llvm::Expected<TraitMatches> Matches = matchTraits(Text, Offers);
  if (!Matches) {
    warnOnce("ignoring OMP_DEFAULT_DEVICE='" + Text + "': " + llvm::toString(Matches.takeError()));
    return std::nullopt;
  }
  if (Matches->Numbers.empty())
    return makeError("OMP_DEFAULT_DEVICE='" + Text + "' matches no device; " +
                     describeChoices(Offers.size()) + ", which 'ferry info' describes");
  return Matches->Numbers.front();
}

std::string listTypes(llvm::ArrayRef<DeviceOffer> Offers) {
  std::string Types;
  for (const auto &[Type, Word] : {std::pair{DeviceType::Nvidia, "nvidia, "},
                                   {DeviceType::Intel, "intel, "},
                                   {DeviceType::Cpu, "cpu, "}})
    if (llvm::any_of(Offers, [&](const DeviceOffer &Each) { return typeOf(Each.Driver) == Type; }))
      Types += Word;
  return Types + "host";
}

Choice chooseAmong(llvm::ArrayRef<int32_t> Candidates) {
  if (const std::optional<uint64_t> Number = numberSetting("ACC_DEVICE_NUM")) {
    if (*Number >= Candidates.size())
      return makeError("ACC_DEVICE_NUM=" + llvm::Twine(*Number) + " names no device; " +
                       describeChoices(Candidates.size()));
    return Candidates[*Number];
  }
  // A process that no launcher started is the only rank of its job.
  const uint32_t Rank = bindsToRank() ? launcherRank().LocalRank.value_or(0) : 0;
  return Candidates[Rank % Candidates.size()];
}

} // namespace

DeviceType typeOf(const Plugin &Driver) {
  if (Driver.name() == "CUDA")
    return DeviceType::Nvidia;
  return Driver.name() == "LEVEL_ZERO" ? DeviceType::Intel : DeviceType::Cpu;
}

std::string describeChoices(size_t Count) {
  if (Count == 0)
    return "there is no such device at all";
  return Count == 1 ? "the only choice is 0" : "the choices are 0 to " + std::to_string(Count - 1);
}

void keepAvailableDevices(std::vector<DeviceOffer> &Offers) {
  const std::string Text = textSetting("OMP_AVAILABLE_DEVICES");
  if (Text.empty() || Offers.empty())
    return;
  llvm::Expected<TraitMatches> Matches = matchTraits(Text, Offers);
  if (!Matches)
    return warnOnce("ignoring OMP_AVAILABLE_DEVICES='" + Text +
                    "': " + llvm::toString(Matches.takeError()));
  if (!Matches->Missing.empty())
    warnOnce("OMP_AVAILABLE_DEVICES names device " + llvm::Twine(Matches->Missing.front()) +
             ", which does not exist; " + describeChoices(Offers.size()));
  std::vector<DeviceOffer> Kept;
  Kept.reserve(Matches->Numbers.size());
  for (const int32_t Number : Matches->Numbers)
    Kept.push_back(Offers[Number]);
  Offers = std::move(Kept);
}

bool settingsAskForCpu() {
  std::string Traits = textSetting("OMP_AVAILABLE_DEVICES") + textSetting("OMP_DEFAULT_DEVICE");
  std::erase_if(Traits, llvm::isSpace);
  return chosenType() == DeviceType::Cpu ||
         llvm::StringRef(Traits).contains_insensitive("kind(cpu)");
}

std::optional<int32_t> plainDefaultDevice() {
  int32_t Number = 0;
  if (!llvm::to_integer(textSetting("OMP_DEFAULT_DEVICE"), Number, 10) || Number < 0)
    return std::nullopt;
  return Number;
}

bool settingsChooseDefault() {
  if (const std::string Text = textSetting("OMP_DEFAULT_DEVICE"); !Text.empty())
    return isBeyondLibomp(Text);
  return chosenType() || numberSetting("ACC_DEVICE_NUM") || bindsToRank();
}

Choice chooseDefaultDevice(llvm::ArrayRef<DeviceOffer> Offers) {
  if (!settingsChooseDefault())
    return std::nullopt;
  if (const std::string Text = textSetting("OMP_DEFAULT_DEVICE"); !Text.empty())
    return chooseByTraits(Text, Offers);

  const DeviceType Type = chosenType().value_or(DeviceType::Any);
  if (Type == DeviceType::Host || (Type == DeviceType::Any && Offers.empty()))
    return static_cast<int32_t>(Offers.size());
  std::vector<int32_t> Candidates;
  for (const auto &[Number, Offer] : llvm::enumerate(Offers))
    if (Type == DeviceType::Any || Type == typeOf(Offer.Driver))
      Candidates.push_back(static_cast<int32_t>(Number));
  if (Candidates.empty())
    return makeError("ACC_DEVICE_TYPE is " + textSetting("ACC_DEVICE_TYPE") +
                     ", but no device of that type can run the program; the types here are " +
                     listTypes(Offers) + ", and 'ferry inspect' says why");
  return chooseAmong(Candidates);
}

} // namespace ferry
