#include "compiler/nvptx/PtxRepairs.h"

#include "base/PtxScanner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <utility>

using namespace llvm;

namespace ferry::ptx {
namespace {

/// The width of one of LLVM's untyped registers, or 0 for any other operand.
unsigned registerBits(StringRef Operand) {
  const StringRef Class = Operand.rtrim("0123456789");
  return Class == "%rs" ? 16 : Class == "%r" ? 32 : Class == "%rd" ? 64 : 0;
}

/// How many bits of each operand an instruction stores, or 0 if it is no store of integers.
unsigned storedBits(StringRef Opcode) {
  if (!Opcode.starts_with("st."))
    return 0;
  StringRef Type = Opcode.rsplit('.').second;
  unsigned Bits = 0;
  return Type.starts_with("f") || Type.drop_front().getAsInteger(10, Bits) ? 0 : Bits;
}

/// The line as it is, unless it is a store from a wider register.
std::string repairStore(const PtxLine &Line) {
  const unsigned Bits = storedBits(Line.Word);
  const StringRef Source = Bits ? StringRef(Line.Operands).split("],").second : "";
  SmallVector<std::string> Operands;
  std::string Cuts;
  for (StringRef Operand : split(Source.trim("{} \t"), ',')) {
    std::string &Stored = Operands.emplace_back(Operand.trim());
    const unsigned From = registerBits(Stored);
    if (From <= Bits)
      continue;
    // No register is narrower than 16 bits, and a cut to 8 costs an instruction.
    const unsigned Held = std::max(Bits, 16U);
    const std::string Cut = "%ferry_low" + std::to_string(Operands.size());
    Cuts += formatv(".reg .b{0} {1}; cvt.u{2}.u{3} {1}, {4}; ", Held, Cut,
                    From == Held ? Bits : Held, From, Stored);
    Stored = Cut;
  }
  if (Cuts.empty())
    return std::string(Line.Text);
  const std::string List = join(Operands, ", ");
  const StringRef Start = StringRef(Line.Text).slice(Line.Word.data() - Line.Text.data(),
                                                     Source.data() - Line.Text.data());
  return ("\t{ " + Cuts + Start + " " + (Source.contains('{') ? "{" + List + "}" : List) + "; }" +
          StringRef(Line.Text).split(';').second)
      .str();
}

std::string widenExtreme(const PtxLine &Line) {
  const auto [Result, Sources] = StringRef(Line.Operands).split(',');
  const auto [Left, Right] = Sources.split(',');
  return formatv("\t{{ .reg .b32 %ferry_a, %ferry_b; cvt.{1}32.{1}16 %ferry_a, {3}; "
                 "cvt.{1}32.{1}16 %ferry_b, {4}; {0}.{1}32 %ferry_a, %ferry_a, %ferry_b; "
                 "cvt.u16.u32 {2}, %ferry_a; }{5}",
                 Line.Word.substr(0, 3), Line.Word[4], Result.trim(), Left.trim(), Right.trim(),
                 StringRef(Line.Text).split(';').second);
}

std::string widenProduct(const PtxLine &Line) {
  const auto [Result, Sources] = StringRef(Line.Operands).split(',');
  return formatv(
      "\t{{ .reg .b64 %ferry_a; mul.wide.{0} %ferry_a, {1}; mov.b64 {{_, {2}}, %ferry_a; }{3}",
      StringRef(Line.Word).take_back(3), Sources.trim(), Result.trim(),
      StringRef(Line.Text).split(';').second);
}

std::string repairLine(const PtxLine &Line) {
  if (Line.Word == "barrier.sync" || StringRef(Line.Text).contains("; barrier.red."))
    return "\tbar.warp.sync -1;\n" + std::string(Line.Text);
  if (is_contained({"min.s16", "max.s16", "min.u16", "max.u16"}, Line.Word))
    return widenExtreme(Line);
  return is_contained({"mul.hi.u32", "mul.hi.s32"}, Line.Word) ? widenProduct(Line)
                                                               : repairStore(Line);
}

bool storesPartOfResultWord(const PtxLine &Line) {
  const unsigned Bits = storedBits(Line.Word);
  return Bits && Bits < 32 && Line.Operands.starts_with("[func_retval");
}

/// Whether a store must not be moved past this. Within one of LLVM's blocks, only inline assembly
/// writes a register a second time.
bool endsPostponement(StringRef Text) {
  return any_of(std::array{"ret;", "bra", "brx", "@", "$L__BB", "// begin inline asm"},
                [&](StringRef Start) { return Text.ltrim().starts_with(Start); });
}

} // namespace

std::string repair(StringRef Ptx) {
  std::string Result, Postponed;
  PtxScanner Lines(Ptx);
  while (const std::optional<PtxLine> Line = Lines.next()) {
    if (!Postponed.empty() && endsPostponement(Line->Text))
      Result += std::exchange(Postponed, "");
    (storesPartOfResultWord(*Line) ? Postponed : Result) += repairLine(*Line) + '\n';
  }
  return Result + Postponed;
}

} // namespace ferry::ptx
