#include "tools/machine/ProgramFile.h"

#include "libomptarget/support/Error.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Object/OffloadBinary.h"

using llvm::StringRef;
using llvm::object::OffloadBinary;
using Elf = llvm::object::ELF64LEFile;

namespace ferry {
namespace {

llvm::Error damaged() { return makeError("its device code is damaged; link it again"); }

template <typename Record> std::optional<Record> recordAt(StringRef Bytes, uint64_t Offset) {
  Record Value;
  if (Offset > Bytes.size() || Bytes.size() - Offset < sizeof Value)
    return std::nullopt;
  std::memcpy(&Value, Bytes.data() + Offset, sizeof Value);
  return Value;
}

/// Empty unless the text ends inside Bytes.
StringRef stringAt(StringRef Bytes, uint64_t Offset) {
  const size_t End = Bytes.find('\0', Offset);
  return End == StringRef::npos ? StringRef() : Bytes.slice(Offset, End);
}

// LLVM's own reader trusts the offsets of the strings and of the image.
llvm::Expected<EmbeddedImage> readImage(StringRef Binary, const OffloadBinary::Header &Header) {
  const auto Entry = recordAt<OffloadBinary::Entry>(Binary, Header.EntryOffset);
  if (!Entry || Binary.substr(Entry->ImageOffset).size() < Entry->ImageSize)
    return damaged();
  EmbeddedImage Image{.Bytes = Binary.substr(Entry->ImageOffset, Entry->ImageSize)};
  for (uint64_t Index = 0; Index < Entry->NumStrings; ++Index) {
    using Pair = OffloadBinary::StringEntry;
    const auto Strings = recordAt<Pair>(Binary.substr(Entry->StringOffset), Index * sizeof(Pair));
    if (!Strings)
      return damaged();
    if (stringAt(Binary, Strings->KeyOffset) == "triple")
      Image.Triple = stringAt(Binary, Strings->ValueOffset);
    if (stringAt(Binary, Strings->KeyOffset) == "arch")
      Image.Architecture = stringAt(Binary, Strings->ValueOffset);
  }
  return Image;
}

llvm::Error readImages(StringRef Section, std::vector<EmbeddedImage> &Into) {
  const OffloadBinary::Header Expected{};
  while (!(Section = Section.ltrim('\0')).empty()) {
    const auto Header = recordAt<OffloadBinary::Header>(Section, 0);
    if (!Header || !std::ranges::equal(Header->Magic, Expected.Magic) ||
        Header->Size < sizeof *Header || Header->Size > Section.size())
      return damaged();
    if (Header->Version != Expected.Version)
      return makeError("it was linked by a Clang that Ferry does not support; use Clang 19 or 22");
    if (llvm::Error Err =
            readImage(Section.take_front(Header->Size), *Header).moveInto(Into.emplace_back()))
      return Err;
    Section = Section.drop_front(Header->Size);
  }
  return llvm::Error::success();
}

/// Reads sections as the loader would see them. Each section's bounds have been checked.
class Sections {
public:
  static llvm::Expected<Sections> of(const Elf &File) {
    Sections All;
    auto Headers = File.sections();
    if (!Headers)
      return Headers.takeError();
    for (const Elf::Elf_Shdr &Header : *Headers)
      if (Header.sh_type != llvm::ELF::SHT_NOBITS)
        if (llvm::Error Err = All.add(File, Header))
          return Err;
    return All;
  }

  struct Section {
    StringRef Name;
    uint64_t Address = 0;
    StringRef Bytes;
  };

  Section named(StringRef Name) const {
    const auto Found = std::ranges::find(List, Name, &Section::Name);
    return Found == List.end() ? Section() : *Found;
  }

  /// The text that the pointer at Address leads to, given the value that the file stores there.
  StringRef followPointer(uint64_t Address, const void *Stored) const {
    const uint64_t Target = Addends.lookup_or(Address, reinterpret_cast<uint64_t>(Stored));
    for (const Section &Each : List)
      if (Each.Address != 0 && Target - Each.Address < Each.Bytes.size())
        return stringAt(Each.Bytes, Target - Each.Address);
    return {};
  }

private:
  llvm::Error add(const Elf &File, const Elf::Elf_Shdr &Header) {
    auto Name = File.getSectionName(Header);
    auto Bytes = File.getSectionContents(Header);
    if (llvm::Error Err = llvm::joinErrors(Name.takeError(), Bytes.takeError()))
      return Err;
    const StringRef Content = llvm::toStringRef(*Bytes);
    List.push_back({*Name, Header.sh_addr, Content});
    using llvm::ELF::Elf64_Rela;
    if (Header.sh_type == llvm::ELF::SHT_RELA)
      for (size_t At = 0; const auto Entry = recordAt<Elf64_Rela>(Content, At); At += sizeof *Entry)
        if (Entry->getType() == llvm::ELF::R_X86_64_RELATIVE && Entry->r_offset < INT64_MAX)
          Addends[Entry->r_offset] = Entry->r_addend;
    return llvm::Error::success();
  }

  std::vector<Section> List;
  llvm::DenseMap<uint64_t, uint64_t> Addends;
};

template <typename Entry>
void readEntries(const Sections &All, StringRef SectionName, std::vector<clang::Entry22> &Into) {
  const Sections::Section Table = All.named(SectionName);
  for (size_t At = 0; const auto Found = recordAt<Entry>(Table.Bytes, At); At += sizeof(Entry)) {
    const char *Name =
        All.followPointer(Table.Address + At + offsetof(Entry, Name), Found->Name).data();
    if constexpr (std::is_same_v<Entry, clang::Entry22>)
      if (Found->Language != clang::OpenMPLanguage)
        continue;
    Into.push_back({.Version = clang::EntryVersion,
                    .Language = clang::OpenMPLanguage,
                    .Flags = Found->Flags,
                    .Address = const_cast<char *>(Name),
                    .Name = Name,
                    .Size = Found->Size,
                    .Data = Found->Data});
  }
}

std::vector<StringRef> readNeeds(const Sections &All) {
  std::vector<StringRef> Needs;
  const StringRef Table = All.named(".dynamic").Bytes;
  for (size_t At = 0; const auto Entry = recordAt<llvm::ELF::Elf64_Dyn>(Table, At);
       At += sizeof *Entry)
    if (Entry->d_tag == llvm::ELF::DT_NEEDED)
      Needs.push_back(stringAt(All.named(".dynstr").Bytes, Entry->d_un.d_val));
  return Needs;
}

} // namespace

llvm::Expected<std::unique_ptr<ProgramFile>> ProgramFile::read(const std::string &Path) {
  auto Program = std::make_unique<ProgramFile>();
  if (llvm::Error Err =
          llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(Path)).moveInto(Program->File))
    return Err;
  if (llvm::Error Err = Program->parse())
    return Err;
  return Program;
}

llvm::Error ProgramFile::parse() {
  constexpr StringRef Elf64LittleEndian = "\177ELF\2\1";
  if (!File->getBuffer().starts_with(Elf64LittleEndian))
    return makeError("it is not an executable or a shared library");
  llvm::Expected<Elf> Object = Elf::create(File->getBuffer());
  llvm::Expected<Sections> All = Object ? Sections::of(*Object) : Object.takeError();
  if (!All)
    return withContext(All.takeError(), "it is damaged");
  if (Object->getHeader().e_type == llvm::ELF::ET_REL)
    return makeError("it is an object file, whose device code is made when it is linked; inspect "
                     "the program");
  if (llvm::Error Err = readImages(All->named(".llvm.offloading").Bytes, Images))
    return Err;
  if (Images.empty())
    return makeError("it has no device code; build it with ferry-cc, or inspect the shared library "
                     "that holds its target regions");

  Needs = readNeeds(*All);
  readEntries<clang::Entry19>(*All, "omp_offloading_entries", Entries);
  readEntries<clang::Entry22>(*All, "llvm_offload_entries", Entries);
  for (const EmbeddedImage &Image : Images)
    Ranges.push_back({Image.Bytes.begin(), Image.Bytes.end()});
  Source = {static_cast<int32_t>(Ranges.size()), Ranges.data(), Entries.data(),
            Entries.data() + Entries.size()};
  Code = std::make_shared<const Library>(Source);
  return llvm::Error::success();
}

} // namespace ferry
