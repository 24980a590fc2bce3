/// \file
/// usage: ferry-plugin-tour PLUGIN IMAGE...
///
/// Calls every function of a GPU plugin with two devices, and so reaches the driver calls that no
/// OpenMP program does. It ends as Ferry would, but first releases all that it has made.
#include "ferry/plugin.h"

#include <array>
#include <cstdio>
#include <dlfcn.h>
#include <fstream>
#include <functional>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace {

const ferry_plugin *Plugin = nullptr;

void must(ferry_status Status) {
  if (Status != FERRY_OK)
    throw std::runtime_error(Plugin->lastError());
}

/// For what a plugin need not offer.
bool tryTo(ferry_status Status) {
  if (Status != FERRY_UNSUPPORTED)
    must(Status);
  return Status == FERRY_OK;
}

class Tour {
public:
  void run(const std::vector<std::string> &Images) {
    start();
    for (const std::string &Image : Images)
      launch(load(Image));
    moveData();
  }

  /// Nothing can be released while a queue may still be using it.
  void finish() {
    for (ferry_queue *Queue : Queues)
      if (Queue && Plugin->wait(Queue) && Plugin->wait(Queue))
        return;
    for (; !Undoing.empty(); Undoing.pop_back())
      Undoing.back()();
  }

private:
  template <typename Type, typename... Types>
  Type *make(ferry_status (*Destroy)(Type *), auto Create, Types... Arguments) {
    Type *Made = nullptr;
    must(Create(Arguments..., &Made));
    Undoing.emplace_back([=] { Destroy(Made); });
    return Made;
  }

  void *allocate(ferry_memory_kind Kind) {
    void *Block = nullptr;
    must(Plugin->allocate(Device, Kind, sizeof Host, &Block));
    Undoing.emplace_back([=, this] { Plugin->release(Device, Kind, Block); });
    return Block;
  }

  void start() {
    int32_t Count = 0;
    ferry_device_info Info{.Size = sizeof Info};
    must(Plugin->discover(&Count));
    must(Plugin->describe(0, &Info));
    must(Plugin->identify(0, Info.Name, sizeof Info.Name));
    Plugin->sharesHostMemory(0);
    Device = make(Plugin->closeDevice, Plugin->openDevice, 0);
    Plugin->reachPeer(Device, make(Plugin->closeDevice, Plugin->openDevice, 1));
    must(Plugin->setStackSize(Device, 4096));
    if (size_t Free = 0; Plugin->freeMemory)
      must(Plugin->freeMemory(Device, &Free));
    if (Plugin->setHeapSize)
      must(Plugin->setHeapSize(Device, 1 << 20));
    for (ferry_queue *&Queue : Queues)
      Queue = make(Plugin->destroyQueue, Plugin->createQueue, Device);
  }

  ferry_kernel *load(const std::string &Image) {
    int32_t Rank = 0;
    must(Plugin->rateImage(0, Image.data(), Image.size(), &Rank));
    ferry_module *Module =
        make(Plugin->unloadImage, Plugin->loadImage, Device, Image.data(), Image.size());
    void *Global = nullptr;
    must(Plugin->findGlobal(Module, "Primes", &Global, nullptr));

    ferry_kernel *Kernel = nullptr;
    ferry_kernel_info Info{.Size = sizeof Info};
    uint32_t Figure = 0;
    must(Plugin->findKernel(Module, "store", &Kernel));
    must(Plugin->describeKernel(Kernel, &Info));
    must(Plugin->maxThreads(Kernel, &Figure));
    must(Plugin->residentTeams(Kernel, 32, 1024, &Figure));
    return Kernel;
  }

  void launch(ferry_kernel *Kernel) {
    std::array<void *, 2> Values = {allocate(FERRY_MEMORY_MANAGED), nullptr};
    std::array<void *, 2> Arguments = {Values.data(), &Values[1]};
    constexpr std::array<uint32_t, 2> Sizes = {sizeof(void *), sizeof(void *)};
    const ferry_launch One{sizeof One, {1, 1, 1}, {1, 1, 1}, 0, 2, Arguments.data(), Sizes.data()};
    ferry_timer *Timer = make(Plugin->destroyTimer, Plugin->createTimer, Device);
    must(Plugin->timeNext(Queues[0], Timer));
    must(Plugin->launch(Queues[0], Kernel, &One));
    must(Plugin->wait(Queues[0]));
    uint64_t Begin = 0, End = 0;
    must(Plugin->readTimer(Timer, &Begin, &End));
  }

  /// One queue fills a block, and the other copies it out after that.
  void moveData() {
    void *Block = allocate(FERRY_MEMORY_DEVICE), *Copy = allocate(FERRY_MEMORY_DEVICE);
    Plugin->isPinned(Device, allocate(FERRY_MEMORY_PINNED), 1);
    Plugin->canAddress(Device, Block, 1);
    if (Plugin->trim) {
      allocate(FERRY_MEMORY_YIELDING);
      must(Plugin->trim(Device));
    }
    if (tryTo(Plugin->pin(Device, Host.data(), sizeof Host)))
      Undoing.emplace_back([this] { Plugin->unpin(Device, Host.data()); });

    ferry_event *Filled = make(Plugin->destroyEvent, Plugin->createEvent, Device);
    must(Plugin->copy(Queues[0], FERRY_TO_DEVICE, Block, Host.data(), sizeof Host));
    must(Plugin->fill(Queues[0], Block, 7, 1));
    must(Plugin->recordEvent(Queues[0], Filled));
    must(Plugin->queueAfter(Queues[1], Filled));
    must(Plugin->copy(Queues[1], FERRY_WITHIN_DEVICE, Copy, Block, sizeof Host));
    must(Plugin->copy(Queues[1], FERRY_TO_HOST, Host.data(), Copy, sizeof Host));
    must(Plugin->waitEvent(Filled));
    if (const ferry_status Status = Plugin->poll(Queues[1]); Status != FERRY_PENDING)
      must(Status);
    ferry_native_handles Handles{.Size = sizeof Handles};
    must(Plugin->exposeQueue(Queues[1], &Handles));
    must(Plugin->wait(Queues[1]));
    std::printf("copied %d %d\n", Host.front(), Host.back());
  }

  ferry_device *Device = nullptr;
  std::array<ferry_queue *, 2> Queues{};
  std::vector<std::function<void()>> Undoing;
  static inline std::array<uint8_t, 128 << 10> Host{};
};

} // namespace

int main(int Count, char **Arguments) {
  void *Library = dlopen(Arguments[1], RTLD_NOW);
  Plugin = reinterpret_cast<decltype(&ferry_get_plugin)>(dlsym(Library, "ferry_get_plugin"))();
  std::vector<std::string> Images;
  for (int Index = 2; Index < Count; ++Index)
    Images.push_back((std::ostringstream() << std::ifstream(Arguments[Index]).rdbuf()).str());

  Tour Whole;
  int Status = 0;
  try {
    Whole.run(Images);
  } catch (const std::runtime_error &Error) {
    std::fprintf(stderr, "ferry: error: %s\n", Error.what());
    Status = 1;
  }
  Whole.finish();
  return Status;
}
