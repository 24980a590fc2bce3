#include "compiler/nvptx/link/PtxText.h"

#include "base/PtxScanner.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace ferry::link {

std::string mergePtx(ArrayRef<std::string> Parts) {
  std::string Declarations, Definitions;
  StringSet<> Seen;
  for (const std::string &Part : Parts) {
    std::string Head, Body; // A statement's head is the same in each part that has it.
    PtxScanner Lines(Part);
    while (const std::optional<PtxLine> Line = Lines.next()) {
      if (Head.empty() && Line->Word.empty())
        continue;
      (Line->IsInBody ? Body : Head).append(Line->Text) += '\n';
      if (!Line->EndsStatement)
        continue;
      if (Seen.insert(Head).second)
        (Body.empty() ? Declarations : Definitions).append(Head).append(Body) += '\n';
      Head = Body = "";
    }
  }
  return Declarations + Definitions;
}

std::string setLoadCaches(StringRef Ptx, const StringMap<std::string> &Operators) {
  // Volatile and atomic loads, and those from other memories, take no cache operator.
  const Regex PlainLoad(R"(^(ld(\.global)?)(\.nc)?(\.v[0-9])?\.[bfsu][0-9])");
  std::string Result;
  PtxScanner Lines(Ptx);
  while (const std::optional<PtxLine> Line = Lines.next()) {
    std::string Text(Line->Text);
    const std::string Operator = Operators.lookup(Line->Function);
    if (SmallVector<StringRef> Groups; !Operator.empty() && PlainLoad.match(Line->Word, &Groups))
      Text.insert(Groups[1].end() - Line->Text.data(), "." + Operator);
    Result.append(Text) += '\n';
  }
  return Result;
}

} // namespace ferry::link
