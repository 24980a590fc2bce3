#include "libomptarget/launch/Module.h"

#include "abi/SpirvImage.h"
#include "base/Bitcode.h"
#include "base/ElfView.h"
#include "libomptarget/launch/Jit.h"
#include "libomptarget/trace/Stream.h"

#include "llvm/ADT/ScopeExit.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ferry {
namespace {

/// Every thread that can be resident has a stack, so each byte of one is costly.
void enlargeStacks(Device &Target) {
  constexpr uint64_t ThreadsPerMultiprocessor = 2048, ShareOfMemory = 32;
  constexpr uint64_t Least = 2 << 10, Most = 16 << 10;
  if (Target.options().StackBytes)
    return;
  uint64_t Threads = ThreadsPerMultiprocessor * std::max(Target.info().Multiprocessors, 1U);
  uint64_t Bytes = std::clamp(Target.info().MemoryBytes / ShareOfMemory / Threads, Least, Most);
  // If there is no room, the default may still do; if it does not, the fault names the setting.
  Target.plugin()->setStackSize(Target.handle(), std::bit_floor(Bytes));
}

/// A step that fails may leave copies to the image's variables queued. They must end before the
/// image is unloaded, and if they will not, it stays.
auto settleAtEnd(Queue &Through, ferry_module *&Handle) {
  return llvm::scope_exit([&] {
    if (llvm::errorToBool(Through.wait()))
      Handle = nullptr;
  });
}

} // namespace

bool isMachineCode(llvm::StringRef Image) {
  std::optional<ElfView> File = ElfView::open(Image.data(), Image.size());
  return File && File->header().e_machine != abi::SpirvElfMachine;
}

llvm::Expected<std::unique_ptr<Module>> Module::load(Device &Target, llvm::StringRef Image,
                                                     const abi::DeviceEnvironment &Environment,
                                                     DeviceHeap &Heap) {
  std::unique_ptr<Module> Loaded(new Module(Target, Image));
  if (llvm::Error Err = Loaded->compileAndLoad())
    return Err;
  trace::Span Linking(trace::Kind::ImageLink, Target.facts());
  if (!Target.isCpu())
    if (llvm::Error Err = Loaded->initialize(Environment, Heap))
      return Err;
  return Loaded;
}

llvm::Error Module::compileAndLoad() {
  trace::Span Loading(trace::Kind::ImageLoad, Target.facts(), [&](trace::Event &Load) {
    Load.HostAddress = reinterpret_cast<uintptr_t>(Source.data());
    Load.Bytes = Source.size();
    Load.IsCompiled = !isMachineCode(Source);
  });
  if (isNvptxBitcode(Source))
    if (llvm::Error Err = compileBitcode(Source, Target.info().Architecture).moveInto(Compiled))
      return Err;
  const Plugin &Driver = Target.plugin();
  auto Load = [&] {
    return Driver->loadImage(Target.handle(), image().data(), image().size(), &Handle);
  };
  ferry_status Status = Load();
  if (Status == FERRY_OUT_OF_MEMORY) {
    Target.trim();
    Status = Load();
  }
  return Target.check(Status);
}

// A failure here costs only the image's memory, and a lost device has been reported before.
Module::~Module() {
  if (!Handle)
    return;
  if (trace::isOn()) {
    trace::Event Unload = trace::makeEvent(trace::Kind::ImageUnload, Target.facts());
    Unload.HostAddress = reinterpret_cast<uintptr_t>(Source.data());
    trace::mark(Unload);
  }
  Target.plugin()->unloadImage(Handle);
  if (Table.Entries)
    Target.release(Table.Entries, Table.Count * sizeof *Table.Entries);
}

llvm::Expected<void *> Module::findGlobal(const llvm::Twine &Name) const {
  void *Address = nullptr;
  const Plugin &Driver = Target.plugin();
  if (llvm::Error Err =
          Target.check(Driver->findGlobal(Handle, Name.str().c_str(), &Address, nullptr)))
    return Err;
  return Address;
}

template <typename T>
llvm::Error Module::write(Queue &Through, const llvm::Twine &Name, const T &Value, size_t Offset) {
  llvm::Expected<void *> Address = findGlobal(Name);
  if (!Address)
    return Address.takeError();
  return Through.uploadTemporary(static_cast<char *>(*Address) + Offset, &Value, sizeof(T));
}

llvm::Error Module::adoptLlvmRuntime(Queue &Through, const abi::DeviceEnvironment &Environment) {
  if (llvm::Error Err = LlvmRuntime::check(Symbols))
    return Err;
  llvm::Expected<llvm19::DeviceEnvironment> Value = Llvm.emplace(Target).prepare(Environment);
  if (!Value)
    return Value.takeError();
  return write(Through, llvm19::DeviceEnvironmentName, *Value);
}

llvm::Error Module::initialize(const abi::DeviceEnvironment &Environment, DeviceHeap &Heap) {
  if (llvm::Error Err = ImageSymbols::read(image()).moveInto(Symbols))
    return Err;
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  const auto Settling = settleAtEnd(*Through, Handle);
  if (LlvmRuntime::isIn(Symbols))
    if (llvm::Error Err = adoptLlvmRuntime(*Through, Environment))
      return Err;
  if (Symbols.defines(abi::DeviceEnvironmentName))
    if (llvm::Error Err = write(*Through, abi::DeviceEnvironmentName, Environment))
      return Err;
  if (Symbols.defines(abi::HeapName)) {
    llvm::Expected<abi::HeapRange> Range = Heap.get(*Through);
    if (!Range)
      return Range.takeError();
    if (llvm::Error Err = write(*Through, abi::HeapName, *Range))
      return Err;
  }
  if (Symbols.defines(abi::ErrorLogName)) {
    llvm::Expected<abi::ErrorLog *> Log = Target.errorLog().open(Target);
    if (!Log)
      return Log.takeError();
    if (llvm::Error Err = write(*Through, abi::ErrorLogName, *Log))
      return Err;
  }
  if (Symbols.defines(abi::RecursionMarkName) || Symbols.defines(abi::CrossingMarkName))
    enlargeStacks(Target);
  if (llvm::Error Err = runAll(abi::ConstructorKernelName, "init"))
    return withContext(std::move(Err), "the constructors of its globals failed");
  IsConstructed = true;
  return Through->wait();
}

llvm::Error Module::addFunctions(const std::map<const void *, const char *> &Functions) {
  if (Functions.empty() || !(Llvm || Symbols.defines(abi::FunctionTableName)))
    return llvm::Error::success();
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  const auto Settling = settleAtEnd(*Through, Handle);
  llvm::Expected<void *> Memory = Target.allocate(Functions.size() * sizeof *Table.Entries);
  if (!Memory)
    return Memory.takeError();
  Table = {static_cast<abi::FunctionTable::Entry *>(*Memory), Functions.size()};

  std::vector<abi::FunctionTable::Entry> Entries;
  Entries.reserve(Functions.size());
  for (const auto &[Host, Name] : Functions)
    Entries.push_back(
        {reinterpret_cast<uintptr_t>(Host), *Name ? nullptr : *static_cast<void *const *>(Host)});
  if (llvm::Error Err = Through->uploadTemporary(Table.Entries, Entries.data(),
                                                 Entries.size() * sizeof *Table.Entries))
    return Err;
  for (auto [Index, Name] : llvm::enumerate(llvm::make_second_range(Functions))) {
    if (!*Name || !Symbols.defines(Name))
      continue;
    llvm::Expected<void *> Holder = findGlobal(Name);
    if (!Holder)
      return Holder.takeError();
    if (llvm::Error Err =
            Through->copyWithinDevice(&Table.Entries[Index].Device, *Holder, sizeof(void *)))
      return Err;
  }
  if (llvm::Error Err = Llvm ? write(*Through, llvm19::DeviceEnvironmentName, Table,
                                     offsetof(llvm19::DeviceEnvironment, Functions))
                             : write(*Through, abi::FunctionTableName, Table))
    return Err;
  return Through->wait();
}

llvm::Error Module::runDestructors() {
  if (!std::exchange(IsConstructed, false))
    return llvm::Error::success();
  return withContext(runAll(abi::DestructorKernelName, "fini"),
                     "the destructors of device globals failed");
}

llvm::Error Module::runAll(const char *SpirvKernel, llvm::StringRef ArrayKind) {
  return Symbols.defines(SpirvKernel) ? runAlone(SpirvKernel) : runArray(ArrayKind);
}

// NVPTX has no init_array section. Instead each function's address is in a global of its own, and
// a kernel calls those that the loader has gathered into an array.
llvm::Error Module::runArray(llvm::StringRef Kind) {
  std::vector<llvm::StringRef> Names = Symbols.byPriority(("__" + Kind + "_array_object_").str());
  if (Names.empty())
    return llvm::Error::success();
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  size_t Bytes = Names.size() * sizeof(void *);
  llvm::Expected<void *> Array = Target.allocate(Bytes);
  if (!Array)
    return Array.takeError();
  llvm::scope_exit Free([&] { Through->releaseWhenDone(*Array, Bytes); });
  if (llvm::Error Err = fillArray(*Through, Kind, Names, static_cast<void **>(*Array)))
    return Err;
  return runAlone(("nvptx$device$" + Kind).str().c_str());
}

llvm::Error Module::runAlone(const char *Name) {
  llvm::Expected<Queue &> Through = Target.queue();
  if (!Through)
    return Through.takeError();
  const Plugin &Driver = Target.plugin();
  ferry_kernel *Code = nullptr;
  if (llvm::Error Err = Target.check(Driver->findKernel(Handle, Name, &Code)))
    return Err;
  ferry_launch OneThread{.Size = sizeof(ferry_launch), .Teams = {1, 1, 1}, .Threads = {1, 1, 1}};
  if (llvm::Error Err = Through->launch(Code, OneThread))
    return Err;
  return Through->wait();
}

llvm::Error Module::fillArray(Queue &Through, llvm::StringRef Kind,
                              llvm::ArrayRef<llvm::StringRef> Names, void **Array) {
  void **End = Array;
  for (llvm::StringRef Name : Names) {
    llvm::Expected<void *> Function = findGlobal(Name);
    if (!Function)
      return Function.takeError();
    if (llvm::Error Err = Through.copyWithinDevice(End++, *Function, sizeof(void *)))
      return Err;
  }
  if (llvm::Error Err = write(Through, "__" + Kind + "_array_start", Array))
    return Err;
  return write(Through, "__" + Kind + "_array_end", End);
}

llvm::Expected<const Kernel *> Module::findKernel(const char *Name) {
  if (auto Known = Kernels.find(Name); Known != Kernels.end())
    return &Known->second;
  Kernel Found{.Name = Name};
  if (llvm::Error Err = describe(Name, Found))
    return Err;
  for (const char *Suffix : llvm::drop_begin(abi::TwinSuffixes)) {
    const std::string Symbol = std::string(Name) + Suffix;
    if (!Symbols.defines(Symbol + abi::TraitsSuffix))
      continue;
    Kernel &Twin = Found.Twins.emplace_back(Kernel{.Name = Name});
    if (llvm::Error Err = describe(Symbol, Twin))
      return Err;
    if (Twin.Traits.Kind == abi::Twin::Once) // So it yields long loops.
      Twin.Traits.Flags |= Found.Traits.Flags & abi::BatchesLoads;
  }
  return &Kernels.emplace(Name, std::move(Found)).first->second;
}

llvm::Error Module::describe(const std::string &Symbol, Kernel &Into) {
  if (llvm::Error Err =
          Target.check(Target.plugin()->findKernel(Handle, Symbol.c_str(), &Into.Handle)))
    return Err;
  if (Target.isCpu())
    return llvm::Error::success();
  if (llvm::Error Err = readTraits(Symbol, Into))
    return Err;
  return measureLimits(Into);
}

llvm::Error Module::readTraits(const std::string &Symbol, Kernel &Into) {
  llvm::StringRef Stored = Symbols.initialValue(Symbol + abi::TraitsSuffix);
  if (Stored.empty() && Llvm) {
    Llvm->describe(Symbols, Into);
    return llvm::Error::success();
  }
  if (Stored.size() < offsetof(abi::KernelTraits, ThreadsParameter))
    return makeError("its kernel was not built for Ferry; compile with ferry-cc or ferry-c++, or "
                     "with Clang after 'eval \"$(ferry env)\"'");
  std::memcpy(&Into.Traits, Stored.data(), std::min(Stored.size(), sizeof Into.Traits));
  if (Into.Traits.AbiVersion > abi::Version)
    return makeError("its kernel was built by a newer Ferry; run the program with that version's "
                     "library, or compile it again");
  return llvm::Error::success();
}

llvm::Error Module::measureLimits(Kernel &Into) const {
  const Plugin &Driver = Target.plugin();
  GridLimits &Limits = Into.Limits;
  Limits.MaxTeams = Target.info().MaxTeams;
  Limits.Multiprocessors = Target.info().Multiprocessors;
  if (llvm::Error Err = Target.check(Driver->maxThreads(Into.Handle, &Limits.MaxThreads)))
    return Err;
  abi::KernelTraits &Traits = Into.Traits;
  const bool MayShrink =
      (Traits.Flags & abi::AllowsSmallerTeams) && Traits.Shape == abi::KernelShape::ThreadLoop;
  if (!MayShrink && !(Traits.Flags & abi::PrefersResidentGrid))
    return llvm::Error::success();
  // With many registers, large teams leave much of a multiprocessor unused.
  constexpr uint32_t LeastThreads = 64;
  uint32_t Threads = std::min(Traits.DefaultThreads, Limits.MaxThreads);
  do {
    uint32_t Teams = 0;
    if (llvm::Error Err = Target.check(Driver->residentTeams(Into.Handle, Threads, 0, &Teams)))
      return Err;
    if (Teams * Threads > Limits.ResidentThreads + Limits.ResidentThreads / 8) {
      Traits.DefaultThreads = Limits.ResidentThreads ? Threads : Traits.DefaultThreads;
      Limits.ResidentThreads = Teams * Threads;
    }
  } while (MayShrink && (Threads /= 2) >= LeastThreads && Threads % LeastThreads == 0);
  return llvm::Error::success();
}

} // namespace ferry
