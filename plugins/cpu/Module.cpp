#include "plugins/cpu/Module.h"

#include "base/Failure.h"
#include "plugins/cpu/Imports.h"

#include <algorithm>
#include <cerrno>
#include <dlfcn.h>
#include <filesystem>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace ferry;
using namespace ferry::plugins::cpu;

static ferry_status cannotLoad(const char *Step) {
  return fail(errno == ENOMEM ? FERRY_OUT_OF_MEMORY : FERRY_FAILED, "cannot load the image: %s: %s",
              Step, std::strerror(errno));
}

static bool isLoaded(const std::filesystem::path &Path) {
  void *Library = dlopen(Path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (Library)
    dlclose(Library);
  return Library != nullptr;
}

/// The image's constructors are device code, but no thread waits for them and could report a fault.
static void *openAndConstruct(const std::filesystem::path &Path) {
  std::fflush(stdout);
  Health Loading(/*GraceSeconds=*/0);
  FaultWatch Watch;
  KernelScope Scope(&Loading);
  return dlopen(Path.c_str(), RTLD_NOW | RTLD_LOCAL);
}

/// The loader has made the slot read-only if it lies in the image's RELRO segment.
static bool overwrite(void **Slot, void *Value) {
  auto PageBytes = static_cast<size_t>(getpagesize());
  char *Page = reinterpret_cast<char *>(Slot) - reinterpret_cast<uintptr_t>(Slot) % PageBytes;
  if (mprotect(Page, PageBytes, PROT_READ | PROT_WRITE) != 0)
    return false;
  *Slot = Value;
  return true;
}

static size_t endOfCode(const ElfView &Image) {
  size_t End = 0;
  for (const Elf64_Shdr &Section : Image.sections())
    if (Section.sh_flags & SHF_EXECINSTR)
      End = std::max(End, Section.sh_addr + Section.sh_size);
  return End;
}

static std::optional<ElfView> openSharedObject(const void *Image, size_t Size) {
  std::optional<ElfView> View = ElfView::open(Image, Size);
  if (View && View->header().e_machine == EM_X86_64 && View->header().e_type == ET_DYN)
    return View;
  fail(FERRY_UNSUPPORTED, "the image is not for the CPU device; compile with "
                          "-fopenmp-targets=x86_64-pc-linux-gnu");
  return std::nullopt;
}

ferry_status ferry_module::check(const void *Image, size_t Size) {
  return openSharedObject(Image, Size) ? FERRY_OK : FERRY_UNSUPPORTED;
}

ferry_module::~ferry_module() {
  if (Library)
    dlclose(Library);
  if (Closure)
    ffi_closure_free(Closure);
}

ferry_status ferry_module::load(const void *Image, size_t Size) {
  std::optional<ElfView> View = openSharedObject(Image, Size);
  if (!View)
    return FERRY_UNSUPPORTED;
  if (ferry_status Status = openCopy({static_cast<const char *>(Image), Size}))
    return Status;
  indexSymbols(*View);
  auto Begin = reinterpret_cast<uintptr_t>(Base);
  Code.emplace(Begin, Begin + endOfCode(*View), Device);
  return redirectImports(*View);
}

ferry_status ferry_module::openCopy(std::string_view Image) {
  Copy = File(memfd_create("ferry-cpu-image", MFD_CLOEXEC));
  if (!Copy.isOpen() || !Copy.write(Image))
    return cannotLoad("copying it to a memory file");
  // A debugger opens this path too, and "self" would be the debugger.
  std::error_code Error;
  std::filesystem::path Folder = std::filesystem::canonical("/proc/self/fd", Error);
  if (Error)
    return fail(FERRY_FAILED, "cannot load the image: the CPU device needs /proc to be mounted");
  // dlopen knows objects by path, and one that outlived its dlclose may have had this number.
  while (isLoaded(Folder / std::to_string(Copy.number())))
    Folder /= ".";
  Library = openAndConstruct(Folder / std::to_string(Copy.number()));
  link_map *Map = nullptr;
  if (!Library || dlinfo(Library, RTLD_DI_LINKMAP, static_cast<void *>(&Map)) != 0)
    return fail(FERRY_FAILED, "cannot load the image: %s", dlerror());
  Base = reinterpret_cast<char *>(Map->l_addr);
  return FERRY_OK;
}

/// dlsym would also search the libraries that the image needs, and gives no sizes.
void ferry_module::indexSymbols(const ElfView &Image) {
  for (const auto &[Name, Entry] : Image.symbols(SHT_DYNSYM)) {
    if (Entry.st_shndx == SHN_UNDEF)
      continue;
    char *Address = Base + Entry.st_value;
    if (ELF64_ST_TYPE(Entry.st_info) == STT_OBJECT)
      Globals.try_emplace(Name, Address, Entry.st_size);
    else if (ELF64_ST_TYPE(Entry.st_info) == STT_FUNC)
      Kernels.try_emplace(Name, reinterpret_cast<AnyFunction>(Address), this);
  }
}

ferry_status ferry_module::redirectImports(const ElfView &Image) {
  std::vector<ElfView::Symbol> Symbols = Image.symbols(SHT_DYNSYM);
  for (const Elf64_Shdr &Section : Image.sections()) {
    if (Section.sh_type != SHT_RELA || !(Section.sh_flags & SHF_ALLOC))
      continue;
    for (const Elf64_Rela &Relocation : ElfView::records<Elf64_Rela>(Image.contents(Section))) {
      size_t Index = ELF64_R_SYM(Relocation.r_info);
      if (Index == 0 || Index >= Symbols.size() || Symbols[Index].Entry.st_shndx != SHN_UNDEF)
        continue;
      auto **Slot = reinterpret_cast<void **>(Base + Relocation.r_offset);
      std::string_view Name = Symbols[Index].Name;
      bool IsPerCopy = Name == "omp_get_device_num";
      void *Replacement = IsPerCopy ? deviceNumberFunction() : replaceImport(Name, Library);
      if (Replacement ? !overwrite(Slot, Replacement) : IsPerCopy)
        return cannotLoad("binding its calls to the device");
    }
  }
  return FERRY_OK;
}

/// A function made for this copy, so that it answers alike in all of a kernel's threads and tasks.
void *ferry_module::deviceNumberFunction() {
  if (Closure)
    return ClosureEntry;
  auto Answer = [](ffi_cif *, void *Result, void **, void *Module) {
    *static_cast<ffi_sarg *>(Result) = static_cast<ferry_module *>(Module)->DeviceNumber;
  };
  Closure = static_cast<ffi_closure *>(ffi_closure_alloc(sizeof(ffi_closure), &ClosureEntry));
  if (!Closure ||
      ffi_prep_cif(&ClosureInterface, FFI_DEFAULT_ABI, 0, &ffi_type_sint32, nullptr) != FFI_OK ||
      ffi_prep_closure_loc(Closure, &ClosureInterface, Answer, this, ClosureEntry) != FFI_OK)
    return nullptr;
  return ClosureEntry;
}

ferry_status ferry_module::findGlobal(const char *Name, void **Address, size_t *Size) const {
  auto Found = Globals.find(Name);
  if (Found == Globals.end())
    return fail(FERRY_NOT_FOUND, "the image has no variable '%s'", Name);
  *Address = Found->second.data();
  if (Size)
    *Size = Found->second.size();
  return FERRY_OK;
}

ferry_status ferry_module::findKernel(const char *Name, ferry_kernel **Kernel) {
  auto Found = Kernels.find(Name);
  if (Found == Kernels.end())
    return fail(FERRY_NOT_FOUND, "the image has no kernel '%s'", Name);
  *Kernel = &Found->second;
  return FERRY_OK;
}
