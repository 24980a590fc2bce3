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

  llvm::CallInst *Call = nullptr;
  llvm::StringRef Kernel;
  llvm::StringRef File; ///< Empty without line tables.
  llvm::SmallVector<LaunchItem> Items;
};

/// For a launch or a data construct. Text is that of a clang::Location.
void setPlace(llvm::CallInst &Call, llvm::Constant &Text);

/// Keeps the name of the construct, if the old place has one.
void moveLaunch(const Launch &Start, llvm::StringRef File, llvm::StringRef Function, unsigned Line);

/// Has each launch say that it is at the one of Places, texts of a clang::Location, that has its
/// file and line.
void relabelLaunches(llvm::Module &Host, llvm::ArrayRef<llvm::GlobalVariable *> Places);

/// The names of the kernels that Host launches.
llvm::SmallVector<llvm::StringRef> kernelsOf(const llvm::Module &Host);

/// The locals in which the host's code lays out this launch's arguments.
llvm::SmallVector<const llvm::Value *> argumentArraysOf(const llvm::CallBase &Launch);

/// The library's functions that let the host run ahead (libomptarget/deferred/RunAhead.h).
enum class AheadCall : uint8_t { Launch, Touch, CatchUp };
llvm::StringRef nameOf(AheadCall Which);

/// The library's function for compiler/host/Threads.h.
inline constexpr char BeforeThreads[] = "__tgt_ferry_before_threads";

/// Adds entries of the kind that `declare target indirect` makes: a host address, and the name of
/// the device's global that holds its counterpart.
void addIndirectEntries(llvm::Module &Host,
                        llvm::ArrayRef<std::pair<llvm::Constant *, std::string>> Entries);

} // namespace ferry

#endif // FERRY_COMPILER_READER_LAUNCHES_H
