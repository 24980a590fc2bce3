/// \file
/// `ferry settings`.
#include "libomptarget/support/SettingKinds.h"
#include "tools/machine/Commands.h"
#include "tools/machine/Machine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace ferry {
namespace {

std::string describeValue(const SettingInfo &Setting) {
  const SettingValue Value = readSetting(Setting.Name);
  if (Value.Name.empty())
    return " is not set";
  std::string Text = " = " + Value.Text;
  if (Value.Name != Setting.Name)
    Text += " (from " + Value.Name.str() + ")";
  return Value.Number ? Text : Text + " (not valid, so ignored)";
}

void printSetting(const SettingInfo &Setting, llvm::raw_ostream &Out) {
  Out << "  " << Setting.Name << describeValue(Setting) << "\n      " << Setting.Help << '\n';
  if (&Setting.Kind != &kind::Text)
    Out << "      Takes " << validForms(Setting) << ".\n";
  Out << "      Default: " << Setting.Default << ".\n";
  if (*Setting.Aliases)
    Out << "      Also named " << llvm::join(splitWords(Setting.Aliases), ", ") << ".\n";
}

llvm::Error printListing(llvm::StringRef Word, llvm::raw_ostream &Out) {
  const auto Matches = [&](const SettingInfo &Setting) {
    return llvm::StringRef(Setting.Name).contains_insensitive(Word) ||
           llvm::StringRef(Setting.Aliases).contains_insensitive(Word);
  };
  const char *Gap = "";
  for (const SettingGroup &Group : settingGroups()) {
    if (llvm::none_of(Group.Rows, Matches))
      continue;
    Out << std::exchange(Gap, "\n") << Group.Title << '\n';
    for (const SettingInfo &Setting : llvm::make_filter_range(Group.Rows, Matches))
      printSetting(Setting, Out);
  }
  if (!*Gap)
    return makeError("no setting has '" + Word + "' in its name; 'ferry settings' lists them all");
  return llvm::Error::success();
}

void printRow(const SettingInfo &Setting, llvm::raw_ostream &Out) {
  Out << "| `" << Setting.Name << "` | " << Setting.Default << " | " << Setting.Help;
  if (&Setting.Kind == &kind::Choice || &Setting.Kind == &kind::TimeUnit)
    Out << " Takes " << validForms(Setting) << '.';
  if (*Setting.Aliases)
    Out << " Also named `" << llvm::join(splitWords(Setting.Aliases), "`, `") << "`.";
  Out << " |\n";
}

void printTables(llvm::raw_ostream &Out) {
  const char *Gap = "";
  for (const SettingGroup &Group : settingGroups()) {
    Out << std::exchange(Gap, "\n") << "## " << Group.Title
        << "\n\n| Setting | Default | Meaning |\n|---|---|---|\n";
    for (const SettingInfo &Setting : Group.Rows)
      printRow(Setting, Out);
  }
}

} // namespace

llvm::Error runSettings(CommandArguments Arguments) {
  if (Arguments.size() > 1)
    return unexpectedArgument("settings", Arguments[1]);
  const llvm::StringRef Word = Arguments.empty() ? "" : Arguments.front();
  if (Word == "--markdown") {
    printTables(llvm::outs());
    return llvm::Error::success();
  }
  if (Word.starts_with("-"))
    return unexpectedArgument("settings", Word);
  checkEnvironment();
  return printListing(Word, llvm::outs());
}

} // namespace ferry
