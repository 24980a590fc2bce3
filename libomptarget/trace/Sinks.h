/// \file
/// The sinks that have been added, as the rest of this layer sees them.
#ifndef FERRY_TRACE_SINKS_H
#define FERRY_TRACE_SINKS_H

#include "libomptarget/trace/Sink.h"

#include <mutex>

namespace ferry::trace {

/// Takes no lock.
std::span<Sink *const> sinks();

/// Held while sinks record or finish. It comes after a lane's lock.
std::mutex &recordMutex();
/// These two need recordMutex. After the second, both do nothing.
void recordInSinks(const Event &Finished);
void finishSinks(Ending How);

} // namespace ferry::trace

#endif // FERRY_TRACE_SINKS_H
