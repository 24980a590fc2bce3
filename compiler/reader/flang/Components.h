/// \file
/// Finds the components that clauses name and that have allocatable components of their own. flang
/// moves such an item without those, unless the clause has a mapper.
#ifndef FERRY_COMPILER_READER_FLANG_COMPONENTS_H
#define FERRY_COMPILER_READER_FLANG_COMPONENTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <set>

namespace ferry::flang {

class Components {
public:
  /// Takes a construct's items. The constructs of one Group may map an object piece by piece, as
  /// programs had to before OpenMP 5.1, and then expect each piece to be mapped once. An update has
  /// 0.
  void note(unsigned Group, llvm::StringRef LastLine, llvm::ArrayRef<llvm::StringRef> Maps);
  /// Lines for fortran::WantedMappers. Fails if a group names only some of an object's pieces.
  llvm::Expected<std::string> wantedMappers() const;

private:
  struct Item {
    unsigned Group;
    std::string Path;
    llvm::StringRef LastLine, Type;
  };

  std::vector<Item> Items;
  /// By group and an object's last name: the components that are named.
  std::map<std::pair<unsigned, std::string>, std::set<std::string>> Pieces;
};

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_COMPONENTS_H
