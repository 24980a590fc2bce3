/// \file
/// What the plugin tests share. Plugins and images are found relative to the test program, so the
/// build tree can be copied to a machine with a GPU.
#ifndef FERRY_TEST_PLUGINS_HARNESS_H
#define FERRY_TEST_PLUGINS_HARNESS_H

#include "ferry/plugin.h"

#include <filesystem>
#include <functional>
#include <gmock/gmock.h>
#include <string>
#include <vector>

#define ASSERT_OK(Call) ASSERT_EQ(Call, FERRY_OK) << Plugin->lastError()
#define EXPECT_OK(Call) EXPECT_EQ(Call, FERRY_OK) << Plugin->lastError()

namespace ferry::test {

/// A path relative to the folder of the test program.
std::filesystem::path besideTest(const std::string &Path);
std::string readFile(const std::filesystem::path &Path);
std::string readImage(const std::string &Name);
const ferry_plugin *loadPlugin(const std::string &Name);

/// Runs Body in a forked child, and expects it to pass and then to exit normally.
void inChild(const std::function<void()> &Body);

template <typename Type> uint64_t word(Type *Pointer) {
  return reinterpret_cast<uint64_t>(Pointer);
}

/// A device with one image and one queue. Releases what it made, and expects that to succeed.
struct Session {
  Session(const ferry_plugin *Plugin, int32_t Index, std::string Image);
  ~Session();
  Session(const Session &) = delete;
  Session &operator=(const Session &) = delete;

  int64_t *allocate(ferry_memory_kind Kind, size_t Words = 1);
  ferry_kernel *kernel(const char *Name) const;
  /// Launches one thread, on Queue unless On is given.
  ferry_status launch(const char *Name, std::vector<uint64_t> Words, ferry_queue *On = nullptr);
  /// Launches and waits.
  ferry_status run(const char *Name, std::vector<uint64_t> Words);
  int64_t read(const void *Address) const;

  const ferry_plugin *Plugin;
  std::string Image;
  ferry_device *Device = nullptr;
  ferry_module *Module = nullptr;
  ferry_queue *Queue = nullptr;
  int32_t DeviceNumber = 0;
  uint32_t SharedBytes = 0;
  std::vector<std::pair<ferry_memory_kind, void *>> Blocks;
};

} // namespace ferry::test

#endif // FERRY_TEST_PLUGINS_HARNESS_H
