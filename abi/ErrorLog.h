/// \file
/// Standard error for NVIDIA GPUs, whose driver prints only to standard output. Device code puts
/// each message's format and values in pinned memory, and the host prints it after its next wait.
#ifndef FERRY_ABI_ERRORLOG_H
#define FERRY_ABI_ERRORLOG_H

#include <stdint.h>

namespace ferry::abi {

struct ErrorLog {
  static constexpr uint32_t Capacity = 2048;

  struct Message {
    uint32_t IsReady;
    /// The format, then each value: a string with its terminator, or else eight bytes. What does
    /// not fit is left out, and the last byte is always 0.
    char Bytes[508];
  };

  uint32_t Begun;   ///< Counts the messages, of which the latest Capacity have a place.
  uint32_t Printed; ///< Written by the host.
  uint32_t Lost;    ///< Counts those that found no place.
  Message Messages[Capacity];
};

/// A global with the log's address, which only images that may write to it have.
inline constexpr char ErrorLogName[] = "__ferry_error_log";

/// Steps through a format of printf's.
class FormatReader {
public:
  enum class Value : uint8_t { None, Int, Long, Double, String };

  explicit constexpr FormatReader(const char *Format) : Next(Format) {}

  /// Moves past the next `*` or conversion that takes a value, or to the end.
  constexpr Value next() {
    for (; *Next; ++Next) {
      if (*Next == '%' || !IsInConversion) {
        IsInConversion = !IsInConversion && *Next == '%';
        IsLong = false;
      } else if (const Value Kind = takenBy(*Next); Kind != Value::None) {
        IsInConversion = *Next++ == '*';
        return Kind;
      } else {
        IsLong |= isOneOf(*Next, "ljzt");
      }
    }
    return Value::None;
  }

  const char *Next;

private:
  static constexpr bool isOneOf(char Letter, const char *Letters) {
    while (*Letters && *Letters != Letter)
      ++Letters;
    return *Letters;
  }

  constexpr Value takenBy(char Letter) const {
    if (isOneOf(Letter, "*cdiouxXpn"))
      return IsLong || isOneOf(Letter, "pn") ? Value::Long : Value::Int;
    return Letter == 's'                 ? Value::String
           : isOneOf(Letter, "aAeEfFgG") ? Value::Double
                                         : Value::None;
  }

  bool IsInConversion = false;
  bool IsLong = false;
};

} // namespace ferry::abi

#endif // FERRY_ABI_ERRORLOG_H
