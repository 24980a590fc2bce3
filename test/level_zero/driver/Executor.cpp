#include "test/level_zero/driver/Executor.h"

#include "test/level_zero/driver/Memory.h"

#include <fcntl.h>
#include <mutex>
#include <spawn.h>

namespace ferry::test::ze {
namespace {

std::string runtimeFolder() { return variable("ZE_TEST_EXECUTOR", "off"); }

std::pair<File, File> socketPair() {
  std::array<int, 2> Ends{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends.data()) == 0,
          "cannot make a socket");
  return {File(Ends[0]), File(Ends[1])};
}

/// Returns the control socket. The runtime needs the newer C++ library that comes with it.
File spawn() {
  auto [Ours, Theirs] = socketPair();
  // Above the numbers that they get, so that placing one cannot close the other.
  File Control(fcntl(Theirs.number(), F_DUPFD_CLOEXEC, ArenaFile + 1));
  File Arena(fcntl(arenaFile(), F_DUPFD_CLOEXEC, ArenaFile + 1));
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_adddup2(&Actions, Control.number(), ControlFile);
  posix_spawn_file_actions_adddup2(&Actions, Arena.number(), ArenaFile);
  posix_spawn_file_actions_addclosefrom_np(&Actions, ArenaFile + 1);

  std::string Program = FERRY_ZE_EXECUTOR;
  std::string Libraries = "LD_LIBRARY_PATH=" + runtimeFolder() + "/lib";
  std::string Vendors = "OCL_ICD_VENDORS=" + runtimeFolder() + "/etc/OpenCL/vendors";
  std::array<char *, 2> Arguments = {Program.data()};
  std::vector<char *> Environment = {Libraries.data(), Vendors.data()};
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::string_view(*Entry).starts_with("CL_CONFIG_"))
      Environment.push_back(*Entry);
  Environment.push_back(nullptr);
  pid_t Child = 0;
  int Status =
      posix_spawn(&Child, Program.c_str(), &Actions, nullptr, Arguments.data(), Environment.data());
  posix_spawn_file_actions_destroy(&Actions);
  require(Status == 0, "cannot run " FERRY_ZE_EXECUTOR);
  return std::move(Ours);
}

/// The executor has a thread for each connection.
class Connections {
public:
  File take() {
    std::lock_guard Guard(Lock);
    if (Idle.empty()) {
      auto [Ours, Theirs] = socketPair();
      Envelope Offer(Theirs.number());
      sendmsg(Control.number(), &Offer.Header, MSG_NOSIGNAL);
      return std::move(Ours);
    }
    File Socket = std::move(Idle.back());
    Idle.pop_back();
    return Socket;
  }

  void giveBack(File Socket) {
    std::lock_guard Guard(Lock);
    Idle.push_back(std::move(Socket));
  }

private:
  const File Control = spawn();
  std::mutex Lock;
  std::vector<File> Idle;
};

} // namespace

bool hasExecutor() {
  static const bool IsOn = runtimeFolder() != "off";
  return IsOn;
}

Reply askExecutor(Request What, Message Fields) {
  static auto &Pool = *new Connections;
  Fields.insert(Fields.begin(), pack(What));
  File Socket = Pool.take();
  std::optional<Message> Answer;
  if (sendMessage(Socket, Fields))
    Answer = receiveMessage(Socket);
  if (!Answer) {
    IsLost = true;
    return {"error: the executor has crashed"};
  }
  Pool.giveBack(std::move(Socket));
  return {Answer->front(), {Answer->begin() + 1, Answer->end()}};
}

} // namespace ferry::test::ze
