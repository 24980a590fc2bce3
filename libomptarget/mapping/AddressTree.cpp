#include "libomptarget/mapping/AddressTree.h"

#include <algorithm>

namespace ferry {

AddressTree::Node::Node() { std::ranges::fill(Keys, NoKey); }

// Picks a cache line, then a key within it, with no branch to mispredict. The loads of the first
// step are independent, so a node that is not cached costs one miss.
inline uint32_t AddressTree::Node::countUpTo(uintptr_t Key) const {
  constexpr uint32_t PerLine = 8;
  __builtin_prefetch(Keys);
  uint32_t First = 0;
#pragma GCC unroll 4
  for (uint32_t Line = 0; Line < Fanout; Line += PerLine) {
    __builtin_prefetch(&Values[Line]);
    First += Line > 0 && Keys[Line] <= Key ? PerLine : 0;
  }
  uint32_t Found = First;
#pragma GCC unroll 8
  for (uint32_t Index = 0; Index < PerLine; ++Index)
    Found += Keys[First + Index] <= Key;
  return std::min(Found, Count);
}

void AddressTree::Node::insertAt(uint32_t Index, uintptr_t Key, uintptr_t Value) {
  std::copy_backward(Keys + Index, Keys + Count, Keys + Count + 1);
  std::copy_backward(Values + Index, Values + Count, Values + Count + 1);
  Keys[Index] = Key;
  Values[Index] = Value;
  ++Count;
}

void AddressTree::Node::eraseAt(uint32_t Index, uint32_t Length) {
  std::copy(Keys + Index + Length, Keys + Count, Keys + Index);
  std::copy(Values + Index + Length, Values + Count, Values + Index);
  Count -= Length;
  std::fill_n(Keys + Count, Length, NoKey);
}

// The first key of every branch is 0, so that some child always takes Key.
AddressTree::Gap AddressTree::after(uintptr_t Key) const {
  const Node *At = Root;
  for (uint32_t Level = Height; Level > 0; --Level)
    At = At->child(At->countUpTo(Key) - 1);
  return {At, At->countUpTo(Key)};
}

inline AddressTree::Place AddressTree::locate(uintptr_t Key) {
  Node &Leaf = Recent.Low <= Key && Key < Recent.High ? *Recent.Leaf : descend(Key);
  return {&Leaf, Leaf.countUpTo(Key)};
}

AddressTree::Gap AddressTree::seek(uintptr_t Key) {
  auto [Leaf, Index] = locate(Key);
  return {Leaf, Index};
}

AddressTree::Node &AddressTree::descend(uintptr_t Key) {
  Finger Found{Root, 0, NoKey};
  for (uint32_t Level = Height; Level > 0; --Level) {
    const Node &Branch = *Found.Leaf;
    uint32_t Index = Branch.countUpTo(Key) - 1;
    Found.Low = std::max(Found.Low, Branch.Keys[Index]);
    if (Index + 1 < Branch.Count)
      Found.High = Branch.Keys[Index + 1];
    Found.Leaf = Branch.child(Index);
  }
  Recent = Found;
  return *Found.Leaf;
}

bool AddressTree::setAnywhere(uintptr_t Key, uintptr_t Value) {
  auto [Leaf, Index] = locate(Key);
  if (Index > 0 && Leaf->Keys[Index - 1] == Key) {
    bool Changed = Leaf->Values[Index - 1] != Value;
    Leaf->Values[Index - 1] = Value;
    return Changed;
  }
  if (Leaf->Count < Fanout)
    Leaf->insertAt(Index, Key, Value);
  else
    insertInto(*Leaf, true, Key, Value);
  ++Size;
  return true;
}

void AddressTree::insertInto(Node &Target, bool IsLeaf, uintptr_t Key, uintptr_t Value) {
  Node *Into = &Target;
  if (Target.Count == Fanout) {
    // Addresses often come in ascending order, and then the left half would never fill.
    uint32_t Kept = Key > Target.Keys[Fanout - 1] ? Fanout * 3 / 4 : Fanout / 2;
    uintptr_t Separator = Target.Keys[Kept];
    Node &Right = split(Target, IsLeaf, Kept);
    if (Key > Separator)
      Into = &Right;
  }
  Into->insertAt(Into->countUpTo(Key), Key, Value);
  if (!IsLeaf)
    reinterpret_cast<Node *>(Value)->Parent = Into;
}

AddressTree::Node &AddressTree::split(Node &Full, bool IsLeaf, uint32_t Kept) {
  Recent = {};
  Node &Right = Nodes.create();
  uintptr_t Separator = Full.Keys[Kept];
  std::copy(Full.Keys + Kept, Full.Keys + Fanout, Right.Keys);
  std::copy(Full.Values + Kept, Full.Values + Fanout, Right.Values);
  std::fill(Full.Keys + Kept, Full.Keys + Fanout, NoKey);
  Right.Count = Fanout - Kept;
  Full.Count = Kept;
  if (IsLeaf) {
    Right.Previous = &Full;
    Right.Next = Full.Next;
    if (Full.Next)
      Full.Next->Previous = &Right;
    Full.Next = &Right;
  } else {
    Right.Keys[0] = 0;
    for (uint32_t Index = 0; Index < Right.Count; ++Index)
      Right.child(Index)->Parent = &Right;
  }
  if (&Full == Root) {
    Root = Full.Parent = &Nodes.create();
    Root->insertAt(0, 0, reinterpret_cast<uintptr_t>(&Full));
    ++Height;
  }
  insertInto(*Full.Parent, false, Separator, reinterpret_cast<uintptr_t>(&Right));
  return Right;
}

void AddressTree::eraseAnywhere(uintptr_t Key) {
  auto [Leaf, Index] = locate(Key);
  Leaf->eraseAt(Index - 1);
  --Size;
  if (Leaf->Count == 0 && Leaf != Root)
    removeEmpty(Leaf);
}

void AddressTree::eraseRange(uintptr_t Begin, uintptr_t End) {
  for (Gap At = seek(End - 1); At.hasBelow() && At.keyBelow() >= Begin; At = seek(End - 1)) {
    auto [Leaf, Beyond] = locate(At.keyBelow());
    const uint32_t First = Begin ? Leaf->countUpTo(Begin - 1) : 0;
    Leaf->eraseAt(First, Beyond - First);
    Size -= Beyond - First;
    if (Leaf->Count == 0 && Leaf != Root)
      removeEmpty(Leaf);
  }
}

void AddressTree::removeEmpty(Node *Empty) {
  Recent = {};
  if (Empty->Previous)
    Empty->Previous->Next = Empty->Next;
  if (Empty->Next)
    Empty->Next->Previous = Empty->Previous;
  // A root that is a branch has at least two children, so the climb ends there at the latest.
  while (Empty->Count == 0) {
    Node *Parent = Empty->Parent;
    Parent->eraseAt(std::ranges::find(Parent->Values, reinterpret_cast<uintptr_t>(Empty)) -
                    Parent->Values);
    Parent->Keys[0] = 0;
    Nodes.destroy(*Empty);
    Empty = Parent;
  }
  for (; Height > 0 && Root->Count == 1; --Height) {
    Node *OnlyChild = Root->child(0);
    Nodes.destroy(*Root);
    Root = OnlyChild;
    Root->Parent = nullptr;
  }
}

} // namespace ferry
