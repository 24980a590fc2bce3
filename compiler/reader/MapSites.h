/// \file
/// In host code: the arrays that describe a construct's items, as Clang has emitted them and before
/// any optimisation.
#ifndef FERRY_COMPILER_READER_MAPSITES_H
#define FERRY_COMPILER_READER_MAPSITES_H

#include "compiler/reader/Tasks.h"

#include "llvm/IR/IRBuilder.h"

namespace ferry {

class MapSite {
public:
  /// Those of the constructs with the role Update, EnterData or Launch. None where the code is no
  /// longer as Clang emitted it, as when bitcode is compiled a second time.
  static llvm::SmallVector<MapSite, 1> in(llvm::Function &F, Role Kind);

  /// With `nowait` or `depend`: the task that later makes the call.
  std::optional<Task> task() const { return Deferred; }
  /// Where the items are known, and the runtime has not yet been given them.
  llvm::Instruction *place() const { return Deferred ? Deferred->call().getNextNode() : Call; }

  /// The MapFlags of each item.
  llvm::SmallVector<uint64_t> types() const;
  void setTypes(llvm::ArrayRef<uint64_t> New) const;
  llvm::Value *bytes(unsigned Item) const;

  enum Address : uint8_t { Base, Begin };
  llvm::Value *address(Address Which, unsigned Item) const;
  void setAddress(Address Which, unsigned Item, llvm::Value *New,
                  llvm::IRBuilderBase &Builder) const;

private:
  bool readArrays(llvm::ArrayRef<llvm::Value *> Candidates);

  llvm::CallInst *Call = nullptr;
  std::optional<Task> Deferred;
  llvm::GlobalVariable *Types = nullptr;
  llvm::SmallVector<llvm::AllocaInst *, 2> Addresses;
  llvm::Value *Sizes = nullptr;
};

} // namespace ferry

#endif // FERRY_COMPILER_READER_MAPSITES_H
