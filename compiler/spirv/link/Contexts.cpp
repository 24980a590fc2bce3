#include "compiler/spirv/link/Contexts.h"

#include "abi/SpirvDevice.h"
#include "compiler/lower/ThreadContext.h"
#include "compiler/spirv/link/Callers.h"
#include "compiler/spirv/link/Support.h"

using namespace llvm;

namespace ferry {

void separateContexts(Module &M) {
  GlobalVariable *Pointer = M.getNamedGlobal(ContextPointerName);
  if (!Pointer)
    return;
  inlineNeedsOf(M, ContextPointerName);
  FunctionSet Needing = functionsThatNeed(M, ContextPointerName);
  Type *Entry = Pointer->getValueType();
  Constant *Table =
      createShared(M, ArrayType::get(Entry, abi::MaxSpirvThreads), Align(8), "ferry_contexts");

  for (Function *F : to_vector(make_pointer_range(M))) {
    if (!Needing.contains(F))
      continue;
    auto Needs = [&](const CallBase &Call) { return Needing.contains(Call.getCalledFunction()); };
    IRBuilder<> Builder(startOfCode(*F));
    Value *Own = isSpirvKernel(*F) && callsIn(*F, Needs).empty()
                     ? createLocal(*F, Entry)
                     : Builder.CreateGEP(
                           Entry, Table,
                           callSupport(Builder, Builder.getInt64Ty(), "__ferry_thread_in_block"));
    for (Instruction *I : instructionsOf<Instruction>(*F))
      for (Use &Operand : I->operands())
        if (Operand->stripPointerCasts() == Pointer)
          Operand = Own;
  }
}

} // namespace ferry
