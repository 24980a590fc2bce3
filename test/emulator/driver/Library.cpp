/// \file
/// What a kernel gets from NVIDIA's driver, and the arithmetic that this processor lacks.
#include "test/emulator/driver/Launch.h"

#include <cfenv>
#include <cmath>

namespace ferry::emulator {
namespace {

template <class T> T read(const char *Address) {
  T Value;
  std::memcpy(static_cast<void *>(&Value),
              emulated_access(reinterpret_cast<uint64_t>(Address), sizeof(T), 1, Access::Plain),
              sizeof(T));
  return Value;
}

std::string readText(const char *Address) {
  std::string Text;
  while (const char Letter = read<char>(Address++))
    Text += Letter;
  return Text;
}

/// The arguments of a printf, each at its natural alignment.
class ArgumentList {
public:
  explicit ArgumentList(const char *Begin) : Begin(Begin) {}

  template <class T> T next() {
    Used = (Used + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    ++Count;
    return read<T>(Begin + Used - sizeof(T));
  }

  int Count = 0;

private:
  const char *Begin;
  size_t Used = 0;
};

template <class T> std::string format(const std::string &Conversion, T Value) {
  std::string Text(std::snprintf(nullptr, 0, Conversion.c_str(), Value), '\0');
  std::snprintf(Text.data(), Text.size() + 1, Conversion.c_str(), Value);
  return Text;
}

std::string convert(std::string Conversion, ArgumentList &Values) {
  for (size_t Star = 0; (Star = Conversion.find('*')) != std::string::npos;)
    Conversion.replace(Star, 1, std::to_string(Values.next<int>()));
  if (Conversion.back() == '%')
    return "%";
  if (Conversion.back() == 's') {
    const char *Text = Values.next<const char *>();
    return format(Conversion, Text ? readText(Text).c_str() : "(null)");
  }
  if (std::strchr("aAeEfFgG", Conversion.back()))
    return format(Conversion, Values.next<double>());
  if (Conversion.find_first_of("ljztp") != std::string::npos)
    return format(Conversion, Values.next<int64_t>());
  return format(Conversion, Values.next<int>());
}

template <class T> T compute(Arithmetic Kind, T A, T B, T C) {
  switch (Kind) {
  case Arithmetic::Add:
    return A + B;
  case Arithmetic::Multiply:
    return A * B;
  case Arithmetic::Divide:
    return A / B;
  case Arithmetic::Fma:
    return std::fma(A, B, C);
  case Arithmetic::Sqrt:
    return std::sqrt(A);
  case Arithmetic::Reciprocal:
    return 1 / A;
  case Arithmetic::ReciprocalSqrt:
    return 1 / std::sqrt(A);
  case Arithmetic::Exp2:
    return std::exp2(A);
  case Arithmetic::Log2:
    return std::log2(A);
  case Arithmetic::Sin:
    return std::sin(A);
  case Arithmetic::Cos:
    return std::cos(A);
  }
  return 0;
}

template <class T> T computeRounding(Arithmetic Kind, Rounding Mode, T A, T B, T C) {
  if (Mode == Rounding::Nearest)
    return compute(Kind, A, B, C);
  std::fesetround(Mode == Rounding::Zero   ? FE_TOWARDZERO
                  : Mode == Rounding::Down ? FE_DOWNWARD
                                           : FE_UPWARD);
  const volatile T Late = A; // Holds the computation between the two changes.
  const volatile T Result = compute<T>(Kind, Late, B, C);
  std::fesetround(FE_TONEAREST);
  return Result;
}

constexpr uint64_t DriversHeapBytes = 8 << 20;
uint64_t HeapUsed;

} // namespace

float emulated_float(Arithmetic Kind, Rounding Mode, float A, float B, float C) {
  return computeRounding(Kind, Mode, A, B, C);
}

double emulated_double(Arithmetic Kind, Rounding Mode, double A, double B, double C) {
  return computeRounding(Kind, Mode, A, B, C);
}

uint64_t emulated_clock() { return fake::gpuClock(); }

void emulated_trap() { fault(CUDA_ERROR_LAUNCH_FAILED, ""); }

void emulated_lacks(const char *What) {
  fault(CUDA_ERROR_NOT_SUPPORTED, std::string("cannot emulate ") + What);
}

int emulated_vprintf(const char *Format, const char *Arguments) {
  const std::string Pattern = readText(Format);
  ArgumentList Values(Arguments);
  std::string Text;
  for (size_t At = 0; At < Pattern.size(); ++At) {
    const size_t End = Pattern[At] == '%' ? Pattern.find_first_of("%aAcdeEfFgGiopsuxX", At + 1)
                                          : std::string::npos;
    if (End == std::string::npos) {
      Text += Pattern[At];
      continue;
    }
    Text += convert(Pattern.substr(At, End + 1 - At), Values);
    At = End;
  }
  std::fwrite(Text.data(), 1, Text.size(), stdout);
  return Values.Count;
}

void *emulated_malloc(uint64_t Bytes) {
  CUdeviceptr Address = 0;
  if (Bytes > DriversHeapBytes - HeapUsed || fake::allocate(fake::Memory::Global, Bytes, &Address))
    return nullptr;
  HeapUsed += Bytes;
  return reinterpret_cast<void *>(Address);
}

void emulated_free(void *Address) {
  auto Block = fake::machine().Blocks.extract(reinterpret_cast<CUdeviceptr>(Address));
  if (Block.empty())
    return;
  HeapUsed -= Block.mapped().Size;
  std::free(Block.mapped().Bytes);
}

void emulated___assertfail(const char *Text, const char *File, uint32_t Line,
                           const char *Function) {
  const uint32_t *Thread = &emulated_registers[static_cast<uint32_t>(Register::Thread)];
  const uint32_t *Block = &emulated_registers[static_cast<uint32_t>(Register::Block)];
  std::fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
               readText(File).c_str(), Line, readText(Function).c_str(), Block[0], Block[1],
               Block[2], Thread[0], Thread[1], Thread[2], readText(Text).c_str());
  fault(CUDA_ERROR_ASSERT, "");
}

} // namespace ferry::emulator
