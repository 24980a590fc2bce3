/// \file
/// Output to `stdout` and `stderr`, on NVIDIA GPUs.
#include "abi/ErrorLog.h"
#include "deviceRTL/Atomic.h"
#include "deviceRTL/Context.h"

using namespace ferry;
using Value = abi::FormatReader::Value;

extern "C" {
[[gnu::weak]] abi::ErrorLog *__ferry_error_log;
[[gnu::weak]] void *stdout = reinterpret_cast<void *>(1);
[[gnu::weak]] void *stderr = reinterpret_cast<void *>(2);
}

namespace {

/// Null if the log is full.
abi::ErrorLog::Message *beginMessage(abi::ErrorLog &Log) {
  for (;;) {
    const uint32_t Printed = atomic::load(Log.Printed), Number = atomic::load(Log.Begun);
    if (Number - Printed >= abi::ErrorLog::Capacity)
      return nullptr;
    if (atomic::replace(Log.Begun, Number, Number + 1))
      return &Log.Messages[Number % abi::ErrorLog::Capacity];
  }
}

void fill(abi::ErrorLog::Message &Message, const char *Format, const char *Values) {
  uint32_t Used = 0, Read = 0;
  auto Put = [&](char Byte) {
    if (Used + 1 < sizeof Message.Bytes)
      Message.Bytes[Used++] = Byte;
    return Byte;
  };
  auto PutText = [&](const char *Text) {
    while (Put(*Text))
      ++Text;
  };
  PutText(Format);
  abi::FormatReader Reader(Format);
  for (Value Kind = Reader.next(); Kind != Value::None; Kind = Reader.next()) {
    const uint32_t Bytes = Kind == Value::Int ? 4 : 8;
    Read = (Read + Bytes - 1) / Bytes * Bytes;
    uint64_t Bits = 0;
    __builtin_memcpy(&Bits, Values + Read, Bytes);
    Read += Bytes;
    if (Kind == Value::String)
      PutText(Bits ? reinterpret_cast<const char *>(Bits) : "(null)");
    for (uint32_t Byte = 0; Kind != Value::String && Byte < sizeof Bits; ++Byte)
      Put(static_cast<char>(Bits >> 8 * Byte));
  }
  Message.Bytes[Used] = 0;
}

} // namespace

extern "C" {

/// Values lie as for vprintf.
[[gnu::noinline]] int __ferry_fprintf(void *Stream, const char *Format, void *Values) {
  if (Stream == stdout)
    return vprintf(Format, Values);
  if (Stream != stderr)
    fail("device code wrote to a stream other than its own stdout and stderr");
  abi::ErrorLog::Message *Message = beginMessage(*__ferry_error_log);
  if (!Message) {
    atomic::add(__ferry_error_log->Lost, 1U);
    return -1;
  }
  fill(*Message, Format, static_cast<const char *>(Values));
  arch::fenceSystem();
  atomic::store(Message->IsReady, 1U);
  arch::fenceSystem(); // A trap often follows.
  return 0;
}

int fputs(const char *Text, void *Stream) {
  return __ferry_fprintf(Stream, "%s", static_cast<void *>(&Text));
}

int fputc(int Character, void *Stream) {
  __ferry_fprintf(Stream, "%c", &Character);
  return Character;
}

int putc(int Character, void *Stream) { return fputc(Character, Stream); }
int fflush(void *) { return 0; }

} // extern "C"
