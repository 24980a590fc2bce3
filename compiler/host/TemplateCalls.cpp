#include "compiler/host/TemplateCalls.h"

#include "abi/KernelName.h"
#include "base/QualifiedName.h"
#include "compiler/reader/Launches.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry {
namespace {

bool isInstantiatedWith(StringRef Function, StringRef Type) {
  return Function.split('<').second.contains(Type);
}

/// The type among Holder's template arguments whose operator() the region calls, or nothing.
std::string findFunctor(Function &Region, StringRef Holder) {
  SetVector<Function *> Reached;
  Reached.insert(&Region);
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const std::string Name = qualifiedName(Reached[Index]->getName());
    const size_t End = Name.rfind("::operator()");
    if (End != std::string::npos && isInstantiatedWith(Holder, Name.substr(0, End)))
      return Name.substr(0, End);
    for (Instruction &I : instructions(Reached[Index]))
      for (Value *Each : I.operands())
        if (auto *Callee = dyn_cast<Function>(Each))
          Reached.insert(Callee);
  }
  return "";
}

/// Null unless all ways to Holder, through templates that pass Functor on, begin at one line.
const Instruction *findOnlyCall(Function &Holder, StringRef Functor) {
  const Instruction *Only = nullptr;
  SetVector<Function *> Passing;
  Passing.insert(&Holder);
  for (size_t Index = 0; Index < Passing.size(); ++Index)
    for (User *Each : Passing[Index]->users()) {
      auto *Call = dyn_cast<Instruction>(Each);
      if (!Call)
        return nullptr;
      Function *Caller = Call->getFunction();
      // The pieces of a task have no name of their own.
      if (Caller->getName().starts_with(".") ||
          isInstantiatedWith(qualifiedName(Caller->getName()), Functor))
        Passing.insert(Caller);
      else if (!Call->getDebugLoc() || (Only && Only->getDebugLoc() != Call->getDebugLoc()))
        return nullptr;
      else
        Only = Call;
    }
  return Only;
}

/// Clang keeps the part of a path that it shares with the working folder apart.
std::string pathOf(const DILocation &At) {
  SmallString<128> Path = At.getFilename();
  if (sys::path::is_relative(Path) &&
      At.getDirectory() != At.getScope()->getSubprogram()->getUnit()->getDirectory())
    sys::path::append(Path = At.getDirectory(), At.getFilename());
  return Path.str().str();
}

} // namespace

void placeTemplatesAtCalls(Module &Host) {
  for (Function &F : Host)
    for (const Launch &Start : Launch::in(F)) {
      const std::optional<abi::KernelName> Kernel = abi::readKernelName(Start.Kernel);
      const std::string Holder = Kernel ? qualifiedName(Kernel->Function) : "";
      Function *Region = Host.getFunction(Start.Kernel);
      if (!Region || Start.File.empty() || !StringRef(Holder).contains('<'))
        continue;
      const std::string Functor = findFunctor(*Region, Holder);
      const Instruction *Call = Functor.empty() ? nullptr : findOnlyCall(F, Functor);
      if (!Call)
        continue;
      moveLaunch(Start, pathOf(*Call->getDebugLoc()), qualifiedName(Call->getFunction()->getName()),
                 Call->getDebugLoc().getLine());
    }
}

} // namespace ferry
