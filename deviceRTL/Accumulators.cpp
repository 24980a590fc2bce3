/// \file
/// A block's one copy of an array to which its threads add atomically. The plans are in
/// compiler/plan/Accumulators.h and Tallies.h. Shared and Bytes, the sizes of that copy and of the
/// array, are constants once these functions are inlined. Bytes is 0 for a run-time length.
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Counters.h"
#include "deviceRTL/ExactSum.h"

using namespace ferry;

namespace {

/// In shared memory, where its copy follows it.
struct alignas(abi::AccumulatorHeaderBytes) Accumulator {
  template <class T> T *copy() { return reinterpret_cast<T *>(this + 1); }

  void *Original;
  // For exact sums, whose words lie digit by digit, both here and in Totals:
  uint32_t *Totals;   ///< Of the league. All zero between launches.
  uint32_t WindowEnd; ///< The digit after those in the copy, or 0 before the first addition.
};
static_assert(sizeof(Accumulator) == abi::AccumulatorHeaderBytes);

[[gnu::always_inline]] inline void shareOut(uint32_t Count, const auto &Work) {
#pragma nounroll
  for (uint32_t Index = arch::threadInBlock(); Index < Count; Index += arch::blockSize())
    Work(Index);
}

/// With a generic address this would merge with the addition beside it, into a slower one.
template <class T> [[gnu::always_inline]] inline T addInBlock(T &Word, T Amount) {
  return __atomic_fetch_add((__attribute__((address_space(3))) T *)&Word, Amount, __ATOMIC_RELAXED);
}

template <class T>
[[gnu::always_inline]] inline void add(Accumulator &To, uint32_t Shared, uint64_t Bytes,
                                       const T *Original, T *Address, T Amount) {
  const uint64_t Offset = uintptr_t(Address) - uintptr_t(Original);
  if ((Bytes && Bytes == Shared) || Offset < Shared)
    addInBlock(*reinterpret_cast<T *>(To.copy<char>() + uint32_t(Offset)), Amount);
  else
    atomic::add(*Address, Amount);
}

template <class T> [[gnu::always_inline]] inline void flush(Accumulator &From, uint32_t Shared) {
  T *Original = static_cast<T *>(From.Original);
  shareOut(Shared / sizeof(T), [&](uint32_t Index) {
    if (const T Sum = From.copy<T>()[Index]; Sum != 0)
      atomic::add(Original[Index], Sum);
  });
}

template <class T> struct Exact {
  static constexpr uint32_t Spanned = sizeof(T) / sizeof(uint32_t) + 1; ///< Digits, by one number.

  [[gnu::always_inline]] Exact(Accumulator &State, uint32_t Shared, uint64_t Bytes)
      : State(State), Count(Bytes / sizeof(T)), Width(Shared / sizeof(uint32_t) / Count) {}

  [[gnu::always_inline]] uint32_t &total(uint32_t Index, uint32_t Place) const {
    return State.Totals[Place * Count + Index];
  }

  /// The block's first number decides: its digits lie in the middle.
  [[gnu::always_inline]] uint32_t windowStart(uint32_t Place) const {
    uint32_t End = atomic::load(State.WindowEnd);
    if (!End) [[unlikely]] {
      atomic::replace(State.WindowEnd, 0U, Place + (Width + Spanned + 1) / 2);
      End = atomic::load(State.WindowEnd);
    }
    return End - Width;
  }

  [[gnu::always_inline]] void add(uint32_t Index, T Amount) const {
    exact::Term Each = exact::termOf(Amount);
    if (Each.Oddity) [[unlikely]]
      atomic::setBits(total(Index, exact::Digits<T>), Each.Oddity);
    if (!Each.Low && !Each.High)
      return;
    const uint32_t Start = Width ? windowStart(Each.Place) : 0;
    auto AddToCopy = [&](uint32_t Place, uint32_t Part) {
      return addInBlock(State.copy<uint32_t>()[(Place - Start) * Count + Index], Part);
    };
    auto AddTo = [&](uint32_t Place, uint32_t Part) {
      return Place - Start < Width ? AddToCopy(Place, Part)
                                   : atomic::add(total(Index, Place), Part);
    };
    if (Width && Each.Place - Start <= Width - Spanned) [[likely]]
      for (uint32_t Digit = 0; Digit < Spanned; ++Digit)
        exact::addDigit(AddToCopy, Each);
    exact::add(AddTo, Each);
  }

  [[gnu::always_inline]] void flush() const {
    shareOut(Width * Count, [&](uint32_t Word) {
      auto AddTo = [&](uint32_t Place, uint32_t Part) {
        return atomic::add(total(Word % Count, Place), Part);
      };
      exact::add(AddTo, {State.WindowEnd - Width + Word / Count, State.copy<int32_t>()[Word]});
    });
  }

  [[gnu::always_inline]] void round() const {
    T *Original = static_cast<T *>(State.Original);
    uint32_t *Totals = State.Totals;
    shareOut(Count, [&](uint32_t Index) {
      auto Read = [&](uint32_t Place) { return Totals[Place * Count + Index]; };
      Original[Index] += exact::round<T>(Read);
      for (uint32_t Place = 0; Place <= exact::Digits<T>; ++Place)
        Totals[Place * Count + Index] = 0;
    });
  }

  Accumulator &State;
  const uint32_t Count, Width;
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FERRY_ACCUMULATOR(Name, T)                                                                 \
  void __ferry_add_##Name(Accumulator *To, uint32_t Shared, uint64_t Bytes, const T *Original,     \
                          T *Address, T Amount) {                                                  \
    add(*To, Shared, Bytes, Original, Address, Amount);                                            \
  }                                                                                                \
  void __ferry_flush_##Name(Accumulator *From, uint32_t Shared, uint64_t) {                        \
    flush<T>(*From, Shared);                                                                       \
  }

#define FERRY_EXACT_ACCUMULATOR(Name, T)                                                           \
  void __ferry_add_exact_##Name(Accumulator *To, uint32_t Shared, uint64_t Bytes,                  \
                                const T *Original, const T *Address, T Amount) {                   \
    Exact<T>(*To, Shared, Bytes)                                                                   \
        .add(uint32_t(uintptr_t(Address) - uintptr_t(Original)) / sizeof(T), Amount);              \
  }                                                                                                \
  void __ferry_flush_exact_##Name(Accumulator *From, uint32_t Shared, uint64_t Bytes) {            \
    Exact<T>(*From, Shared, Bytes).flush();                                                        \
  }                                                                                                \
  void __ferry_round_exact_##Name(Accumulator *From, uint64_t Bytes, bool HasFlushedLast) {        \
    if (HasFlushedLast)                                                                            \
      Exact<T>(*From, 0, Bytes).round();                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void __ferry_open_accumulator(Accumulator *State, uint32_t Shared, const abi::LaunchBlock *Launch,
                              uint32_t TotalsOffset) {
  shareOut(Shared / sizeof(uint32_t), [&](uint32_t Word) { State->copy<uint32_t>()[Word] = 0; });
  if (arch::threadInBlock() != 0)
    return;
  State->Totals = reinterpret_cast<uint32_t *>(static_cast<char *>(Launch->Counters) +
                                               abi::CounterBytes + TotalsOffset);
  State->WindowEnd = 0;
}

/// All threads that run the team's code may call this, with the same address.
void __ferry_set_original(Accumulator *State, void *Original) { State->Original = Original; }
void *__ferry_get_original(const Accumulator *State) { return State->Original; }

bool __ferry_tallies(const abi::LaunchBlock *Launch) { return Launch->Tallies; }

/// No address lies near null, so without the launch's leave all additions go to the original.
void __ferry_open_tally(Accumulator *State, const abi::LaunchBlock *Launch, char *Original) {
  if (arch::threadInBlock() == 0)
    State->Original = Launch->Tallies ? Original - uintptr_t(Original) % sizeof(uint64_t) : nullptr;
}

bool __ferry_has_flushed_last(const abi::LaunchBlock *Launch) {
  arch::syncBlock();
  return arch::anyInBlock(arch::threadInBlock() == 0 &&
                          arrivesLast(counters(*Launch).Reduced[0], arch::gridSize()));
}

FERRY_ACCUMULATOR(i32, uint32_t)
FERRY_ACCUMULATOR(i64, uint64_t)
FERRY_ACCUMULATOR(f32, float)
FERRY_ACCUMULATOR(f64, double)
FERRY_EXACT_ACCUMULATOR(f32, float)
FERRY_EXACT_ACCUMULATOR(f64, double)

} // extern "C"
