/// \file
/// The views of the stream that this library has. docs/tracing.md describes them.
#ifndef FERRY_TRACE_VIEWS_VIEWS_H
#define FERRY_TRACE_VIEWS_VIEWS_H

#include "libomptarget/trace/Sink.h"

namespace ferry::trace {

/// Adds the views that the environment asks for, and looks for an OMPT tool when the first device
/// starts. Call it once.
void startViews();

/// Replaces LIBOMPTARGET_INFO's bits, at any time.
void setInfoBits(uint32_t Bits);

// For startViews. Each reads its own setting, and returns null if that is off.
std::unique_ptr<Sink> makeIntelTable();
std::unique_ptr<Sink> makeAccNotify();
std::unique_ptr<Sink> makeAccTime();
std::unique_ptr<Sink> makeChromeTrace();
std::unique_ptr<Sink> makeNvtxRanges();
void startInfo();
/// Starts libomp, which must not be starting already.
void connectOmptTool();

} // namespace ferry::trace

#endif // FERRY_TRACE_VIEWS_VIEWS_H
