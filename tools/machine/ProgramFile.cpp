#include "tools/machine/ProgramFile.h"

#include "base/ElfView.h"
#include "libomptarget/support/Error.h"

#include "llvm/Object/OffloadBinary.h"

using ferry::ElfView;
using llvm::StringRef;
using llvm::object::OffloadBinary;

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
  constexpr uint64_t MostStrings = 256; // Clang writes two or three.
  if (!Entry || Entry->NumStrings > MostStrings ||
      Binary.substr(Entry->ImageOffset).size() < Entry->ImageSize)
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
      return makeError("it was linked by a Clang that Ferry does not support; use Clang 19 to 22");
    if (llvm::Error Err =
            readImage(Section.take_front(Header->Size), *Header).moveInto(Into.emplace_back()))
      return Err;
    Section = Section.drop_front(Header->Size);
  }
  return llvm::Error::success();
}

/// Follows the file's pointers as they would be after loading.
class Pointers {
public:
  explicit Pointers(const ElfView &File) : File(File) {
    for (const Elf64_Rela &Entry : ElfView::records<Elf64_Rela>(File.contents(".rela.dyn")))
      if (ELF64_R_TYPE(Entry.r_info) == R_X86_64_RELATIVE)
        Addends[Entry.r_offset] = Entry.r_addend;
  }

  /// The text to which the pointer leads that lies at Field, in the file, and holds Stored there.
  StringRef textAt(const char *Field, const void *Stored) const {
    const auto Relocated = Addends.find(addressOf(Field));
    const uint64_t Target =
        Relocated == Addends.end() ? reinterpret_cast<uint64_t>(Stored) : Relocated->second;
    for (const Elf64_Shdr &Each : File.sections())
      if (Each.sh_addr != 0 && Target - Each.sh_addr < File.contents(Each).size())
        return stringAt(File.contents(Each), Target - Each.sh_addr);
    return {};
  }

private:
  uint64_t addressOf(const char *Field) const {
    for (const Elf64_Shdr &Each : File.sections())
      if (const StringRef Bytes = File.contents(Each);
          Field >= Bytes.begin() && Field < Bytes.end())
        return Each.sh_addr + (Field - Bytes.begin());
    return 0;
  }

  const ElfView &File;
  std::map<uint64_t, uint64_t> Addends;
};

template <typename Entry>
void readEntries(const Pointers &Loaded, StringRef Table, std::vector<clang::Entry22> &Into) {
  for (size_t At = 0; const auto Found = recordAt<Entry>(Table, At); At += sizeof(Entry)) {
    const char *Name = Loaded.textAt(Table.data() + At + offsetof(Entry, Name), Found->Name).data();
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

std::vector<StringRef> readNeeds(const ElfView &File) {
  std::vector<StringRef> Needs;
  for (const Elf64_Dyn &Entry : ElfView::records<Elf64_Dyn>(File.contents(".dynamic")))
    if (Entry.d_tag == DT_NEEDED)
      Needs.push_back(stringAt(File.contents(".dynstr"), Entry.d_un.d_val));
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
  const std::optional<ElfView> Object =
      ElfView::open(File->getBufferStart(), File->getBufferSize());
  if (!Object)
    return makeError(File->getBuffer().starts_with(ELFMAG)
                         ? "it is damaged, or is not for a 64-bit machine"
                         : "it is not an executable or a shared library");
  if (Object->header().e_type == ET_REL)
    return makeError("it is an object file, whose device code is made when it is linked; inspect "
                     "the program");
  if (llvm::Error Err = readImages(Object->contents(".llvm.offloading"), Images))
    return Err;
  if (Images.empty())
    return makeError("it has no device code; build it with ferry-cc, or inspect the shared library "
                     "that holds its target regions");

  Needs = readNeeds(*Object);
  const Pointers Loaded(*Object);
  readEntries<clang::Entry19>(Loaded, Object->contents("omp_offloading_entries"), Entries);
  readEntries<clang::Entry22>(Loaded, Object->contents("llvm_offload_entries"), Entries);
  for (const EmbeddedImage &Image : Images)
    Ranges.push_back({Image.Bytes.begin(), Image.Bytes.end()});
  Source = {static_cast<int32_t>(Ranges.size()), Ranges.data(), Entries.data(),
            Entries.data() + Entries.size()};
  Code = std::make_shared<const Library>(Source);
  return llvm::Error::success();
}

} // namespace ferry
