/// \file
/// flang leaves a `do concurrent` on the host, without a word, if it holds a jump or a construct
/// such as `do while`, and it stops at `local_init`. This writes such a loop as an OpenMP
/// construct. One that lies in another, or in a target construct, becomes a plain loop.
#ifndef FERRY_COMPILER_DRIVER_FORTRANCONCURRENT_H
#define FERRY_COMPILER_DRIVER_FORTRANCONCURRENT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace ferry {

struct ConcurrentLoops {
  static constexpr char TreeOption[] = "-fdebug-pre-fir-tree";
  /// Tree is what flang prints under that option.
  static ConcurrentLoops read(llvm::StringRef Tree);

  /// Source is what `flang -E` gives. flang's own regions for these loops never have mappers.
  llvm::Expected<std::string> mend(llvm::StringRef Source, llvm::StringRef WantedMappers) const;

  std::vector<bool> AreLeft; ///< For each of the file's: whether flang would fail to offload it.
  bool MayNeedMending = false;
  /// For a file in which flang makes every scalar private, so that none would come back.
  bool MapsScalars = false;
};

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_FORTRANCONCURRENT_H
