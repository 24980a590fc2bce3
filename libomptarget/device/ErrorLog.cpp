#include "libomptarget/device/ErrorLog.h"

#include "libomptarget/device/Device.h"
#include "libomptarget/support/Messages.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <utility>

namespace ferry {
namespace {

using Value = abi::FormatReader::Value;

/// Piece is text, and at its end one conversion.
void printPiece(const std::string &Piece, Value Kind, const char *Stored) {
  uint64_t Bits = 0;
  std::memcpy(&Bits, Stored, sizeof Bits);
  if (Kind == Value::String)
    std::fprintf(stderr, Piece.c_str(), Stored);
  else if (Kind == Value::Double)
    std::fprintf(stderr, Piece.c_str(), std::bit_cast<double>(Bits));
  else if (!Piece.ends_with('n')) // That would write to a device's address.
    std::fprintf(stderr, Piece.c_str(), Bits);
}

void printMessage(const abi::ErrorLog::Message &Message) {
  // A message that was cut short finds zeros in place of its last values.
  std::string Bytes(Message.Bytes, sizeof Message.Bytes);
  Bytes.append(sizeof(uint64_t) + 1, '\0');
  abi::FormatReader Reader(Bytes.c_str());
  std::string Piece;
  for (size_t At = std::strlen(Bytes.c_str()) + 1; *Reader.Next;) {
    const char *From = Reader.Next, *Stored = &Bytes[std::min(At, sizeof Message.Bytes)];
    const Value Kind = Reader.next();
    Piece.append(From, Reader.Next);
    At += Kind == Value::String ? std::strlen(Stored) + 1 : sizeof(uint64_t);
    if (Kind == Value::Int && Piece.ends_with('*')) {
      int Width = 0;
      std::memcpy(&Width, Stored, sizeof Width);
      Piece.replace(Piece.size() - 1, 1, std::to_string(Width));
    } else if (Kind == Value::None) {
      std::fprintf(stderr, Piece.c_str(), 0);
    } else {
      printPiece(std::exchange(Piece, ""), Kind, Stored);
    }
  }
}

} // namespace

llvm::Expected<abi::ErrorLog *> ErrorLog::open(Device &Owner) {
  if (abi::ErrorLog *Known = Log)
    return Known;
  llvm::Expected<void *> Memory = Owner.allocateTracked(FERRY_MEMORY_PINNED, sizeof(abi::ErrorLog));
  if (!Memory)
    return withContext(Memory.takeError(), "cannot allocate the buffer for stderr in device code");
  return Log = new (*Memory) abi::ErrorLog{};
}

void ErrorLog::printAll() {
  const std::scoped_lock Lock(Mutex);
  abi::ErrorLog &All = *Log;
  for (uint32_t Number = All.Printed;; std::atomic_ref(All.Printed).store(++Number)) {
    abi::ErrorLog::Message &Next = All.Messages[Number % abi::ErrorLog::Capacity];
    if (!std::atomic_ref(Next.IsReady).load())
      break;
    flockfile(stderr);
    printMessage(Next);
    funlockfile(stderr);
    Next = {};
  }
  if (const uint32_t Lost = std::atomic_ref(All.Lost).load();
      std::exchange(LossesReported, Lost) != Lost)
    warnOnce("device code wrote more than " + llvm::Twine(abi::ErrorLog::Capacity) +
             " messages to stderr at once, and the rest are lost; write fewer, or use stdout");
}

} // namespace ferry
