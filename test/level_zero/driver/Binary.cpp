#include "test/level_zero/driver/Binary.h"

#include "abi/SpirvImage.h"
#include "plugins/level_zero/SpirvWords.h"
#include "test/level_zero/driver/Driver.h"
#include "test/level_zero/executor/Protocol.h"

namespace ferry::test::ze {
namespace {

using abi::SpirvRecord;

std::optional<Binary> readOclocBinary(const ElfView &File) {
  constexpr size_t CoreFamilyWord = 2;
  auto Header = File.records<uint32_t>(File.contents("Intel(R) OpenCL Device Binary"));
  if (Header.size() <= CoreFamilyWord || Header[CoreFamilyWord] != model().CoreFamily)
    return std::nullopt;
  return Binary{std::string(File.contents("SPIRV Object"))};
}

class InterfaceReader {
public:
  void read(uint32_t Opcode, std::span<const uint32_t> Operands) {
    enum : uint32_t { ExtInst = 12, EntryPoint = 15, TypeFloat = 22, TypePointer = 32 };
    enum : uint32_t { Function = 54, FunctionParameter = 55, Decorate = 71 };
    constexpr uint32_t GlobalStorage = 5, LinkageAttributes = 41, Export = 0, Printf = 184;
    auto TextAt = [&](size_t Index) { return reinterpret_cast<const char *>(&Operands[Index]); };

    if (Opcode == EntryPoint)
      KernelNames[Operands[1]] = TextAt(2);
    else if (Opcode == Decorate && Operands[1] == LinkageAttributes && Operands.back() == Export)
      Found.Exports.insert(TextAt(2));
    else if (Opcode == TypeFloat)
      Found.UsesDouble |= Operands[1] == 64;
    else if (Opcode == TypePointer && Operands[1] == GlobalStorage)
      GlobalPointers.insert(Operands[0]);
    else if (Opcode == Function)
      Kinds =
          KernelNames.contains(Operands[1]) ? &Found.Kernels[KernelNames[Operands[1]]] : nullptr;
    else if (Opcode == FunctionParameter && Kinds)
      *Kinds += GlobalPointers.contains(Operands[0]) ? PointerParameter : ValueParameter;
    else if (Opcode == ExtInst)
      Found.Prints |= Operands[3] == Printf;
  }

  Interface Found;

private:
  std::map<uint32_t, std::string> KernelNames;
  std::set<uint32_t> GlobalPointers;
  std::string *Kinds = nullptr; ///< Of the kernel being read.
};

} // namespace

std::string writeBinary(const Binary &Code) {
  return abi::writeSpirvImage({{SpirvRecord::Module, "", Code.Spirv},
                               {SpirvRecord::Native, model().Architecture, Code.ForExecutor}});
}

std::optional<Binary> readBinary(std::string_view Bytes) {
  if (auto File = ElfView::open(Bytes.data(), Bytes.size()))
    return readOclocBinary(*File);
  auto Records = abi::readSpirvImage(Bytes);
  if (!Records || Records->size() != 2 || Records->back().Name != model().Architecture)
    return std::nullopt;
  return Binary{std::string(Records->front().Data), std::string(Records->back().Data)};
}

std::optional<Interface> readInterface(std::string_view Spirv) {
  InterfaceReader Reader;
  if (!plugins::ze::forEachInstruction(Spirv, [&](auto... Parts) { Reader.read(Parts...); }))
    return std::nullopt;
  return Reader.Found;
}

} // namespace ferry::test::ze
