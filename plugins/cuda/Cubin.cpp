#include "plugins/cuda/Cubin.h"

#include "plugins/common/ElfView.h"
#include "plugins/common/Failure.h"

#include <algorithm>

namespace ferry::plugins::cuda {
namespace {

/// Values of EI_ABIVERSION. CUDA 12.8 brought the new one for sm_100 and up, CUDA 13 for all.
constexpr int OldAbi = 7;
constexpr int NewAbi = 8;

struct Target {
  int Sm;
  bool IsExact; ///< As sm_90a: for that architecture and no later one.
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

} // namespace

ferry_status rateCubin(const void *Image, size_t Size, int DeviceSm, int DriverVersion,
                       int32_t *Rank) {
  std::optional<ElfView> Cubin = ElfView::open(Image, Size);
  if (!Cubin || Cubin->header().e_machine != EM_CUDA)
    return fail(FERRY_UNSUPPORTED,
                "the image is not machine code for NVIDIA GPUs; compile with --offload-arch=sm_%d",
                DeviceSm);
  int Abi = Cubin->header().e_ident[EI_ABIVERSION];
  if (Abi > NewAbi)
    return fail(FERRY_UNSUPPORTED,
                "the image has cubin format %d, which is too new; compile with CUDA 12 or 13", Abi);
  Target Code = targetOf(*Cubin);
  if (!runsOn(Code, DeviceSm))
    return fail(FERRY_UNSUPPORTED,
                "the image is for sm_%d%s, but the GPU is sm_%d; compile with --offload-arch=sm_%d",
                Code.Sm, Code.IsExact ? "a" : "", DeviceSm, DeviceSm);
  if (Abi == NewAbi && Code.Sm < 100 && DriverVersion < 13000)
    return fail(FERRY_UNSUPPORTED,
                "the NVIDIA driver is too old: it supports CUDA %d.%d, and the image was compiled "
                "with CUDA 13; update the driver to release 580 or later, or compile with CUDA 12",
                DriverVersion / 1000, DriverVersion % 1000 / 10);
  *Rank = 2 * Code.Sm + (Code.IsExact ? 1 : 0);
  return FERRY_OK;
}

bool cubinPrints(const void *Image, size_t Size) {
  std::optional<ElfView> Cubin = ElfView::open(Image, Size);
  return Cubin && std::ranges::any_of(Cubin->symbols(SHT_SYMTAB),
                                      [](const auto &Symbol) { return Symbol.Name == "vprintf"; });
}

} // namespace ferry::plugins::cuda
