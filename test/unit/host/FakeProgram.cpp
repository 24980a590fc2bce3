#include "test/unit/host/FakeProgram.h"

#include <cstring>
#include <elf.h>

namespace ferry::test {
namespace {

template <typename T> std::string bytesOf(const T &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof Value};
}

/// An ELF file whose one data section holds the symbols' values.
std::string makeElf(const std::map<std::string, std::string> &Symbols) {
  enum Section : uint16_t { Null, Table, Strings, Data, SectionCount };
  std::string Contents[SectionCount] = {"", bytesOf(Elf64_Sym{}), std::string(1, '\0'), ""};
  for (const auto &[Name, Value] : Symbols) {
    Contents[Table] += bytesOf(Elf64_Sym{.st_name = uint32_t(Contents[Strings].size()),
                                         .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                                         .st_shndx = Data,
                                         .st_value = Contents[Data].size(),
                                         .st_size = Value.size()});
    Contents[Strings] += Name + '\0';
    Contents[Data] += Value;
  }

  std::string File = bytesOf(Elf64_Ehdr{
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_shoff = sizeof(Elf64_Ehdr),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = SectionCount});
  constexpr uint32_t Types[] = {SHT_NULL, SHT_SYMTAB, SHT_STRTAB, SHT_PROGBITS};
  std::string Body;
  for (int Index = 0; Index < SectionCount; ++Index) {
    File += bytesOf(Elf64_Shdr{.sh_type = Types[Index],
                               .sh_offset = sizeof(Elf64_Ehdr) + SectionCount * sizeof(Elf64_Shdr) +
                                            Body.size(),
                               .sh_size = Contents[Index].size(),
                               .sh_link = Strings,
                               .sh_entsize = sizeof(Elf64_Sym)});
    Body += Contents[Index];
  }
  return File + Body;
}

clang::Entry22 makeEntry(void *Address, const char *Name, size_t Size) {
  return {0, clang::EntryVersion, clang::OpenMPLanguage, 0, Address, Name, Size, 0, nullptr};
}

} // namespace

Maps::Maps(const std::vector<Clause> &Clauses) {
  for (const Clause &Each : Clauses) {
    Bases.push_back(const_cast<void *>(Each.Base));
    Begins.push_back(const_cast<void *>(Each.Begin));
    Sizes.push_back(Each.Size);
    Types.push_back(Each.Flags);
    Names.push_back(Each.Name);
    Mappers.push_back(reinterpret_cast<void *>(Each.Mapper));
  }
}

void Maps::call(FerryDataCall &Function, int64_t Device) {
  Function(nullptr, Device, Bases.size(), Bases.data(), Begins.data(), Sizes.data(), Types.data(),
           Names.data(), Mappers.data());
}

bool Maps::launch(const void *Region, int32_t Teams, int32_t Threads, uint64_t TripCount) {
  clang::KernelArguments Arguments{.Version = clang::KernelArgumentsVersion,
                                   .Count = static_cast<uint32_t>(Bases.size()),
                                   .Maps = {Bases.data(), Begins.data(), Sizes.data(), Types.data(),
                                            Names.data(), Mappers.data()},
                                   .TripCount = TripCount,
                                   .Flags = LaunchFlags,
                                   .Teams = {Teams},
                                   .Threads = {Threads}};
  return __tgt_target_kernel(nullptr, -1, Teams, Threads, Region, &Arguments) == 0;
}

const void *FakeLibrary::addKernel(const std::string &Name,
                                   const std::optional<abi::KernelTraits> &Traits) {
  std::string &Kept = Names.emplace_back(Name);
  Entries.push_back(makeEntry(&Kept, Kept.c_str(), 0));
  if (Traits)
    addSymbol(Name + abi::TraitsSuffix, bytesOf(*Traits));
  return &Kept;
}

void FakeLibrary::addVariable(const std::string &Name, void *Address, size_t Size) {
  Entries.push_back(makeEntry(Address, Names.emplace_back(Name).c_str(), Size));
  addSymbol(Name, {static_cast<const char *>(Address), Size});
}

void FakeLibrary::require(uint64_t Requirements) {
  Entries.push_back(makeEntry(nullptr, "", 0));
  Entries.back().Flags = clang::RequiresEntry;
  Entries.back().Data = Requirements;
}

void FakeLibrary::open() {
  Elf = makeElf(Symbols);
  const clang::Entry22 *Begin = Entries.data(), *End = Begin + Entries.size();
  Image = {Elf.data(), Elf.data() + Elf.size(), Begin, End};
  Descriptor = {1, &Image, Begin, End};
  __tgt_register_lib(&Descriptor);
}

void FakeLibrary::close() {
  if (Descriptor.ImageCount)
    __tgt_unregister_lib(&Descriptor);
  Descriptor = {};
}

} // namespace ferry::test
