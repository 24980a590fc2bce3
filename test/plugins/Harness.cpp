#include "test/plugins/Harness.h"

#include <dlfcn.h>
#include <fstream>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace ferry::test {

std::filesystem::path besideTest(const std::string &Path) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / Path;
}

std::string readFile(const std::filesystem::path &Path) {
  std::ostringstream Bytes;
  Bytes << std::ifstream(Path, std::ios::binary).rdbuf();
  return Bytes.str();
}

std::string readImage(const std::string &Name) { return readFile(besideTest("images/" + Name)); }

const ferry_plugin *loadPlugin(const std::string &Name) {
  void *Library = dlopen(besideTest("../../lib/ferry/libferry-" + Name + ".so").c_str(), RTLD_NOW);
  if (!Library)
    throw std::runtime_error(dlerror());
  return reinterpret_cast<decltype(&ferry_get_plugin)>(dlsym(Library, "ferry_get_plugin"))();
}

void inChild(const std::function<void()> &Body) {
  std::fflush(nullptr);
  pid_t Child = fork();
  if (Child == 0) {
    EXPECT_NO_THROW(Body());
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int Status = -1;
  ASSERT_EQ(waitpid(Child, &Status, 0), Child);
  EXPECT_EQ(Status, 0) << "the child failed";
}

static void require(const ferry_plugin *Plugin, ferry_status Status) {
  if (Status != FERRY_OK)
    throw std::runtime_error(Plugin->lastError());
}

Session::Session(const ferry_plugin *Plugin, int32_t Index, std::string Bytes)
    : Plugin(Plugin), Image(std::move(Bytes)) {
  require(Plugin, Plugin->openDevice(Index, &Device));
  require(Plugin, Plugin->loadImage(Device, Image.data(), Image.size(), &Module));
  require(Plugin, Plugin->createQueue(Device, &Queue));
}

Session::~Session() {
  EXPECT_OK(Plugin->destroyQueue(Queue));
  for (auto [Kind, Address] : Blocks)
    EXPECT_OK(Plugin->release(Device, Kind, Address));
  EXPECT_OK(Plugin->unloadImage(Module));
  EXPECT_OK(Plugin->closeDevice(Device));
}

int64_t *Session::allocate(ferry_memory_kind Kind, size_t Words) {
  void *Address = nullptr;
  require(Plugin, Plugin->allocate(Device, Kind, Words * sizeof(int64_t), &Address));
  Blocks.emplace_back(Kind, Address);
  return static_cast<int64_t *>(Address);
}

ferry_kernel *Session::kernel(const char *Name) const {
  ferry_kernel *Kernel = nullptr;
  require(Plugin, Plugin->findKernel(Module, Name, &Kernel));
  return Kernel;
}

ferry_status Session::launch(const char *Name, std::vector<uint64_t> Words, ferry_queue *On) {
  std::vector<void *> Arguments;
  Arguments.reserve(Words.size());
  for (uint64_t &Word : Words)
    Arguments.push_back(&Word);
  std::vector<uint32_t> Sizes(Words.size(), sizeof(uint64_t));
  ferry_launch Launch = {.Size = sizeof(Launch),
                         .Teams = {1, 1, 1},
                         .Threads = {1, 1, 1},
                         .SharedBytes = SharedBytes,
                         .ArgumentCount = static_cast<uint32_t>(Words.size()),
                         .Arguments = Arguments.data(),
                         .ArgumentSizes = Sizes.data(),
                         .DeviceNumber = DeviceNumber};
  return Plugin->launch(On ? On : Queue, kernel(Name), &Launch);
}

ferry_status Session::run(const char *Name, std::vector<uint64_t> Words) {
  ferry_status Status = launch(Name, std::move(Words));
  return Status == FERRY_OK ? Plugin->wait(Queue) : Status;
}

int64_t Session::read(const void *Address) const {
  int64_t Value = -1;
  require(Plugin, Plugin->copy(Queue, FERRY_TO_HOST, &Value, Address, sizeof(Value)));
  require(Plugin, Plugin->wait(Queue));
  return Value;
}

} // namespace ferry::test
