/// \file
/// Stands in for a compiled program: an image, its entries, and the calls that Clang would emit.
#ifndef FERRY_TEST_HOST_FAKEPROGRAM_H
#define FERRY_TEST_HOST_FAKEPROGRAM_H

#include "abi/KernelAbi.h"
#include "libomptarget/api/Exports.h"
#include "libomptarget/mapping/Mapping.h"

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ferry::test {

/// One element of Clang's map arrays.
struct Clause {
  const void *Base;
  const void *Begin;
  size_t Size;
  uint64_t Flags;
  clang::Mapper Mapper = nullptr;
  const char *Name = nullptr;
};

/// A whole object.
template <typename T> Clause whole(T &Object, uint64_t Flags) {
  return {&Object, &Object, sizeof Object, Flags};
}
/// Array[First:Count].
template <typename T> Clause section(T *Array, size_t First, size_t Count, uint64_t Flags) {
  return {Array, Array + First, Count * sizeof(T), Flags};
}

/// The arrays of one construct, which can be run any number of times.
class Maps {
public:
  Maps(const std::vector<Clause> &Clauses);
  Maps(std::initializer_list<Clause> Clauses) : Maps(std::vector(Clauses)) {}

  void enter(int64_t Device = -1) { call(__tgt_target_data_begin_mapper, Device); }
  void exit(int64_t Device = -1) { call(__tgt_target_data_end_mapper, Device); }
  void update(int64_t Device = -1) { call(__tgt_target_data_update_mapper, Device); }
  /// Whether the region ran on the device. Teams is -1 without a teams construct.
  bool launch(const void *Region, int32_t Teams = -1, int32_t Threads = 0, uint64_t TripCount = 0);
  /// For the body of a target task.
  void launchNowait(const void *Region) {
    LaunchFlags = 1;
    launch(Region);
  }

  std::vector<void *> Bases;
  std::vector<void *> Begins;

private:
  void call(FerryDataCall &Function, int64_t Device);

  uint64_t LaunchFlags = 0;
  std::vector<int64_t> Sizes;
  std::vector<uint64_t> Types;
  std::vector<const char *> Names;
  std::vector<void *> Mappers;
};

inline constexpr uint64_t MapToFrom = MapTo | MapFrom;

/// MapMemberOf for the item at Index, wrapping around as Clang's does.
inline constexpr uint64_t memberOf(uint64_t Index) { return (Index + 1) << 48; }

struct Row {
  int Length;
  int *Values;
};

/// What Clang emits for `declare mapper(Row r) map(r, r.Values[:r.Length])`.
inline void mapRows(void *Handle, void *Base, void *Begin, int64_t Size, uint64_t Type,
                    const char *Name) {
  auto Push = [&](void *ItsBase, void *ItsBegin, int64_t Bytes, uint64_t Flags) {
    __tgt_push_mapper_component(Handle, ItsBase, ItsBegin, Bytes, Flags, Name);
  };
  bool IsArray = Size > static_cast<int64_t>(sizeof(Row));
  if (IsArray && !(Type & MapDelete))
    Push(Base, Begin, Size, (Type & ~MapToFrom) | MapImplicit);
  for (Row &Each : std::span(static_cast<Row *>(Begin), Size / sizeof(Row))) {
    uint64_t Before = __tgt_mapper_num_components(Handle);
    uint64_t Member = memberOf(Before) | (Type & MapToFrom);
    Push(&Each, &Each, sizeof Each, Before << 48);
    Push(&Each, &Each, sizeof Each, Member);
    Push(&Each.Values, Each.Values, Each.Length * sizeof(int), Member | MapPointerAndObject);
  }
  if (IsArray && (Type & MapDelete))
    Push(Base, Begin, Size, (Type & ~MapToFrom) | MapImplicit);
}

/// Rows of ones, with a gap after each that nothing may touch.
struct Matrix {
  static constexpr int Gap = -1;

  Matrix(size_t Count, int Length) : Cells(Count * (Length + 1), 1) {
    for (size_t Index = 0; Index < Count; ++Index) {
      Rows.push_back({Length, &Cells[Index * (Length + 1)]});
      Rows.back().Values[Length] = Gap;
    }
  }
  Clause clause(uint64_t Flags) {
    return {Rows.data(), Rows.data(), Rows.size() * sizeof(Row), Flags, mapRows};
  }

  std::vector<int> Cells;
  std::vector<Row> Rows;
};

inline constexpr abi::KernelTraits LoopTraits{.AbiVersion = abi::Version,
                                              .Shape = abi::KernelShape::ThreadLoop,
                                              .Flags = abi::CarriesParcel,
                                              .MaxThreads = 1024,
                                              .DefaultThreads = 256};

/// Add its parts, then open it. It is unregistered when it goes.
class FakeLibrary {
public:
  ~FakeLibrary() { close(); }

  /// Returns the region's id.
  const void *addKernel(const std::string &Name,
                        const std::optional<abi::KernelTraits> &Traits = LoopTraits);
  void addVariable(const std::string &Name, void *Address, size_t Size);
  /// A global that only the image has.
  void addSymbol(const std::string &Name, std::string Value) { Symbols[Name] = std::move(Value); }
  void require(uint64_t Requirements);

  void open();
  void close();

private:
  std::deque<std::string> Names;
  std::map<std::string, std::string> Symbols;
  std::vector<clang::Entry22> Entries;
  std::string Elf;
  clang::DeviceImage Image{};
  clang::Descriptor Descriptor{};
};

} // namespace ferry::test

#endif // FERRY_TEST_HOST_FAKEPROGRAM_H
