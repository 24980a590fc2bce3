/// \file
/// The CUDA plugin's dealings with the driver. Each case gives a child process its own fake driver.
#include "test/plugins/Harness.h"

#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>
#include <iterator>
#include <map>
#include <sstream>
#include <thread>
#include <unistd.h>

namespace ferry::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Cuda : public testing::Test {
protected:
  ~Cuda() override { std::filesystem::remove(LogPath); }

  /// Runs Body after `discover`, on a driver with these FAKE_CUDA_ settings.
  void withDriver(std::map<std::string, std::string> Settings, const std::function<void()> &Body) {
    Settings.try_emplace("DEVICES", "sm_90");
    Settings["LOG"] = LogPath;
    std::filesystem::remove(LogPath);
    inChild([&] {
      for (const auto &[Name, Value] : Settings)
        setenv(("FAKE_CUDA_" + Name).c_str(), Value.c_str(), 1);
      Fake = dlopen(besideTest("../fake-cuda/libcuda.so.1").c_str(), RTLD_NOW);
      ASSERT_NE(Fake, nullptr) << dlerror();
      Plugin = loadPlugin("cuda");
      EXPECT_EQ(newCalls(), "");
      Discovered = Plugin->discover(&Count);
      Body();
    });
  }

  /// The lines logged since the last time.
  std::string newCalls() {
    std::string Log = readFile(LogPath);
    return Log.substr(std::exchange(LogRead, Log.size()));
  }

  Session open(int32_t Index = 0) const { return {Plugin, Index, readImage("kernels.sm_90")}; }

  /// The image's rank, or -1.
  int32_t rate(int32_t Index, const std::string &Image) const {
    int32_t Rank = 0;
    return Plugin->rateImage(Index, Image.data(), Image.size(), &Rank) == FERRY_OK ? Rank : -1;
  }

  template <typename Function> Function *driver(const char *Name) const {
    return reinterpret_cast<Function *>(dlsym(Fake, Name));
  }

  std::string LogPath = testing::TempDir() + "ferry-fake-cuda-" + std::to_string(getpid());
  size_t LogRead = 0;
  void *Fake = nullptr;
  const ferry_plugin *Plugin = nullptr;
  ferry_status Discovered = FERRY_FAILED;
  int32_t Count = -1;
};

std::string cubinHeader(uint8_t Abi, uint32_t Flags) {
  Elf64_Ehdr Header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64}, .e_machine = EM_CUDA};
  Header.e_ident[EI_ABIVERSION] = Abi;
  Header.e_flags = Flags;
  return {reinterpret_cast<const char *>(&Header), sizeof(Header)};
}

std::string ptx(const std::string &Version, const std::string &Target) {
  return "//\n// A comment\n\n.version " + Version + "\n.target " + Target + "\n";
}

TEST_F(Cuda, NoGpuIsNotAnError) {
  withDriver({{"DEVICES", ""}}, [&] {
    EXPECT_EQ(Discovered, FERRY_NOT_FOUND);
    EXPECT_EQ(Count, 0);
  });
}

TEST_F(Cuda, OldDriverComesWithTheRemedy) {
  withDriver({{"VERSION", "11080"}}, [&] {
    EXPECT_EQ(Discovered, FERRY_UNSUPPORTED);
    EXPECT_THAT(Plugin->lastError(), AllOf(HasSubstr("CUDA 11.8"), HasSubstr("update the driver")));
  });
}

TEST_F(Cuda, MismatchedDriverComesWithTheRemedy) {
  withDriver({{"FAIL", "cuInit:1:803"}}, [&] {
    EXPECT_EQ(Discovered, FERRY_FAILED);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("reboot"));
  });
}

TEST_F(Cuda, CubinRunsOnLaterMinorsOfItsMajor) {
  withDriver({{"DEVICES", "sm_80,sm_89,sm_90"}}, [&] {
    for (const auto &[Sm80, Sm86] : {std::pair(cubinHeader(7, 0x500550), cubinHeader(7, 0x560556)),
                                     {cubinHeader(8, 0x6005004), cubinHeader(8, 0x6005604)},
                                     {readImage("kernels.sm_80"), readImage("kernels.sm_86")}}) {
      EXPECT_GE(rate(0, Sm80), 0);
      EXPECT_EQ(rate(0, Sm86), -1);
      EXPECT_GE(rate(1, Sm80), 0);
      EXPECT_GT(rate(1, Sm86), rate(1, Sm80));
      EXPECT_EQ(rate(2, Sm86), -1);
      EXPECT_THAT(Plugin->lastError(),
                  AllOf(HasSubstr("for sm_86"), HasSubstr("--offload-arch=sm_90")));
    }
    EXPECT_THAT(newCalls(), Not(HasSubstr("cuDevicePrimaryCtxRetain")));
  });
}

TEST_F(Cuda, SpecificCubinRunsOnlyOnItsOwnArchitecture) {
  withDriver({{"DEVICES", "sm_90,sm_91"}}, [&] {
    for (const std::string &Sm90a : {cubinHeader(7, 0x5a0d5a), readImage("kernels.sm_90a")}) {
      EXPECT_GT(rate(0, Sm90a), rate(0, readImage("kernels.sm_90")));
      EXPECT_EQ(rate(1, Sm90a), -1);
      EXPECT_THAT(Plugin->lastError(), HasSubstr("for sm_90a"));
    }
    EXPECT_GE(rate(1, readImage("kernels.sm_90")), 0);
  });
}

TEST_F(Cuda, PtxRunsOnLaterGpusAndRanksBetweenCubinsAndBitcode) {
  withDriver({{"DEVICES", "sm_89,sm_103,sm_120"}}, [&] {
    const std::string Bitcode = "BC\xC0\xDE nvptx64-nvidia-cuda";
    EXPECT_GT(rate(0, readImage("kernels.sm_80")), rate(0, ptx("8.0", "sm_89")));
    EXPECT_GT(rate(0, ptx("8.0", "sm_89")), rate(0, ptx("8.0", "sm_75, debug")));
    EXPECT_GT(rate(0, ptx("8.0", "sm_75, debug")), rate(0, Bitcode));
    EXPECT_GE(rate(0, Bitcode), 0);
    EXPECT_EQ(rate(0, "BC\xC0\xDE amdgcn-amd-amdhsa"), -1);
    EXPECT_EQ(rate(0, ptx("8.0", "sm_90")), -1);
    EXPECT_GE(rate(2, ptx("8.0", "sm_90")), 0);
    EXPECT_EQ(rate(1, ptx("8.8", "sm_100a")), -1);
    EXPECT_GE(rate(1, ptx("8.8", "sm_100f")), 0);
    EXPECT_EQ(rate(2, ptx("8.8", "sm_100f")), -1);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("for sm_100f"));
  });
}

TEST_F(Cuda, PtxNeedsADriverThatKnowsItsVersion) {
  for (const auto &Driver : {std::array{"12040", "8.4", "8.5"},
                             {"12060", "8.5", "8.6"},
                             {"12090", "8.8", "9.0"},
                             {"13000", "9.0", "9.1"}})
    withDriver({{"VERSION", Driver[0]}}, [&] {
      EXPECT_GE(rate(0, ptx(Driver[1], "sm_80")), 0);
      EXPECT_EQ(rate(0, ptx(Driver[2], "sm_80")), -1);
      EXPECT_THAT(Plugin->lastError(), HasSubstr("update the driver"));
    });
}

TEST_F(Cuda, PtxGivesTheValuesOfItsVariables) {
  withDriver({}, [&] {
    Session On(Plugin, 0,
               ptx("8.0", "sm_80") + ".weak .global .align 8 .b8 Bytes[8] = {1, 2};\n"
                                     ".visible .const .align 8 .s64 Scalar = -3;\n"
                                     ".global .u32 $Words[2] = {generic(Bytes), 7};\n"
                                     ".common .global .align 8 .u64 Zero;\n");
    for (auto [Name, Value] :
         {std::pair("Bytes", 0x201L), {"Scalar", -3L}, {"$Words", 7L << 32}, {"Zero", 0L}}) {
      void *Address = nullptr;
      ASSERT_OK(Plugin->findGlobal(On.Module, Name, &Address, nullptr));
      EXPECT_EQ(On.read(Address), Value) << Name;
    }
  });
}

TEST_F(Cuda, Cuda13CubinNeedsItsDriver) {
  withDriver({{"VERSION", "12040"}}, [&] {
    EXPECT_GE(rate(0, cubinHeader(7, 0x5a055a)), 0);
    EXPECT_EQ(rate(0, cubinHeader(8, 0x6005a04)), -1);
    EXPECT_THAT(Plugin->lastError(), AllOf(HasSubstr("CUDA 12.4"), HasSubstr("580")));
  });
}

TEST_F(Cuda, DevicesStartInParallelAndOnlyWhenOpened) {
  withDriver({{"DEVICES", "sm_90,sm_90,sm_90"}, {"RENDEZVOUS", "2"}}, [&] {
    std::thread Other([&] { open(2); });
    open(1);
    Other.join();
    EXPECT_THAT(newCalls(), Not(HasSubstr("device=0")));
  });
}

TEST_F(Cuda, BriefKernelCostsOneLaunchAndOneSynchronisation) {
  withDriver({}, [&] {
    Session On = open();
    ASSERT_OK(On.run("store", {0, 0}));
    EXPECT_THAT(newCalls(), HasSubstr("cuStreamQuery"));
    // The plugin may go on polling while a busy machine makes the waits seem long.
    std::string Calls;
    for (int Round = 0; Round < 1000; ++Round) {
      ASSERT_OK(On.run("store", {0, 0}));
      Calls = newCalls();
      if (Calls.find("cuStreamQuery") == std::string::npos)
        break;
    }
    EXPECT_EQ(Calls.substr(Calls.find("cuLaunchKernel")),
              "cuLaunchKernel device=0 kernel=store teams=1,1,1 threads=1,1,1 shared=0\n"
              "cuCtxGetCurrent\ncuStreamSynchronize device=0\n");
    EXPECT_THAT(Calls, Not(HasSubstr("cuCtxSetCurrent")));
  });
}

class CudaTiming : public Cuda {
protected:
  static constexpr uint64_t KernelNanoseconds = 2'000'000;

  void withSlowKernels(const std::function<void(Session &)> &Body) {
    withDriver({{"KERNEL_US", std::to_string(KernelNanoseconds / 1000)}}, [&] {
      Session On = open();
      Body(On);
      for (ferry_timer *Each : Timers)
        EXPECT_OK(Plugin->destroyTimer(Each));
    });
  }

  /// Returns the number of events that the launch has recorded.
  size_t launchTimed(Session &On) {
    EXPECT_OK(Plugin->createTimer(On.Device, &Timers.emplace_back()));
    EXPECT_OK(Plugin->timeNext(On.Queue, Timers.back()));
    newCalls();
    EXPECT_OK(On.launch("store", {0, 0}));
    return countNewCalls("cuEventRecord");
  }

  size_t countNewCalls(const std::string &Function) {
    std::istringstream Calls(newCalls());
    return std::count(std::istream_iterator<std::string>(Calls), {}, Function);
  }

  std::pair<uint64_t, uint64_t> read(size_t Index) {
    std::pair<uint64_t, uint64_t> Ran;
    EXPECT_OK(Plugin->readTimer(Timers.at(Index), &Ran.first, &Ran.second));
    return Ran;
  }

  std::vector<ferry_timer *> Timers;
};

TEST_F(CudaTiming, WaitEndsBeforeTheLastStampButTheTimeCanBeRead) {
  withSlowKernels([&](Session &On) {
    EXPECT_EQ(launchTimed(On), 3U);
    EXPECT_OK(Plugin->wait(On.Queue));
    EXPECT_THAT(newCalls(), Not(HasSubstr("cuStream")));
    const auto [Begin, End] = read(0);
    EXPECT_GE(End - Begin, KernelNanoseconds / 2);
  });
}

TEST_F(CudaTiming, WaitCoversWorkBehindATimedKernel) {
  withSlowKernels([&](Session &On) {
    int64_t *Block = On.allocate(FERRY_MEMORY_DEVICE), Copy = -1;
    EXPECT_OK(Plugin->fill(On.Queue, Block, 0, sizeof Copy));
    launchTimed(On);
    EXPECT_OK(Plugin->copy(On.Queue, FERRY_TO_HOST, &Copy, Block, sizeof Copy));
    EXPECT_OK(Plugin->wait(On.Queue));
    EXPECT_EQ(Copy, 0);
  });
}

TEST_F(CudaTiming, KernelBehindAnotherBeginsAtItsLastStamp) {
  withSlowKernels([&](Session &On) {
    launchTimed(On);
    EXPECT_EQ(launchTimed(On), 1U);
    EXPECT_OK(Plugin->wait(On.Queue));
    read(0);
    // The stamp that the first timer has let go of must not be recorded again.
    EXPECT_EQ(launchTimed(On), 3U);
    EXPECT_OK(Plugin->wait(On.Queue));
    const auto [Begin, End] = read(1);
    EXPECT_GE(End - Begin, KernelNanoseconds);
  });
}

TEST_F(CudaTiming, ChainIsReadWithOneQuestionForManyKernels) {
  withSlowKernels([&](Session &On) {
    constexpr size_t Behind = 32;
    for (size_t Launched = 0; Launched <= Behind; ++Launched)
      launchTimed(On);
    EXPECT_OK(Plugin->wait(On.Queue));
    read(0);
    newCalls();
    for (size_t Index = 1; Index <= Behind; ++Index)
      EXPECT_GT(read(Index).second, read(Index).first);
    EXPECT_LE(countNewCalls("cuEventQuery"), Behind / 4);
  });
}

TEST_F(CudaTiming, KernelBehindUntimedWorkHasAStampOfItsOwn) {
  withSlowKernels([&](Session &On) {
    launchTimed(On);
    EXPECT_OK(On.launch("store", {0, 0}));
    EXPECT_EQ(launchTimed(On), 3U);
  });
}

TEST_F(Cuda, DescriptionsHaveTheDriversFigures) {
  withDriver({{"DEVICES", "sm_90,sm_80"}, {"VERSION", "13010"}}, [&] {
    ferry_device_info Info = {.Size = sizeof(Info)};
    ASSERT_OK(Plugin->describe(1, &Info));
    EXPECT_EQ(Info.CoresPerMultiprocessor, 64U);
    EXPECT_STREQ(Info.DriverVersion, "CUDA 13.1");
    EXPECT_STREQ(Info.CompileFlags, "--offload-arch=sm_80");
    ferry_kernel_info Kernel = {.Size = sizeof(Kernel)};
    ASSERT_OK(Plugin->describeKernel(open().kernel("store"), &Kernel));
    EXPECT_EQ(std::tuple(Kernel.Registers, Kernel.LocalBytes, Kernel.SharedBytes),
              std::tuple(24U, 8U, 16U));
  });
}

TEST_F(Cuda, PollingEndsWithTheCallThatFlushesPrintf) {
  withDriver({}, [&] {
    Session On = open();
    ASSERT_OK(On.launch("greet", {0}));
    EXPECT_EQ(Plugin->poll(On.Queue), FERRY_PENDING);
    EXPECT_THAT(newCalls(), Not(HasSubstr("cuStreamSynchronize")));
    EXPECT_OK(Plugin->poll(On.Queue));
    EXPECT_THAT(newCalls(), HasSubstr("cuStreamSynchronize"));
  });
}

TEST_F(Cuda, ProgramKeepsItsCurrentContext) {
  withDriver({{"DEVICES", "sm_90,sm_90"}}, [&] {
    auto CurrentContext = [&] {
      CUcontext Context = nullptr;
      driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent")(&Context);
      return Context;
    };
    EXPECT_OK(open(1).run("store", {0, 0}));
    EXPECT_EQ(CurrentContext(), nullptr);

    Session On = open(0);
    CUcontext Chosen = nullptr;
    driver<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain")(&Chosen, 1);
    driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent")(Chosen);
    EXPECT_OK(On.run("store", {0, 0}));
    EXPECT_EQ(CurrentContext(), Chosen);
  });
}

TEST_F(Cuda, LargeSharedMemoryIsRequested) {
  withDriver({}, [&] {
    Session On = open();
    On.SharedBytes = 100000;
    EXPECT_OK(On.run("store", {0, 0}));
    On.SharedBytes = 1000000;
    EXPECT_EQ(On.run("store", {0, 0}), FERRY_UNSUPPORTED);
    EXPECT_THAT(Plugin->lastError(), HasSubstr("1000000 bytes"));
  });
}

TEST_F(Cuda, FaultsAreExplained) {
  for (const auto &Fault : {std::pair("700", "illegal address"),
                            {"710", "assertion"},
                            {"714", "LIBOMPTARGET_STACK_SIZE"},
                            {"715", "trap"},
                            {"716", "misaligned"},
                            {"719", "trap"}})
    withDriver({{"FAULT", Fault.first}}, [&] {
      Session On = open();
      On.allocate(FERRY_MEMORY_DEVICE);
      EXPECT_EQ(On.run("store", {0, 0}), FERRY_KERNEL_FAULT);
      EXPECT_THAT(Plugin->lastError(), HasSubstr(Fault.second));
      EXPECT_EQ(Plugin->poll(On.Queue), FERRY_KERNEL_FAULT);
    });
}

TEST_F(Cuda, FailedCallNamesTheActionAndCanBeRepeated) {
  withDriver({{"FAIL", "cuLaunchKernel:2"}}, [&] {
    Session On = open();
    EXPECT_OK(On.run("store", {0, 0}));
    EXPECT_EQ(On.run("store", {0, 0}), FERRY_FAILED);
    EXPECT_THAT(Plugin->lastError(),
                AllOf(HasSubstr("cannot launch"), HasSubstr("CUDA_ERROR_UNKNOWN")));
    EXPECT_OK(On.run("store", {0, 0}));
  });
}

TEST_F(Cuda, FailedQueryDoesNotTakeBackSharedMemory) {
  withDriver({{"PAGEABLE", "0"}, {"FAIL", "cuDeviceGetAttribute:2"}}, [&] {
    EXPECT_TRUE(Plugin->sharesHostMemory(0));
    EXPECT_TRUE(Plugin->sharesHostMemory(0));
  });
}

TEST_F(Cuda, ReleasesSucceedAfterTheDriverHasShutDown) {
  withDriver({{"FAIL", "cuMemFree:1:4,cuMemFreeHost:1:4,cuStreamDestroy:1:4,cuModuleUnload:1:4,"
                       "cuDevicePrimaryCtxRelease:1:4"}},
             [&] {
               {
                 Session On = open();
                 On.allocate(FERRY_MEMORY_DEVICE);
                 On.allocate(FERRY_MEMORY_PINNED);
               }
               EXPECT_THAT(newCalls(), HasSubstr("cuDevicePrimaryCtxRelease"));
             });
}

TEST_F(Cuda, FakeDriverDefersWorkAndChecksAddresses) {
  withDriver({{"MEMORY", "1000"}}, [&] {
    Session On = open();
    int64_t *Block = On.allocate(FERRY_MEMORY_DEVICE, 100);
    void *More = nullptr;
    EXPECT_EQ(Plugin->allocate(On.Device, FERRY_MEMORY_DEVICE, 201, &More), FERRY_OUT_OF_MEMORY);
    int64_t Host = 0;
    EXPECT_EQ(Plugin->copy(On.Queue, FERRY_TO_HOST, &Host, &Host, 8), FERRY_FAILED);
    EXPECT_EQ(Plugin->copy(On.Queue, FERRY_TO_HOST, Block, Block, 8), FERRY_FAILED);
    EXPECT_EQ(Plugin->copy(On.Queue, FERRY_TO_HOST, &Host, Block + 100, 8), FERRY_FAILED);
    ASSERT_OK(Plugin->copy(On.Queue, FERRY_TO_HOST, &Host, Block, 8));
    EXPECT_EQ(Host, 0);
    ASSERT_OK(Plugin->wait(On.Queue));
    EXPECT_NE(Host, 0);
  });
}

} // namespace
} // namespace ferry::test
