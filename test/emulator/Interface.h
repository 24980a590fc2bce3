/// \file
/// What a module that translate/ has made for this processor and the emulator's driver know of each
/// other.
#ifndef FERRY_TEST_EMULATOR_INTERFACE_H
#define FERRY_TEST_EMULATOR_INTERFACE_H

#include <cstdint>

namespace ferry::emulator {

struct Range {
  char *Begin;
  uint64_t Bytes;
};

struct Global {
  const char *Name; ///< Empty if the host cannot ask for it.
  Range Memory;
};

struct Kernel {
  const char *Name;
  void (*Entry)(void **Arguments);
  uint64_t FirstArgumentBytes; ///< 0 unless the kernel reads that argument in place.
  const Range *Shared;         ///< The variables in shared memory that it may use.
  uint64_t SharedCount;
};

struct Contents {
  const Kernel *Kernels;
  uint64_t KernelCount;
  const Global *Globals; ///< With those in shared memory.
  uint64_t GlobalCount;
};
inline constexpr char ContentsName[] = "emulated_contents";

/// Fresh stacks and shared memory hold this, and undefined results too.
inline constexpr uint8_t Garbage = 0xcd;

/// The first twelve are three axes each.
enum class Register : uint32_t {
  Thread = 0,
  BlockSize = 3,
  Block = 6,
  GridSize = 9,
  Lane = 12,
  Count
};
enum class Access : uint32_t { Plain, Polling, Update };
enum class Tally : uint32_t { None, Any, All, Count };
enum class Collective : uint32_t { Sync, Index, Up, Down, Butterfly, Ballot, Any, All, Match };
enum class Rounding : uint32_t { Nearest, Zero, Down, Up };
enum class Arithmetic : uint32_t {
  Add,
  Multiply,
  Divide,
  Fma,
  Sqrt,
  Reciprocal,
  ReciprocalSqrt,
  Exp2,
  Log2,
  Sin,
  Cos
};

#pragma GCC visibility push(default)
extern "C" {
extern uint32_t emulated_registers[];
extern char emulated_dynamic_shared[];

/// Returns the address that this processor needs, or faults as a GPU would.
void *emulated_access(uint64_t Address, uint64_t Bytes, uint64_t Alignment, Access Kind);
bool emulated_is_on_stack(const void *Address);
/// At the start of each function, and of each round of a loop.
void emulated_step();
void emulated_pause();
uint64_t emulated_clock();
[[noreturn]] void emulated_trap();
[[noreturn]] void emulated_lacks(const char *What);

/// Threads is 0 for all of the block.
uint32_t emulated_barrier(uint32_t Number, uint32_t Threads, Tally Kind, uint32_t Vote);
/// Operand and Bounds are those of a shuffle.
uint32_t emulated_collective(Collective Kind, uint32_t Lanes, uint32_t Value, uint32_t Operand,
                             uint32_t Bounds);
uint32_t emulated_active_lanes();

float emulated_float(Arithmetic Kind, Rounding Mode, float A, float B, float C);
double emulated_double(Arithmetic Kind, Rounding Mode, double A, double B, double C);

// What NVIDIA's driver gives to device code.
int emulated_vprintf(const char *Format, const char *Arguments);
void *emulated_malloc(uint64_t Bytes);
void emulated_free(void *Address);
[[noreturn]] void emulated___assertfail(const char *Text, const char *File, uint32_t Line,
                                        const char *Function);
}
#pragma GCC visibility pop

} // namespace ferry::emulator

#endif // FERRY_TEST_EMULATOR_INTERFACE_H
