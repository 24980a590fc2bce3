/// \file
/// The environment variables that bear on Ferry. One table, in SettingTable.cpp, drives parsing,
/// `ferry settings` and the manual. A new setting needs only a row there, and is read by name.
#ifndef FERRY_SUPPORT_SETTINGS_H
#define FERRY_SUPPORT_SETTINGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ferry {

/// The optimisations that FERRY_DISABLE turns off. None changes what a program means.
enum class Trick : uint8_t {
  Pool,
  Staging,
  Pinning,
  Packing,
  Parcels,
  Borrowing,
  Chaining,
  Signals,
  Peers,
  Queueing,
  Assumptions
};

/// The settings that devices carry. A field is empty when its variable is unset, empty or invalid.
/// Counts fit an int32_t.
struct Settings {
  std::optional<uint64_t> CpuDevices;       ///< FERRY_CPU_DEVICES
  std::optional<uint64_t> NumTeams;         ///< OMP_NUM_TEAMS
  std::optional<uint64_t> TeamsThreadLimit; ///< OMP_TEAMS_THREAD_LIMIT
  std::optional<uint64_t> HeapBytes;        ///< LIBOMPTARGET_HEAP_SIZE
  std::optional<uint64_t> StackBytes;       ///< LIBOMPTARGET_STACK_SIZE
  std::optional<uint64_t> SharedBytes;      ///< LIBOMPTARGET_SHARED_MEMORY_SIZE
  std::optional<uint64_t> PinsMappings;     ///< LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS
  std::optional<uint64_t> PoolThreshold;    ///< LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD
  std::optional<uint64_t> DisabledTricks;   ///< FERRY_DISABLE, a bit for each Trick.
  std::optional<uint64_t> Checks;           ///< FERRY_CHECK

  bool checks() const { return Checks == 1U; }
  /// Also turns off the tricks that would hide data or regions from the checks.
  void enableChecks();
  bool uses(Trick Which) const { return (DisabledTricks.value_or(0) & bitOf(Which)) == 0; }
  void disable(Trick Which) { DisabledTricks = DisabledTricks.value_or(0) | bitOf(Which); }
  static constexpr uint64_t bitOf(Trick Which) { return 1ULL << static_cast<unsigned>(Which); }
};

struct SettingKind;

struct SettingInfo {
  const char *Name;
  const char *Aliases = ""; ///< Other names, between spaces. The first that is set wins.
  const SettingKind &Kind;
  std::optional<uint64_t> Settings::*Field = nullptr;
  uint64_t Minimum = 0;
  uint64_t Maximum = INT32_MAX;
  const char *Words = ""; ///< For a choice: the words, between spaces, with synonyms after '='.
  const char *Default;    ///< In words.
  const char *Help;
};

struct SettingGroup {
  const char *Title;
  llvm::ArrayRef<SettingInfo> Rows;
};

/// Every setting, by topic.
llvm::ArrayRef<SettingGroup> settingGroups();
/// The rows that fill the fields of Settings.
std::vector<SettingInfo> settingTable();

/// The values that a setting accepts, in words.
std::string validForms(const SettingInfo &Setting);

/// Answers as getenv does.
using SettingLookup = llvm::function_ref<const char *(const char *)>;

struct SettingValue {
  llvm::StringRef Name;           ///< The name or alias that is set; empty if none is.
  std::string Text;               ///< As typed, without the spaces around it.
  std::optional<uint64_t> Number; ///< Empty if the value is unset or bad; 1 for free text.
};

/// Reads one setting. A bad value gets one warning, however often it is read.
SettingValue readSetting(const SettingInfo &Setting, SettingLookup Lookup);
/// Reads the environment, so keep the answer. Name must have a row in the table.
SettingValue readSetting(llvm::StringRef Name);

/// A count, size or mask; 0 or 1 for a switch; the word's place in its row for a choice. Empty if
/// the setting is unset or bad.
inline std::optional<uint64_t> numberSetting(llvm::StringRef Name) {
  return readSetting(Name).Number;
}
/// Empty if the setting is unset or bad. A choice is given as the word that its row lists first.
std::string textSetting(llvm::StringRef Name);

/// Warns of each bad value, and of each FERRY_ name that is not in the table.
void checkEnvironment();

Settings parseSettings(SettingLookup Lookup);

/// The process's settings, read and checked on the first call and never destroyed.
const Settings &settings();

} // namespace ferry

#endif // FERRY_SUPPORT_SETTINGS_H
