#include "plugins/level_zero/Image.h"

#include "base/ElfView.h"
#include "base/Failure.h"
#include "plugins/level_zero/SpirvWords.h"

namespace ferry::plugins::ze {
namespace {

ferry_status refuse(const char *Why) {
  return fail(FERRY_UNSUPPORTED,
              "%s; compile with ferry-cc or ferry-c++ and -fopenmp-targets=spirv64-intel", Why);
}

ferry_status readRecords(const void *Bytes, size_t Size, Image &Into) {
  std::optional<ElfView> File = ElfView::open(Bytes, Size);
  if (!File || File->header().e_machine != abi::SpirvElfMachine)
    return refuse("an image is not for Intel GPUs");
  auto Records = abi::readSpirvImage(File->contents(abi::SpirvSectionName));
  if (!Records)
    return refuse("an image for Intel GPUs was not linked by this version of Ferry");
  for (const abi::SpirvRecord &Record : *Records) {
    if (Record.What == abi::SpirvRecord::Module)
      Into.Spirv = Record.Data;
    else if (Record.What == abi::SpirvRecord::Native)
      Into.Natives.push_back(Record);
    else if (Record.What == abi::SpirvRecord::Symbol && Record.Name == abi::FaultAddressName)
      Into.CanFault = true;
  }
  return FERRY_OK;
}

ferry_status checkModule(const Gpu &Target, Image &Into) {
  constexpr uint32_t OpExtInst = 12, OpCapability = 17, Float64 = 10, Printf = 184;
  bool UsesDouble = false;
  bool IsWhole =
      forEachInstruction(Into.Spirv, [&](uint32_t Opcode, std::span<const uint32_t> Operands) {
        UsesDouble |= Opcode == OpCapability && !Operands.empty() && Operands[0] == Float64;
        Into.Prints |= Opcode == OpExtInst && Operands.size() > 3 && Operands[3] == Printf;
      });
  if (!IsWhole)
    return refuse("the SPIR-V of an image is damaged");

  // The version is left to the build: Intel's drivers take newer SPIR-V than they report.
  if (UsesDouble && !(Target.Modules.flags & ZE_DEVICE_MODULE_FLAG_FP64))
    return fail(FERRY_UNSUPPORTED,
                "the SPIR-V uses 'double', which this GPU lacks; use 'float', also in "
                "constants such as 1.0f, or have the driver emulate it with "
                "OverrideDefaultFP64Settings=1 IGC_EnableDPEmulation=1");
  return FERRY_OK;
}

} // namespace

ferry_status readImage(const Gpu &Target, const void *Bytes, size_t Size, Image &Into) {
  if (ferry_status Status = readRecords(Bytes, Size, Into))
    return Status;
  return checkModule(Target, Into);
}

} // namespace ferry::plugins::ze
