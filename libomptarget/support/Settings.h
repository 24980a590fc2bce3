/// \file
/// The environment variables that Ferry reads. One table drives parsing and help.
#ifndef FERRY_SUPPORT_SETTINGS_H
#define FERRY_SUPPORT_SETTINGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>
#include <optional>
#include <string>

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
  Peers
};

/// A field is empty when its variable is unset, empty or invalid. Counts fit an int32_t.
struct Settings {
  std::optional<uint64_t> CpuDevices;       ///< FERRY_CPU_DEVICES
  std::optional<uint64_t> NumTeams;         ///< OMP_NUM_TEAMS
  std::optional<uint64_t> TeamsThreadLimit; ///< OMP_TEAMS_THREAD_LIMIT
  std::optional<uint64_t> HeapBytes;        ///< LIBOMPTARGET_HEAP_SIZE
  std::optional<uint64_t> StackBytes;       ///< LIBOMPTARGET_STACK_SIZE
  std::optional<uint64_t> SharedBytes;      ///< LIBOMPTARGET_SHARED_MEMORY_SIZE
  std::optional<uint64_t> PinsAtOnce;       ///< LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS
  std::optional<uint64_t> PoolThreshold;    ///< LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD
  std::optional<uint64_t> DisabledTricks;   ///< FERRY_DISABLE, a bit for each Trick.

  bool uses(Trick Which) const { return (DisabledTricks.value_or(0) & bitOf(Which)) == 0; }
  void disable(Trick Which) { DisabledTricks = DisabledTricks.value_or(0) | bitOf(Which); }
  static constexpr uint64_t bitOf(Trick Which) { return 1ULL << static_cast<unsigned>(Which); }
};

enum class SettingKind : uint8_t { Count, Bytes, Switch, Tricks };

struct SettingInfo {
  const char *Name;
  SettingKind Kind;
  std::optional<uint64_t> Settings::*Field;
  uint64_t Minimum = 0;
  uint64_t Maximum = INT32_MAX;
  const char *Default; ///< In words.
  const char *Help;
};

llvm::ArrayRef<SettingInfo> settingTable();

/// The values that a setting accepts, in words.
std::string validForms(const SettingInfo &Setting);

/// Reads each setting through Lookup, which answers as getenv does. A bad value gets one warning
/// and is ignored.
Settings parseSettings(llvm::function_ref<const char *(const char *)> Lookup);

/// The process's settings, read on the first call and never destroyed.
const Settings &settings();

} // namespace ferry

#endif // FERRY_SUPPORT_SETTINGS_H
