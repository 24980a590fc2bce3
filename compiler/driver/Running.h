/// \file
/// Carries out a build.
#ifndef FERRY_COMPILER_DRIVER_RUNNING_H
#define FERRY_COMPILER_DRIVER_RUNNING_H

#include "compiler/driver/Invocation.h"

namespace ferry {

/// Returns only on failure.
llvm::Error execute(const std::string &Program, const Flags &Arguments);
/// Returns the exit status.
llvm::Expected<int> runAndWait(llvm::StringRef Program, const Flags &Arguments,
                               llvm::ArrayRef<std::optional<llvm::StringRef>> Streams = {});

/// Calls Work with a scratch folder, and then prints -Minfo's report if Plan asks for it. Both
/// return the exit status.
int withReport(const Invocation &Plan,
               llvm::function_ref<llvm::Expected<int>(const std::string &)> Work);
/// See mayLinkDeviceArchive, which reads every static library of the link.
bool needsEmptyObject(const Invocation &Plan);
/// Runs Clang, which is Program.
llvm::Expected<int> runClang(const std::string &Program, const Invocation &Plan,
                             bool NeedsEmptyObject, const std::string &Scratch);
/// Runs Plan's trialLinks.
void tryLinks(const std::string &Program, const Invocation &Plan, const std::string &Scratch);

/// All of that, or where one run of Clang is enough, only becomes it.
int build(const std::string &Program, const Invocation &Plan);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_RUNNING_H
