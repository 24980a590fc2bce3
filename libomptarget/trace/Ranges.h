/// \file
/// The ranges that the program names itself. One is open for all threads while any has it open.
#ifndef FERRY_TRACE_RANGES_H
#define FERRY_TRACE_RANGES_H

#include "libomptarget/trace/Event.h"

#include "llvm/ADT/StringRef.h"

#include <atomic>

namespace ferry::trace {

/// How NVTX finds a tool, and the path of Ferry's own below the prefix.
inline constexpr char NvtxToolVariable[] = "NVTX_INJECTION64_PATH",
                      NvtxTool[] = "/lib/ferry/libferry-nvtx.so";

/// Further names are all taken for one.
inline constexpr size_t MostRangeNames = 256;

struct NamedRange;

/// These ask isOn themselves. Null stands for no range.
NamedRange *openRange(llvm::StringRef Name);
void closeRange(NamedRange *Range);
void closeAllRanges();

[[gnu::visibility("hidden")]] inline constinit std::atomic<const Label *> OpenRanges = nullptr;

/// Their names, each followed by a newline. Null if there are none, and an empty text once there
/// have been too many combinations.
inline const Label *openRanges() { return OpenRanges.load(std::memory_order_acquire); }

} // namespace ferry::trace

#endif // FERRY_TRACE_RANGES_H
