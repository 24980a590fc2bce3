#include "compiler/reader/flang/Refusals.h"

#include "compiler/reader/Kernels.h"
#include "compiler/reader/flang/Places.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ferry::flang {
namespace {

constexpr std::pair<StringRef, StringRef> Features[] = {
    {"ioBeginExternalFormatted", "formatted input or output; use 'print *'"},
    {"ioBeginInternal", "reading or writing a string"},
    {"io",
     "input or output other than 'print *' and 'write (*, *)' of numbers, logicals and strings"},
    {"Class", "polymorphism"},
    {"SameTypeAs", "polymorphism"},
    {"ExtendsTypeOf", "polymorphism"},
    {"Random", "random_number and its kin"},
    {"Initialize", "default initialisation of this derived type"},
    {"Destroy", "local variables of a derived type with allocatable components or a finaliser"},
    {"Pause", "the pause statement"}};

/// From the symbol of a routine of flang's runtime, such as _FortranAMatmulReal4Real4.
std::string featureOf(StringRef Routine) {
  for (const auto &[Prefix, Feature] : Features)
    if (Routine.starts_with(Prefix))
      return Feature.str();
  for (const StringRef Kind : {"Integer", "Unsigned", "Real", "Complex", "Logical", "Dim"})
    Routine = Routine.starts_with(Kind) ? Routine : Routine.split(Kind).first;
  return "this form of '" + convertToSnakeFromCamelCase(Routine.rtrim("0123456789_")) +
         "'; write it as a loop, or do it on the host";
}

bool isDescriptor(const Type *Of) {
  return Of->isStructTy() && cast<StructType>(Of)->isLiteral() && Of->getStructNumElements() >= 7;
}

bool holdsDescriptor(const Type *Of) {
  return isDescriptor(Of) || any_of(Of->subtypes(), holdsDescriptor);
}

bool describesDerivedType(const Value *Operand) {
  const auto *Local = dyn_cast<AllocaInst>(Operand);
  return Local && isDescriptor(Local->getAllocatedType()) &&
         Local->getAllocatedType()->subtypes().drop_back().back()->isPointerTy();
}

bool isWide(const Value *Each) {
  return Each->getType()->isFP128Ty() || Each->getType()->isX86_FP80Ty();
}

/// Empty if devices have all that I needs.
std::string lackOf(const Instruction &I, bool HasDeepTypes) {
  const auto *Step = dyn_cast<GetElementPtrInst>(&I);
  const auto *Record = Step ? dyn_cast<StructType>(Step->getSourceElementType()) : nullptr;
  if ((Record && Record->hasName() && Record->getName().contains("__fortran_type_info")) ||
      (isa<ICmpInst>(I) && any_of(I.operands(), [](const Value *Each) {
         const auto *Cast = dyn_cast<PtrToIntOperator>(Each);
         return isTypeInformation(Cast ? *Cast->getPointerOperand() : *Each);
       })))
    return "polymorphism";
  if (isWide(&I) || any_of(I.operands(), isWide))
    return "reals of kinds 10 and 16";
  const auto *Call = dyn_cast<CallInst>(&I);
  // Any other would be the host's address.
  if (Call && Call->isIndirectCall() && !isa<Argument, ExtractValueInst>(Call->getCalledOperand()))
    return "polymorphism and procedure pointers; call the procedure by its name";
  StringRef Name = Call ? calleeName(*Call) : "";
  if (Name.starts_with("__tgt_"))
    return "target constructs, which 'do concurrent' becomes under -stdpar=gpu; use a plain 'do' "
           "here";
  if (Name.starts_with("__atomic_"))
    return "atomics on complex numbers; use 'critical', or a reduction";
  if (!Name.consume_front("_FortranA"))
    return "";
  if (Call->getCalledFunction()->isDeclaration())
    return featureOf(Name);
  // Ferry's routines move bytes.
  return HasDeepTypes && Name.starts_with("Assign") && any_of(Call->args(), describesDerivedType)
             ? "assignment of a derived type that may have allocatable components; assign each "
               "component"
             : "";
}

} // namespace

bool isTypeInformation(const Value &Global) { return Global.getName().contains("EXdtX"); }

Error refuseWhatDevicesLack(Module &Device) {
  const bool HasDeepTypes = any_of(Device.getIdentifiedStructTypes(), [](const StructType *Each) {
    return Each->getName().starts_with("_Q") && holdsDescriptor(Each);
  });
  for (Function &F : Device)
    for (const Instruction &I : instructions(F))
      if (const std::string Lack = lackOf(I, HasDeepTypes); !Lack.empty())
        return createStringError(prefixOf(I) + "this runs on the device, which lacks " + Lack);
  return Error::success();
}

} // namespace ferry::flang
