#include "libomptarget/image/ImageSymbols.h"

#include "llvm/Object/ELF.h"

#include <map>

namespace ferry {
namespace {

using ElfFile = llvm::object::ELF64LEFile;

llvm::StringRef storedValue(llvm::StringRef Image, const ElfFile::Elf_Shdr &Section,
                            const ElfFile::Elf_Sym &Symbol) {
  if (Section.sh_type == llvm::ELF::SHT_NOBITS)
    return {};
  return Image.substr(Section.sh_offset, Section.sh_size)
      .substr(Symbol.st_value - Section.sh_addr, Symbol.st_size);
}

unsigned priorityOf(llvm::StringRef Name) {
  unsigned Priority = 0;
  return Name.rsplit('_').second.getAsInteger(10, Priority) ? UINT_MAX : Priority;
}

} // namespace

llvm::Expected<ImageSymbols> ImageSymbols::read(llvm::StringRef Image) {
  auto File = ElfFile::create(Image);
  if (!File)
    return File.takeError();
  auto Sections = File->sections();
  if (!Sections)
    return Sections.takeError();

  ImageSymbols Result;
  for (const ElfFile::Elf_Shdr &Table : *Sections) {
    if (Table.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    auto Strings = File->getStringTableForSymtab(Table, *Sections);
    if (!Strings)
      return Strings.takeError();
    auto Symbols = File->symbols(&Table);
    if (!Symbols)
      return Symbols.takeError();
    for (const ElfFile::Elf_Sym &Symbol : *Symbols) {
      if (Symbol.isUndefined() || Symbol.st_shndx >= Sections->size())
        continue;
      auto Name = Symbol.getName(*Strings);
      if (!Name)
        return Name.takeError();
      llvm::StringRef Value = storedValue(Image, (*Sections)[Symbol.st_shndx], Symbol);
      if (Result.Values.try_emplace(*Name, Value).second)
        Result.Names.push_back(*Name);
    }
  }
  return Result;
}

std::vector<llvm::StringRef> ImageSymbols::byPriority(llvm::StringRef Prefix) const {
  std::multimap<unsigned, llvm::StringRef> Ordered;
  for (llvm::StringRef Name : Names)
    if (Name.starts_with(Prefix))
      Ordered.emplace(priorityOf(Name), Name);
  std::vector<llvm::StringRef> Found;
  Found.reserve(Ordered.size());
  for (auto [Priority, Name] : Ordered)
    Found.push_back(Name);
  return Found;
}

} // namespace ferry
