#include "compiler/nvptx/link/PtxText.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using llvm::StringRef;

namespace ferry::link {
namespace {

/// A variable, a prototype, or a function with its body.
struct Statement {
  StringRef Head; ///< All but the body, and so the same in each part.
  StringRef Text;
};

/// Takes the first statement off Rest. Its text is empty if there is none.
Statement takeStatement(StringRef &Rest) {
  const char *const Text = Rest.data();
  const size_t Size = Rest.size();
  size_t Begin = Size;
  size_t Body = Size;
  size_t At = 0;
  bool HasInitializer = false;
  for (int Depth = 0; At < Size; ++At) {
    char Next = Text[At];
    if (Next == '/' && Rest.substr(At).starts_with("//"))
      At = std::min(Rest.find('\n', At), Size);
    else if (Next == '.' && Begin == Size)
      Begin = At;
    else if (Next == '=' && Depth == 0)
      HasInitializer = true;
    else if (!HasInitializer && (Next == '{' || Next == '}'))
      Depth += Next == '{' ? 1 : -1;
    if (Depth > 0)
      Body = std::min(Body, At);
    else if (Next == ';' || Body != Size)
      break;
  }
  Statement Found{Rest.slice(Begin, std::min(Body, At + 1)), Rest.slice(Begin, At + 1)};
  Rest = Rest.substr(At + 1);
  return Found;
}

size_t headerSize(StringRef Ptx) { return Ptx.find('\n', Ptx.find(".address_size")) + 1; }

/// The name of the function whose first line is Line, or nothing.
StringRef functionBegunBy(StringRef Line) {
  if (!Line.starts_with(".") || !(Line.contains(".entry ") || Line.contains(".func ")))
    return {};
  Line = Line.split("//").first.rtrim();
  if (!Line.consume_back("()"))
    Line.consume_back("(");
  return Line.rsplit(' ').second;
}

} // namespace

std::string mergePtx(llvm::ArrayRef<std::string> Parts) {
  std::string Declarations = Parts.front().substr(0, headerSize(Parts.front()));
  std::string Definitions;
  llvm::DenseSet<StringRef> Seen;
  for (StringRef Rest : Parts)
    for (Rest = Rest.substr(headerSize(Rest)); !Rest.empty();) {
      auto [Head, Text] = takeStatement(Rest);
      if (!Text.empty() && Seen.insert(Head).second)
        (Head == Text ? Declarations : Definitions) += "\n" + Text.str() + "\n";
    }
  return Declarations + Definitions;
}

std::string setLoadCaches(StringRef Ptx, const llvm::StringMap<std::string> &Operators) {
  // Volatile and atomic loads, and those from other memories, take no cache operator.
  const llvm::Regex PlainLoad(R"(^([[:space:]]*ld(\.global)?)(\.nc)?(\.v[0-9])?\.[bfsu][0-9])");
  std::string Result;
  std::string Operator;
  for (StringRef Line : llvm::split(Ptx.rtrim('\n'), '\n')) {
    if (StringRef Name = functionBegunBy(Line); !Name.empty())
      Operator = Operators.lookup(Name);
    llvm::SmallVector<StringRef> Groups;
    if (!Operator.empty() && PlainLoad.match(Line, &Groups))
      Result += (Groups[1] + "." + Operator + Line.substr(Groups[1].size()) + "\n").str();
    else
      Result += (Line + "\n").str();
  }
  return Result;
}

} // namespace ferry::link
