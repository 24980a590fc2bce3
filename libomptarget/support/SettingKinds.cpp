#include "libomptarget/support/SettingKinds.h"

#include "base/ByteCount.h"
#include "base/Switch.h"
#include "libomptarget/support/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <array>

namespace ferry {
namespace {

/// In the order of enum Trick.
constexpr std::array<llvm::StringLiteral, 11> TrickNames = {
    "pool",     "staging", "pinning", "packing",  "parcels",    "borrowing",
    "chaining", "signals", "peers",   "queueing", "assumptions"};

std::optional<uint64_t> parseCount(llvm::StringRef Text) {
  Text.consume_front("+");
  uint64_t Value = 0;
  if (Text.getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

std::optional<uint64_t> parseBytes(llvm::StringRef Text) { return parseByteCount(Text); }

std::optional<uint64_t> parseSwitch(llvm::StringRef Word) { return parseSwitchWord(Word); }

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
  uint64_t Mask = 0;
  for (const llvm::StringRef Word : splitWords(Text)) {
    const std::optional<uint64_t> Bits = parseTrick(Word);
    if (!Bits)
      return std::nullopt;
    Mask |= *Bits;
  }
  return Mask;
}

std::optional<uint64_t> parseMask(llvm::StringRef Text) {
  if (Text == "-1" || Text == "all")
    return UINT32_MAX;
  if (const std::optional<uint64_t> Switch = parseSwitch(Text))
    return Switch;
  uint64_t Value = 0;
  if (!Text.consume_front("0x"))
    return parseCount(Text);
  return Text.getAsInteger(16, Value) ? std::nullopt : std::optional(Value);
}

std::optional<uint64_t> parseTimeUnit(llvm::StringRef Text) {
  const auto Words = splitWords(Text);
  if (Words.empty() || Words.size() > 2)
    return std::nullopt;
  const std::optional<uint64_t> IsOn = parseSwitch(Words.front());
  llvm::StringRef Unit = Words.size() == 2 ? Words.back() : "msec";
  Unit.consume_front("unit_");
  if (!IsOn || (Unit != "msec" && Unit != "usec"))
    return std::nullopt;
  return *IsOn * (Unit == "usec" ? 2 : 1);
}

std::optional<uint64_t> parseChoice(const SettingInfo &Setting, llvm::StringRef Text) {
  uint64_t Place = 0;
  for (const llvm::StringRef Synonyms : splitWords(Setting.Words)) {
    if (llvm::is_contained(llvm::split(Synonyms, '='), Text))
      return Place;
    ++Place;
  }
  return std::nullopt;
}

template <std::optional<uint64_t> Parse(llvm::StringRef)>
std::optional<uint64_t> inRange(const SettingInfo &Setting, llvm::StringRef Text) {
  const std::optional<uint64_t> Value = Parse(Text);
  return Value >= Setting.Minimum && Value <= Setting.Maximum ? Value : std::nullopt;
}

} // namespace

llvm::SmallVector<llvm::StringRef> splitWords(llvm::StringRef Text) {
  llvm::SmallVector<llvm::StringRef> Words;
  llvm::SplitString(Text, Words, ",; \t");
  return Words;
}

llvm::SmallVector<llvm::StringRef> choicesOf(const SettingInfo &Setting) {
  llvm::SmallVector<llvm::StringRef> Choices = splitWords(Setting.Words);
  for (llvm::StringRef &Choice : Choices)
    Choice = Choice.split('=').first;
  return Choices;
}

constinit const SettingKind kind::Count = {inRange<parseCount>, [](const SettingInfo &Setting) {
                                             return "a whole number from " +
                                                    std::to_string(Setting.Minimum) + " to " +
                                                    std::to_string(Setting.Maximum);
                                           }};
constinit const SettingKind kind::Bytes = {
    inRange<parseBytes>, [](const SettingInfo &Setting) {
      return "a size such as 4096, 64K, 64M or 2GiB, up to " + formatBytes(Setting.Maximum);
    }};
constinit const SettingKind kind::Switch = {
    inRange<parseSwitch>, [](const SettingInfo &) -> std::string { return "true or false"; }};
constinit const SettingKind kind::Tricks = {inRange<parseTricks>, [](const SettingInfo &) {
                                              return "all, none, or a list of " +
                                                     llvm::join(TrickNames, ", ");
                                            }};
constinit const SettingKind kind::Mask = {inRange<parseMask>,
                                          [](const SettingInfo &) -> std::string {
                                            return "a sum of bits such as 3 or 0x30, or -1 for all";
                                          }};
constinit const SettingKind kind::TimeUnit = {
    inRange<parseTimeUnit>,
    [](const SettingInfo &) -> std::string { return "T, F, 'T,msec' or 'T,usec'"; }};
constinit const SettingKind kind::Choice = {parseChoice, [](const SettingInfo &Setting) {
                                              return "one of " +
                                                     llvm::join(choicesOf(Setting), ", ");
                                            }};
constinit const SettingKind kind::Text = {
    [](const SettingInfo &, llvm::StringRef) -> std::optional<uint64_t> { return 1; },
    [](const SettingInfo &) -> std::string { return "text"; }};

} // namespace ferry
