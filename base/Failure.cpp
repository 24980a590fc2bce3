#include "base/Failure.h"

#include <cstdarg>
#include <cstdio>

namespace ferry {

static thread_local char Cause[1024];

ferry_status fail(ferry_status Status, const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  std::vsnprintf(Cause, sizeof(Cause), Format, Arguments);
  va_end(Arguments);
  return Status;
}

const char *lastError() { return Cause; }

} // namespace ferry
