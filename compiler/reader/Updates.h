/// \file
/// In host code: `target update`, as Clang has emitted it and before any optimisation.
#ifndef FERRY_COMPILER_READER_UPDATES_H
#define FERRY_COMPILER_READER_UPDATES_H

#include "compiler/reader/Tasks.h"

namespace ferry {

class Update {
public:
  static llvm::SmallVector<Update, 1> in(llvm::Function &F);

  /// With `nowait` or `depend`: the task that later makes the call.
  std::optional<Task> task() const { return Deferred; }
  /// Where the items are known, and the runtime has not yet been given them.
  llvm::Instruction *place() const { return Deferred ? Deferred->call().getNextNode() : Call; }

  /// The MapFlags of each item. Empty if the code is no longer as Clang emitted it, as when bitcode
  /// is compiled a second time.
  llvm::SmallVector<uint64_t> types() const;
  void setTypes(llvm::ArrayRef<uint64_t> Types) const;
  /// The item's text. Empty without line tables.
  llvm::StringRef name(unsigned Item) const;
  llvm::Value *bytes(unsigned Item) const;
  llvm::Value *firstElement(unsigned Item) const;
  /// The array with each item's address.
  llvm::AllocaInst &addresses() const { return *Begins; }

  /// Removes the stores that overwrite the addresses of items with gaps by those of records, and
  /// returns these: arrays of an offset, a count and a stride for each dimension. Clang 19 may put
  /// the records in the wrong item, but keeps their order.
  llvm::SmallVector<llvm::AllocaInst *> takeRecords() const;

private:
  static std::optional<Update> read(llvm::CallInst &Start);

  llvm::CallInst *Call = nullptr;
  std::optional<Task> Deferred;
  llvm::AllocaInst *Begins = nullptr;
  llvm::Value *Sizes = nullptr;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_UPDATES_H
