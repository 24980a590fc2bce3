/// \file
/// How the pass plugin tells the host library about a section with gaps in `target update`, such as
/// a[1:4:2][2:3]. Clang's own description leaves out too much to find the elements.
#ifndef FERRY_ABI_SECTIONABI_H
#define FERRY_ABI_SECTIONABI_H

#include <stdint.h>

namespace ferry::abi {

/// Followed in memory by its dimensions, outermost first. The last of them is a single element,
/// with the element's size as its stride.
struct Section {
  uint64_t FirstElement;
  uint64_t Dimensions;
};

struct SectionDimension {
  uint64_t Count;
  uint64_t StrideBytes;
};

} // namespace ferry::abi

#endif // FERRY_ABI_SECTIONABI_H
