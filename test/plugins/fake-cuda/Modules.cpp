/// \file
/// The fake driver's modules and kernels.
#include "abi/KernelAbi.h"
#include "base/ElfView.h"
#include "base/PtxView.h"
#include "test/plugins/fake-cuda/Machine.h"

namespace fake {
namespace {

using ferry::ElfView;
using ferry::PtxView;

/// Reads a kernel's launch bound from its attributes: a format, a name, two bytes, then for
/// format 4 that many more.
unsigned launchBound(std::string_view Attributes) {
  constexpr char SizedFormat = 4;
  constexpr char MaxThreadsAttribute = 5;
  while (Attributes.size() >= 4) {
    size_t Size = Attributes[0] == SizedFormat ? ElfView::records<uint16_t>(Attributes)[1] : 0;
    if (Attributes[1] == MaxThreadsAttribute) {
      auto Bounds = ElfView::records<uint32_t>(Attributes.substr(4, Size));
      return std::min(Bounds.at(0) * Bounds.at(1) * Bounds.at(2), MaxThreads);
    }
    Attributes.remove_prefix(std::min(4 + Size, Attributes.size()));
  }
  return MaxThreads;
}

/// Value may be shorter or longer than Size.
void addGlobal(CUmod_st &Module, std::string_view Name, size_t Size, std::string_view Value) {
  CUdeviceptr Address = 0;
  if (executor() || Module.Globals.contains(Name) || allocate(Memory::Global, Size, &Address))
    return;
  char *Bytes = deviceBytes(Address, Size);
  std::memset(Bytes, 0, Size);
  Value.copy(Bytes, Size);
  Module.Globals.try_emplace(std::string(Name), Address, Size);
}

void loadGlobal(CUmod_st &Module, const ElfView &Cubin, const ElfView::Symbol &Symbol) {
  std::string_view Section = Cubin.contents(Cubin.sections()[Symbol.Entry.st_shndx]);
  addGlobal(Module, Symbol.Name, Symbol.Entry.st_size,
            Section.substr(std::min(Symbol.Entry.st_value, Section.size())));
}

CUresult addCode(std::unique_ptr<CUmod_st> Module, std::string_view Image, CUmodule *Out) {
  const CUresult Result = executor() ? executor()->load(*Module, Image) : CUDA_SUCCESS;
  return Result ? Result : answer(Out, Module.release());
}

CUresult loadPtx(const PtxView &Ptx, CUmodule *Out) {
  if (Ptx.sm() > Current->Sm)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  auto Module = std::make_unique<CUmod_st>(CUmod_st{Current});
  PtxView::Declarations Found = Ptx.declarations();
  for (const PtxView::Variable &Each : Found.Variables)
    addGlobal(*Module, Each.Name, Each.Bytes, Each.initialValue());
  for (std::string_view Name : Found.Kernels)
    Module->Kernels[std::string(Name)] = {Current, std::string(Name), MaxThreads};
  return addCode(std::move(Module), Ptx.text(), Out);
}

CUresult loadCubin(const ElfView &Cubin, const void *Image, CUmodule *Out) {
  constexpr unsigned CudaObject = 13;
  constexpr unsigned EntryFlag = 0x10;
  const Elf64_Ehdr &Header = Cubin.header();
  int Sm = static_cast<int>(Header.e_flags >> (Header.e_ident[EI_ABIVERSION] < 8 ? 0 : 8) & 0xff);
  if (Sm / 10 != Current->Sm / 10 || Sm > Current->Sm)
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
  auto Module = std::make_unique<CUmod_st>(CUmod_st{Current});
  for (const ElfView::Symbol &Symbol : Cubin.symbols(SHT_SYMTAB)) {
    if (Symbol.Entry.st_shndx == SHN_UNDEF || Symbol.Entry.st_shndx >= Cubin.sections().size())
      continue;
    unsigned Type = ELF64_ST_TYPE(Symbol.Entry.st_info);
    std::string Name(Symbol.Name);
    if (Type == STT_FUNC && (Symbol.Entry.st_other & EntryFlag))
      Module->Kernels[Name] = {Current, Name, launchBound(Cubin.contents(".nv.info." + Name))};
    else if (Type == STT_OBJECT || Type == CudaObject)
      loadGlobal(*Module, Cubin, Symbol);
  }
  return addCode(std::move(Module), {static_cast<const char *>(Image), Header.e_shoff}, Out);
}

} // namespace
} // namespace fake

using namespace fake;

CUresult cuModuleLoadData(CUmodule *Out, const void *Image) {
  return inContext(__func__, Current, "", [&] {
    // The call has no size, so the file's own offsets are trusted.
    std::optional<ElfView> Cubin = ElfView::open(Image, INT32_MAX);
    if (!Cubin || Cubin->header().e_machine != EM_CUDA)
      return CUDA_ERROR_INVALID_IMAGE;
    return loadCubin(*Cubin, Image, Out);
  });
}

/// Takes only PTX, and only a log and its size for options.
CUresult cuModuleLoadDataEx(CUmodule *Out, const void *Image, unsigned Count, CUjit_option *Options,
                            void **Values) {
  if (Count != 2 || Options[0] != CU_JIT_ERROR_LOG_BUFFER ||
      Options[1] != CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  std::optional<PtxView> Ptx = PtxView::open(static_cast<const char *>(Image));
  CUresult Result = inContext(__func__, Current, detail("ptx", Ptx ? Ptx->sm() : 0),
                              [&] { return Ptx ? loadPtx(*Ptx, Out) : CUDA_ERROR_INVALID_PTX; });
  if (Result == CUDA_ERROR_INVALID_PTX)
    std::snprintf(static_cast<char *>(Values[0]), reinterpret_cast<size_t>(Values[1]),
                  "line 1: error\nassembly aborted");
  return Result;
}

CUresult cuModuleUnload(CUmodule Module) {
  return inContext(__func__, Module->Context, "", [&] {
    for (const auto &[Name, Global] : Module->Globals)
      if (Module->Code)
        machine().Blocks.erase(Global.first);
      else
        release(Global.first, {Memory::Global});
    delete Module;
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Size, CUmodule Module, const char *Name) {
  return inContext(__func__, Module->Context, std::string(" name=") + Name, [&] {
    auto Found = Module->Globals.find(Name);
    if (Found == Module->Globals.end())
      return CUDA_ERROR_NOT_FOUND;
    if (Size)
      *Size = Found->second.second;
    return answer(Address, Found->second.first);
  });
}

CUresult cuModuleGetFunction(CUfunction *Out, CUmodule Module, const char *Name) {
  return inContext(__func__, Module->Context, std::string(" name=") + Name, [&] {
    auto Found = Module->Kernels.find(Name);
    if (Found == Module->Kernels.end())
      return CUDA_ERROR_NOT_FOUND;
    Found->second.TakesLaunchBlock =
        Module->Globals.contains(Found->first + ferry::abi::TraitsSuffix);
    return answer(Out, &Found->second);
  });
}

CUresult cuFuncGetAttribute(int *Out, CUfunction_attribute Attribute, CUfunction Kernel) {
  return inContext(__func__, Kernel->Context, "", [&] {
    switch (Attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return answer(Out, Kernel->MaxThreads);
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return answer(Out, 24);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return answer(Out, 8);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return answer(Out, 16);
    default:
      return CUDA_ERROR_INVALID_VALUE;
    }
  });
}

CUresult cuFuncSetAttribute(CUfunction Kernel, CUfunction_attribute Attribute, int Value) {
  return inContext(__func__, Kernel->Context, "", [&] {
    if (Attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || Value < 0 ||
        Value > MaxSharedBytes)
      return CUDA_ERROR_INVALID_VALUE;
    return answer(&Kernel->SharedLimit, Value);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *Out, CUfunction Kernel, int Threads,
                                                     size_t SharedBytes) {
  return inContext(__func__, Kernel->Context, "", [&] {
    if (Threads <= 0)
      return CUDA_ERROR_INVALID_VALUE;
    int ByMemory = static_cast<int>(MaxSharedBytes / std::max<size_t>(SharedBytes, 1));
    return answer(Out, std::min({32, 2048 / Threads, ByMemory}));
  });
}
