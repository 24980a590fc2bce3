#include "compiler/reader/flang/Records.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ferry::flang {
namespace {

class Walker {
public:
  Walker(uint64_t Bytes, const DataLayout &Layout) : Layout(Layout) {
    Found.Words.resize(divideCeil(Bytes, 8));
  }

  /// With IsCopy, Address leads into a local that the variable was copied to.
  void follow(Value &Address, int64_t Offset, bool IsCopy) {
    if (!Seen.insert({&Address, Offset}).second)
      return;
    for (Use &Each : Address.uses())
      if (!visit(Each, Offset, IsCopy)) {
        Found.Words.set();
        Found.Escapes |= !IsCopy;
      }
  }

  Uses Found;

private:
  void read(int64_t Offset, uint64_t Bytes) {
    for (uint64_t Word = Offset / 8; Word < Found.Words.size() && Word * 8 < Offset + Bytes; ++Word)
      Found.Words.set(Word);
  }

  bool visit(Use &Address, int64_t Offset, bool IsCopy) {
    auto *By = cast<Instruction>(Address.getUser());
    Found.IsAtomic |= By->isAtomic();
    Found.Reads |= isa<LoadInst, MemTransferInst>(By) ||
                   (isa<CallInst>(By) && calleeName(*cast<CallInst>(By)).starts_with("_Fortran"));
    if (auto *Step = dyn_cast<GetElementPtrInst>(By)) {
      APInt Distance(64, 0);
      if (!Step->accumulateConstantOffset(Layout, Distance))
        Found.Words.set();
      follow(*Step, Offset + Distance.getSExtValue(), IsCopy);
    } else if (isa<LoadInst>(By)) {
      read(Offset, Layout.getTypeStoreSize(By->getType()));
    } else if (isa<InsertValueInst>(By) && cast<InsertValueInst>(By)->getIndices().front() == 0) {
      return isIdleDescriptor(*By);
    } else if (auto *Store = dyn_cast<StoreInst>(By); Store && Address.getOperandNo() == 0) {
      return followRecord(*Store, Offset, IsCopy);
    } else if (isa<StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(By)) {
      Found.Writes |= !IsCopy;
      if (!Store)
        Found.Words.set();
    } else if (isa<ICmpInst>(By) ||
               (isa<PtrToIntInst>(By) && all_of(By->users(), IsaPred<ICmpInst>))) {
      Found.TestsPresence |= !IsCopy;
    } else {
      return isa<CallInst>(By) && visitCall(*cast<CallInst>(By), Address, Offset, IsCopy);
    }
    return true;
  }

  /// Whether nothing takes the address out of a descriptor, as when it only gives a private
  /// array its shape.
  bool isIdleDescriptor(Value &Descriptor) {
    return all_of(Descriptor.users(), [&](User *Each) {
      if (auto *Store = dyn_cast<StoreInst>(Each))
        return isa<AllocaInst>(Store->getPointerOperand()) &&
               Uses::of(*Store->getPointerOperand(), 8, Layout).Words.none();
      return isa<InsertValueInst>(Each) && Each->getOperand(0) == &Descriptor &&
             isIdleDescriptor(*Each);
    });
  }

  bool followRecord(StoreInst &Store, int64_t Offset, bool IsCopy) {
    const auto [Record, Field] = splitAddress(*Store.getPointerOperand(), Layout);
    for (User *Each : Record->users())
      if (const auto *Fork = dyn_cast<CallInst>(Each); Fork && isFork(*Fork)) {
        if (LoadInst *Inside = accessesOf<LoadInst>(*bodyOf(*Fork).getArg(2)).lookup(Field))
          follow(*Inside, Offset, IsCopy);
        return true;
      }
    return false;
  }

  bool visitCall(CallInst &Call, Use &Address, int64_t Offset, bool IsCopy) {
    const unsigned Index = Address.getOperandNo();
    Function *Callee = Call.getCalledFunction();
    if (!Callee || Index >= Callee->arg_size())
      return false;
    if (!Callee->isDeclaration()) {
      follow(*Callee->getArg(Index), Offset, IsCopy);
    } else if (isa<MemIntrinsic>(Call)) {
      if (Index == 0)
        Found.Writes |= !IsCopy;
      else if (isa<AllocaInst>(Call.getArgOperand(0)) && Offset == 0)
        follow(*Call.getArgOperand(0), 0, true);
      else
        Found.Words.set();
    } else if (!Call.isLifetimeStartOrEnd()) {
      // Of their descriptors, the routines of Fortran's runtime change only the first.
      if (!Callee->getName().starts_with("_Fortran") || Index == 0)
        return false;
      Found.Words.set();
    }
    return true;
  }

  const DataLayout &Layout;
  DenseSet<std::pair<Value *, int64_t>> Seen;
};

} // namespace

bool isFork(const CallBase &Call) { return calleeName(Call).starts_with("__kmpc_fork_"); }

Function &bodyOf(const CallBase &Fork) { return *cast<Function>(Fork.getArgOperand(2)); }

AllocaInst *recordOf(const CallBase &Fork) {
  return dyn_cast<AllocaInst>(Fork.getArgOperand(Fork.arg_size() - 1));
}

std::pair<Value *, int64_t> splitAddress(Value &Address, const DataLayout &Layout) {
  APInt Offset(64, 0);
  Value *Base = Address.stripAndAccumulateConstantOffsets(Layout, Offset, true);
  return {Base, Offset.getSExtValue()};
}

template <class Access> SmallDenseMap<int64_t, Access *> accessesOf(Value &Record) {
  SmallDenseMap<int64_t, Access *> Found;
  for (SmallVector<Value *> Addresses{&Record}; !Addresses.empty();) {
    Value *Address = Addresses.pop_back_val();
    for (User *Each : Address->users())
      if (isa<GetElementPtrInst>(Each))
        Addresses.push_back(Each);
      else if (auto *Wanted = dyn_cast<Access>(Each);
               Wanted && Wanted->getPointerOperand() == Address)
        Found[splitAddress(*Address, Wanted->getDataLayout()).second] = Wanted;
  }
  return Found;
}
template SmallDenseMap<int64_t, LoadInst *> accessesOf(Value &);
template SmallDenseMap<int64_t, StoreInst *> accessesOf(Value &);

Uses Uses::of(Value &Address, uint64_t Bytes, const DataLayout &Layout) {
  Walker Search(Bytes, Layout);
  Search.follow(Address, 0, false);
  return Search.Found;
}

void tidy(Function &F) {
  removeUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
  for (BasicBlock &Block : F)
    SimplifyInstructionsInBlock(&Block);
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Local = dyn_cast<AllocaInst>(&I);
        Local && isa<ConstantInt>(Local->getArraySize()) && Local != &F.front().front())
      Local->moveBefore(F.front().begin());
}

} // namespace ferry::flang
