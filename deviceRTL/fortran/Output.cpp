/// \file
/// `print *` and `stop`, in the layout that flang has on the host.
#include "abi/DeviceInterface.h"
#include "deviceRTL/fortran/Descriptor.h"

using namespace ferry::fortran;

namespace {

struct Word {
  void add(char Each) { Text[Length++] = Each; }
  void add(const char *More) {
    while (*More)
      add(*More++);
  }
  void addDigits(uint64_t Number, int Least = 1) {
    char Reversed[20];
    int Count = 0;
    for (; Number || Count < Least; Number /= 10)
      Reversed[Count++] = '0' + Number % 10;
    while (Count)
      add(Reversed[--Count]);
  }

  char Text[56];
  int Length = 0;
};

struct Line {
  static constexpr int Width = 79;

  void end() {
    Text[Length] = 0;
    puts(Text);
    Length = 0;
  }

  /// Strings run together, and across lines.
  bool add(const char *More, size_t Count, bool IsString) {
    if (Length && !IsString && Length + 1 + Count > Width)
      end();
    if (!IsString || !IsAfterString)
      put(' ');
    for (size_t Index = 0; Index < Count; ++Index)
      put(More[Index]);
    IsAfterString = IsString;
    return true;
  }
  bool add(const Word &More) { return add(More.Text, More.Length, false); }

  void put(char Each) {
    if (Length == Width) {
      end();
      Text[Length++] = ' ';
    }
    Text[Length++] = Each;
  }

  char Text[Width + 1];
  uint8_t Length;
  bool IsAfterString;
};
static_assert(sizeof(Line) <= ferry::abi::FortranLineBytes);

/// A sum of two doubles, which has bits enough to find a double's digits.
struct Precise {
  double High, Low;

  static Precise of(double Large, double Small) {
    return {Large + Small, Small - (Large + Small - Large)};
  }
  Precise timesTen() const {
    return of(High * 10, __builtin_fma(High, 10, -(High * 10)) + Low * 10);
  }
  Precise byTen() const { return of(High / 10, (__builtin_fma(High / 10, -10, High) + Low) / 10); }
  bool isBelow(double Limit) const { return High < Limit || (High == Limit && Low < 0); }
};

/// The fewest digits that lead back to Number, whose neighbour is Gap away. Returns the power of
/// ten of the first.
int findDigits(double Number, double Gap, Word &Into) {
  Precise Rest{Number, 0};
  int Power = 0;
  for (; !Rest.isBelow(10); ++Power)
    Rest = Rest.byTen(), Gap /= 10;
  for (; Rest.isBelow(1); --Power)
    Rest = Rest.timesTen(), Gap *= 10;
  uint64_t Digits = 0;
  int Count = 1;
  for (;; ++Count, Rest = Rest.timesTen(), Gap *= 10) {
    const double Digit = __builtin_floor(Rest.High) - Rest.isBelow(__builtin_floor(Rest.High));
    Rest = Precise::of(Rest.High - Digit, Rest.Low);
    Digits = Digits * 10 + static_cast<uint64_t>(Digit);
    if (2 * Rest.High < Gap || 2 * (1 - Rest.High - Rest.Low) < Gap)
      break;
  }
  Into.addDigits(Digits + (Rest.High > 0.5));
  Power += Into.Length - Count;
  while (Into.Text[Into.Length - 1] == '0')
    --Into.Length;
  return Power;
}

template <class Real> void addReal(Real Number, Word &Into) {
  if (__builtin_isnan(Number))
    return Into.add("NaN");
  if (__builtin_signbit(Number))
    Into.add('-'), Number = -Number;
  if (Number == 0 || __builtin_isinf(Number))
    return Into.add(Number == 0 ? "0." : "Inf");
  Word Digits;
  const Real Below =
      sizeof(Real) == 4 ? __builtin_nextafterf(Number, 0) : __builtin_nextafter(Number, 0);
  const int Power = findDigits(Number, Number - Below, Digits);
  const int Rounded = Power + (Digits.Length > 1 && Digits.Text[0] == '9' && Digits.Text[1] >= '5');
  const bool IsPlain = Rounded >= -1 && Rounded < (sizeof(Real) == 4 ? 6 : 15);
  const int Point = IsPlain ? Power + 1 : 1;
  for (int Index = Point < 0 ? Point : 0; Index <= Point || Index < Digits.Length; ++Index) {
    if (Index == Point)
      Into.add('.');
    if (Index < Point || Index < Digits.Length)
      Into.add(Index >= 0 && Index < Digits.Length ? Digits.Text[Index] : '0');
  }
  if (!IsPlain) {
    Into.add(Power < 0 ? "E-" : "E+");
    Into.addDigits(Power < 0 ? -Power : Power, 2);
  }
}

bool printInteger(Line &To, int64_t Number) {
  Word Item;
  Item.add(Number < 0 ? "-" : "");
  Item.addDigits(Number < 0 ? -static_cast<uint64_t>(Number) : Number);
  return To.add(Item);
}

template <class Real> bool printReal(Line &To, Real Number) {
  Word Item;
  addReal(Number, Item);
  return To.add(Item);
}

template <class Real> bool printComplex(Line &To, const Real *Parts) {
  Word Item;
  Item.add('(');
  addReal(Parts[0], Item);
  Item.add(',');
  addReal(Parts[1], Item);
  Item.add(')');
  return To.add(Item);
}

bool printElement(Line &To, const Descriptor &Array, int64_t Index) {
  const void *At = Array.element(Index);
  switch (Array.Type) {
  case Descriptor::Integer1... Descriptor::Integer8:
    return printInteger(To, Array.integer(Index));
  case Descriptor::Logical1:
  case Descriptor::Logical2... Descriptor::Logical8:
    return To.add(Array.integer(Index) ? "T" : "F", 1, false);
  case Descriptor::Real4:
    return printReal(To, *static_cast<const float *>(At));
  case Descriptor::Real8:
    return printReal(To, *static_cast<const double *>(At));
  case Descriptor::Complex4:
    return printComplex(To, static_cast<const float *>(At));
  case Descriptor::Complex8:
    return printComplex(To, static_cast<const double *>(At));
  case Descriptor::Character:
    return To.add(static_cast<const char *>(At), Array.ElementBytes, true);
  default:
    fail("ferry: error: device code cannot print an array of this type; print its parts");
  }
}

Line beginStop(bool IsError) {
  Line Message{};
  for (const char *Each = IsError ? "Fortran ERROR STOP" : "Fortran STOP"; *Each; ++Each)
    Message.put(*Each);
  return Message;
}

} // namespace

extern "C" {

/// The pass plugin has put Room in place of the source file's name.
Line *_FortranAioBeginExternalListOutput(int Unit, Line *Room, int) {
  if (Unit != 6 && Unit != 0)
    fail("ferry: error: device code can write only to the standard units; use 'print *'");
  Room->Length = 0;
  Room->IsAfterString = false;
  return Room;
}

bool _FortranAioOutputInteger8(Line &To, int8_t Number) { return printInteger(To, Number); }
bool _FortranAioOutputInteger16(Line &To, int16_t Number) { return printInteger(To, Number); }
bool _FortranAioOutputInteger32(Line &To, int32_t Number) { return printInteger(To, Number); }
bool _FortranAioOutputInteger64(Line &To, int64_t Number) { return printInteger(To, Number); }
bool _FortranAioOutputReal32(Line &To, float Number) { return printReal(To, Number); }
bool _FortranAioOutputReal64(Line &To, double Number) { return printReal(To, Number); }
bool _FortranAioOutputLogical(Line &To, bool Truth) { return To.add(Truth ? "T" : "F", 1, false); }
bool _FortranAioOutputAscii(Line &To, const char *Text, size_t Length) {
  return To.add(Text, Length, true);
}

bool _FortranAioOutputComplex32(Line &To, float Real, float Imaginary) {
  const float Parts[] = {Real, Imaginary};
  return printComplex(To, Parts);
}

bool _FortranAioOutputComplex64(Line &To, double Real, double Imaginary) {
  const double Parts[] = {Real, Imaginary};
  return printComplex(To, Parts);
}

bool _FortranAioOutputDescriptor(Line &To, const Descriptor &Array) {
  for (int64_t Index = 0, Count = Array.size(); Index < Count; ++Index)
    printElement(To, Array, Index);
  return true;
}

int _FortranAioEndIoStatement(Line &To) {
  To.end();
  return 0;
}

[[noreturn]] void _FortranAStopStatement(int Code, bool IsError, bool IsQuiet) {
  Line Message = beginStop(IsError);
  if (Code) {
    Message.put(':');
    Message.add("code", 4, true);
    printInteger(Message, Code);
  }
  if (!IsQuiet)
    Message.end();
  exit(Code);
}

[[noreturn]] void _FortranAStopStatementText(const char *Text, size_t Length, bool IsError,
                                             bool IsQuiet) {
  Line Message = beginStop(IsError);
  Message.put(':');
  Message.add(Text, Length, true);
  if (!IsQuiet)
    Message.end();
  exit(IsError);
}

[[noreturn]] void _FortranAReportFatalUserError(const char *Message, char *, int) { fail(Message); }

} // extern "C"
