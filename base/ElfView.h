/// \file
/// The little that plugins read from an ELF image, without LLVM.
#ifndef FERRY_BASE_ELFVIEW_H
#define FERRY_BASE_ELFVIEW_H

#include <cstddef>
#include <cstring>
#include <elf.h>
#include <optional>
#include <string_view>
#include <vector>

namespace ferry {

/// Borrows a 64-bit ELF file of any alignment. Whatever lies outside the file reads as empty.
class ElfView {
public:
  struct Symbol {
    std::string_view Name;
    Elf64_Sym Entry;
  };
  /// Of a table's symbols together. Names may overlap, so the file's size does not bound them.
  static constexpr size_t MostNameBytes = 1 << 30;

  /// Empty unless Image is such a file, with all its section headers.
  static std::optional<ElfView> open(const void *Image, size_t Size);

  /// Whether the program headers, and the sections of the standard types, lie inside the file.
  bool isWhole() const;

  const Elf64_Ehdr &header() const { return Header; }
  const std::vector<Elf64_Shdr> &sections() const { return Sections; }
  std::string_view contents(const Elf64_Shdr &Section) const;
  /// The contents of the first section called Name.
  std::string_view contents(std::string_view Name) const;
  /// The entries, in order, of the table of this type: SHT_SYMTAB or SHT_DYNSYM. Nothing if
  /// their names exceed MostNameBytes.
  std::optional<std::vector<Symbol>> symbolsWithinLimit(Elf64_Word TableType) const;
  /// The same, but empty in that case.
  std::vector<Symbol> symbols(Elf64_Word TableType) const {
    return symbolsWithinLimit(TableType).value_or(std::vector<Symbol>());
  }

  /// For each entry of SHT_SYMTAB, the section that defines it, or null.
  std::vector<const Elf64_Shdr *> homesOf(const std::vector<Symbol> &Symbols) const;

  /// Copies Bytes out as an array of records.
  template <typename Record> static std::vector<Record> records(std::string_view Bytes) {
    std::vector<Record> Records(Bytes.size() / sizeof(Record));
    Bytes.copy(reinterpret_cast<char *>(Records.data()), Records.size() * sizeof(Record));
    return Records;
  }

private:
  const Elf64_Shdr *firstOfType(Elf64_Word Type) const;
  bool readSections();
  std::string_view slice(size_t Offset, size_t Size) const;
  std::string_view stringAt(size_t Table, size_t Offset, size_t MostBytes) const;

  std::string_view File;
  Elf64_Ehdr Header{};
  size_t NameTable = 0; ///< The section with the names of sections.
  std::vector<Elf64_Shdr> Sections;
};

} // namespace ferry

#endif // FERRY_BASE_ELFVIEW_H
