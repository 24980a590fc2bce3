/// \file
/// What flang knows and leaves out of its IR, from the FIR that it saves with -save-temps.
#ifndef FERRY_COMPILER_READER_FLANG_NOTES_H
#define FERRY_COMPILER_READER_FLANG_NOTES_H

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include <map>
#include <set>
#include <vector>

namespace ferry::flang {

inline llvm::StringRef between(llvm::StringRef Text, llvm::StringRef Open, llvm::StringRef Close) {
  return Text.split(Open).second.split(Close).first;
}

/// Of an `omp.map.info`.
inline llvm::StringRef nameOfItem(llvm::StringRef Map) { return between(Map, "{name = \"", "\""); }

/// Whether Text names a derived type with allocatable components.
inline bool holdsAllocatables(llvm::StringRef Text) {
  return Text.split("!fir.type<").second.contains("!fir.heap<");
}

/// The names of the values that Text mentions, without their percent signs.
llvm::SmallVector<llvm::StringRef> valuesIn(llvm::StringRef Text);

/// An item of a target region that is no member of another.
struct Variable {
  std::string Name;
  unsigned Rank = 0;
  unsigned DescriptorBytes = 0; ///< 0 without a descriptor, or with one of no fixed layout.
  /// Its type's symbol, if flang maps only its allocatable components in place of all of it.
  std::string PartlyMappedType;
  bool IsTarget = false, IsOptional = false; ///< It has that attribute.
  bool HasMapper = false;
  bool NamesMembers = false; ///< A clause does, and not flang alone.
  bool IsAllocatable = false;
  bool IsOfDerivedType = false;
  bool HoldsOnlyNumbers = false;
  bool IsOnlyPrivate = false; ///< The region names it in `private` clauses alone.
  bool IsString = false, IsByCopy = false;
  unsigned NumberBytes = 0; ///< If it is one number or logical, without a descriptor.
};

struct Target {
  std::vector<Variable> Mapped;
  bool IsConcurrent = false; ///< It stands for `do concurrent`.
  /// With `nowait`, flang frees such a copy each time, and allocates it once.
  bool DefersPrivateCopy = false;
};

struct Loop {
  bool IsCombined = false; ///< `distribute parallel do`
  bool IsInBlocks = false; ///< `schedule(static)`
};

struct Place {
  std::string File; ///< Without its folder.
  unsigned Line = 0, Column = 0;

  static Place of(const llvm::DILocation *At);
  auto operator<=>(const Place &) const = default;
};

struct DataConstruct {
  std::string Procedure; ///< Without closing underscores.
  bool IsExit;
  llvm::StringSet<> Items;
  Place At;
  llvm::StringRef Text;       ///< The first line of its operation.
  llvm::StringSet<> Yielding; ///< The paths of the items that get MapYields.
};

struct Notes {
  static Notes read(llvm::StringRef Fir);
  /// Whether the file has constructs that Ferry must know more of.
  bool matter() const;

  llvm::StringSet<> ForDevice, Linked; ///< The symbols in `declare target`, and in its `link`.
  /// By procedure, without closing underscores, and line. A file that is included can put several
  /// on one.
  std::map<std::pair<std::string, unsigned>, std::vector<Target>> Targets;
  std::map<Place, Loop> Loops; ///< All that are shared out, and `sections`.
  /// The data constructs with mappers, whose places flang loses, in order.
  std::vector<DataConstruct> WithMappers;
  /// The structure constructors of types without allocatable components.
  std::set<Place> PlainConstructors;
  /// The variables with descriptors in `use_device_addr`, by procedure and name.
  std::set<std::pair<std::string, std::string>> DeviceDescriptors;
  /// The assumed-shape and pointer arrays in data constructs, by procedure and name.
  std::set<std::pair<std::string, std::string>> MayHaveGaps;
  /// By the names of items: whether all of that name are of intrinsic types.
  llvm::StringMap<bool> HoldsOnlyNumbers;
  /// The text of fortran::WantedMappers.
  std::string WantedMappers;
  bool HasWorkshare = false;          ///< flang makes its loops later, so Loops lacks them.
  bool HasSectionOfRankThree = false; ///< Or more.
};

} // namespace ferry::flang

#endif // FERRY_COMPILER_READER_FLANG_NOTES_H
