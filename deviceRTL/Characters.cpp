/// \file
/// <ctype.h> in the C locale. glibc's macros read the tables themselves.
#include <stdint.h>

namespace {

/// In the order of glibc's bits.
enum Class : uint8_t {
  Upper,
  Lower,
  Alpha,
  Digit,
  HexDigit,
  Space,
  Print,
  Graph,
  Blank,
  Control,
  Punctuation,
  AlphaNumeric,
  Classes
};

constexpr bool belongs(int Letter, int Kind) {
  auto Within = [&](int First, int Last) { return Letter >= First && Letter <= Last; };
  const bool IsAlpha = Within('A', 'Z') || Within('a', 'z'), IsDigit = Within('0', '9');
  const bool Answers[] = {Within('A', 'Z'),
                          Within('a', 'z'),
                          IsAlpha,
                          IsDigit,
                          IsDigit || Within('A', 'F') || Within('a', 'f'),
                          Letter == ' ' || Within('\t', '\r'),
                          Within(' ', '~'),
                          Within('!', '~'),
                          Letter == ' ' || Letter == '\t',
                          Within(0, 31) || Letter == 127,
                          Within('!', '~') && !IsAlpha && !IsDigit,
                          IsAlpha || IsDigit};
  return Answers[Kind];
}

constexpr int inCase(int Letter, Class Case) {
  return belongs(Letter, Case == Upper ? Lower : Upper) ? Letter ^ ('a' - 'A') : Letter;
}

/// A table has an element for each value of a signed or an unsigned char.
constexpr int Negatives = 128;

template <class T> struct Table {
  constexpr explicit Table(auto ValueFor) {
    for (int Letter = -Negatives; T &Each : Values)
      Each = ValueFor(Letter++);
  }
  T Values[Negatives + 256]{};
};

constexpr Table<uint16_t> ClassTable([](int Letter) {
  uint16_t Bits = 0;
  for (int Kind = 0; Kind < Classes; ++Kind)
    Bits |= belongs(Letter, Kind) << (Kind ^ 8); // The two bytes are swapped.
  return Bits;
});
constexpr Table<int32_t> UpperTable([](int Letter) { return inCase(Letter, Upper); });
constexpr Table<int32_t> LowerTable([](int Letter) { return inCase(Letter, Lower); });

const uint16_t *const ClassOrigin = ClassTable.Values + Negatives;
const int32_t *const UpperOrigin = UpperTable.Values + Negatives;
const int32_t *const LowerOrigin = LowerTable.Values + Negatives;

} // namespace

extern "C" {

const uint16_t *const *__ctype_b_loc() { return &ClassOrigin; }
const int32_t *const *__ctype_toupper_loc() { return &UpperOrigin; }
const int32_t *const *__ctype_tolower_loc() { return &LowerOrigin; }

int isupper(int Letter) { return belongs(Letter, Upper); }
int islower(int Letter) { return belongs(Letter, Lower); }
int isalpha(int Letter) { return belongs(Letter, Alpha); }
int isdigit(int Letter) { return belongs(Letter, Digit); }
int isxdigit(int Letter) { return belongs(Letter, HexDigit); }
int isspace(int Letter) { return belongs(Letter, Space); }
int isprint(int Letter) { return belongs(Letter, Print); }
int isgraph(int Letter) { return belongs(Letter, Graph); }
int isblank(int Letter) { return belongs(Letter, Blank); }
int iscntrl(int Letter) { return belongs(Letter, Control); }
int ispunct(int Letter) { return belongs(Letter, Punctuation); }
int isalnum(int Letter) { return belongs(Letter, AlphaNumeric); }
int toupper(int Letter) { return inCase(Letter, Upper); }
int tolower(int Letter) { return inCase(Letter, Lower); }

} // extern "C"
