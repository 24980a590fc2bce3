/// \file
/// Recognises the images of -fopenmp-target-jit, without LLVM.
#ifndef FERRY_BASE_BITCODE_H
#define FERRY_BASE_BITCODE_H

#include <string_view>

namespace ferry {

/// Bitcode spells out its target in its string table.
inline bool isNvptxBitcode(std::string_view Image) {
  return Image.starts_with("BC\xC0\xDE") && Image.rfind("nvptx64") != std::string_view::npos;
}

} // namespace ferry

#endif // FERRY_BASE_BITCODE_H
