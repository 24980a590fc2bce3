/// \file
/// A GPU plugin that does nothing, so that only the host library's own costs are measured.
#ifndef FERRY_BENCHMARKS_HOST_IDLEPLUGIN_H
#define FERRY_BENCHMARKS_HOST_IDLEPLUGIN_H

#include "ferry/plugin.h"

namespace ferry {

/// Its device memory is only addresses, with nothing behind them.
const ferry_plugin &idlePlugin();

} // namespace ferry

#endif // FERRY_BENCHMARKS_HOST_IDLEPLUGIN_H
