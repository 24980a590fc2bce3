/// \file
/// In host code: the launch of a target region, and the table of what a program offloads.
#ifndef FERRY_COMPILER_READER_LAUNCHES_H
#define FERRY_COMPILER_READER_LAUNCHES_H

#include "compiler/ir/Calls.h"

namespace ferry {

struct LaunchItem {
  std::optional<llvm::StringRef>
      Name;       ///< Its text. None without line tables; empty if it is no variable.
  uint64_t Type;  ///< MapFlags
  uint64_t Bytes; ///< 0 if not constant.
};

struct Launch {
  static llvm::SmallVector<Launch, 1> in(llvm::Function &F);

  llvm::StringRef Kernel;
  llvm::StringRef File; ///< Empty without line tables.
  llvm::SmallVector<LaunchItem> Items;
};

/// The names of the kernels that Host launches.
llvm::SmallVector<llvm::StringRef> kernelsOf(const llvm::Module &Host);

/// Adds entries of the kind that `declare target indirect` makes: a host address, and the name of
/// the device's global that holds its counterpart.
void addIndirectEntries(llvm::Module &Host,
                        llvm::ArrayRef<std::pair<llvm::Constant *, std::string>> Entries);

} // namespace ferry

#endif // FERRY_COMPILER_READER_LAUNCHES_H
