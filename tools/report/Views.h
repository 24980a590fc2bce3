/// \file
/// The three forms of a report: a summary for the terminal, JSON for scripts, and a page.
#ifndef FERRY_TOOLS_REPORT_VIEWS_H
#define FERRY_TOOLS_REPORT_VIEWS_H

#include "tools/report/Findings.h"

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace ferry::report {

/// Begins with "profile of ". Control characters in names never reach the terminal.
void printSummary(const Profile &Whole, llvm::raw_ostream &Out);

/// The object that docs/profile-format.md describes, with up to MostRows in each list.
llvm::json::Object describeProfile(const Profile &Whole, size_t MostRows = SIZE_MAX);

/// Needs nothing but a browser. Its size is bounded, however long the run.
void writePage(const Profile &Whole, llvm::raw_ostream &Out);

} // namespace ferry::report

#endif // FERRY_TOOLS_REPORT_VIEWS_H
