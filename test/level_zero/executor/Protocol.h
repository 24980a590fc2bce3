/// \file
/// What the test driver and its executor say to each other.
///
/// The executor is a process of its own. So a kernel reaches only the memory that the driver has
/// allocated, which both map at one address, and a kernel's crash loses the device, not the
/// program.
#ifndef FERRY_TEST_LEVEL_ZERO_EXECUTOR_PROTOCOL_H
#define FERRY_TEST_LEVEL_ZERO_EXECUTOR_PROTOCOL_H

#include "base/File.h"

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <sys/socket.h>
#include <vector>

namespace ferry::test::ze {

/// Device memory is the first half, and host and shared memory the second.
inline constexpr uintptr_t ArenaBegin = 0x2000'0000'0000;
inline constexpr size_t ArenaBytes = size_t{1} << 40;

/// The executor's descriptors: the socket over which connections arrive, and the arena's file.
inline constexpr int ControlFile = 3;
inline constexpr int ArenaFile = 4;

/// The first field of a request. The first field of a reply is an error's text, or empty.
enum class Request : uint8_t {
  Greet,      ///< Is answered once the runtime has started.
  Build,      ///< SPIR-V, a binary or nothing -> the program, its binary
  Release,    ///< program
  FindGlobal, ///< program, name -> address, size
  Measure,    ///< program, kernel -> bytes of local memory, bytes of private memory
  Read,       ///< address, size -> bytes
  Write,      ///< address, bytes
  Launch      ///< program, kernel, Grid, one letter for each argument, arguments... -> its output
};

inline constexpr char PointerParameter = 'p';
inline constexpr char ValueParameter = 'v';

struct Grid {
  std::array<size_t, 3> Items;
  std::array<size_t, 3> GroupSize;
  size_t Prints;
};

using Message = std::vector<std::string>;

template <typename Type> std::string pack(const Type &Value) {
  return {reinterpret_cast<const char *>(&Value), sizeof(Type)}; // NOLINT(*-sizeof-expression)
}

template <typename Type> Type unpack(std::string_view Field) {
  Type Value{};
  Field.copy(reinterpret_cast<char *>(&Value), sizeof(Type)); // NOLINT(*-sizeof-expression)
  return Value;
}

/// The peer may be gone, which must not raise SIGPIPE in the program.
inline bool sendMessage(const File &Socket, const Message &Fields) {
  std::string Bytes = pack(Fields.size());
  for (const std::string &Field : Fields)
    Bytes += pack(Field.size()) + Field;
  for (std::string_view Rest = Bytes; !Rest.empty();) {
    ssize_t Sent = send(Socket.number(), Rest.data(), Rest.size(), MSG_NOSIGNAL);
    if (Sent < 0 && errno != EINTR)
      return false;
    Rest.remove_prefix(std::max<ssize_t>(Sent, 0));
  }
  return true;
}

inline std::optional<Message> receiveMessage(const File &Socket) {
  size_t Size = 0;
  if (!Socket.read(&Size, sizeof Size))
    return std::nullopt;
  Message Fields(Size);
  for (std::string &Field : Fields) {
    if (!Socket.read(&Size, sizeof Size))
      return std::nullopt;
    Field.resize(Size);
    if (!Socket.read(Field.data(), Size))
      return std::nullopt;
  }
  return Fields;
}

/// A message on the control socket, which carries one descriptor.
struct Envelope {
  explicit Envelope(int File = -1) {
    cmsghdr *Rights = CMSG_FIRSTHDR(&Header);
    *Rights = {CMSG_LEN(sizeof File), SOL_SOCKET, SCM_RIGHTS};
    std::memcpy(CMSG_DATA(Rights), &File, sizeof File);
  }
  Envelope(const Envelope &) = delete;

  int file() const { return unpack<int>({Space.data() + CMSG_LEN(0), sizeof(int)}); }

  char Byte = 0;
  iovec Payload{&Byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> Space{};
  msghdr Header{.msg_iov = &Payload,
                .msg_iovlen = 1,
                .msg_control = Space.data(),
                .msg_controllen = Space.size()};
};

} // namespace ferry::test::ze

#endif // FERRY_TEST_LEVEL_ZERO_EXECUTOR_PROTOCOL_H
