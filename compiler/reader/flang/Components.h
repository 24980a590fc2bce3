/// \file
/// Finds the components that clauses name and that have allocatable components of their own. flang
/// moves such an item without those, unless the clause has a mapper.
#ifndef FERRY_COMPILER_READER_FLANG_COMPONENTS_H
#define FERRY_COMPILER_READER_FLANG_COMPONENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <set>

namespace ferry::flang {

class Components {
public:
  /// Takes a construct's items. The constructs of one Group may map an object piece by piece, as
  /// programs had to before OpenMP 5.1, and then expect each piece to be mapped once. An update has
  /// 0.
  void note(unsigned Group, llvm::StringRef LastLine, llvm::ArrayRef<llvm::StringRef> Maps);
  /// Lines for fortran::WantedMappers.
  std::string wantedMappers() const;
  /// The paths of a construct's items of which its group names pieces too.
  llvm::StringSet<> namedInPieces(llvm::StringRef LastLine) const;

private:
  struct Item {
    unsigned Group;
    std::string Path;
    llvm::StringRef LastLine, Type;
  };

  struct Named {
    std::set<std::string> Components;
    bool HasSubscripts = false; ///< So the names may stand for only some elements' components.
  };

  const Named *piecesNamed(const Item &Object) const;

  std::vector<Item> Items;
  std::map<std::pair<unsigned, std::string>, Named> Pieces; ///< By group and an object's last name.
};

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_COMPONENTS_H
