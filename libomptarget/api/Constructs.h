/// \file
/// The data constructs, for routines that do what one of them does.
#ifndef FERRY_API_CONSTRUCTS_H
#define FERRY_API_CONSTRUCTS_H

#include "libomptarget/api/ItemReader.h"
#include "libomptarget/process/Tracing.h"

namespace ferry {

/// Number is the device's, or -1 for the default device. A failure stops the program.
void runDataConstruct(Phase When, const Caller &From, int64_t Number, int32_t Count,
                      const clang::MapArrays &Maps);

} // namespace ferry

#endif // FERRY_API_CONSTRUCTS_H
