/// \file
/// The C and C++ library calls that Clang leaves undefined in device code.
#include "deviceRTL/Context.h"
#include "deviceRTL/Lock.h"

using namespace ferry;

/// Clang tests the first byte itself.
struct StaticGuard {
  uint8_t Done;
  uint32_t Lock;
};

extern "C" {

#ifdef __NVPTX__
int __llvm_omp_vprintf(const char *Format, void *Arguments, uint32_t) {
  return vprintf(Format, Arguments);
}
#endif

// Clang's headers have the rest of the math library. C lets the argument go unused.
double nan(const char *) { return __builtin_nan(""); }
float nanf(const char *) { return __builtin_nanf(""); }

int abs(int Value) { return Value < 0 ? -Value : Value; }
long labs(long Value) { return Value < 0 ? -Value : Value; }
long long llabs(long long Value) { return labs(Value); }

[[gnu::weak]] uint64_t __ferry_random_state;

/// All threads draw from one sequence: SplitMix64, which is not the host's.
int rand() {
  constexpr uint64_t Step = 0x9e3779b97f4a7c15;
  uint64_t Bits = atomic::add(__ferry_random_state, Step) + Step;
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return static_cast<int>((Bits ^ Bits >> 31) >> 33);
}

void srand(unsigned Seed) { atomic::store<uint64_t>(__ferry_random_state, Seed - uint64_t{1}); }

int puts(const char *Text) { return arch::print("%s\n", Text); }

int putchar(int Character) {
  arch::print("%c", Character);
  return Character;
}

void __assert_fail(const char *Text, const char *File, unsigned Line, const char *Function) {
  arch::failAssertion(Text, File, Line, Function);
}

/// The `error` directive.
void __kmpc_error(void *, int32_t Severity, const char *Message) {
  constexpr int32_t Warning = 1;
  const char *Text = Message ? Message : "an error directive was reached";
  if (Severity != Warning)
    fail(Text);
  arch::print("ferry: warning: %s\n", Text);
}

void abort() { arch::trap(); }

void exit(int) { fail("device code called exit, which on a GPU is always a failure"); }

void __cxa_pure_virtual() { fail("device code called a pure virtual function"); }

/// Returns false, and holds Lock, if the caller is to initialise the static local.
bool __ferry_enter_static(uint8_t *Done, uint32_t *Lock) {
  if (atomic::load(*Done)) {
    arch::fenceDevice();
    return true;
  }
  lock(*Lock);
  if (!atomic::load(*Done))
    return false;
  unlock(*Lock);
  return true;
}

void __ferry_leave_static(uint8_t *Done, uint32_t *Lock) {
  arch::fenceDevice();
  atomic::store<uint8_t>(*Done, 1);
  unlock(*Lock);
}

int __cxa_guard_acquire(StaticGuard *Guard) {
  return !__ferry_enter_static(&Guard->Done, &Guard->Lock);
}

void __cxa_guard_release(StaticGuard *Guard) { __ferry_leave_static(&Guard->Done, &Guard->Lock); }

} // extern "C"
