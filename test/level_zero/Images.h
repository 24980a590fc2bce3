/// \file
/// Makes images as the link step and Clang do between them.
#ifndef FERRY_TEST_LEVEL_ZERO_IMAGES_H
#define FERRY_TEST_LEVEL_ZERO_IMAGES_H

#include "abi/SpirvImage.h"

#include <array>
#include <elf.h>

namespace ferry::test {

inline std::string makeSpirvElf(const std::vector<abi::SpirvRecord> &Records) {
  std::string Payload = abi::writeSpirvImage(Records);
  std::string Names = std::string(1, '\0') + abi::SpirvSectionName + '\0';
  struct {
    Elf64_Ehdr File;
    std::array<Elf64_Shdr, 3> Sections;
  } Headers{};
  Headers.File = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                  .e_type = ET_DYN,
                  .e_machine = abi::SpirvElfMachine,
                  .e_version = EV_CURRENT,
                  .e_shoff = sizeof(Elf64_Ehdr),
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_shentsize = sizeof(Elf64_Shdr),
                  .e_shnum = Headers.Sections.size(),
                  .e_shstrndx = 2};
  Headers.Sections[1] = {.sh_name = 1,
                         .sh_type = SHT_PROGBITS,
                         .sh_offset = sizeof Headers,
                         .sh_size = Payload.size()};
  Headers.Sections[2] = {
      .sh_type = SHT_STRTAB, .sh_offset = sizeof Headers + Payload.size(), .sh_size = Names.size()};
  return std::string(reinterpret_cast<const char *>(&Headers), sizeof Headers) + Payload + Names;
}

} // namespace ferry::test

#endif // FERRY_TEST_LEVEL_ZERO_IMAGES_H
