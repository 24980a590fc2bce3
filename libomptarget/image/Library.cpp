#include "libomptarget/image/Library.h"

#include "base/ElfView.h"

#include "abi/ImageBundle.h"

#include <cstring>
#include <span>

namespace ferry {
namespace {

/// Clang 19's `requires` entry starts with a zero word too, but a name's address follows it.
bool hasLayout22(const clang::Descriptor &Source) {
  auto Bytes =
      static_cast<const char *>(Source.EntriesEnd) - static_cast<const char *>(Source.EntriesBegin);
  if (Bytes == 0 || Bytes % sizeof(clang::Entry22) != 0)
    return false;
  clang::Entry22 First;
  std::memcpy(&First, Source.EntriesBegin, sizeof First);
  constexpr uint16_t LanguageBits = 0xF;
  return First.Zero == 0 && First.Version == clang::EntryVersion && First.Language <= LanguageBits;
}

template <typename Entry> std::span<const Entry> entriesOf(const clang::Descriptor &Source) {
  return {static_cast<const Entry *>(Source.EntriesBegin),
          static_cast<const Entry *>(Source.EntriesEnd)};
}

template <typename Entry> void addEntry(Library &Into, const Entry &Found) {
  if (Found.Flags & clang::RequiresEntry)
    Into.Requirements |= Found.Data;
  else if (!Found.Address || Found.Flags & clang::VirtualTableEntry)
    return;
  else if (Found.Flags & clang::IndirectEntry)
    Into.IndirectFunctions.try_emplace(Found.Address, Found.Name);
  else if (Found.Size == 0)
    Into.Kernels.try_emplace(Found.Address, Found.Name);
  else
    Into.Variables.push_back({Found.Address, Found.Size, Found.Name});
}

void addImage(Library &Into, std::string_view Image) {
  if (std::optional<abi::Bundle> Parts = abi::openBundle(Image))
    Into.Images.insert(Into.Images.end(), {Parts->Cubin, Parts->Ptx});
  else
    Into.Images.emplace_back(Image);
}

} // namespace

Library::Library(const clang::Descriptor &Source) : Source(&Source) {
  for (const clang::DeviceImage &Image : std::span(Source.Images, Source.ImageCount))
    addImage(*this, {Image.Begin, Image.End});
  if (hasLayout22(Source)) {
    for (const clang::Entry22 &Entry : entriesOf<clang::Entry22>(Source))
      if (Entry.Language == clang::OpenMPLanguage)
        addEntry(*this, Entry);
  } else {
    for (const clang::Entry19 &Entry : entriesOf<clang::Entry19>(Source))
      addEntry(*this, Entry);
  }
}

bool Library::hasGpuCode() const {
  return llvm::any_of(Images, [](llvm::StringRef Image) {
    const std::optional<ElfView> File = ElfView::open(Image.data(), Image.size());
    return !File || File->header().e_machine != EM_X86_64;
  });
}

} // namespace ferry
