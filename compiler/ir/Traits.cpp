#include "compiler/ir/Traits.h"

#include "compiler/ir/Variables.h"

#include "llvm/IR/Constants.h"

#include <array>
#include <bit>

using namespace llvm;

namespace ferry {
namespace {

using Words = std::array<uint32_t, sizeof(abi::KernelTraits) / sizeof(uint32_t)>;

std::string nameFor(const Function &Kernel) { return (Kernel.getName() + abi::TraitsSuffix).str(); }

} // namespace

void publishTraits(Function &Kernel, const abi::KernelTraits &Traits) {
  const auto All = std::bit_cast<Words>(Traits);
  Constant *Value = ConstantDataArray::get(Kernel.getContext(), ArrayRef<uint32_t>(All));
  if (GlobalVariable *Earlier = Kernel.getParent()->getNamedGlobal(nameFor(Kernel)))
    Earlier->setInitializer(Value);
  else
    publishConstant(*Kernel.getParent(), Value, nameFor(Kernel));
}

std::optional<abi::KernelTraits> publishedTraits(const Function &Kernel) {
  const GlobalVariable *Found = Kernel.getParent()->getNamedGlobal(nameFor(Kernel));
  const auto *Value = Found && Found->hasInitializer()
                          ? dyn_cast<ConstantDataArray>(Found->getInitializer())
                          : nullptr;
  if (!Value || Value->getRawDataValues().size() != sizeof(Words))
    return std::nullopt;
  abi::KernelTraits Traits;
  std::memcpy(&Traits, Value->getRawDataValues().data(), sizeof Traits);
  return Traits;
}

} // namespace ferry
