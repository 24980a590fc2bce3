#include "libomptarget/support/Settings.h"

#include "libomptarget/support/Messages.h"
#include "libomptarget/support/SettingKinds.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>
#include <unistd.h>

/// Defined in a program that was linked with -gpu=pin.
extern "C" [[gnu::weak, gnu::visibility("default")]] const char __ferry_pin_mapped[];

namespace ferry {
namespace {

constexpr llvm::StringLiteral OwnPrefix = "FERRY_";
constexpr unsigned MostTypos = 2;
constexpr size_t LongestValue = 64 << 10;

const char *lookUpInProcess(const char *Name) { return std::getenv(Name); }

const SettingInfo &rowOf(llvm::StringRef Name) {
  for (const SettingGroup &Group : settingGroups())
    for (const SettingInfo &Setting : Group.Rows)
      if (Name == Setting.Name)
        return Setting;
  fatal("the table of settings has no row for " + Name);
}

/// Job scripts and container files pass on quotes that a shell would have removed.
llvm::StringRef unquote(llvm::StringRef Text) {
  if (Text.size() >= 2 && Text.front() == Text.back() && (Text[0] == '"' || Text[0] == '\''))
    return Text.drop_front().drop_back().trim();
  return Text;
}

std::vector<llvm::StringRef> ownNames() {
  std::vector<llvm::StringRef> Names;
  for (const SettingGroup &Group : settingGroups())
    for (const SettingInfo &Setting : Group.Rows)
      if (llvm::StringRef(Setting.Name).starts_with(OwnPrefix))
        Names.emplace_back(Setting.Name);
  return Names;
}

/// Environment modules and build systems describe an installed package with such names.
bool describesInstallation(llvm::StringRef Name) {
  return llvm::is_contained(
      {"ROOT", "HOME", "DIR", "PREFIX", "PATH", "BIN", "LIB", "INC", "INCLUDE", "VERSION"},
      Name.drop_front(OwnPrefix.size()));
}

void checkOwnName(llvm::StringRef Name) {
  const std::vector<llvm::StringRef> Known = ownNames();
  if (llvm::is_contained(Known, Name) || describesInstallation(Name))
    return;
  const auto Typos = [&](llvm::StringRef Other) { return Name.edit_distance_insensitive(Other); };
  const llvm::StringRef Nearest = *std::ranges::min_element(Known, {}, Typos);
  if (Typos(Nearest) <= MostTypos)
    warnOnce("ignoring " + Name + ", which is not a setting; did you mean " + Nearest + "?");
  else
    warnOnce("ignoring " + Name + ", which is not a setting; Ferry's own are " +
             llvm::join(Known, ", "));
}

} // namespace

std::string validForms(const SettingInfo &Setting) { return Setting.Kind.Describe(Setting); }

SettingValue readSetting(const SettingInfo &Setting, SettingLookup Lookup) {
  llvm::SmallVector<llvm::StringRef> Names = splitWords(Setting.Aliases);
  Names.insert(Names.begin(), Setting.Name);
  for (const llvm::StringRef Name : Names) {
    const llvm::StringRef Text = llvm::StringRef(Lookup(Name.str().c_str())).trim();
    if (unquote(Text).empty())
      continue;
    if (Text.size() > LongestValue) {
      warnOnce("ignoring " + Name + ", which is longer than 64 KiB");
      return {Name, Text.str(), std::nullopt};
    }
    const std::optional<uint64_t> Number = Setting.Kind.Parse(Setting, unquote(Text).lower());
    if (!Number)
      warnOnce("ignoring " + Name + "='" + Text + "': expected " + validForms(Setting));
    return {Name, Text.str(), Number};
  }
  return {};
}

SettingValue readSetting(llvm::StringRef Name) { return readSetting(rowOf(Name), lookUpInProcess); }

std::string textSetting(llvm::StringRef Name) {
  const SettingInfo &Setting = rowOf(Name);
  const SettingValue Value = readSetting(Setting, lookUpInProcess);
  if (!Value.Number)
    return {};
  return &Setting.Kind == &kind::Choice ? choicesOf(Setting)[*Value.Number].str() : Value.Text;
}

void checkEnvironment() {
  for (const SettingGroup &Group : settingGroups())
    for (const SettingInfo &Setting : Group.Rows)
      readSetting(Setting, lookUpInProcess);
  for (char **Entry = environ; Entry && *Entry; ++Entry) {
    const auto [Name, Value] = llvm::StringRef(*Entry).split('=');
    if (Name.starts_with_insensitive(OwnPrefix) && !Value.empty())
      checkOwnName(Name);
  }
}

std::vector<SettingInfo> settingTable() {
  std::vector<SettingInfo> Rows;
  for (const SettingGroup &Group : settingGroups())
    for (const SettingInfo &Setting : Group.Rows)
      if (Setting.Field)
        Rows.push_back(Setting);
  return Rows;
}

void Settings::enableChecks() {
  Checks = 1;
  disable(Trick::Parcels);
  disable(Trick::Chaining);
  disable(Trick::Queueing);
  disable(Trick::Assumptions);
}

Settings parseSettings(SettingLookup Lookup) {
  Settings Result;
  for (const SettingInfo &Setting : settingTable())
    Result.*Setting.Field = readSetting(Setting, Lookup).Number;
  if (Result.checks())
    Result.enableChecks();
  return Result;
}

const Settings &settings() {
  static_assert(std::is_trivially_destructible_v<Settings>);
  static const Settings Process = [] {
    checkEnvironment();
    Settings Read = parseSettings(lookUpInProcess);
    if (!Read.PinsMappings && __ferry_pin_mapped)
      Read.PinsMappings = 1;
    return Read;
  }();
  return Process;
}

} // namespace ferry
