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
  bool HasSubscripts = false;
  for (const StringRef Each : Maps) {
    const StringRef Name = nameOfItem(Each), Type = between(Each, " : ", ") map_clauses");
    if (!Name.contains('%') || Name.ends_with(".implicit_map"))
      continue;
    HasSubscripts |= Name.rsplit('%').first.contains('(');
    // The objects on the way to an item have its name too.
    StringRef &Innermost = Types.try_emplace(fortran::pathOf(Name), Type).first->second;
    if (Type.count('{') < Innermost.count('{'))
      Innermost = Type;
  }
  for (const auto &[Path, Type] : Types) {
    Items.push_back({Group, Path, LastLine, Type});
    const auto Names = to_vector(split(Path, '%'));
    for (const auto [Object, Piece] : zip(Names, drop_begin(Names)))
      if (Group) {
        Named &Of = Pieces[{Group, Object.str()}];
        Of.Components.insert(Piece.str());
        Of.HasSubscripts |= HasSubscripts;
      }
  }
}

const Components::Named *Components::piecesNamed(const Item &Object) const {
  const auto Found = Pieces.find({Object.Group, StringRef(Object.Path).rsplit('%').second.str()});
  return Found == Pieces.end() ? nullptr : &Found->second;
}

std::string Components::wantedMappers() const {
  std::string Wanted;
  for (const Item &Each : Items) {
    const Named *Beside = piecesNamed(Each);
    if (all_of(piecesOf(Each.Type), [&](StringRef Piece) {
          return Beside && !Beside->HasSubscripts && Beside->Components.contains(Piece.str());
        }))
      continue;
    const auto [File, Line] = sourceOf(Each.LastLine);
    Wanted += formatv("{0}:{1}/%{2}\n", Line, sys::path::filename(File), Each.Path);
  }
  return Wanted;
}

StringSet<> Components::namedInPieces(StringRef LastLine) const {
  StringSet<> Paths;
  for (const Item &Each : Items)
    if (Each.LastLine.data() == LastLine.data() && piecesNamed(Each))
      Paths.insert(Each.Path);
  return Paths;
}

} // namespace ferry::flang
