#include "compiler/spirv/AddressSpaces.h"

#include "compiler/ir/Calls.h"
#include "compiler/ir/Variables.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ferry {
namespace {

/// Replaces each global value by one of the new type, and retypes the code in place.
class Relocation final : ValueMapTypeRemapper, ValueMaterializer {
public:
  Relocation(Module &M, unsigned Pointers, unsigned Variables)
      : M(M), Pointers(Pointers), Variables(Variables) {}

  void run() {
    SmallVector<GlobalValue *> Originals(make_pointer_range(M.global_values()));
    for (GlobalValue *Original : Originals)
      declare(*Original);
    for (GlobalValue *Original : Originals)
      define(*Original);
    for (GlobalValue *Original : Originals)
      Original->dropAllReferences();
    Values.clear();
    for (GlobalValue *Original : Originals) {
      Original->removeDeadConstantUsers();
      Original->eraseFromParent();
    }
    for (Function &F : make_early_inc_range(M))
      if (std::optional<Function *> Renamed = Intrinsic::remangleIntrinsicFunction(&F)) {
        F.replaceAllUsesWith(*Renamed);
        F.eraseFromParent();
      }
  }

private:
  Type *remapType(Type *Old) override {
    if (Old->isPointerTy() && Old->getPointerAddressSpace() != SharedAddressSpace)
      return PointerType::get(M.getContext(), Pointers);
    if (Type *Known = Types.lookup(Old))
      return Known;
    SmallVector<Type *> Parts;
    for (Type *Part : Old->subtypes())
      Parts.push_back(remapType(Part));
    return Types[Old] = equal(Parts, Old->subtypes()) ? Old : rebuild(Old, Parts);
  }

  static Type *rebuild(Type *Old, ArrayRef<Type *> Parts) {
    if (auto *Record = dyn_cast<StructType>(Old))
      return StructType::get(Old->getContext(), Parts, Record->isPacked());
    if (auto *Signature = dyn_cast<FunctionType>(Old))
      return FunctionType::get(Parts.front(), Parts.drop_front(), Signature->isVarArg());
    if (auto *Vector = dyn_cast<VectorType>(Old))
      return VectorType::get(Parts.front(), Vector);
    return ArrayType::get(Parts.front(), Old->getArrayNumElements());
  }

  /// A cast whose two types have become one is no longer a valid constant.
  Value *materialize(Value *Old) override {
    auto *Cast = dyn_cast<ConstantExpr>(Old);
    if (!Cast || !Cast->isCast() || !Cast->getType()->isPointerTy() ||
        !Cast->getOperand(0)->getType()->isPointerTy())
      return nullptr;
    return ConstantExpr::getPointerCast(map(Cast->getOperand(0)), remapType(Cast->getType()));
  }

  Constant *map(Constant *Old) { return MapValue(Old, Values, Flags, this, this); }

  void declare(GlobalValue &Old) {
    Type *Content = remapType(Old.getValueType());
    GlobalValue *New = nullptr;
    if (auto *F = dyn_cast<Function>(&Old))
      New = declareFunction(*F, cast<FunctionType>(Content));
    else if (auto *Variable = dyn_cast<GlobalVariable>(&Old))
      New = declareVariable(*Variable, Content);
    else
      New = GlobalAlias::create(Content, 0, Old.getLinkage(), "", &M);
    std::string Name = Old.getName().str();
    Old.setName("");
    New->setName(Name); // Unlike takeName, this recognises an intrinsic.
    Replacements[&Old] = New;
    Values[&Old] = isa<GlobalVariable>(New)
                       ? ConstantExpr::getPointerCast(New, remapType(Old.getType()))
                       : New;
  }

  Function *declareFunction(Function &Old, FunctionType *Signature) {
    if (Old.getCallingConv() == CallingConv::SPIR_KERNEL &&
        Old.hasParamAttribute(0, Attribute::ByVal)) {
      SmallVector<Type *> Parameters(Signature->params());
      Parameters.front() = PointerType::get(M.getContext(), 0);
      Signature = FunctionType::get(Signature->getReturnType(), Parameters, false);
    }
    Function *New = Function::Create(Signature, Old.getLinkage(), 0, "", &M);
    New->copyAttributesFrom(&Old);
    New->setComdat(Old.getComdat());
    for (Argument &Parameter : New->args())
      for (auto Kind : {Attribute::ByVal, Attribute::StructRet})
        if (Attribute Typed = Parameter.getAttribute(Kind); Typed.isValid())
          Parameter.addAttr(
              Typed.getWithNewType(M.getContext(), remapType(Typed.getValueAsType())));
    return New;
  }

  GlobalVariable *declareVariable(GlobalVariable &Old, Type *Content) {
    auto *New = new GlobalVariable(M, Content, Old.isConstant(), Old.getLinkage(), nullptr, "",
                                   nullptr, GlobalValue::NotThreadLocal,
                                   Old.getAddressSpace() == SharedAddressSpace ? SharedAddressSpace
                                                                               : Variables);
    New->copyAttributesFrom(&Old);
    New->setComdat(Old.getComdat());
    return New;
  }

  void define(GlobalValue &Old) {
    GlobalValue *New = Replacements[&Old];
    if (auto *F = dyn_cast<Function>(&Old))
      moveBody(*F, *cast<Function>(New));
    else if (auto *Alias = dyn_cast<GlobalAlias>(&Old))
      cast<GlobalAlias>(New)->setAliasee(map(Alias->getAliasee()));
    else if (auto &Variable = cast<GlobalVariable>(Old); Variable.hasInitializer())
      cast<GlobalVariable>(New)->setInitializer(map(Variable.getInitializer()));
  }

  void moveBody(Function &Old, Function &New) {
    New.splice(New.end(), &Old);
    if (New.empty())
      return;
    SmallVector<Instruction *> Code(make_pointer_range(instructions(New)));
    for (auto [From, To] : zip(Old.args(), New.args()))
      if (Type *Expected = remapType(From.getType()); Expected == To.getType())
        Values[&From] = &To;
      else
        Values[&From] = new AddrSpaceCastInst(&To, Expected, "", New.getEntryBlock().begin());
    ValueMapper Mapper(Values, Flags, this, this);
    for (Instruction *I : Code)
      Mapper.remapInstruction(*I);
    for (Instruction &I : make_early_inc_range(instructions(New)))
      if (isa<CastInst>(I) && I.getType() == I.getOperand(0)->getType()) {
        I.replaceAllUsesWith(I.getOperand(0));
        I.eraseFromParent();
      }
  }

  static constexpr auto Flags =
      static_cast<RemapFlags>(RF_IgnoreMissingLocals + RF_ReuseAndMutateDistinctMDs);
  Module &M;
  unsigned Pointers;
  unsigned Variables;
  ValueToValueMapTy Values;
  DenseMap<GlobalValue *, GlobalValue *> Replacements;
  DenseMap<Type *, Type *> Types;
};

void setCallingConvention(Module &M, CallingConv::ID Convention) {
  for (Function &F : M) {
    if (F.getCallingConv() != CallingConv::SPIR_KERNEL && !F.isIntrinsic())
      F.setCallingConv(Convention);
    for (CallInst *Call : callsIn(F, ""))
      if (!Call->getIntrinsicID())
        Call->setCallingConv(Convention);
  }
}

void makePrivate(AllocaInst &Local) {
  Type *Generic = Local.getType();
  auto *Cast = new AddrSpaceCastInst(PoisonValue::get(PointerType::get(Local.getContext(), 0)),
                                     Generic, "", startOfCode(*Local.getFunction())->getIterator());
  Local.replaceAllUsesWith(Cast);
  Local.mutateType(Cast->getSrcTy());
  Cast->setOperand(0, &Local);
}

} // namespace

void flattenAddressSpaces(Module &M) {
  StripDebugInfo(M);
  M.setDataLayout("e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-"
                  "v1024:1024-n8:16:32:64");
  Relocation(M, 0, 0).run();
  setCallingConvention(M, CallingConv::C);
}

void spreadAddressSpaces(Module &M) {
  Relocation(M, SpirvGeneric, SpirvGlobal).run();
  setCallingConvention(M, CallingConv::SPIR_FUNC);
  for (Function &F : M) {
    SmallVector<AllocaInst *> Locals;
    for (Instruction &I : instructions(F))
      if (auto *Local = dyn_cast<AllocaInst>(&I))
        Locals.push_back(Local);
    for (AllocaInst *Local : Locals)
      Local->moveBefore(F.getEntryBlock().begin());
    for (AllocaInst *Local : Locals)
      makePrivate(*Local);
  }
}

} // namespace ferry
