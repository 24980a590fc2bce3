#include "compiler/nvptx/BlindAtomics.h"

#include "base/PtxScanner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace ferry::ptx {
namespace {

bool hasBlindForm(StringRef Opcode) {
  return Opcode.consume_front("atom.global.") &&
         is_contained({"add", "and", "or", "xor", "min", "max"}, Opcode.split('.').first);
}

void appendFunction(StringRef Text, std::string &Result) {
  if (!Text.contains("atom.global.")) {
    Result += Text;
    return;
  }
  StringMap<unsigned> Mentions;
  for (StringRef After : drop_begin(split(Text, '%')))
    ++Mentions[After.take_while([](char Letter) { return isAlnum(Letter) || Letter == '_'; })];
  PtxScanner Lines(Text);
  while (const std::optional<PtxLine> Line = Lines.next()) {
    const auto [Old, Sources] = StringRef(Line->Operands).split(',');
    if (hasBlindForm(Line->Word) && StringRef(Line->Text).ltrim().starts_with(Line->Word) &&
        Mentions.lookup(Old.trim().drop_front()) == 1)
      Result += ("\tred" + StringRef(Line->Word).drop_front(4) + Sources + ";\n").str();
    else
      Result += std::string(Line->Text) + '\n';
  }
}

} // namespace

std::string blindAtomics(StringRef Ptx) {
  std::string Result;
  for (const StringRef Function : splitPtxAfterFunctions(Ptx))
    appendFunction(Function, Result);
  return Result;
}

} // namespace ferry::ptx
