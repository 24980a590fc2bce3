/// \file
/// Tells a library that is being closed from one that only sees the process end. Clang unregisters
/// both alike, but the second stays in memory, and destructors that run later may still offload.
#ifndef FERRY_RUNTIME_PROCESSEXIT_H
#define FERRY_RUNTIME_PROCESSEXIT_H

namespace ferry {

/// Makes the end of the process known before any library that is registered by now is unregistered.
/// Key is any address of the caller's own.
void watchForExit(const void *Key);
/// Frees the C library's records of the watches with this key, which would slow each dlclose.
void stopWatchingForExit(const void *Key);

/// Whether a watch has seen the end begin.
bool isExiting();

/// Whether the object that holds Address is sure to stay loaded.
bool staysUntilExit(const void *Address);

} // namespace ferry

#endif // FERRY_RUNTIME_PROCESSEXIT_H
