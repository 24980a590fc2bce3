/// \file
/// The fake driver's settings, its log, its planned failures and its start.
#include "test/plugins/fake-cuda/Machine.h"

#include <atomic>
#include <cstdlib>
#include <numeric>
#include <pthread.h>
#include <sstream>

namespace fake {
namespace {

std::vector<std::string> split(const std::string &Text, char Separator) {
  std::vector<std::string> Parts;
  std::istringstream Stream(Text);
  for (std::string Part; std::getline(Stream, Part, Separator);)
    Parts.push_back(Part);
  return Parts;
}

std::string field(const std::string &Text, size_t Index, const char *Default) {
  std::vector<std::string> Fields = split(Text, ':');
  return Index < Fields.size() ? Fields[Index] : Default;
}

/// As the driver does, it stops at the first entry that names no GPU.
std::vector<int> visibleSlots(int Count) {
  std::vector<int> Slots(Count);
  std::iota(Slots.begin(), Slots.end(), 0);
  const char *Listed = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!Listed)
    return Slots;
  std::vector<int> Visible;
  for (const std::string &Entry : split(Listed, ',')) {
    const auto Found =
        std::ranges::find(Slots, Entry, [](int Slot) { return std::to_string(Slot); });
    if (Found == Slots.end())
      break;
    Visible.push_back(*Found);
  }
  return Visible;
}

/// What every call returns after the driver's end, or in a forked child.
std::atomic<CUresult> Ended;
void shutDown() { Ended = CUDA_ERROR_DEINITIALIZED; }

struct ErrorText {
  CUresult Code;
  const char *Name;
  const char *Text;
};

CUresult describeError(CUresult Code, const char *ErrorText::*Part, const char **Out) {
#define FAKE_ERROR(Name, Text)                                                                     \
  ErrorText { CUDA_ERROR_##Name, "CUDA_ERROR_" #Name, Text }
  static constexpr std::array Errors = {
      FAKE_ERROR(INVALID_VALUE, "invalid argument"),
      FAKE_ERROR(OUT_OF_MEMORY, "out of memory"),
      FAKE_ERROR(NOT_INITIALIZED, "not initialised"),
      FAKE_ERROR(DEINITIALIZED, "driver shutting down"),
      FAKE_ERROR(NO_DEVICE, "no device"),
      FAKE_ERROR(INVALID_DEVICE, "invalid device number"),
      FAKE_ERROR(INVALID_IMAGE, "invalid image"),
      FAKE_ERROR(INVALID_CONTEXT, "the wrong context is current"),
      FAKE_ERROR(NO_BINARY_FOR_GPU, "no code for the device"),
      FAKE_ERROR(INVALID_HANDLE, "invalid handle"),
      FAKE_ERROR(ILLEGAL_ADDRESS, "illegal address"),
      FAKE_ERROR(CONTEXT_IS_DESTROYED, "the context is destroyed"),
      FAKE_ERROR(ASSERT, "failed assertion"),
      FAKE_ERROR(HOST_MEMORY_ALREADY_REGISTERED, "already registered"),
      FAKE_ERROR(HOST_MEMORY_NOT_REGISTERED, "not registered"),
      FAKE_ERROR(HARDWARE_STACK_ERROR, "stack error"),
      FAKE_ERROR(ILLEGAL_INSTRUCTION, "illegal instruction"),
      FAKE_ERROR(MISALIGNED_ADDRESS, "misaligned address"),
      FAKE_ERROR(INVALID_ADDRESS_SPACE, "wrong address space"),
      FAKE_ERROR(LAUNCH_TIMEOUT, "the kernel did not end"),
      FAKE_ERROR(LAUNCH_FAILED, "launch failure"),
      FAKE_ERROR(NOT_SUPPORTED, "not supported"),
      FAKE_ERROR(SYSTEM_DRIVER_MISMATCH, "driver mismatch"),
      FAKE_ERROR(UNKNOWN, "unknown error")};
#undef FAKE_ERROR
  const auto *Found = std::ranges::find(Errors, Code, &ErrorText::Code);
  return answer(Out, (Found == Errors.end() ? Errors.back() : *Found).*Part);
}

} // namespace

thread_local CUcontext Current;

uint64_t gpuClock() {
  using namespace std::chrono;
  return duration_cast<nanoseconds>(steady_clock::now().time_since_epoch() + 1000h).count();
}

std::string setting(const char *Name, const char *Default) {
  const char *Value = std::getenv(Name);
  return Value ? Value : Default;
}

bool isListed(const char *Name, int Gpu) {
  return std::ranges::count(split(setting(Name, ""), ','), std::to_string(Gpu)) != 0;
}

Machine::Machine()
    : MemoryBytes(
          std::stoull(setting("FAKE_CUDA_MEMORY", executor() ? "68719476736" : "4294967296"))),
      Version(std::stoi(setting("FAKE_CUDA_VERSION", "13000"))),
      AwaitedStarts(std::stoi(setting("FAKE_CUDA_RENDEZVOUS", "0"))) {
  const std::vector<std::string> Names = split(setting("FAKE_CUDA_DEVICES", "sm_90"), ',');
  for (const int Slot : visibleSlots(static_cast<int>(Names.size())))
    Gpus.push_back({.Index = static_cast<int>(Gpus.size()),
                    .Slot = Slot,
                    .Sm = std::stoi(Names[Slot].substr(Names[Slot].find('_') + 1))});
  std::string Fault = setting("FAKE_CUDA_FAULT", "");
  FaultCode = static_cast<CUresult>(std::stoi(field(Fault, 0, "0")));
  FaultCountdown = std::stol(field(Fault, 1, "1"));
  if (const char *Path = std::getenv("FAKE_CUDA_LOG"))
    Log = std::fopen(Path, "ae");
}

Machine &machine() {
  static auto *Instance = new Machine;
  return *Instance;
}

CUresult enter(std::string_view Name, const std::string &Details,
               const std::function<CUresult()> &Body) {
  if (Ended)
    return Ended;
  if (Name.ends_with("_v2"))
    Name.remove_suffix(3);
  std::lock_guard Guard(machine().Lock);
  if (FILE *Log = machine().Log) {
    std::fprintf(Log, "%s%s\n", std::string(Name).c_str(), Details.c_str());
    std::fflush(Log);
  }
  return machine().Failures.run(Name, [&] {
    if (!machine().IsInitialised && Name != "cuInit" && Name != "cuDriverGetVersion")
      return CUDA_ERROR_NOT_INITIALIZED;
    return Body();
  });
}

std::string detail(const char *Key, uint64_t Value) {
  return std::string(" ") + Key + "=" + std::to_string(Value);
}

} // namespace fake

using namespace fake;

CUresult cuGetErrorName(CUresult Code, const char **Out) {
  return describeError(Code, &ErrorText::Name, Out);
}

CUresult cuGetErrorString(CUresult Code, const char **Out) {
  return describeError(Code, &ErrorText::Text, Out);
}

CUresult cuDriverGetVersion(int *Out) {
  return enter(__func__, "", [&] { return answer(Out, machine().Version); });
}

CUresult cuInit(unsigned /*Flags*/) {
  return enter(__func__, "", [] {
    if (machine().Gpus.empty())
      return CUDA_ERROR_NO_DEVICE;
    pthread_atfork(nullptr, nullptr, [] { Ended = CUDA_ERROR_NOT_INITIALIZED; });
    std::atexit(shutDown);
    return answer(&machine().IsInitialised, true);
  });
}
