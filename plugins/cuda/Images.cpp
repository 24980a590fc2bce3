#include "plugins/cuda/Images.h"

#include "base/Bitcode.h"
#include "base/ElfView.h"
#include "base/Failure.h"
#include "base/PtxView.h"

#include <algorithm>
#include <cstdlib>

namespace ferry::plugins::cuda {
namespace {

/// Values of EI_ABIVERSION. CUDA 12.8 brought the new one for sm_100 and up, CUDA 13 for all.
constexpr int OldAbi = 7;
constexpr int NewAbi = 8;

/// The rank of each kind of image is its own base plus that of its target.
constexpr int32_t BitcodeRank = 0;
constexpr int32_t PtxRank = 1 << 20;
constexpr int32_t CubinRank = 2 << 20;

struct Target {
  int Sm;
  bool IsExact; ///< As sm_90a: for that architecture and no later one.

  int32_t rank() const { return 2 * Sm + (IsExact ? 1 : 0); }
};

/// CUDA 13 marks an "a" target among the attributes of .nv.compat. Each is a format, a name and
/// two bytes, which are the value or the size of the value that follows.
bool hasExactAttribute(std::string_view Attributes) {
  constexpr char SizedFormat = 4;
  constexpr char ExactTarget = 9;
  while (Attributes.size() >= 4) {
    uint16_t Value = 0;
    std::memcpy(&Value, &Attributes[2], sizeof(Value));
    if (Attributes[1] == ExactTarget)
      return Value != 0;
    size_t Length = 4 + (Attributes[0] == SizedFormat ? Value : 0);
    Attributes.remove_prefix(std::min(Length, Attributes.size()));
  }
  return false;
}

Target targetOf(const ElfView &Cubin) {
  int Flags = static_cast<int>(Cubin.header().e_flags & 0xffff);
  if (Cubin.header().e_ident[EI_ABIVERSION] <= OldAbi)
    return {Flags & 0xff, (Flags & 0x800) != 0};
  return {Flags >> 8, (Flags & 0x8) != 0 || hasExactAttribute(Cubin.contents(".nv.compat"))};
}

bool runsOn(Target Code, int DeviceSm) {
  if (Code.IsExact)
    return Code.Sm == DeviceSm;
  return Code.Sm / 10 == DeviceSm / 10 && Code.Sm <= DeviceSm;
}

ferry_status refuse(int Sm, std::string_view Suffix, Platform Gpu) {
  return fail(FERRY_UNSUPPORTED,
              "the image is for sm_%d%.*s, but the GPU is sm_%d; compile with --offload-arch=sm_%d",
              Sm, static_cast<int>(Suffix.size()), Suffix.data(), Gpu.Sm, Gpu.Sm);
}

/// NVIDIA's switch for trying out the PTX that later GPUs will get.
bool prefersPtx() {
  const char *Value = std::getenv("CUDA_FORCE_PTX_JIT");
  return Value && std::string_view(Value) == "1";
}

ferry_status rateCubin(const ElfView &Cubin, Platform Gpu, int32_t *Rank) {
  int Abi = Cubin.header().e_ident[EI_ABIVERSION];
  if (Abi > NewAbi)
    return fail(FERRY_UNSUPPORTED,
                "the image has cubin format %d, which is too new; compile with CUDA 12 or 13", Abi);
  // The driver is told no size, and would read past the end.
  if (!Cubin.isWhole())
    return fail(FERRY_UNSUPPORTED, "the image is damaged or cut short; link the program again");
  Target Code = targetOf(Cubin);
  if (!runsOn(Code, Gpu.Sm))
    return refuse(Code.Sm, Code.IsExact ? "a" : "", Gpu);
  if (Abi == NewAbi && Code.Sm < 100 && Gpu.DriverVersion < 13000)
    return fail(FERRY_UNSUPPORTED,
                "the NVIDIA driver is too old: it supports CUDA %d.%d, and the image was compiled "
                "with CUDA 13; update the driver to release 580 or later, or compile with CUDA 12",
                Gpu.DriverVersion / 1000, Gpu.DriverVersion % 1000 / 10);
  *Rank = (prefersPtx() ? BitcodeRank : CubinRank) + Code.rank();
  return FERRY_OK;
}

/// CUDA 12.0 brought PTX 8.0, and 13.0 brought 9.0. Each minor release but 12.6 brought another.
int newestPtx(int DriverVersion) {
  int Major = DriverVersion / 1000;
  int Minor = DriverVersion % 1000 / 10;
  return 10 * (Major - 4) + Minor - (Major == 12 && Minor >= 6 ? 1 : 0);
}

ferry_status ratePtx(const PtxView &Ptx, Platform Gpu, int32_t *Rank) {
  Target Code = {Ptx.sm(), Ptx.smSuffix() == "a"};
  if (Ptx.smSuffix().empty() ? Code.Sm > Gpu.Sm : !runsOn(Code, Gpu.Sm))
    return refuse(Code.Sm, Ptx.smSuffix(), Gpu);
  if (Ptx.version() > newestPtx(Gpu.DriverVersion))
    return fail(FERRY_UNSUPPORTED,
                "the NVIDIA driver is too old for the image's PTX %d.%d; update the driver, or "
                "compile with CUDA %d.%d or earlier",
                Ptx.version() / 10, Ptx.version() % 10, Gpu.DriverVersion / 1000,
                Gpu.DriverVersion % 1000 / 10);
  *Rank = PtxRank + Code.rank();
  return FERRY_OK;
}

} // namespace

ferry_status rate(std::string_view Image, Platform Gpu, int32_t *Rank) {
  std::optional<ElfView> Cubin = ElfView::open(Image.data(), Image.size());
  if (Cubin && Cubin->header().e_machine == EM_CUDA)
    return rateCubin(*Cubin, Gpu, Rank);
  if (std::optional<PtxView> Ptx = PtxView::open(Image))
    return ratePtx(*Ptx, Gpu, Rank);
  if (!isNvptxBitcode(Image))
    return fail(FERRY_UNSUPPORTED,
                "the image is not code for NVIDIA GPUs; compile with --offload-arch=sm_%d", Gpu.Sm);
  *Rank = BitcodeRank;
  return FERRY_OK;
}

bool prints(std::string_view Image) {
  constexpr std::string_view Printer = "vprintf";
  std::optional<ElfView> Cubin = ElfView::open(Image.data(), Image.size());
  if (!Cubin)
    return Image.find(Printer) != std::string_view::npos;
  return std::ranges::any_of(Cubin->symbols(SHT_SYMTAB),
                             [&](const auto &Symbol) { return Symbol.Name == Printer; });
}

} // namespace ferry::plugins::cuda
