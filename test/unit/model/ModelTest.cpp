/// \file
/// Runs random sequences of constructs through Ferry and through the model, and compares them.
///
/// MODEL_SEQUENCES sets how many run with each set of tricks, and MODEL_SEED the first one's seed.
#include "test/unit/host/HostFixture.h"
#include "test/unit/model/RandomProgram.h"

#include <sstream>

namespace ferry::model {
namespace {

constexpr uint64_t DefaultSequences = 500;
constexpr uint64_t CheckedSequences = 40;
constexpr int StepsPerSequence = 24;
/// Seeing the program stop takes a fork, so only one sequence in this many looks, and only once.
constexpr uint64_t SequencesPerStop = 20;

/// One seed's program. After each step it overwrites both memories, so that every copy shows,
/// whether it is missing or needless.
class Sequence {
public:
  Sequence(uint64_t Seed, test::MockGpu &Gpu, const void *Region)
      : Program(Seed), Expected(Program.size()), Gpu(Gpu), Region(Region),
        AwaitsStop(Seed % SequencesPerStop == 0) {}

  /// Leaves nothing mapped, unless it fails.
  void run() {
    scribbleOnHost();
    for (int Step = 0; Step < StepsPerSequence && !testing::Test::HasFailure(); ++Step)
      attempt(next());
    while (!Expected.Blocks.empty() && !testing::Test::HasFailure())
      attempt(Program.removal(Expected.Blocks.front()));
  }

  /// The kernel of every target region. It finds new blocks as device code would.
  void kernel(const test::KernelCall &Call) {
    const std::vector<Parameter> &Parameters = History.back().Parameters;
    ASSERT_EQ(Call.Arguments.size(), Parameters.size());
    for (size_t Index = 0; Index < Parameters.size(); ++Index)
      if (Block *Found = Expected.find(Parameters[Index].Storage))
        locate(*Found, Parameters[Index].Base, Call.Arguments[Index], "an argument");
    checkDevice();
  }

  /// Every construct so far, as Clang's arrays, with offsets for addresses.
  std::string describe() {
    constexpr const char *Names[] = {"target",          "target data",      "target enter data",
                                     "end target data", "target exit data", "target update"};
    auto Offset = [&](const void *At) {
      return static_cast<const uint8_t *>(At) - Program.memory();
    };
    std::ostringstream Text;
    for (const Construct &Step : History) {
      Text << Names[static_cast<int>(Step.Kind)] << '\n';
      for (const test::Clause &Each : Step.Emitted)
        Text << "  base " << Offset(Each.Base) << ", begin " << Offset(Each.Begin) << ", size "
             << Each.Size << ", type 0x" << std::hex << Each.Flags << std::dec
             << (Each.Mapper ? ", mapper\n" : "\n");
    }
    return Text.str();
  }
  size_t constructs() const { return History.size(); }

private:
  Construct next() {
    using enum Directive;
    if (!OpenRegions.empty() && Program.oneIn(3)) {
      Construct End = OpenRegions.back().end();
      OpenRegions.pop_back();
      return End;
    }
    if (OpenRegions.empty() && Program.oneIn(8)) {
      Program.movePointer();
      scribbleOnHost();
    }
    constexpr Directive Kinds[] = {Target,   Target,   TargetData, EnterData,
                                   ExitData, ExitData, Update};
    return Program.construct(Kinds[Program.below(std::size(Kinds))], Expected);
  }

  void attempt(Construct Step) {
    Verdict Judged = Expected.judge(Step.phase(), Step.List);
    if (Judged == Verdict::Conforms) {
      History.push_back(std::move(Step));
      perform(History.back());
    } else if (Judged == Verdict::MustStop && AwaitsStop && Program.oneIn(3)) {
      AwaitsStop = false;
      History.push_back(std::move(Step));
      EXPECT_STOPS(callFerry(History.back()), ".*(present|partly overlaps)");
      if (!testing::Test::HasFailure())
        History.pop_back();
    }
  }

  void perform(const Construct &Step) {
    if (Step.phase() == Phase::Entry)
      Unchecked = Expected.enter(Step.List, Step.Hold);
    callFerry(Step);
    if (Step.Kind == Directive::Target || Step.phase() == Phase::Exit)
      Expected.exit(Step.List, Step.Hold);
    else if (Step.Kind == Directive::Update)
      Expected.update(Step.List);
    else if (Step.Kind == Directive::TargetData)
      OpenRegions.push_back(Step);

    compare("the host", Expected.Host, Program.memory(), 0);
    scribbleOnHost();
    checkPresence();
    checkDevice();
  }

  void callFerry(const Construct &Step) {
    test::Maps Arrays(Step.Emitted);
    if (Step.Kind == Directive::Target)
      EXPECT_TRUE(Arrays.launch(Region));
    else if (Step.phase() == Phase::Entry)
      Arrays.enter();
    else if (Step.phase() == Phase::Exit)
      Arrays.exit();
    else
      Arrays.update();
  }

  /// The same number of ranges, with the same first and last bytes and nothing just outside.
  void checkPresence() {
    EXPECT_EQ(deviceForRoutine("test", 0)->data().table().size(), Expected.Blocks.size());
    for (Block &Each : Expected.Blocks) {
      auto [Begin, End] = Each.Storage;
      for (size_t Inside : {Begin, End - 1})
        locate(Each, Inside, omp_get_mapped_ptr(Program.memory() + Inside, 0), "a mapped pointer");
      if (End < Program.size() && !Expected.find({End, End + 1})) {
        EXPECT_FALSE(omp_target_is_present(Program.memory() + End, 0)) << "offset " << End;
      }
    }
  }

  /// Every way to a block must lead to the same device memory, for as long as the block lasts.
  void locate(Block &Found, size_t Offset, void *OnDevice, const char *Way) {
    auto *Start = reinterpret_cast<uint8_t *>(reinterpret_cast<uintptr_t>(OnDevice) - Offset +
                                              Found.Storage.Begin);
    if (!Found.Device && Gpu.owns(FERRY_MEMORY_DEVICE, Start, Found.Storage.size()))
      Found.Device = Start;
    if (!Found.Device || Found.Device != Start)
      ADD_FAILURE() << Way << " misses the device's copy of offset " << Offset;
  }

  void checkDevice() {
    for (auto [Pointer, Owner, Pointee] : std::exchange(Unchecked, {})) {
      if (!Owner->Device)
        continue;
      Range Field = Owner->local(pointerAt(Pointer));
      void *Value;
      std::memcpy(&Value, Owner->Device + Field.Begin, sizeof Value);
      locate(*Pointee, Program.targetOf(Pointer), Value, "an attached pointer");
      Owner->Contents.adopt(Owner->Device, Field);
    }
    for (Block &Each : Expected.Blocks)
      if (Each.Device)
        compare("the device", Each.Contents, Each.Device, Each.Storage.Begin);
    for (Block &Each : Expected.Blocks)
      if (Each.Device)
        for (Range Part : Each.outsidePointers(Each.Storage))
          Each.Contents.scribble(Each.Device, Each.local(Part), ++Stamp);
  }

  static void compare(const char *Side, const Bytes &Wanted, const uint8_t *Actual, size_t Offset) {
    if (std::optional<size_t> At = Wanted.firstDifference(Actual))
      ADD_FAILURE() << Side << " has " << +Actual[*At] << " at offset " << Offset + *At
                    << ", and the model " << Wanted[*At];
  }

  void scribbleOnHost() {
    Expected.Host.scribble(Program.memory(), {0, Program.size()}, ++Stamp);
    Program.writeRows();
    Expected.Host.adopt(Program.memory(), {0, RandomProgram::ArraysBegin});
  }

  RandomProgram Program;
  Model Expected;
  test::MockGpu &Gpu;
  const void *Region;
  bool AwaitsStop;
  unsigned Stamp = 0;
  std::vector<Construct> History, OpenRegions;
  std::vector<Attachment> Unchecked;
};

uint64_t numberFromEnvironment(const char *Name, uint64_t Default) {
  const char *Text = std::getenv(Name);
  if (Text && llvm::StringRef(Text).trim().getAsInteger(10, Default))
    ADD_FAILURE() << Name << " must be a whole number, not '" << Text << "'";
  return Default;
}

class MappingRules : public test::WithAndWithoutTricks {
protected:
  void runSequences(uint64_t Count);
};

void MappingRules::runSequences(uint64_t Count) {
  uint64_t First = numberFromEnvironment("MODEL_SEED", 1);
  std::optional<Sequence> Current;
  const void *Region = kernel([&](const test::KernelCall &Call) { Current->kernel(Call); });
  size_t Constructs = 0;
  for (uint64_t Seed = First; Seed - First < Count && !HasFailure(); ++Seed) {
    Sequence &Running = Current.emplace(Seed, Gpu, Region);
    Running.run();
    ASSERT_FALSE(HasFailure()) << "MODEL_SEED=" << Seed << " fails at the last of these:\n"
                               << Running.describe();
    Constructs += Running.constructs();
  }
  std::cout << Count << " sequences, " << Constructs << " constructs\n";
}

TEST_P(MappingRules, AgreeWithTheModel) {
  runSequences(numberFromEnvironment("MODEL_SEQUENCES", DefaultSequences));
}

// The scribbles draw warnings of stale data, but an error would end the test.
TEST_P(MappingRules, AreTheSameUnderFerryCheck) {
  Options.enableChecks();
  runSequences(CheckedSequences);
}

INSTANTIATE_TEST_SUITE_P(Disabled, MappingRules,
                         testing::Values(0, Settings::bitOf(Trick::Parcels),
                                         Settings::bitOf(Trick::Packing),
                                         Settings::bitOf(Trick::Borrowing),
                                         Settings::bitOf(Trick::Pool), UINT64_MAX));

} // namespace
} // namespace ferry::model
