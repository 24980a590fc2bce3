#include "compiler/reader/flang/DeviceAddresses.h"

#include "abi/MapFlags.h"
#include "compiler/ir/Variables.h"
#include "compiler/reader/RuntimeCalls.h"
#include "compiler/reader/flang/Pieces.h"
#include "compiler/reader/flang/Places.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr unsigned DeviceOperand = 1, BasesOperand = 3, TypesOperand = 6, NamesOperand = 7;

Value *bytesOfDescriptor(IRBuilderBase &Builder, Value *Descriptor) {
  constexpr unsigned RankOffset = 20, FlagsOffset = 23;
  const auto Byte = [&](unsigned Offset) {
    Type *Small = Builder.getInt8Ty();
    return Builder.CreateZExt(
        Builder.CreateLoad(Small, Builder.CreateConstGEP1_32(Small, Descriptor, Offset)),
        Builder.getInt64Ty());
  };
  Value *Shape = Builder.CreateMul(Builder.CreateAdd(Byte(RankOffset), Builder.getInt64(1)),
                                   Builder.getInt64(24));
  return Builder.CreateAdd(Shape, Builder.CreateShl(Builder.CreateAnd(Byte(FlagsOffset), 1), 4));
}

/// For the items from First up to End, which are one variable's.
void describe(CallInst &Begin, unsigned First, unsigned End) {
  constexpr uint64_t MostBytes = 24 * 16 + 16;
  IRBuilder<> Builder(&Begin);
  Type *Pointer = Builder.getPtrTy(), *Number = Builder.getInt32Ty();
  const auto Slot = [&](unsigned Item) {
    return Builder.CreateConstGEP1_32(Pointer, Begin.getArgOperand(BasesOperand), Item);
  };
  Value *Original = Builder.CreateLoad(Pointer, Slot(First));
  Value *Copy = createLocalBytes(*Begin.getFunction(), MostBytes);
  Builder.SetInsertPoint(Begin.getNextNode());
  Builder.CreateMemCpy(Copy, Align(8), Original, Align(8), bytesOfDescriptor(Builder, Original));
  Value *Device = Builder.CreateTrunc(Begin.getArgOperand(DeviceOperand), Number);
  Device = Builder.CreateSelect(Builder.CreateIsNeg(Device),
                                callRuntime(Builder, "omp_get_default_device", Number), Device);
  Value *OnHost = Builder.CreateLoad(Pointer, Original);
  Value *Mapped = callRuntime(Builder, "omp_get_mapped_ptr", Pointer, {OnHost, Device});
  Builder.CreateStore(Builder.CreateSelect(Builder.CreateIsNull(Mapped), OnHost, Mapped), Copy);
  for (unsigned Item = First; Item < End; ++Item)
    Builder.CreateStore(Copy, Slot(Item));
}

Error describeAll(CallInst &Begin, const Notes &Known) {
  const Constant &Types =
      *cast<GlobalVariable>(Begin.getArgOperand(TypesOperand))->getInitializer();
  const Constant &Names =
      *cast<GlobalVariable>(Begin.getArgOperand(NamesOperand))->getInitializer();
  const auto Has = [&](unsigned Item, uint64_t Flag) {
    return Item < Names.getNumOperands() &&
           cast<ConstantInt>(Types.getAggregateElement(Item))->getZExtValue() & Flag;
  };
  const std::string Procedure = procedureOf(*Begin.getFunction()).getName().rtrim('_').str();
  for (unsigned First = 0, End = 1; First < Names.getNumOperands(); First = End++) {
    while (Has(End, MapMemberOf))
      ++End;
    for (unsigned Item = First; Item < End; ++Item) {
      const StringRef Name = itemName(Names.getOperand(Item));
      if (!Known.DeviceDescriptors.contains({Procedure, Name.split('(').first.str()}) ||
          none_of(seq(First, End), [&](unsigned Each) { return Has(Each, MapReturn); }))
        continue;
      if (Name.contains('%'))
        return createStringError(prefixOf(Begin) +
                                 "flang cannot give the device's address of the component '" +
                                 Name + "'; pass it to a procedure that has this directive");
      describe(Begin, First, End);
      break;
    }
  }
  return Error::success();
}

} // namespace

Error describeDeviceAddresses(Module &Host, const Notes &Known) {
  for (Function &F : Host)
    for (CallInst *Begin : callsIn(F, Role::EnterData))
      if (isa<GlobalVariable>(Begin->getArgOperand(NamesOperand)))
        if (Error Failure = describeAll(*Begin, Known))
          return Failure;
  return Error::success();
}

} // namespace ferry::flang
