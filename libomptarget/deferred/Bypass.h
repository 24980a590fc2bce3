/// \file
/// Whether code in the process can create tasks without Ferry's knowing.
#ifndef FERRY_LIBOMPTARGET_DEFERRED_BYPASS_H
#define FERRY_LIBOMPTARGET_DEFERRED_BYPASS_H

namespace ferry {

/// Whether no loaded object calls libomp's own version of a function in Tasks.h.
bool seesAllTasks();

} // namespace ferry

#endif // FERRY_LIBOMPTARGET_DEFERRED_BYPASS_H
