#include "plugins/common/ElfView.h"

namespace ferry::plugins {

std::optional<ElfView> ElfView::open(const void *Image, size_t Size) {
  ElfView View;
  View.File = {static_cast<const char *>(Image), Size};
  if (Size < sizeof(Elf64_Ehdr) || !View.File.starts_with(ELFMAG) ||
      View.File[EI_CLASS] != ELFCLASS64)
    return std::nullopt;
  std::memcpy(&View.Header, Image, sizeof(Elf64_Ehdr));
  View.Sections = records<Elf64_Shdr>(
      View.slice(View.Header.e_shoff, View.Header.e_shnum * sizeof(Elf64_Shdr)));
  if (View.Sections.size() != View.Header.e_shnum)
    return std::nullopt;
  return View;
}

std::string_view ElfView::slice(size_t Offset, size_t Size) const {
  if (Offset > File.size() || Size > File.size() - Offset)
    return {};
  return File.substr(Offset, Size);
}

std::string_view ElfView::stringAt(size_t Table, size_t Offset) const {
  if (Table >= Sections.size())
    return {};
  std::string_view Strings = contents(Sections[Table]);
  if (Offset >= Strings.size())
    return {};
  Strings.remove_prefix(Offset);
  return Strings.substr(0, Strings.find('\0'));
}

std::string_view ElfView::contents(const Elf64_Shdr &Section) const {
  if (Section.sh_type == SHT_NOBITS)
    return {};
  return slice(Section.sh_offset, Section.sh_size);
}

std::string_view ElfView::contents(std::string_view Name) const {
  for (const Elf64_Shdr &Section : Sections)
    if (stringAt(Header.e_shstrndx, Section.sh_name) == Name)
      return contents(Section);
  return {};
}

std::vector<ElfView::Symbol> ElfView::symbols(Elf64_Word TableType) const {
  std::vector<Symbol> Symbols;
  for (const Elf64_Shdr &Section : Sections)
    if (Section.sh_type == TableType)
      for (const Elf64_Sym &Entry : records<Elf64_Sym>(contents(Section)))
        Symbols.push_back({stringAt(Section.sh_link, Entry.st_name), Entry});
  return Symbols;
}

} // namespace ferry::plugins
