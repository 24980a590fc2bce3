#include "compiler/reader/flang/Components.h"

#include "compiler/driver/FortranProtocol.h"
#include "compiler/reader/flang/Notes.h"
#include "compiler/reader/flang/Statements.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry::flang {
namespace {

/// Of the first derived type in Text: the components that are allocatable or hold such.
SmallVector<StringRef> piecesOf(StringRef Text) {
  SmallVector<StringRef> Names;
  const StringRef Fields = Text.split('{').second;
  int Depth = 0;
  for (size_t Start = 0, End = 0; End < Fields.size() && Depth >= 0; ++End) {
    Depth += (Fields[End] == '{') - (Fields[End] == '}');
    if (Depth > 0 || (Depth == 0 && Fields[End] != ','))
      continue;
    const auto [Name, Type] = Fields.slice(std::exchange(Start, End + 1), End).split(':');
    const StringRef Outer = Type.split('{').first;
    if (Outer.contains("!fir.heap<") || (!Outer.contains("!fir.ptr<") && !piecesOf(Type).empty()))
      Names.push_back(Name);
  }
  return Names;
}

} // namespace

void Components::note(unsigned Group, StringRef LastLine, ArrayRef<StringRef> Maps) {
  std::map<std::string, StringRef> Types;
  for (const StringRef Each : Maps) {
    const StringRef Name = nameOfItem(Each), Type = between(Each, " : ", ") map_clauses");
    if (!Name.contains('%') || Name.ends_with(".implicit_map"))
      continue;
    // The objects on the way to an item have its name too.
    StringRef &Innermost = Types.try_emplace(fortran::pathOf(Name), Type).first->second;
    if (Type.count('{') < Innermost.count('{'))
      Innermost = Type;
  }
  for (const auto &[Path, Type] : Types) {
    Items.push_back({Group, Path, LastLine, Type});
    const auto Names = to_vector(split(Path, '%'));
    for (const auto [Object, Piece] : zip(Names, drop_begin(Names)))
      if (Group)
        Pieces[{Group, Object.str()}].insert(Piece.str());
  }
}

Expected<std::string> Components::wantedMappers() const {
  std::string Wanted;
  for (const auto &[Group, Path, LastLine, Type] : Items) {
    const auto [File, Line] = sourceOf(LastLine);
    const SmallVector<StringRef> All = piecesOf(Type);
    const auto Named = Pieces.find({Group, StringRef(Path).rsplit('%').second.str()});
    const auto IsNamed = [&](StringRef Each) {
      return Named != Pieces.end() && Named->second.contains(Each.str());
    };
    const auto *Missing = find_if_not(All, IsNamed);
    if (Missing == All.end())
      continue;
    if (any_of(All, IsNamed))
      return createStringError(formatv(
          "{0}:{1}: some allocatable components of '{2}' are mapped beside it, but not '{3}'; name "
          "all of them, or none, so that they move with it",
          File, Line, Path, *Missing));
    Wanted += formatv("{0}:{1}/%{2}\n", Line, sys::path::filename(File), Path);
  }
  return Wanted;
}

} // namespace ferry::flang
