/// \file
/// Loops with a static schedule, which the CPU device shares out as a GPU does. libomp's strides
/// drop or repeat iterations of some.
#ifndef FERRY_PLUGINS_CPU_LOOPS_H
#define FERRY_PLUGINS_CPU_LOOPS_H

#include <string_view>

namespace ferry::plugins::cpu {

/// The stand-in for the function of libomp's that is called Name, or null.
void *loopFunction(std::string_view Name);

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_LOOPS_H
