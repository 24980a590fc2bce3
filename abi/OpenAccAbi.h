/// \file
/// What the code that stands for OpenACC's directives asks of the host library.
#ifndef FERRY_ABI_OPENACCABI_H
#define FERRY_ABI_OPENACCABI_H

#include <cstdint>

namespace ferry::abi {

// Site is the directive's name, a zero, and the text of a clang::Location that ends in that name.
// Queue is a value of OpenACC's. The further arguments of `begin` and `move` are Count items, and
// those of `wait` Count queues.
//
// An item is its name, its AccItemFlags, its base, the address of the pointer that holds the base
// or null, that of the struct with either of them or null, and its rank. Each dimension adds four
// longs: the first index, the length, an element's bytes, and whether it lies behind a pointer.
#define FERRY_ACC_CALLS                                                                            \
  extern int __ferry_acc_must_prepare;                                                             \
  void __ferry_acc_construct(const char *Place); /* See compiler/driver/PluginProtocol.h. */       \
  void __ferry_acc_prepare(void);                                                                  \
  void __ferry_acc_defer(const char *Site, int Queue, int MayDefer);                               \
  void *__ferry_acc_begin(const char *Site, int Queue, int Count, ...);                            \
  void __ferry_acc_end(void **Handle);                                                             \
  void __ferry_acc_move(const char *Site, int Action, int Queue, int Count, ...);                  \
  void __ferry_acc_wait(const char *Site, int Device, int Queue, int Count, ...);                  \
  void __ferry_acc_control(const char *Site, int Action, const char *Type, int Number);            \
  void __ferry_acc_read(const char *Site, int Queue, void *To, const void *Host, long Bytes);      \
  int __ferry_acc_holds(const void *Host);                                                         \
  int __ferry_acc_apart(const void *One, const void *Other);                                       \
  void *__ferry_acc_duplicate(const void *Host, long Bytes);                                       \
  void __ferry_acc_discard(void **Duplicate);

/// What the loops of workers ask of a device. The first four are in deviceRTL/Lanes.cpp.
#define FERRY_ACC_LANE_CALLS                                                                       \
  int __ferry_acc_lanes(int Width);                                                                \
  void __ferry_acc_sync(int Width);                                                                \
  void __ferry_acc_pass(int Width, void *Value, unsigned long Bytes, int Flip);                    \
  int __ferry_acc_agree(int Width, int Holds);                                                     \
  int __ferry_acc_thread(void) __asm__("omp_get_thread_num");                                      \
  int __ferry_acc_threads(void) __asm__("omp_get_num_threads");                                    \
  int __ferry_acc_gang(void) __asm__("omp_get_team_num");                                          \
  int __ferry_acc_gangs(void) __asm__("omp_get_num_teams");

enum AccItemFlags : uint16_t {
  AccIn = 1,
  AccOut = 2,
  AccAlwaysIn = 4,
  AccAlwaysOut = 8,
  AccZero = 16,
  AccMustBePresent = 32,
  AccMayBeAbsent = 64, ///< Then nothing happens.
  AccFinal = 128,
  AccPointerOnly = 256,  ///< Of `attach` and `detach`.
  AccOrTarget = 512,     ///< A pointer that is not present stands for what it leads to.
  AccImplicit = 1024,    ///< A part that is present will do.
  AccOnlyNumbers = 2048, ///< As MapOnlyNumbers.
};

enum AccMove : uint8_t { AccEnter, AccExit, AccUpdate, AccRequire };
enum AccControl : uint8_t { AccInit, AccShutDown, AccChoose, AccChooseQueue };

inline constexpr int AccDefaultQueue = -1, AccNoQueue = -2;
/// For a device's number that a directive leaves out.
inline constexpr int AccNoNumber = INT32_MIN;

} // namespace ferry::abi

#endif // FERRY_ABI_OPENACCABI_H
