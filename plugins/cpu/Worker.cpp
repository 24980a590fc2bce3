#include "plugins/cpu/Worker.h"

#include "base/Failure.h"

#include <cstring>

namespace ferry::plugins::cpu {

/// Wide, so that a large frame lands in it and not in whatever lies below the stack.
constexpr size_t GuardBytes = size_t{64} << 20;

ferry_status Milestone::poll() const {
  if (!Finished)
    return FERRY_OK;
  bool IsReached = *Finished >= Steps;
  if (ferry_status Status = Device->status())
    return Status;
  return IsReached ? FERRY_OK : FERRY_PENDING;
}

void Milestone::await() const {
  if (!Finished)
    return;
  for (uint32_t Seen = Progress; *Finished < Steps && !Device->isLost(); Seen = Progress)
    Progress.wait(Seen);
}

Worker::~Worker() {
  if (!Thread)
    return;
  {
    std::lock_guard Guard(Lock);
    IsStopping = true;
  }
  Changed.notify_one();
  pthread_join(*Thread, nullptr);
}

ferry_status Worker::push(std::function<void()> Step) {
  if (!Thread)
    if (ferry_status Status = start())
      return Status;
  {
    std::lock_guard Guard(Lock);
    Steps.push_back(std::move(Step));
  }
  ++Pushed;
  Changed.notify_one();
  return FERRY_OK;
}

ferry_status Worker::start() {
  auto Main = [](void *Self) -> void * {
    static_cast<Worker *>(Self)->run();
    return nullptr;
  };
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackBytes);
  pthread_attr_setguardsize(&Attributes, GuardBytes);
  pthread_t Started{};
  int Error = pthread_create(&Started, &Attributes, Main, this);
  pthread_attr_destroy(&Attributes);
  if (Error)
    return fail(FERRY_FAILED,
                "cannot start a thread with a stack of %zu bytes: %s; lower "
                "LIBOMPTARGET_STACK_SIZE or raise the limits that 'ulimit -a' shows",
                StackBytes, std::strerror(Error));
  Thread = Started;
  return FERRY_OK;
}

std::function<void()> Worker::takeStep() {
  std::unique_lock Guard(Lock);
  Changed.wait(Guard, [&] { return IsStopping || !Steps.empty(); });
  if (Steps.empty())
    return nullptr;
  std::function<void()> Step = std::move(Steps.front());
  Steps.pop_front();
  return Step;
}

void Worker::run() {
  pthread_setname_np(pthread_self(), "ferry-cpu");
  while (std::function<void()> Step = takeStep()) {
    if (!Device.isLost())
      Step();
    ++*Finished;
    announceProgress();
  }
}

} // namespace ferry::plugins::cpu
