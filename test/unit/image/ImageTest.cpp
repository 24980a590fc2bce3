/// \file
/// Images and source locations that are damaged, unusual or past the limits.
#include "base/ElfView.h"
#include "base/Failure.h"
#include "libomptarget/image/ImageSymbols.h"
#include "libomptarget/image/SourceText.h"
#include "plugins/cuda/Images.h"

#include <gtest/gtest.h>

namespace ferry {
namespace {

template <typename Record> std::string bytesOf(const std::vector<Record> &Records) {
  return {reinterpret_cast<const char *>(Records.data()), Records.size() * sizeof(Record)};
}

/// For sm_90. The file is its header, the section headers, and the sections' contents.
struct Cubin {
  /// Returns the section's index.
  Elf64_Word add(Elf64_Word Type, const std::string &Bytes, Elf64_Word Link = 0) {
    Sections.push_back(
        {.sh_type = Type, .sh_offset = Contents.size(), .sh_size = Bytes.size(), .sh_link = Link});
    Contents += Bytes;
    return Sections.size() - 1;
  }

  std::string bytes() const {
    Elf64_Ehdr Header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64},
                      .e_machine = EM_CUDA,
                      .e_shoff = sizeof Header,
                      .e_flags = 90};
    std::vector<Elf64_Shdr> Placed = Sections;
    for (Elf64_Shdr &Each : Placed)
      Each.sh_offset += sizeof Header + Placed.size() * sizeof Each;
    if (Placed.size() < SHN_LORESERVE)
      Header.e_shnum = Placed.size();
    else
      Placed.front().sh_size = Placed.size();
    return bytesOf(std::vector{Header}) + bytesOf(Placed) + Contents;
  }

  std::vector<Elf64_Shdr> Sections{1};
  std::string Contents;
};

/// Empty if the CUDA plugin takes the image.
std::string refusalOf(const std::string &Image) {
  int32_t Rank = 0;
  return plugins::cuda::rate(Image, {90, 13000}, &Rank) == FERRY_OK ? "" : lastError();
}

TEST(Image, ACubinThatIsCutShortNeverReachesTheDriver) {
  Cubin File;
  File.add(SHT_PROGBITS, "code");
  const std::string Whole = File.bytes();
  EXPECT_EQ(refusalOf(Whole), "");
  EXPECT_EQ(refusalOf(Whole.substr(0, Whole.size() - 1)),
            "the image is damaged or cut short; link the program again");
}

TEST(Image, SectionsWithoutContentsMayBeLargerThanTheFile) {
  Cubin File;
  for (const Elf64_Word Type : {SHT_NOBITS, SHT_LOPROC + 10})
    File.Sections.push_back({.sh_type = Type, .sh_size = 1 << 30});
  EXPECT_EQ(refusalOf(File.bytes()), "");
}

TEST(Image, MoreSectionsThanTheHeaderCanCountAreRead) {
  Cubin File;
  File.Sections.resize(70'000);
  const Elf64_Word Data = File.add(SHT_PROGBITS, "value");
  const Elf64_Word Names = File.add(SHT_STRTAB, std::string("Far\0Absolute", 12));
  File.add(SHT_SYMTAB,
           bytesOf<Elf64_Sym>(
               {{.st_shndx = SHN_XINDEX, .st_size = 5}, {.st_name = 4, .st_shndx = SHN_ABS}}),
           Names);
  File.add(SHT_SYMTAB_SHNDX, bytesOf<Elf64_Word>({Data, 0}));
  const std::string Image = File.bytes();
  const ImageSymbols Symbols = llvm::cantFail(ImageSymbols::read(Image));
  EXPECT_EQ(Symbols.initialValue("Far").str(), "value");
  EXPECT_FALSE(Symbols.defines("Absolute"));
}

TEST(Image, OverlappingSymbolTablesAreReadOnce) {
  Cubin File;
  File.add(SHT_SYMTAB, bytesOf(std::vector<Elf64_Sym>(100)));
  File.Sections.resize(1000, File.Sections.back());
  const std::string Image = File.bytes();
  EXPECT_EQ(
      ElfView::open(Image.data(), Image.size()).value_or(ElfView()).symbols(SHT_SYMTAB).size(),
      100U);
}

TEST(Image, NamesPastTheLimitAreRefused) {
  Cubin File;
  const Elf64_Word Names = File.add(SHT_STRTAB, std::string(1 << 20, 'n'));
  File.add(SHT_SYMTAB, bytesOf(std::vector<Elf64_Sym>(100'000, {.st_shndx = 1})), Names);
  EXPECT_EQ(llvm::toString(ImageSymbols::read(File.bytes()).takeError()),
            "the names in its image take more than 1 GiB; link the program again, or split it into "
            "libraries");
}

TEST(SourceText, APathMayHoldSemicolons) {
  const clang::Location Where{.Text = ";a;b/app.cpp;_Z4stepi;12;3;;"};
  EXPECT_EQ(describeLocation(&Where), "a;b/app.cpp:12");
  EXPECT_EQ(placeOf(&Where).Function, "step(int)");
}

} // namespace
} // namespace ferry
