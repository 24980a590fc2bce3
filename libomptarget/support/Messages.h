/// \file
/// What Ferry says: one line on standard error that starts with "ferry:". Any thread may call these
/// at any time, also during static destruction.
#ifndef FERRY_SUPPORT_MESSAGES_H
#define FERRY_SUPPORT_MESSAGES_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace ferry {

/// Writes Text to standard error as it is, in one piece.
void printText(llvm::StringRef Text);

/// Prints "ferry: warning: Message".
void warn(const llvm::Twine &Message);
/// As warn, unless the same text has been through warnOnce before.
void warnOnce(const llvm::Twine &Message);

/// Flushes the program's output, prints "ferry: error: Message" and ends the process with status 1.
/// Of threads that fail together, only the first is heard. Exit handlers do not run, because other
/// threads may still use what they destroy; so the caller may hold any lock.
[[noreturn]] void fatal(const llvm::Twine &Message);
[[noreturn]] void fatal(llvm::Error Err);

/// Sets the one function that fatal calls after its message. The process ends within two seconds
/// whether or not Hook returns.
void beforeFatalExit(void (*Hook)());

inline void orFatal(llvm::Error Err) {
  if (Err) [[unlikely]]
    fatal(std::move(Err));
}

template <typename T> T orFatal(llvm::Expected<T> Value) {
  if (!Value) [[unlikely]]
    fatal(Value.takeError());
  return std::forward<T>(*Value);
}

} // namespace ferry

#endif // FERRY_SUPPORT_MESSAGES_H
