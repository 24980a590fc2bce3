/// \file
/// Two repairs for all PTX that Ferry compiles, in an object, at link time or at run time.
///
/// PTX lets a store take the low bits of a wider register. But if a floating-point instruction
/// wrote that register, NVIDIA's assembler (12.4 and 13.0) stores the number converted to an
/// integer. LLVM 22 emits such stores for a float in a packed struct, and for the low word of a
/// double.
///
/// The assembler also builds each word of a function's result from the narrow stores into it, and
/// forgets the earlier ones at any instruction that it expands into a routine: a division, or at
/// -O0 a 64-bit `bfe`. LLVM 19 puts those between the bytes of a packed struct.
#ifndef FERRY_COMPILER_NVPTX_NARROWSTORES_H
#define FERRY_COMPILER_NVPTX_NARROWSTORES_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace ferry::ptx {

/// The width of one of LLVM's untyped registers, or 0 for any other operand.
inline unsigned registerBits(llvm::StringRef Operand) {
  const llvm::StringRef Class = Operand.rtrim("0123456789");
  return Class == "%rs" ? 16 : Class == "%r" ? 32 : Class == "%rd" ? 64 : 0;
}

/// How many bits of each operand an instruction stores, or 0 if it is no store of integers.
inline unsigned storedBits(llvm::StringRef Instruction) {
  if (!Instruction.starts_with("st."))
    return 0;
  llvm::StringRef Type = Instruction.take_until(llvm::isSpace).rsplit('.').second;
  unsigned Bits = 0;
  return Type.starts_with("f") || Type.drop_front().getAsInteger(10, Bits) ? 0 : Bits;
}

/// The line as it is, unless it is a store from a wider register.
inline std::string repairStore(llvm::StringRef Line) {
  const auto [Instruction, Rest] = Line.ltrim().split(';');
  const unsigned Bits = storedBits(Instruction);
  if (!Bits)
    return Line.str();
  const auto [Destination, Source] = Instruction.split("],");
  llvm::SmallVector<std::string> Operands;
  std::string Cuts;
  for (llvm::StringRef Operand : llvm::split(Source.trim("{} \t"), ',')) {
    std::string &Stored = Operands.emplace_back(Operand.trim());
    const unsigned From = registerBits(Stored);
    if (From <= Bits)
      continue;
    // No register is narrower than 16 bits, and a cut to 8 costs an instruction.
    const unsigned Held = std::max(Bits, 16U);
    const std::string Cut = "%ferry_low" + std::to_string(Operands.size());
    Cuts += llvm::formatv(".reg .b{0} {1}; cvt.u{2}.u{3} {1}, {4}; ", Held, Cut,
                          From == Held ? Bits : Held, From, Stored);
    Stored = Cut;
  }
  if (Cuts.empty())
    return Line.str();
  const std::string List = llvm::join(Operands, ", ");
  const bool IsVector = Source.contains('{');
  return ("\t{ " + Cuts + Destination + "], " + (IsVector ? "{" + List + "}" : List) + "; }" + Rest)
      .str();
}

inline bool storesPartOfResultWord(llvm::StringRef Instruction) {
  const unsigned Bits = storedBits(Instruction);
  return Bits && Bits < 32 && Instruction.contains("[func_retval");
}

/// Whether a store must not be moved past this. Within one of LLVM's blocks, only inline assembly
/// writes a register a second time.
inline bool endsPostponement(llvm::StringRef Line) {
  return llvm::any_of(std::array{"ret;", "bra", "brx", "@", "$L__BB", "// begin inline asm"},
                      [&](llvm::StringRef Start) { return Line.starts_with(Start); });
}

/// Cuts each register down to size before a narrower store, and puts the narrow stores of a result
/// together at the end of their block. The assembler gets both right.
inline std::string repairNarrowStores(llvm::StringRef Ptx) {
  std::string Result;
  std::string Postponed;
  for (llvm::StringRef Line : llvm::split(Ptx.rtrim('\n'), '\n')) {
    if (!Postponed.empty() && endsPostponement(Line.ltrim()))
      Result += std::exchange(Postponed, "");
    (storesPartOfResultWord(Line.ltrim()) ? Postponed : Result) += repairStore(Line) + '\n';
  }
  return Result + Postponed;
}

} // namespace ferry::ptx

#endif // FERRY_COMPILER_NVPTX_NARROWSTORES_H
