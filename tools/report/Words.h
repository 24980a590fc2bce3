/// \file
/// Figures and names as the report's sentences spell them.
#ifndef FERRY_TOOLS_REPORT_WORDS_H
#define FERRY_TOOLS_REPORT_WORDS_H

#include "tools/report/Part.h"

#include "llvm/ADT/ArrayRef.h"

namespace ferry::report {

/// "12,000"
std::string grouped(uint64_t Number);
/// "1 launch", "3 launches". Plural defaults to One with an "s".
std::string counted(uint64_t Number, llvm::StringRef One, llvm::StringRef Plural = {});
/// Three digits: "1.25 ms".
std::string formatTime(Nanoseconds Time);
/// "34%", "0.5%", "under 0.1%"
std::string formatShare(double Share);
/// "a, b and c", or "a, b, c and 5 more".
std::string listOf(llvm::ArrayRef<std::string> Items);
std::string capitalised(std::string Text);
size_t columnsOf(llvm::StringRef Text);
/// With spaces before it, to fill these columns.
std::string padded(const std::string &Text, size_t Columns);
/// Without the control characters that a terminal would obey.
std::string printable(std::string Text);

/// A template's instance without most of its scopes and arguments: "For<lambda, …>::run". Other
/// names stay as they are.
std::string shortName(llvm::StringRef Function);

/// "rank 3", or "process 1234 (app)".
std::string nameOf(const Process &Who);
/// "app.c:12 in main", or as much of it as is known.
std::string nameOf(const Location &Where);
/// A kernel's place and, for a template's, its instance: "app.cpp:12 in main, For<lambda>::run".
std::string titleOf(const Row &Kernel);
/// The word that JSON uses: "upload".
const char *nameOf(Activity What);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_WORDS_H
