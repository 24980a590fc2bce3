/// \file
/// The arguments of one of flang's launches.
#ifndef FERRY_COMPILER_READER_FLANG_LAUNCHSITE_H
#define FERRY_COMPILER_READER_FLANG_LAUNCHSITE_H

#include "compiler/reader/Tasks.h"

namespace ferry::flang {

struct Item {
  llvm::Value *Base, *Begin, *Bytes, *Mapper;
  uint64_t Type; ///< MapFlags
  std::string Name;
};

class LaunchSite {
public:
  explicit LaunchSite(llvm::CallInst &Call);

  llvm::CallInst &call() const { return Call; }
  /// The call of the region on the host, after a launch that fails.
  llvm::CallInst &fallback() const;
  bool hasMappers() const;

  /// Builder is before the launch.
  std::vector<Item> load(llvm::IRBuilderBase &Builder) const;
  void store(llvm::ArrayRef<Item> Items, llvm::IRBuilderBase &Builder) const;

  /// An item's base where the construct is met, which is in another function if it is a task.
  llvm::Value *baseWhenMet(unsigned Index) const;
  /// If the launch is deferred, has that item's base lead to a copy that lasts as long.
  void keepBytesAtBase(unsigned Index, uint64_t Bytes) const;

private:
  llvm::Value *field(unsigned Offset) const;
  llvm::Value *findBases();

  llvm::CallInst &Call;
  llvm::SmallDenseMap<int64_t, llvm::StoreInst *> Fields, Bases;
  llvm::CallInst *NewTask = nullptr;
};

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_LAUNCHSITE_H
