/// \file
/// Helpers over llvm::Error. Lower layers add context and return; the api layer reports.
#ifndef FERRY_SUPPORT_ERROR_H
#define FERRY_SUPPORT_ERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>

namespace ferry {

/// The causes that callers treat differently.
enum class ErrorKind : uint8_t {
  Failed,
  OutOfMemory, ///< Nothing is harmed, and a smaller request may succeed.
  KernelFault, ///< The device is lost.
  NotFound,
  Unsupported,
  Unfinished ///< A device does not answer, and may still be using memory for earlier work.
};

llvm::Error makeError(const llvm::Twine &Message);
llvm::Error makeError(ErrorKind Kind, const llvm::Twine &Message);
/// For a message that says all, and that the context in which it surfaces would make misleading.
llvm::Error makeFinalError(ErrorKind Kind, const llvm::Twine &Message);

/// Whether Err is a failure of this kind. Err must still be returned or consumed.
bool hasKind(llvm::Error &Err, ErrorKind Kind);

/// Whether Err is a failure after which the program must not go on.
inline bool isGrave(llvm::Error &Err) {
  return hasKind(Err, ErrorKind::KernelFault) || hasKind(Err, ErrorKind::Unfinished);
}

/// Turns "cause" into "Context: cause", keeping the kind. Success and final errors pass through.
llvm::Error withContext(llvm::Error Err, const llvm::Twine &Context);

/// A size for people: "24 bytes", "1.5 MiB".
std::string formatBytes(uint64_t Bytes);

} // namespace ferry

#endif // FERRY_SUPPORT_ERROR_H
