#include "libomptarget/image/ImageSymbols.h"

#include "abi/SpirvImage.h"
#include "base/ElfView.h"
#include "base/PtxView.h"
#include "libomptarget/support/Error.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

namespace ferry {
namespace {

llvm::StringRef storedValue(const ElfView &File, const Elf64_Shdr &Section,
                            const Elf64_Sym &Symbol) {
  return llvm::StringRef(File.contents(Section))
      .substr(Symbol.st_value - Section.sh_addr, Symbol.st_size);
}

unsigned priorityOf(llvm::StringRef Name) {
  unsigned Priority = 0;
  return Name.rsplit('_').second.getAsInteger(10, Priority) ? UINT_MAX : Priority;
}

} // namespace

llvm::Expected<ImageSymbols> ImageSymbols::read(llvm::StringRef Image) {
  if (std::optional<ElfView> File = ElfView::open(Image.data(), Image.size())) {
    if (File->header().e_machine == abi::SpirvElfMachine)
      return readSpirv(*File);
    return readElf(*File);
  }
  if (std::optional<PtxView> Ptx = PtxView::open(Image))
    return readPtx(*Ptx);
  return makeError("its image is damaged, or is neither ELF nor PTX; link the program again");
}

llvm::Expected<ImageSymbols> ImageSymbols::readElf(const ElfView &File) {
  const auto Symbols = File.symbolsWithinLimit(SHT_SYMTAB);
  if (!Symbols)
    return makeError("the names in its image take more than " +
                     formatBytes(ElfView::MostNameBytes) +
                     "; link the program again, or split it into libraries");
  ImageSymbols Result;
  for (const auto &[Symbol, Home] : llvm::zip(*Symbols, File.homesOf(*Symbols)))
    if (Home)
      Result.add(Symbol.Name, storedValue(File, *Home, Symbol.Entry));
  return Result;
}

ImageSymbols ImageSymbols::readPtx(const PtxView &Ptx) {
  constexpr size_t LargestDecoded = 256;
  PtxView::Declarations Found = Ptx.declarations();
  ImageSymbols Result;
  for (const PtxView::Variable &Each : Found.Variables)
    Result.add(Each.Name, Result.Decoded.emplace_front(
                              Each.Bytes <= LargestDecoded ? Each.initialValue() : ""));
  for (std::string_view Name : Found.Kernels)
    Result.add(Name, {});
  return Result;
}

llvm::Expected<ImageSymbols> ImageSymbols::readSpirv(const ElfView &File) {
  auto Records = abi::readSpirvImage(File.contents(abi::SpirvSectionName));
  if (!Records)
    return makeError("its SPIR-V image is damaged, or not Ferry's; link it again with ferry-cc");
  ImageSymbols Result;
  for (const abi::SpirvRecord &Each : *Records)
    if (Each.What == abi::SpirvRecord::Symbol)
      Result.add(Each.Name, Each.Data);
  return Result;
}

void ImageSymbols::add(llvm::StringRef Name, llvm::StringRef Value) {
  if (Values.try_emplace(Name, Value).second)
    Names.push_back(Name);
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
