/// \file
/// An ordered map from addresses to words: a B+-tree whose nodes keep their keys side by side.
#ifndef FERRY_MAPPING_ADDRESSTREE_H
#define FERRY_MAPPING_ADDRESSTREE_H

#include "libomptarget/mapping/Recycler.h"

#include <cstdint>

namespace ferry {

/// Const functions write nothing, so any number of threads may share them. The others remember the
/// leaf that they last used, which makes runs of nearby addresses cheap. Nodes are freed when they
/// empty, and never merged.
class AddressTree {
  static constexpr uint32_t Fanout = 32;
  static constexpr uintptr_t NoKey = UINTPTR_MAX;

  struct alignas(64) Node {
    uintptr_t Keys[Fanout];   ///< Ascending, then NoKey. In a branch: 0, then lower bounds.
    uintptr_t Values[Fanout]; ///< In a branch, the children.
    uint32_t Count = 0;
    Node *Parent = nullptr;
    Node *Previous = nullptr; ///< Leaves only, as is Next.
    Node *Next = nullptr;

    Node();
    Node *child(uint32_t Index) const { return reinterpret_cast<Node *>(Values[Index]); }
    uint32_t countUpTo(uintptr_t Key) const;
    void insertAt(uint32_t Index, uintptr_t Key, uintptr_t Value);
    void eraseAt(uint32_t Index, uint32_t Length = 1);
  };

public:
  /// A place between two elements. Any change to the tree ends its validity.
  class Gap {
  public:
    bool hasBelow() const { return Index > 0 || Leaf->Previous; }
    uintptr_t keyBelow() const { return below(&Node::Keys); }
    uintptr_t valueBelow() const { return below(&Node::Values); }
    bool hasAbove() const { return Index < Leaf->Count || Leaf->Next; }
    uintptr_t keyAbove() const { return above(&Node::Keys); }
    uintptr_t valueAbove() const { return above(&Node::Values); }
    /// Steps over the element above.
    void advance() { *this = Index < Leaf->Count ? Gap(Leaf, Index + 1) : Gap(Leaf->Next, 1); }

  private:
    friend class AddressTree;
    using Column = uintptr_t (Node::*)[Fanout];
    Gap(const Node *Leaf, uint32_t Index) : Leaf(Leaf), Index(Index) {}
    uintptr_t below(Column Of) const {
      return Index > 0 ? (Leaf->*Of)[Index - 1] : (Leaf->Previous->*Of)[Leaf->Previous->Count - 1];
    }
    uintptr_t above(Column Of) const {
      return Index < Leaf->Count ? (Leaf->*Of)[Index] : (Leaf->Next->*Of)[0];
    }

    const Node *Leaf;
    uint32_t Index;
  };

  size_t size() const { return Size; }

  /// The gap that has the keys up to and including Key below it.
  Gap after(uintptr_t Key) const;
  Gap after(uintptr_t Key) {
    return endsRecent(Key) ? Gap(Recent.Leaf, Recent.Leaf->Count) : seek(Key);
  }

  /// Adds Key or replaces its value. Returns whether anything changed.
  bool set(uintptr_t Key, uintptr_t Value) {
    if (!endsRecent(Key) || Recent.Leaf->Count == Fanout)
      return setAnywhere(Key, Value);
    Recent.Leaf->Keys[Recent.Leaf->Count] = Key;
    Recent.Leaf->Values[Recent.Leaf->Count++] = Value;
    ++Size;
    return true;
  }
  /// Key must be present.
  void erase(uintptr_t Key) {
    Node *Leaf = Recent.Leaf;
    if (!Leaf || Leaf->Count < 2 || Leaf->Keys[Leaf->Count - 1] != Key)
      return eraseAnywhere(Key);
    Leaf->Keys[--Leaf->Count] = NoKey;
    --Size;
  }
  /// Erases the keys in [Begin, End), where End is not 0.
  void eraseRange(uintptr_t Begin, uintptr_t End);

private:
  /// A leaf, and the keys [Low, High) that belong in it.
  struct Finger {
    Node *Leaf = nullptr;
    uintptr_t Low = 0;
    uintptr_t High = 0;
  };

  /// A leaf, and how many of its keys are at most the one that was sought.
  struct Place {
    Node *Leaf;
    uint32_t Index;
  };

  /// Runs of addresses stay at a leaf's end: ascending as they come, and descending as they go.
  bool endsRecent(uintptr_t Key) const {
    return Key < Recent.High && Recent.Leaf->Count &&
           Recent.Leaf->Keys[Recent.Leaf->Count - 1] < Key;
  }
  Gap seek(uintptr_t Key);
  bool setAnywhere(uintptr_t Key, uintptr_t Value);
  void eraseAnywhere(uintptr_t Key);
  Place locate(uintptr_t Key);
  Node &descend(uintptr_t Key);
  void insertInto(Node &Target, bool IsLeaf, uintptr_t Key, uintptr_t Value);
  Node &split(Node &Full, bool IsLeaf, uint32_t Kept);
  void removeEmpty(Node *Empty);

  Recycler<Node> Nodes;
  Node *Root = &Nodes.create();
  uint32_t Height = 0; ///< The number of levels of branches.
  size_t Size = 0;
  Finger Recent;
};

} // namespace ferry

#endif // FERRY_MAPPING_ADDRESSTREE_H
