/// \file
/// The image of a program for Intel GPUs, which the link step writes and the run time reads.
///
/// Clang wraps it in an ELF file of machine SpirvElfMachine, as the section SpirvSectionName. It is
/// SpirvImageMagic, then its records, each a RecordHeader, a name and data, the last two padded
/// with zeros to a multiple of 8 bytes.
///
/// The module in it keeps to these rules:
/// - A kernel takes its LaunchBlock by value, and every other parameter as a 64-bit integer. The
///   driver refuses a pointer parameter that lies outside its blocks, as an array's base may.
/// - Variables that the host looks up are in the global address space, with Export linkage.
/// - No kernel has the flag SignalsCompletion: Level Zero promises that the host sees a kernel's
///   writes only once the kernel has ended.
#ifndef FERRY_ABI_SPIRVIMAGE_H
#define FERRY_ABI_SPIRVIMAGE_H

#include "abi/SpirvDevice.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::abi {

inline constexpr uint16_t SpirvElfMachine = 205;
inline constexpr char SpirvSectionName[] = "__openmp_offload_spirv_0";
/// The last character is the format's version. Readers skip records of kinds that they do not know.
inline constexpr std::string_view SpirvImageMagic = "FERRYZE1";

/// What the driver or ocloc is told when it compiles the module: keep the names of variables,
/// address blocks of more than 4 GiB, and round `float` quotients and roots as C does.
inline constexpr char SpirvBuildOptions[] =
    "-cl-std=CL2.0 -ze-take-global-address -ze-opt-greater-than-4GB-buffer-required "
    "-ze-fp32-correctly-rounded-divide-sqrt";

/// Kernels without parameters that run, in one thread, the constructors and the destructors of an
/// image's variables. An image that has one also has a Symbol record of that name.
inline constexpr char ConstructorKernelName[] = "__ferry_construct";
inline constexpr char DestructorKernelName[] = "__ferry_destruct";

/// These GPUs have no trap instruction. An image that can trap has this 64-bit variable, and a
/// Symbol record for it. The plugin sets it to the address of a 32-bit word in host memory, where a
/// thread that traps stores a SpirvFault. The next wait reports it.
inline constexpr char FaultAddressName[] = "__ferry_fault_address";

struct SpirvRecord {
  enum Kind : uint32_t {
    Module = 1, ///< The SPIR-V. It has no name.
    Native,     ///< What ocloc made of it. The name is ocloc's for the device, such as "pvc".
    /// What an NVPTX image's symbol table would tell the host library: a kernel's traits, with
    /// their value, or that one of the variables named in KernelAbi.h exists, without data.
    Symbol
  } What;
  std::string_view Name;
  std::string_view Data;
};

struct RecordHeader {
  SpirvRecord::Kind What = SpirvRecord::Module;
  uint32_t NameBytes = 0;
  uint64_t DataBytes = 0;
};

inline constexpr uint64_t padRecord(uint64_t Bytes) { return (Bytes + 7) / 8 * 8; }

inline std::string writeSpirvImage(const std::vector<SpirvRecord> &Records) {
  std::string Image(SpirvImageMagic);
  for (const SpirvRecord &Record : Records) {
    RecordHeader Header{Record.What, static_cast<uint32_t>(Record.Name.size()), Record.Data.size()};
    Image.append(reinterpret_cast<const char *>(&Header), sizeof Header);
    for (std::string_view Part : {Record.Name, Record.Data}) {
      Image += Part;
      Image.resize(padRecord(Image.size()));
    }
  }
  return Image;
}

/// The records point into Image. Empty if Image is in another format, or is cut short.
inline std::optional<std::vector<SpirvRecord>> readSpirvImage(std::string_view Image) {
  if (Image.substr(0, SpirvImageMagic.size()) != SpirvImageMagic)
    return std::nullopt;
  Image.remove_prefix(SpirvImageMagic.size());
  std::vector<SpirvRecord> Records;
  while (Image.size() >= sizeof(RecordHeader)) {
    RecordHeader Header;
    std::memcpy(&Header, Image.data(), sizeof Header);
    Image.remove_prefix(sizeof Header);
    uint64_t DataOffset = padRecord(Header.NameBytes);
    if (Header.DataBytes > Image.size() || DataOffset + padRecord(Header.DataBytes) > Image.size())
      return std::nullopt;
    Records.push_back({Header.What, Image.substr(0, Header.NameBytes),
                       Image.substr(DataOffset, Header.DataBytes)});
    Image.remove_prefix(DataOffset + padRecord(Header.DataBytes));
  }
  if (!Image.empty())
    return std::nullopt;
  return Records;
}

} // namespace ferry::abi

#endif // FERRY_ABI_SPIRVIMAGE_H
