#include "compiler/spirv/link/Variables.h"

#include "compiler/spirv/link/Interface.h"
#include "compiler/spirv/link/Support.h"

#include "llvm/Analysis/ConstantFolding.h"

using namespace llvm;

namespace ferry {
namespace {

class Initialiser {
public:
  explicit Initialiser(GlobalVariable &Variable)
      : Variable(Variable), Layout(Variable.getDataLayout()), Builder(Variable.getContext()) {}

  /// Value, which lies at Offset, with numbers in place of pointers and bytes for what is uniform.
  Constant *plain(Constant *Value, uint64_t Offset) {
    Type *Old = Value->getType();
    if (isa<UndefValue>(Value) || Value->isNullValue())
      return Constant::getNullValue(bytes(Layout.getTypeAllocSize(Old)));
    if (isa<ConstantStruct, ConstantArray>(Value))
      return plainAggregate(*Value, Offset);
    if (Old->isIntegerTy(1))
      return Builder.getInt8(1);
    Constant *Number = ConstantFoldConstant(
        Old->isPointerTy() ? ConstantExpr::getPtrToInt(Value, Builder.getInt64Ty()) : Value,
        Layout);
    if (!isa<ConstantExpr>(Number))
      return Number;
    storeOnLoad(Number, Offset);
    return Constant::getNullValue(Number->getType());
  }

  Type *bytes(uint64_t Count) {
    return ArrayType::get(Builder.getInt8Ty(), std::max<uint64_t>(Count, 1));
  }

private:
  Constant *plainAggregate(Constant &Value, uint64_t Offset) {
    auto *Record = dyn_cast<StructType>(Value.getType());
    SmallVector<Constant *> Parts;
    uint64_t End = 0;
    auto PadTo = [&](uint64_t Position) {
      if (Position > End)
        Parts.push_back(Constant::getNullValue(bytes(Position - End)));
      End = Position;
    };
    for (auto [Index, Operand] : enumerate(Value.operands())) {
      auto *Part = cast<Constant>(Operand);
      if (Part->isNullValue() || isa<UndefValue>(Part))
        continue;
      uint64_t Size = Layout.getTypeAllocSize(Part->getType());
      PadTo(Record ? Layout.getStructLayout(Record)->getElementOffset(Index) : Index * Size);
      Parts.push_back(plain(Part, Offset + End));
      End += Size;
    }
    PadTo(Layout.getTypeAllocSize(Value.getType()));
    return ConstantStruct::getAnon(Parts, /*Packed=*/true);
  }

  void storeOnLoad(Constant *Address, uint64_t Offset) {
    Variable.setConstant(false);
    Builder.SetInsertPoint(startOfCode(constructorKernel(*Variable.getParent())));
    Builder.CreateAlignedStore(Address, Builder.CreatePtrAdd(&Variable, Builder.getInt64(Offset)),
                               commonAlignment(Variable.getAlign().valueOrOne(), Offset));
  }

  GlobalVariable &Variable;
  const DataLayout &Layout;
  IRBuilder<> Builder;
};

} // namespace

void initialisePointersAtRunTime(Module &M) {
  for (GlobalVariable &Variable : M.globals()) {
    Variable.setAlignment(M.getDataLayout().getPreferredAlign(&Variable));
    Constant *Plain = Initialiser(Variable).plain(Variable.getInitializer(), 0);
    Variable.replaceInitializer(Variable.getAddressSpace() == SharedAddressSpace
                                    ? UndefValue::get(Plain->getType())
                                    : Plain);
  }
}

} // namespace ferry
