/// \file
/// Runs the test driver's SPIR-V on Intel's OpenCL runtime for CPUs.
#define CL_TARGET_OPENCL_VERSION 300
#include "test/level_zero/executor/Protocol.h"

#include <CL/cl_ext.h>
#include <csignal>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <sys/mman.h>
#include <sys/resource.h>
#include <thread>

using namespace ferry::test::ze;
using ferry::File;

namespace {

void require(cl_int Status, const char *Call) {
  if (Status != CL_SUCCESS)
    throw std::runtime_error(std::string(Call) + " failed with " + std::to_string(Status));
}
#define CALL(Function, ...) require(Function(__VA_ARGS__), #Function)

/// Calls a function whose last parameter receives its status.
template <typename Function, typename... Types>
auto make(const char *Call, Function Callee, Types... Arguments) {
  cl_int Status = CL_SUCCESS;
  auto Object = Callee(Arguments..., &Status);
  require(Status, Call);
  return Object;
}
#define MAKE(Function, ...) make(#Function, Function, __VA_ARGS__)

class Executor {
public:
  Executor() {
    CALL(clGetPlatformIDs, 1, &Platform, nullptr);
    CALL(clGetDeviceIDs, Platform, CL_DEVICE_TYPE_CPU, 1, &Device, nullptr);
    Context = MAKE(clCreateContext, nullptr, 1, &Device, nullptr, nullptr);
  }

  void serve(const File &Socket) {
    cl_command_queue Queue = MAKE(clCreateCommandQueueWithProperties, Context, Device, nullptr);
    while (std::optional<Message> Fields = receiveMessage(Socket)) {
      Message Reply;
      try {
        Reply = answer(Queue, *Fields);
        Reply.emplace(Reply.begin());
      } catch (const std::runtime_error &Error) {
        Reply = {Error.what()};
      }
      sendMessage(Socket, Reply);
    }
  }

private:
  using Kernel = std::unique_ptr<_cl_kernel, decltype(&clReleaseKernel)>;

  Message answer(cl_command_queue Queue, const Message &Fields) {
    switch (unpack<Request>(Fields[0])) {
    case Request::Greet:
      return {};
    case Request::Build:
      return build(Fields[1], Fields[2]);
    case Request::Release:
      CALL(clReleaseProgram, unpack<cl_program>(Fields[1]));
      return {};
    case Request::FindGlobal:
      return findGlobal(unpack<cl_program>(Fields[1]), Fields[2]);
    case Request::Measure:
      return measure(kernelOf(Fields));
    case Request::Read:
      return {std::string(unpack<char *>(Fields[1]), unpack<size_t>(Fields[2]))};
    case Request::Write:
      Fields[2].copy(unpack<char *>(Fields[1]), Fields[2].size());
      return {};
    case Request::Launch:
      return launch(Queue, Fields);
    }
    throw std::runtime_error("unknown request");
  }

  template <typename Function> Function *extension(const char *Name) const {
    return reinterpret_cast<Function *>(clGetExtensionFunctionAddressForPlatform(Platform, Name));
  }

  void finishBuild(cl_program Program) const {
    if (clBuildProgram(Program, 1, &Device, "-cl-std=CL2.0", nullptr, nullptr) == CL_SUCCESS)
      return;
    size_t Size = 0;
    CALL(clGetProgramBuildInfo, Program, Device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &Size);
    std::string Log(Size, '\0');
    CALL(clGetProgramBuildInfo, Program, Device, CL_PROGRAM_BUILD_LOG, Size, Log.data(), nullptr);
    throw std::runtime_error("error: " + Log);
  }

  /// Eight devices load one module, and compiling it once is enough for them.
  std::string compile(const std::string &Spirv) {
    std::lock_guard Guard(CompilerLock);
    std::string &Binary = Binaries[Spirv];
    if (!Binary.empty())
      return Binary;
    cl_program Program = MAKE(clCreateProgramWithIL, Context, Spirv.data(), Spirv.size());
    finishBuild(Program);
    size_t Size = 0;
    CALL(clGetProgramInfo, Program, CL_PROGRAM_BINARY_SIZES, sizeof Size, &Size, nullptr);
    Binary.resize(Size);
    char *Into = Binary.data();
    CALL(clGetProgramInfo, Program, CL_PROGRAM_BINARIES, sizeof Into, &Into, nullptr);
    CALL(clReleaseProgram, Program);
    return Binary;
  }

  Message build(const std::string &Spirv, const std::string &Known) {
    std::string Binary = Known.empty() ? compile(Spirv) : Known;
    size_t Size = Binary.size();
    const auto *Bytes = reinterpret_cast<const unsigned char *>(Binary.data());
    std::lock_guard Guard(CompilerLock);
    cl_program Program =
        MAKE(clCreateProgramWithBinary, Context, 1, &Device, &Size, &Bytes, nullptr);
    finishBuild(Program);
    return {pack(Program), Binary};
  }

  Message findGlobal(cl_program Program, const std::string &Name) const {
    auto *FindGlobal = extension<cl_int(cl_device_id, cl_program, const char *, size_t *, void **)>(
        "clGetDeviceGlobalVariablePointerINTEL");
    size_t Size = 0;
    void *Address = nullptr;
    CALL(FindGlobal, Device, Program, Name.c_str(), &Size, &Address);
    return {pack(Address), pack(Size)};
  }

  static Kernel kernelOf(const Message &Fields) {
    return {MAKE(clCreateKernel, unpack<cl_program>(Fields[1]), Fields[2].c_str()),
            clReleaseKernel};
  }

  Message measure(const Kernel &Code) const {
    Message Sizes;
    for (cl_uint Figure : {CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE}) {
      cl_ulong Bytes = 0;
      CALL(clGetKernelWorkGroupInfo, Code.get(), Device, Figure, sizeof Bytes, &Bytes, nullptr);
      Sizes.push_back(pack(Bytes));
    }
    return Sizes;
  }

  Message launch(cl_command_queue Queue, const Message &Fields) {
    auto *SetPointer =
        extension<cl_int(cl_kernel, cl_uint, const void *)>("clSetKernelArgMemPointerINTEL");
    Kernel Code = kernelOf(Fields);
    const std::string &Kinds = Fields[4];
    for (cl_uint Index = 0; Index < Kinds.size(); ++Index) {
      const std::string &Value = Fields[5 + Index];
      if (Kinds[Index] == PointerParameter)
        CALL(SetPointer, Code.get(), Index, unpack<void *>(Value));
      else
        CALL(clSetKernelArg, Code.get(), Index, Value.size(), Value.data());
    }
    // The runtime's handlers would take a kernel's crash for their own, and ask for a bug report.
    for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP})
      std::signal(Signal, SIG_DFL);
    auto Shape = unpack<Grid>(Fields[3]);
    std::unique_lock Guard(OutputLock, std::defer_lock);
    if (Shape.Prints)
      Guard.lock();
    CALL(clEnqueueNDRangeKernel, Queue, Code.get(), 3, nullptr, Shape.Items.data(),
         Shape.GroupSize.data(), 0, nullptr, nullptr);
    CALL(clFinish, Queue);
    return {Shape.Prints ? takeOutput() : ""};
  }

  std::string takeOutput() {
    std::fflush(stdout);
    std::string Text(lseek(STDOUT_FILENO, 0, SEEK_CUR) - OutputTaken, '\0');
    OutputTaken += pread(STDOUT_FILENO, Text.data(), Text.size(), OutputTaken);
    return Text;
  }

  cl_platform_id Platform = nullptr;
  cl_device_id Device = nullptr;
  cl_context Context = nullptr;
  std::mutex CompilerLock; ///< Guards Binaries.
  std::map<std::string, std::string> Binaries;
  std::mutex OutputLock; ///< Held while a kernel that may print runs.
  off_t OutputTaken = 0;
};

/// Standard output becomes a file, from which kernels' text goes back to the driver.
void prepareProcess() {
  rlimit NoCore{};
  setrlimit(RLIMIT_CORE, &NoCore);
  dup2(memfd_create("output", 0), STDOUT_FILENO);
  if (mmap(reinterpret_cast<void *>(ArenaBegin), ArenaBytes, PROT_READ | PROT_WRITE,
           MAP_SHARED | MAP_FIXED_NOREPLACE | MAP_NORESERVE, ArenaFile, 0) == MAP_FAILED)
    throw std::runtime_error("cannot map the driver's memory");
}

} // namespace

int main() try {
  prepareProcess();
  Executor Runner;
  // The driver's end closes when its program ends, however that happens.
  for (;;) {
    Envelope Next;
    if (recvmsg(ControlFile, &Next.Header, 0) <= 0)
      _exit(0);
    std::thread([&Runner, Socket = File(Next.file())] { Runner.serve(Socket); }).detach();
  }
} catch (const std::runtime_error &Error) {
  std::fprintf(stderr, "ze-test-driver: the executor cannot start: %s\n", Error.what());
  return 1;
}
