/// \file
/// The calls through which libstdc++'s templates throw. GPUs have no exceptions, so each stops the
/// kernel, as an uncaught one would stop a program.
#include "deviceRTL/Context.h"

#define FERRY_THROWS(Function, Type, ...)                                                          \
  [[noreturn]] void __throw_##Function(__VA_ARGS__) {                                              \
    ferry::fail("device code threw std::" #Type ", which a GPU cannot catch");                     \
  }
#define FERRY_THROWS_PLAIN(Type) FERRY_THROWS(Type, Type)
#define FERRY_THROWS_WITH_TEXT(Type) FERRY_THROWS(Type, Type, const char *)

// NOLINTBEGIN(bugprone-std-namespace-modification): this is the library's own part.
namespace std {

FERRY_THROWS_PLAIN(bad_alloc)
FERRY_THROWS_PLAIN(bad_array_new_length)
FERRY_THROWS_PLAIN(bad_function_call)
FERRY_THROWS_WITH_TEXT(domain_error)
FERRY_THROWS_WITH_TEXT(invalid_argument)
FERRY_THROWS_WITH_TEXT(length_error)
FERRY_THROWS_WITH_TEXT(logic_error)
FERRY_THROWS_WITH_TEXT(out_of_range)
FERRY_THROWS_WITH_TEXT(overflow_error)
FERRY_THROWS_WITH_TEXT(runtime_error)
FERRY_THROWS(out_of_range_fmt, out_of_range, const char *, ...)

/// For programs built with _GLIBCXX_ASSERTIONS.
[[noreturn]] void __glibcxx_assert_fail(const char *File, int Line, const char *Function,
                                        const char *Condition) {
  ferry::arch::failAssertion(Condition, File, Line, Function);
}

} // namespace std
// NOLINTEND(bugprone-std-namespace-modification)
