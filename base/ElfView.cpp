#include "base/ElfView.h"

#include <algorithm>

namespace ferry {

std::optional<ElfView> ElfView::open(const void *Image, size_t Size) {
  ElfView View;
  View.File = {static_cast<const char *>(Image), Size};
  if (Size < sizeof(Elf64_Ehdr) || !View.File.starts_with(ELFMAG) ||
      View.File[EI_CLASS] != ELFCLASS64)
    return std::nullopt;
  std::memcpy(&View.Header, Image, sizeof(Elf64_Ehdr));
  if (!View.readSections())
    return std::nullopt;
  return View;
}

/// Numbers that are too large for the file's header are in the first section's. An image with some
/// 16,000 kernels has that many sections.
bool ElfView::readSections() {
  Elf64_Shdr First{};
  if (Header.e_shoff != 0)
    slice(Header.e_shoff, sizeof First).copy(reinterpret_cast<char *>(&First), sizeof First);
  const size_t Count = Header.e_shnum != 0 ? Header.e_shnum : First.sh_size;
  NameTable = Header.e_shstrndx != SHN_XINDEX ? Header.e_shstrndx : First.sh_link;
  Sections = records<Elf64_Shdr>(slice(Header.e_shoff, Count * sizeof First));
  return Sections.size() == Count;
}

// Some of NVIDIA's own types have a size but no bytes in the file.
bool ElfView::isWhole() const {
  const auto Holds = [&](size_t Offset, size_t Size) { return slice(Offset, Size).size() == Size; };
  return Holds(Header.e_phoff, Header.e_phnum * sizeof(Elf64_Phdr)) &&
         std::ranges::all_of(Sections, [&](const Elf64_Shdr &Each) {
           return Each.sh_type == SHT_NULL || Each.sh_type == SHT_NOBITS ||
                  Each.sh_type >= SHT_LOOS || Holds(Each.sh_offset, Each.sh_size);
         });
}

std::string_view ElfView::slice(size_t Offset, size_t Size) const {
  if (Offset > File.size() || Size > File.size() - Offset)
    return {};
  return File.substr(Offset, Size);
}

std::string_view ElfView::stringAt(size_t Table, size_t Offset, size_t MostBytes) const {
  if (Table >= Sections.size())
    return {};
  std::string_view Strings = contents(Sections[Table]);
  if (Offset >= Strings.size())
    return {};
  Strings = Strings.substr(Offset, MostBytes);
  return Strings.substr(0, Strings.find('\0'));
}

std::string_view ElfView::contents(const Elf64_Shdr &Section) const {
  if (Section.sh_type == SHT_NOBITS)
    return {};
  return slice(Section.sh_offset, Section.sh_size);
}

std::string_view ElfView::contents(std::string_view Name) const {
  for (const Elf64_Shdr &Section : Sections)
    if (stringAt(NameTable, Section.sh_name, Name.size() + 1) == Name)
      return contents(Section);
  return {};
}

const Elf64_Shdr *ElfView::firstOfType(Elf64_Word Type) const {
  const auto Found = std::ranges::find(Sections, Type, &Elf64_Shdr::sh_type);
  return Found == Sections.end() ? nullptr : &*Found;
}

// A file has at most one table of each type.
std::optional<std::vector<ElfView::Symbol>>
ElfView::symbolsWithinLimit(Elf64_Word TableType) const {
  std::vector<Symbol> Symbols;
  const Elf64_Shdr *Table = firstOfType(TableType);
  if (!Table)
    return Symbols;
  size_t NameBytes = 0;
  for (const Elf64_Sym &Entry : records<Elf64_Sym>(contents(*Table))) {
    Symbols.push_back({stringAt(Table->sh_link, Entry.st_name, File.size()), Entry});
    if (NameBytes += Symbols.back().Name.size(); NameBytes > MostNameBytes)
      return std::nullopt;
  }
  return Symbols;
}

std::vector<const Elf64_Shdr *> ElfView::homesOf(const std::vector<Symbol> &Symbols) const {
  const Elf64_Shdr *Table = firstOfType(SHT_SYMTAB_SHNDX);
  std::vector<Elf64_Word> LargeIndices = records<Elf64_Word>(Table ? contents(*Table) : "");
  LargeIndices.resize(Symbols.size());
  std::vector<const Elf64_Shdr *> Homes;
  for (const Symbol &Each : Symbols) {
    size_t Index = Each.Entry.st_shndx;
    if (Index >= SHN_LORESERVE)
      Index = Index == SHN_XINDEX ? LargeIndices[Homes.size()] : SHN_UNDEF;
    Homes.push_back(Index != SHN_UNDEF && Index < Sections.size() ? &Sections[Index] : nullptr);
  }
  return Homes;
}

} // namespace ferry
