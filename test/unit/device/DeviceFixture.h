/// \file
/// A device on the mock plugin, and memory to move.
#ifndef FERRY_TEST_UNIT_DEVICE_DEVICEFIXTURE_H
#define FERRY_TEST_UNIT_DEVICE_DEVICEFIXTURE_H

#include "libomptarget/device/Device.h"
#include "libomptarget/support/Messages.h"
#include "test/unit/device/MockPlugin.h"

#include <gtest/gtest.h>

#include <cstring>
#include <span>
#include <sys/mman.h>

#define ASSERT_OK(Call) ASSERT_EQ(llvm::toString(Call), "")
#define EXPECT_OK(Call) EXPECT_EQ(llvm::toString(Call), "")

namespace ferry::test {

inline constexpr size_t KiB = 1 << 10;
inline constexpr size_t MiB = 1 << 20;
using Bytes = std::span<unsigned char>;

/// Differs between seeds, and has no period that a misplaced chunk could hide in.
inline void writePattern(Bytes Memory, uint64_t Seed) {
  uint64_t State = Seed;
  for (unsigned char &Byte : Memory)
    Byte = (State = State * 6364136223846793005 + 1442695040888963407) >> 56;
}

inline bool sameBytes(Bytes Host, const void *Other) {
  return std::memcmp(Host.data(), Other, Host.size()) == 0;
}

inline HostRange rangeOf(Bytes Memory) { return HostRange::of(Memory.data(), Memory.size()); }

/// Private anonymous pages.
class Pages : public Bytes {
public:
  explicit Pages(size_t Size) : Bytes(map(nullptr, Size, 0), Size) {}
  ~Pages() { munmap(data(), size()); }
  Pages(const Pages &) = delete;
  Pages &operator=(const Pages &) = delete;

  static unsigned char *map(void *Address, size_t Size, int Flags) {
    return static_cast<unsigned char *>(
        mmap(Address, Size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | Flags, -1, 0));
  }
};

class DeviceFixture : public testing::Test {
protected:
  /// Made on first use, so that a test can adjust Mock and Options before.
  Device &gpu() {
    if (!Gpu)
      Gpu.emplace(MockPlugin::plugin(), 0, 3, Mock.info(), Options);
    return *Gpu;
  }
  Queue &queue() { return orFatal(gpu().queue()); }
  /// Stands for another thread's queue.
  std::unique_ptr<Queue> otherQueue() {
    ferry_queue *Handle = nullptr;
    orFatal(gpu().start());
    orFatal(gpu().check(gpu().plugin()->createQueue(gpu().handle(), &Handle)));
    return std::make_unique<Queue>(gpu(), Handle, 1);
  }
  /// Lasts as long as the device.
  Bytes onDevice(size_t Size) {
    void *Address = orFatal(gpu().allocateTracked(FERRY_MEMORY_DEVICE, Size));
    return {static_cast<unsigned char *>(Address), Size};
  }

  /// Uploads fresh data from Host, and checks what arrives.
  void checkUpload(Bytes Host, Bytes Target) {
    writePattern(Host, ++Seed);
    ASSERT_OK(queue().upload(Target.data(), Host.data(), Host.size()));
    ASSERT_OK(queue().wait());
    ASSERT_TRUE(sameBytes(Host, Target.data())) << Host.size() << " bytes to the device";
  }

  /// Downloads fresh data into Host, and checks what arrives.
  void checkDownload(Bytes Host, Bytes Source) {
    writePattern(Source.first(Host.size()), ++Seed);
    ASSERT_OK(queue().download(Host.data(), Source.data(), Host.size()));
    ASSERT_OK(queue().wait());
    ASSERT_TRUE(sameBytes(Host, Source.data())) << Host.size() << " bytes to the host";
  }

  void checkRepeatedMoves(Bytes Host, Bytes Target) {
    for (int Round = 0; Round < 3; ++Round) {
      checkUpload(Host, Target);
      checkDownload(Host, Target);
    }
  }

  MockPlugin Mock;
  Settings Options;

private:
  std::optional<Device> Gpu;
  std::atomic<uint64_t> Seed = 0;
};

/// For what must hold whatever FERRY_DISABLE says.
class AnyTricksFixture : public DeviceFixture, public testing::WithParamInterface<const char *> {
protected:
  AnyTricksFixture() {
    Options = parseSettings(
        [](llvm::StringRef Name) { return Name == "FERRY_DISABLE" ? GetParam() : nullptr; });
  }
};

#define RUN_WITH_ANY_TRICKS(Suite)                                                                 \
  INSTANTIATE_TEST_SUITE_P(Disabling, Suite,                                                       \
                           testing::Values("none", "pool", "staging", "pinning", "all"),           \
                           [](const auto &Info) { return std::string(Info.param); })

} // namespace ferry::test

#endif // FERRY_TEST_UNIT_DEVICE_DEVICEFIXTURE_H
