/// \file
/// A naive device data environment, after OpenMP 5.2's rules for `map` and `target update`. Where
/// they leave a choice, it follows docs/mapping.md.
///
/// It shares no code with Ferry and knows nothing of Clang's flags. Addresses are offsets into one
/// array, which is the whole of the host's memory.
#ifndef FERRY_TEST_MODEL_MODEL_H
#define FERRY_TEST_MODEL_MODEL_H

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <vector>

namespace ferry::model {

struct Range {
  size_t Begin = 0;
  size_t End = 0;

  size_t size() const { return End - Begin; }
  bool holds(Range Other) const { return Begin <= Other.Begin && Other.End <= End; }
  bool meets(Range Other) const { return Begin < Other.End && Other.Begin < End; }
};

inline Range pointerAt(size_t Offset) { return {Offset, Offset + sizeof(void *)}; }

/// A map type with its modifiers. `alloc` and `release` have none of the first three.
struct MapType {
  bool To = false;
  bool From = false;
  bool Delete = false;
  bool Always = false;
  bool Present = false;
};

/// A list item, after mappers have been applied.
struct Item {
  Range Storage;
  MapType Type;
  std::optional<size_t> BasePointer;
  /// The compiler's PTR_AND_OBJ form attaches even when neither side is new.
  bool AlwaysAttaches = false;
  /// The compiler added it, to allocate a struct's members together.
  bool IsSpan = false;
  /// Storage that PTR_AND_OBJ needs for a base pointer which no clause has mapped. The pointer is
  /// no list item, so this leaves the count of one that a clause has mapped alone.
  bool IsStandIn = false;
};
using Items = std::vector<Item>;

/// What some memory should hold. Undefined bytes may hold anything.
class Bytes {
public:
  explicit Bytes(size_t Size) : Values(Size, Undefined) {}

  void copy(size_t To, const Bytes &Source, size_t From, size_t Size);
  /// Expects from now on what Actual holds in this part.
  void adopt(const uint8_t *Actual, Range Part);
  /// Writes a pattern to this part of Actual, and expects it. Nearby stamps differ in every byte.
  void scribble(uint8_t *Actual, Range Part, unsigned Stamp);
  std::optional<size_t> firstDifference(const uint8_t *Actual) const;
  int operator[](size_t Index) const { return Values[Index]; }

private:
  static constexpr int16_t Undefined = -1;
  std::vector<int16_t> Values;
};

/// Corresponding storage.
struct Block {
  Range Storage;
  Bytes Contents;
  bool IsStandIn = false;
  int References = 0;
  int Holds = 0;             ///< `ompx_hold` counts apart, out of the reach of `delete`.
  std::set<size_t> Attached; ///< Pointers, by their host offset.
  uint8_t *Device = nullptr; ///< Where it has been seen. Not the model's to choose.

  bool counts(const Item &Named) const { return IsStandIn || !Named.IsStandIn; }
  /// The parts of a host range that are not attached pointers.
  std::vector<Range> outsidePointers(Range Whole) const;
  Range local(Range Part) const { return {Part.Begin - Storage.Begin, Part.End - Storage.Begin}; }
};

struct Attachment {
  size_t Pointer;
  Block *Owner;
  Block *Pointee;
};

enum class Phase { Entry, Exit, Update };
enum class Verdict { Conforms, MustStop, Unspecified };

class Model {
public:
  explicit Model(size_t HostSize) : Host(HostSize) {}

  /// The three functions after this one take only items that conform.
  Verdict judge(Phase When, const Items &List) const;
  /// Returns the pointers that it attached, whose values depend on the device's addresses.
  std::vector<Attachment> enter(const Items &List, bool Hold);
  void exit(const Items &List, bool Hold);
  void update(const Items &List);

  /// The block that holds all of the range, or null.
  Block *find(Range Storage);

  Bytes Host;
  std::list<Block> Blocks;

private:
  bool hasRivals(const Items &List) const;
  void copyIn(Block &Target, Range Storage);
  void copyOut(const Block &Source, Range Storage);
};

} // namespace ferry::model

#endif // FERRY_TEST_MODEL_MODEL_H
