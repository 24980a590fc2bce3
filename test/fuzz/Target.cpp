#include "test/fuzz/Target.h"

#include "base/File.h"
#include "libomptarget/support/Messages.h"

#include <cstdio>
#include <fcntl.h>

namespace ferry {

// The real warnOnce would remember every text, and so grow without end.
void warn(const llvm::Twine &Message) { test::warnings().push_back(Message.str()); }
void warnOnce(const llvm::Twine &Message) { warn(Message); }

namespace test {

void require(bool Holds, std::source_location Where) {
  if (Holds)
    return;
  std::fprintf(stderr, "%s:%u: the requirement does not hold\n", Where.file_name(), Where.line());
  std::abort();
}

void touch(std::string_view Bytes) {
  if (Bytes.empty())
    return;
  [[maybe_unused]] volatile char Seen = Bytes.front();
  Seen = Bytes.back();
}

const std::filesystem::path &scratchFolder() {
  struct Folder {
    Folder() {
      std::string Name = std::filesystem::temp_directory_path() / "ferry-fuzz-XXXXXX";
      require(mkdtemp(Name.data()) != nullptr);
      Path = Name;
    }
    ~Folder() { std::filesystem::remove_all(Path); }

    std::filesystem::path Path;
  };
  static const Folder Scratch;
  return Scratch.Path;
}

void writeFile(const std::filesystem::path &Path, std::string_view Bytes) {
  // File systems may flush a file that is emptied and written again.
  unlink(Path.c_str());
  require(File(open(Path.c_str(), O_WRONLY | O_CREAT, 0600)).write(Bytes));
}

std::vector<std::string> &warnings() {
  static std::vector<std::string> Said;
  return Said;
}

} // namespace test
} // namespace ferry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  ferry::test::warnings().clear();
  ferry::test::fuzz({reinterpret_cast<const char *>(Data), Size});
  return 0;
}
