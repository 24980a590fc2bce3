#include "compiler/nvptx/link/DeviceCode.h"

#include "abi/KernelName.h"
#include "compiler/driver/LinkProtocol.h"
#include "compiler/ir/LaunchBounds.h"
#include "compiler/ir/Variables.h"
#include "compiler/lower/Recursion.h"
#include "compiler/nvptx/BackEnd.h"
#include "compiler/nvptx/link/EarlyStarts.h"
#include "compiler/nvptx/link/PtxText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <future>
#include <mutex>

using namespace llvm;

namespace ferry::link {
namespace {

void applyOptions(Module &M, const LinkCommand &Link) {
  for (StringRef Default : reverse(Link.Attributes))
    for (auto [Name, Value] = Default.split('='); Function &F : M)
      if (!F.isDeclaration() && !F.hasFnAttribute(Name))
        F.addFnAttr(Name, Value);
  for (Function *Kernel : regionKernels(M))
    if (uint64_t Most = Kernel->getFnAttributeAsParsedInteger(MaxRegistersAttribute))
      limitRegisters(*Kernel, Most);
}

/// Gives a local symbol the name that it will have in PTX, whatever else its module holds.
void settleName(GlobalValue &Symbol) {
  if (!Symbol.hasLocalLinkage())
    return;
  std::string Name = Symbol.hasName() ? "" : "__unnamed";
  for (char Letter : Symbol.getName())
    Name += isAlnum(Letter) || Letter == '_' || Letter == '$' ? std::string(1, Letter) : "_$_";
  Symbol.setName(Name);
}

bool canSplit(const Module &M) {
  return M.debug_compile_units().empty() && M.alias_empty() && M.getModuleInlineAsm().empty();
}

/// The back end treats some local symbols by their users, of which a part sees only some: it moves
/// a shared variable into its only user, and realigns parameters if all calls are direct.
void exposeSymbolsThatPartsShare(Module &M) {
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasLocalLinkage() && Variable.getAddressSpace() == SharedAddressSpace)
      Variable.setLinkage(GlobalValue::ExternalLinkage);
  for (Function &F : M)
    if (F.hasLocalLinkage() && F.hasAddressTaken())
      F.setLinkage(GlobalValue::ExternalLinkage);
}

/// Deals the kernels out by size, and removes those of the other parts with what only they call.
void keepPart(Module &M, unsigned Part, unsigned Parts) {
  exposeSymbolsThatPartsShare(M);
  for (StringRef Name : {"llvm.used", "llvm.compiler.used"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      List->eraseFromParent();

  std::vector<size_t> Loads(Parts);
  for (Function *Kernel : regionKernels(M)) {
    auto Lightest = std::ranges::min_element(Loads);
    *Lightest += Kernel->getInstructionCount();
    Kernel->removeDeadConstantUsers();
    if (Lightest - Loads.begin() != Part && Kernel->use_empty())
      Kernel->eraseFromParent();
  }
  auto IsUnused = [](const Function &F) { return F.hasLocalLinkage() && F.use_empty(); };
  while (any_of(M, IsUnused))
    for (Function &F : make_early_inc_range(M))
      if (IsUnused(F))
        F.eraseFromParent();
}

} // namespace

std::vector<Function *> regionKernels(Module &M) {
  std::vector<Function *> Kernels;
  for (Function &F : M)
    if (F.hasFnAttribute("kernel") && !F.isDeclaration())
      Kernels.push_back(&F);
  return Kernels;
}

DeviceCode::DeviceCode(StringRef Bitcode, const LinkCommand &Link)
    : Source(Bitcode), Link(Link), Context(std::make_unique<LLVMContext>()) {}

DeviceCode::~DeviceCode() = default;

Expected<std::unique_ptr<DeviceCode>> DeviceCode::read(StringRef Bitcode, const LinkCommand &Link) {
  std::unique_ptr<DeviceCode> Result(new DeviceCode(Bitcode, Link));
  if (Error Err = parseBitcodeFile({Bitcode, "ld-temp.o"}, *Result->Context).moveInto(Result->Code))
    return Err;
  applyOptions(*Result->Code, Link);
  if (!Link.HasObjects)
    settleRecursion(*Result->Code);
  return Result;
}

Error DeviceCode::refuseWideReals() const {
  const auto IsWide = [](const Value *V) {
    return V->getType()->isFloatingPointTy() && V->getType()->getPrimitiveSizeInBits() > 64;
  };
  for (const Function &F : *Code)
    for (const Instruction &I : instructions(F))
      if (isa<BinaryOperator, FCmpInst, CastInst>(I) && !isa<BitCastInst>(I) &&
          (IsWide(&I) || IsWide(I.getOperand(0)))) {
        const auto Region = abi::readKernelName(F.getName());
        return createStringError(
            (Region ? "the region at line " + std::to_string(Region->Line) + " of " : "") +
            demangle(Region ? Region->Function : std::string_view(F.getName())) +
            " computes with 'long double', which GPUs lack; use 'double'");
      }
  return Error::success();
}

std::vector<std::string> DeviceCode::undefinedSymbols() const {
  static constexpr StringRef Provided[] = {"vprintf", "malloc", "free", "__assertfail",
                                           "__nvvm_reflect"};
  std::vector<std::string> Names;
  for (const GlobalValue &Symbol : Code->global_values())
    if (Symbol.isDeclarationForLinker() && !Symbol.use_empty() &&
        Symbol.getAddressSpace() != SharedAddressSpace && !Symbol.getName().starts_with("llvm.") &&
        !is_contained(Provided, Symbol.getName()))
      Names.push_back(demangle(Symbol.getName()));
  return Names;
}

std::string DeviceCode::bitcode() const {
  std::string Bytes;
  raw_string_ostream Stream(Bytes);
  WriteBitcodeToFile(*Code, Stream);
  return Bytes;
}

Expected<std::string> DeviceCode::compilePart(unsigned Part, unsigned Parts) {
  auto Machine = ptx::createMachine(*Code, Link.Architecture, ptx::ptxFeature(*Code),
                                    Link.Level.empty() ? '2' : Link.Level.front());
  if (!Machine)
    return Machine.takeError();
  if (!Link.HasObjects) // Their loads are unknown.
    allowEarlyStarts(*Code, Link.Architecture);
  if (Parts > 1) {
    for_each(Code->global_values(), settleName);
    keepPart(*Code, Part, Parts);
  }
  Expected<std::string> Ptx = ptx::emit(*Code, **Machine);

  StringMap<std::string> Operators;
  for (const Function &F : *Code)
    if (F.hasFnAttribute(LoadCacheAttribute))
      Operators[F.getName()] = F.getFnAttribute(LoadCacheAttribute).getValueAsString();
  if (Ptx && !Operators.empty())
    return setLoadCaches(*Ptx, Operators);
  return Ptx;
}

Expected<std::string> DeviceCode::compile() {
  static std::once_flag Started;
  std::call_once(Started, ptx::startBackEnd, Link.LlvmOptions);
  unsigned Parts = std::min<size_t>(Link.Jobs, regionKernels(*Code).size());
  if (Parts <= 1 || !canSplit(*Code))
    return compilePart(0, 1);

  std::vector<std::future<Expected<std::string>>> Jobs;
  Jobs.reserve(Parts);
  for (unsigned Part = 0; Part < Parts; ++Part)
    Jobs.push_back(std::async(std::launch::async, [=, this]() -> Expected<std::string> {
      if (Part == 0)
        return compilePart(Part, Parts);
      auto Copy = read(Source, Link);
      return Copy ? (*Copy)->compilePart(Part, Parts) : Copy.takeError();
    }));
  std::vector<std::string> Texts(Parts);
  Error Failures = Error::success();
  for (auto [Job, Text] : zip(Jobs, Texts))
    Failures = joinErrors(std::move(Failures), Job.get().moveInto(Text));
  if (Failures)
    return Failures;
  return mergePtx(Texts);
}

} // namespace ferry::link
