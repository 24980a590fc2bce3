/// \file
/// What spirv-link calls in place of the operations that Intel GPUs lack. It is linked last, so it
/// must itself keep to those that they have.
#include "deviceRTL/arch/Spirv.h"

using namespace ferry;

void __spirv_ControlBarrier(int Scope, int MemoryScope, int Semantics);
uint64_t __spirv_GroupIAdd(int Scope, int Operation, uint64_t Value);
// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FERRY_DECLARE_ATOMICS(T)                                                                   \
  T __spirv_AtomicLoad(T *Word, int Scope, int Semantics);                                         \
  T __spirv_AtomicCompareExchange(T *Word, int Scope, int Equal, int Unequal, T Value, T Expected);
FERRY_DECLARE_ATOMICS(uint32_t)
FERRY_DECLARE_ATOMICS(uint64_t)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
uint32_t *__ferry_fault_address;
/// The fault again, in memory that is quick to read. It is never cleared.
uint32_t __ferry_fault;
}

namespace {

template <class T> T load(T *Word) {
  return __spirv_AtomicLoad(Word, arch::DeviceScope, arch::Relaxed);
}

template <class T> T compareExchange(T *Word, T Expected, T Value) {
  return __spirv_AtomicCompareExchange(Word, arch::DeviceScope, arch::Relaxed, arch::Relaxed, Value,
                                       Expected);
}

/// A value of less than 32 bits, reached through the word that holds it.
template <class T> class PartOfWord {
public:
  explicit PartOfWord(T *Address)
      : Shift(reinterpret_cast<uintptr_t>(Address) % sizeof *Word * 8),
        Word(reinterpret_cast<uint32_t *>(reinterpret_cast<char *>(Address) - Shift / 8)) {}

  T read() const { return load(Word) >> Shift; }

  T replace(T Expected, T Value) const {
    for (uint32_t Old = load(Word);;) {
      if (static_cast<T>(Old >> Shift) != Expected)
        return Old >> Shift;
      uint32_t Seen =
          compareExchange(Word, Old, Old ^ static_cast<uint32_t>(Expected ^ Value) << Shift);
      if (Seen == Old)
        return Expected;
      Old = Seen;
    }
  }

private:
  uint32_t Shift;
  uint32_t *Word;
};

bool recordFault(abi::SpirvFault Kind) {
  auto Code = static_cast<uint32_t>(Kind);
  if (compareExchange(&__ferry_fault, 0U, Code))
    return false;
  *__ferry_fault_address = Code;
  return true;
}

/// A round adds up one such word from each thread. Every field can count a whole block.
enum Ballot : uint64_t {
  Ballots = 2 * abi::MaxSpirvThreads,
  AtPartialBarrier = 1,
  AtBlockBarrier = AtPartialBarrier * Ballots,
  VotesYes = AtBlockBarrier * Ballots,
  HasEnded = VotesYes * Ballots,
  SawFault = HasEnded * Ballots
};

uint64_t ballotFor(uint32_t What) {
  switch (What) {
  case abi::WaitOneRound: // It may be waiting for a lock that a failed thread holds.
    return load(&__ferry_fault) ? SawFault : 0;
  case abi::WaitForEnd:
    return load(&__ferry_fault) ? SawFault : HasEnded + AtBlockBarrier;
  case abi::WaitForBlockAndVote:
    return AtBlockBarrier + VotesYes;
  case abi::WaitForBlock:
    return AtBlockBarrier;
  default:
    return AtPartialBarrier;
  }
}

void printSpaces(int Count) {
  for (; Count > 0; --Count)
    printf(" ");
}

} // namespace

extern "C" {

/// The whole block calls this, from one place. Either all threads are told to end, or none.
abi::Verdict __ferry_hold_round(uint32_t What) {
  constexpr int Reduce = 0;
  __spirv_ControlBarrier(arch::BlockScope, arch::BlockScope, arch::AcquireRelease);
  uint64_t Tally = __spirv_GroupIAdd(arch::BlockScope, Reduce, ballotFor(What));
  auto Count = [&](Ballot Field) -> uint32_t { return Tally / Field % Ballots; };
  uint32_t Threads = arch::blockSize(0) * arch::blockSize(1) * arch::blockSize(2);

  if (Count(SawFault) || Count(HasEnded) == Threads)
    return abi::Verdict::End;
  if (What <= abi::MaxSpirvThreads)
    return Count(AtPartialBarrier) >= What ? abi::Verdict::Go : abi::Verdict::Stay;
  if (What == abi::WaitForEnd || Count(AtBlockBarrier) != Threads)
    return abi::Verdict::Stay;
  return Count(VotesYes) ? abi::Verdict::GoWithVote : abi::Verdict::Go;
}

uint64_t __ferry_thread_in_block() {
  return arch::threadInBlock(0) +
         arch::blockSize(0) *
             (arch::threadInBlock(1) + arch::blockSize(1) * arch::threadInBlock(2));
}

bool __ferry_record_assertion() { return recordFault(abi::SpirvFault::Assertion); }
void __ferry_record_trap() { recordFault(abi::SpirvFault::Trap); }
bool __ferry_has_fault() { return load(&__ferry_fault); }

uint8_t __ferry_atomic_load_8(uint8_t *Address) { return PartOfWord(Address).read(); }
uint16_t __ferry_atomic_load_16(uint16_t *Address) { return PartOfWord(Address).read(); }
uint32_t __ferry_atomic_load_32(uint32_t *Address) { return load(Address); }
uint64_t __ferry_atomic_load_64(uint64_t *Address) { return load(Address); }

// These return the old value.
uint8_t __ferry_compare_exchange_8(uint8_t *Address, uint8_t Expected, uint8_t Value) {
  return PartOfWord(Address).replace(Expected, Value);
}
uint16_t __ferry_compare_exchange_16(uint16_t *Address, uint16_t Expected, uint16_t Value) {
  return PartOfWord(Address).replace(Expected, Value);
}
uint32_t __ferry_compare_exchange_32(uint32_t *Address, uint32_t Expected, uint32_t Value) {
  return compareExchange(Address, Expected, Value);
}
uint64_t __ferry_compare_exchange_64(uint64_t *Address, uint64_t Expected, uint64_t Value) {
  return compareExchange(Address, Expected, Value);
}

/// printf's %*.*s, for a string that is not a literal.
void __ferry_print_text(const char *Text, int Width, int Precision) {
  int Length = 0;
  while (Length != Precision && Text[Length])
    ++Length;
  printSpaces(Width - Length);
  for (int I = 0; I < Length; ++I)
    printf("%c", Text[I]);
  printSpaces(-Width - Length);
}

} // extern "C"
