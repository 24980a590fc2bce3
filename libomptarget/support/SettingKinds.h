/// \file
/// The forms that the values of settings take.
#ifndef FERRY_SUPPORT_SETTINGKINDS_H
#define FERRY_SUPPORT_SETTINGKINDS_H

#include "libomptarget/support/Settings.h"

#include "llvm/ADT/SmallVector.h"

namespace ferry {

struct SettingKind {
  /// Text is trimmed, in lower case and not empty. The answer is empty if it is not valid.
  std::optional<uint64_t> (*Parse)(const SettingInfo &Setting, llvm::StringRef Text);
  std::string (*Describe)(const SettingInfo &Setting);
};

namespace kind {
extern const SettingKind Count, Bytes, Switch, Choice;
extern const SettingKind Tricks;   ///< A bit for each Trick.
extern const SettingKind Mask;     ///< Decimal or hexadecimal; -1 is UINT32_MAX.
extern const SettingKind TimeUnit; ///< 0 for off, 1 for milliseconds, 2 for microseconds.
extern const SettingKind Text;     ///< Anything: whoever reads it checks it.
} // namespace kind

/// Splits at commas, semicolons and spaces.
llvm::SmallVector<llvm::StringRef> splitWords(llvm::StringRef Text);

/// The words of a choice, without their synonyms.
llvm::SmallVector<llvm::StringRef> choicesOf(const SettingInfo &Setting);

} // namespace ferry

#endif // FERRY_SUPPORT_SETTINGKINDS_H
