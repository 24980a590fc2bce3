#include "test/unit/device/MockPlugin.h"

#include <gtest/gtest.h>

namespace ferry::test {
namespace {

void expectMessageWith(llvm::Error Err, const char *Part) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, llvm::toString(std::move(Err)));
}

TEST(PluginLoader, OtherVersionIsRefused) {
  ferry_plugin Table = MockPlugin::table();
  Table.Version = 99;
  expectMessageWith(Plugin::fromTable(Table).takeError(), "version 99");
}

TEST(PluginLoader, ShortTableIsRefused) {
  ferry_plugin Table = MockPlugin::table();
  Table.Size -= sizeof(void *);
  expectMessageWith(Plugin::fromTable(Table).takeError(), "older");
}

TEST(PluginLoader, MissingPluginIsNotFound) {
  llvm::Error Err = Plugin::load("Absent").takeError();
  EXPECT_TRUE(hasKind(Err, ErrorKind::NotFound));
  expectMessageWith(std::move(Err), "/ferry/libferry-absent.so");
}

TEST(PluginLoader, FileThatIsNoLibraryIsNamed) {
  llvm::Error Err = Plugin::loadFile(FERRY_TEXT_FILE).takeError();
  EXPECT_TRUE(hasKind(Err, ErrorKind::Failed));
  expectMessageWith(std::move(Err), FERRY_TEXT_FILE);
}

TEST(PluginLoader, AbsentHardwareIsNoErrorButAnOldDriverIs) {
  ferry_plugin Table = MockPlugin::table();
  Table.lastError = [] { return "the driver is too old"; };
  const Plugin Driver = llvm::cantFail(Plugin::fromTable(Table));

  Table.discover = [](int32_t *) { return FERRY_NOT_FOUND; };
  EXPECT_EQ(llvm::cantFail(Driver.discover()), 0);
  Table.discover = [](int32_t *) { return FERRY_UNSUPPORTED; };
  EXPECT_EQ(llvm::toString(Driver.discover().takeError()), "the driver is too old");
}

} // namespace
} // namespace ferry::test
