/// \file
/// Gives the input to all that reads a program's file, an image in it, or a source location.
#include "plugins/cuda/Images.h"
#include "abi/ImageBundle.h"
#include "base/ElfView.h"
#include "base/Failure.h"
#include "libomptarget/image/ImageSymbols.h"
#include "libomptarget/image/SourceText.h"
#include "test/fuzz/Target.h"
#include "tools/machine/ProgramFile.h"

#if __has_include(<level_zero/ze_api.h>)
#include "plugins/level_zero/Image.h"
#endif

namespace ferry::test {
namespace {

using namespace plugins;

void requireAnswer(ferry_status Status) {
  require(Status == FERRY_OK || (Status == FERRY_UNSUPPORTED && *lastError() != '\0'));
}

void readAsPlugins(std::string_view Image) {
  for (const cuda::Platform Gpu : {cuda::Platform{90, 13000}, {86, 12060}}) {
    int32_t Rank = 0;
    requireAnswer(cuda::rate(Image, Gpu, &Rank));
    require(Rank >= 0);
  }
  cuda::prints(Image);
#if __has_include(<level_zero/ze_api.h>)
  ze::Image Parts;
  requireAnswer(ze::readImage({}, Image.data(), Image.size(), Parts));
  for (const abi::SpirvRecord &Native : Parts.Natives)
    touch(Native.Data);
#endif
  if (const std::optional<ElfView> File = ElfView::open(Image.data(), Image.size()))
    for (const ElfView::Symbol &Each : File->symbols(SHT_DYNSYM))
      touch(Each.Name);
}

void readImage(std::string_view Image) {
  readAsPlugins(Image);
  llvm::Expected<ImageSymbols> Symbols = ImageSymbols::read(Image);
  if (!Symbols)
    return require(!llvm::toString(Symbols.takeError()).empty());
  for (const llvm::StringRef Name : Symbols->byPriority("")) {
    require(Symbols->defines(Name));
    touch(Symbols->initialValue(Name));
  }
}

void readProgram(std::string_view Bytes) {
  const std::filesystem::path Path = scratchFolder() / "program";
  writeFile(Path, Bytes);
  const auto Program = llvm::expectedToOptional(ProgramFile::read(Path));
  if (!Program)
    return;
  const Library &Code = *(*Program)->library();
  for (const llvm::StringRef Image : Code.Images)
    readImage(Image);
  for (const auto &[Region, Name] : Code.Kernels)
    describeRegion(Name);
  for (const Variable &Each : Code.Variables)
    describeItem(Each.Name, 0, Each.Size);
}

void readSourceText(const std::string &Text) {
  const clang::Location Where{.Text = Text.c_str()};
  describeLocation(&Where);
  describeItem(Text.c_str(), 0, 0);
  describeRegion(Text.c_str());
}

} // namespace

void fuzz(std::string_view Input) {
  readImage(Input);
  if (const std::optional<abi::Bundle> Parts = abi::openBundle(Input)) {
    readImage(Parts->Cubin);
    readImage(Parts->Ptx);
  }
  if (Input.starts_with(ELFMAG) && Input.find(".llvm.offloading") != std::string_view::npos)
    readProgram(Input);
  readSourceText(std::string(Input.substr(0, Input.find('\0'))));
}

} // namespace ferry::test
