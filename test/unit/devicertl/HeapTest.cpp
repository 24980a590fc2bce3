#include "deviceRTL/Heap.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

namespace {

void fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }
using HostHeap = ferry::Heap<fence>;

class HeapTest : public testing::Test {
protected:
  static constexpr size_t Bytes = 8 << 20;

  // Only the header starts as zeros.
  HeapTest() { std::memset(Memory.data(), 0, ferry::abi::HeapHeaderBytes); }

  void *allocate(size_t Size) {
    if (Size > HostHeap::MaxSmallBytes)
      return Heap.allocateLarge(Size);
    uint32_t Class = HostHeap::classOf(Size);
    HostHeap::Reservation Place = Heap.reserve(Class, 1);
    return Place.Page == HostHeap::NoPage ? nullptr : Heap.take(Class, Place.Page, Place.Guess);
  }

  std::vector<void *> exhaust(size_t Size) {
    std::vector<void *> Blocks;
    while (void *Block = allocate(Size))
      Blocks.push_back(Block);
    return Blocks;
  }

  std::vector<char> Memory = std::vector<char>(ferry::abi::HeapHeaderBytes + Bytes, -1);
  HostHeap Heap{{Memory.data(), Memory.size()}};
};

TEST_F(HeapTest, EverySizeGetsTheSmallestClassThatHoldsIt) {
  for (uint32_t Size = 1; Size <= HostHeap::MaxSmallBytes; ++Size) {
    uint32_t Class = HostHeap::classOf(Size);
    ASSERT_GE(HostHeap::sizeOf(Class), Size);
    ASSERT_EQ(HostHeap::sizeOf(Class) % HostHeap::Alignment, 0U);
    ASSERT_TRUE(Class == 1 || HostHeap::sizeOf(Class - 1) < Size) << Size;
  }
}

TEST_F(HeapTest, FreedMemoryServesEverySize) {
  for (size_t Size : {16, 1 << 20, 96, 65536, 2048, 8 << 20, 32768}) {
    std::vector<void *> Blocks = exhaust(Size);
    EXPECT_GE(Blocks.size() * Size, Bytes * 0.98) << Size;
    std::ranges::sort(Blocks);
    for (size_t I = 1; I < Blocks.size(); ++I)
      ASSERT_GE(static_cast<char *>(Blocks[I]) - static_cast<char *>(Blocks[I - 1]), Size);
    ASSERT_LE(static_cast<char *>(Blocks.back()) + Size, Memory.data() + Memory.size());
    for (void *Block : Blocks) {
      std::memset(Block, -1, Size);
      Heap.release(Block);
    }
  }
}

TEST_F(HeapTest, HolesAreReused) {
  std::vector<void *> Blocks = exhaust(64);
  for (size_t I = 0; I < Blocks.size(); I += 3)
    Heap.release(Blocks[I]);
  EXPECT_EQ(exhaust(64).size(), (Blocks.size() + 2) / 3);
}

TEST_F(HeapTest, OneReservationServesAWarp) {
  uint32_t Class = HostHeap::classOf(HostHeap::MaxGroupedBytes);
  HostHeap::Reservation Places = Heap.reserve(Class, 32);
  ASSERT_NE(Places.Page, HostHeap::NoPage);
  char *First = static_cast<char *>(Heap.take(Class, Places.Page, Places.Guess));
  for (uint32_t Lane = 1; Lane < 32; ++Lane)
    EXPECT_EQ(Heap.take(Class, Places.Page, Places.Guess + Lane),
              First + Lane * HostHeap::MaxGroupedBytes);
}

TEST_F(HeapTest, InnerAddressesFindTheirBlock) {
  for (size_t Size : {96, 131072}) {
    char *Block = static_cast<char *>(allocate(Size));
    EXPECT_EQ(Heap.usableBytes(Block + 32), Size - 32);
    Heap.release(Block + 32);
  }
  EXPECT_NE(allocate(Bytes), nullptr);
}

TEST_F(HeapTest, TooMuchIsRefused) {
  EXPECT_EQ(allocate(Bytes + 1), nullptr);
  EXPECT_EQ(allocate(SIZE_MAX), nullptr);
  EXPECT_EQ(HostHeap({Memory.data(), ferry::abi::HeapHeaderBytes}).reserve(1, 1).Page,
            HostHeap::NoPage);
}

TEST_F(HeapTest, ThreadsNeverShareABlockOrLoseOne) {
  auto Churn = [&](char Mark) {
    std::minstd_rand Random(Mark);
    std::vector<std::pair<char *, size_t>> Held(16);
    auto Drop = [&](char *Block, size_t Size) {
      if (!Block)
        return;
      EXPECT_EQ(std::count(Block, Block + Size, Mark), Size);
      Heap.release(Block);
    };
    for (int Step = 0; Step < 5000; ++Step) {
      auto &[Block, Size] = Held[Random() % Held.size()];
      Drop(Block, Size);
      Size = 1 + Random() % (1 << Random() % 18);
      Block = static_cast<char *>(allocate(Size));
      if (Block)
        std::memset(Block, Mark, Size);
    }
    for (auto [Block, Size] : Held)
      Drop(Block, Size);
  };
  {
    std::vector<std::jthread> Threads;
    for (char Mark = 1; Mark <= 8; ++Mark)
      Threads.emplace_back(Churn, Mark);
  }
  EXPECT_NE(allocate(Bytes), nullptr);
}

} // namespace
