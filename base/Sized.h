/// \file
/// Answers through the table's structs that start with `Size`.
#ifndef FERRY_BASE_SIZED_H
#define FERRY_BASE_SIZED_H

#include <algorithm>
#include <cstring>

namespace ferry {

/// Copies as much of Value as the caller's version of the struct holds, and keeps its Size.
template <typename Struct> void fillSized(Struct *Out, Struct Value) {
  Value.Size = Out->Size;
  std::memcpy(Out, &Value, std::min(Value.Size, sizeof(Value)));
}

} // namespace ferry

#endif // FERRY_BASE_SIZED_H
