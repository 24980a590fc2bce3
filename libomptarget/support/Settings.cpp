#include "libomptarget/support/Settings.h"

#include "libomptarget/support/Error.h"
#include "libomptarget/support/Messages.h"

#include "llvm/ADT/StringExtras.h"

#include <array>
#include <cstdlib>

namespace ferry {
namespace {

constexpr uint64_t MaxBytes = 1ULL << 50;

/// In the order of enum Trick.
constexpr std::array<llvm::StringLiteral, 9> TrickNames = {"pool",     "staging", "pinning",
                                                           "packing",  "parcels", "borrowing",
                                                           "chaining", "signals", "peers"};

constexpr SettingInfo Table[] = {
    {.Name = "FERRY_CPU_DEVICES",
     .Kind = SettingKind::Count,
     .Field = &Settings::CpuDevices,
     .Maximum = 1024,
     .Default = "1 if no GPU can run the program, else 0",
     .Help = "Number of CPU devices, which are numbered after the GPUs."},
    {.Name = "FERRY_DISABLE",
     .Kind = SettingKind::Tricks,
     .Field = &Settings::DisabledTricks,
     .Default = "none",
     .Help = "Optimisations to turn off."},
    {.Name = "OMP_NUM_TEAMS",
     .Kind = SettingKind::Count,
     .Field = &Settings::NumTeams,
     .Minimum = 1,
     .Default = "chosen for each launch",
     .Help = "Most teams for a construct without a num_teams clause."},
    {.Name = "OMP_TEAMS_THREAD_LIMIT",
     .Kind = SettingKind::Count,
     .Field = &Settings::TeamsThreadLimit,
     .Minimum = 1,
     .Default = "chosen for each kernel",
     .Help = "Most threads in a team, for a construct without a thread_limit clause."},
    {.Name = "LIBOMPTARGET_HEAP_SIZE",
     .Kind = SettingKind::Bytes,
     .Field = &Settings::HeapBytes,
     .Maximum = MaxBytes,
     .Default = "an eighth of the GPU's memory, at most 2 GiB",
     .Help = "Size of the heap that serves malloc in GPU code."},
    {.Name = "LIBOMPTARGET_STACK_SIZE",
     .Kind = SettingKind::Bytes,
     .Field = &Settings::StackBytes,
     .Maximum = MaxBytes,
     .Default = "the driver's choice, raised for code that may recurse",
     .Help = "Size of each GPU thread's stack."},
    {.Name = "LIBOMPTARGET_SHARED_MEMORY_SIZE",
     .Kind = SettingKind::Bytes,
     .Field = &Settings::SharedBytes,
     .Maximum = 1 << 30,
     .Default = "0",
     .Help = "Least dynamic shared memory for each team of every GPU kernel."},
    {.Name = "LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS",
     .Kind = SettingKind::Switch,
     .Field = &Settings::PinsAtOnce,
     .Default = "false",
     .Help = "Pin a range the first time that it moves, instead of the third."},
    {.Name = "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD",
     .Kind = SettingKind::Bytes,
     .Field = &Settings::PoolThreshold,
     .Maximum = MaxBytes,
     .Default = "no limit",
     .Help = "Largest block of device memory that is kept for reuse; 0 keeps none."},
};

std::optional<uint64_t> parseCount(llvm::StringRef Text) {
  Text.consume_front("+");
  uint64_t Value = 0;
  if (Text.getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

/// K, KB and KiB all mean 1024, as they do in OMP_STACKSIZE.
std::optional<uint64_t> parseBytes(llvm::StringRef Text) {
  Text.consume_front("+");
  uint64_t Value = 0;
  if (Text.consumeInteger(10, Value))
    return std::nullopt;
  Text = Text.ltrim();
  if (Text.empty() || Text == "b")
    return Value;

  const size_t Prefix = llvm::StringRef("kmgt").find(Text.front());
  Text = Text.drop_front();
  if (Prefix == llvm::StringRef::npos || !(Text.empty() || Text == "b" || Text == "ib"))
    return std::nullopt;
  const size_t Shift = 10 * (Prefix + 1);
  if (Value > UINT64_MAX >> Shift)
    return std::nullopt;
  return Value << Shift;
}

std::optional<uint64_t> parseSwitch(llvm::StringRef Word) {
  if (llvm::is_contained({"1", "t", "true", "on", "yes"}, Word))
    return 1;
  if (llvm::is_contained({"0", "f", "false", "off", "no"}, Word))
    return 0;
  return std::nullopt;
}

std::optional<uint64_t> parseTrick(llvm::StringRef Word) {
  if (Word == "all" || parseSwitch(Word) == 1)
    return (1ULL << TrickNames.size()) - 1;
  if (Word == "none" || parseSwitch(Word) == 0)
    return 0;
  const auto *Found = llvm::find(TrickNames, Word);
  if (Found == TrickNames.end())
    return std::nullopt;
  return Settings::bitOf(static_cast<Trick>(Found - TrickNames.begin()));
}

std::optional<uint64_t> parseTricks(llvm::StringRef Text) {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Text, Words, ", \t");
  uint64_t Mask = 0;
  for (const llvm::StringRef Word : Words) {
    const std::optional<uint64_t> Bits = parseTrick(Word);
    if (!Bits)
      return std::nullopt;
    Mask |= *Bits;
  }
  return Mask;
}

/// Text is trimmed and in lower case.
std::optional<uint64_t> parseValue(SettingKind Kind, llvm::StringRef Text) {
  switch (Kind) {
  case SettingKind::Count:
    return parseCount(Text);
  case SettingKind::Bytes:
    return parseBytes(Text);
  case SettingKind::Switch:
    return parseSwitch(Text);
  case SettingKind::Tricks:
    return parseTricks(Text);
  }
  llvm_unreachable("unknown kind of setting");
}

} // namespace

llvm::ArrayRef<SettingInfo> settingTable() { return Table; }

std::string validForms(const SettingInfo &Setting) {
  switch (Setting.Kind) {
  case SettingKind::Count:
    return "a whole number from " + std::to_string(Setting.Minimum) + " to " +
           std::to_string(Setting.Maximum);
  case SettingKind::Bytes:
    return "a size such as 4096, 64K, 64M or 2GiB, up to " + formatBytes(Setting.Maximum);
  case SettingKind::Switch:
    return "true or false";
  case SettingKind::Tricks:
    return "all, none, or a list of " + llvm::join(TrickNames, ", ");
  }
  llvm_unreachable("unknown kind of setting");
}

Settings parseSettings(llvm::function_ref<const char *(const char *)> Lookup) {
  Settings Result;
  for (const SettingInfo &Setting : Table) {
    const llvm::StringRef Text = llvm::StringRef(Lookup(Setting.Name)).trim();
    if (Text.empty())
      continue;
    const std::optional<uint64_t> Value = parseValue(Setting.Kind, Text.lower());
    if (Value && *Value >= Setting.Minimum && *Value <= Setting.Maximum)
      Result.*Setting.Field = Value;
    else
      warn(llvm::Twine("ignoring ") + Setting.Name + "='" + Text + "': expected " +
           validForms(Setting));
  }
  return Result;
}

const Settings &settings() {
  static_assert(std::is_trivially_destructible_v<Settings>);
  static const Settings Process = parseSettings([](const char *Name) { return std::getenv(Name); });
  return Process;
}

} // namespace ferry
