/// \file
/// An open file descriptor.
#ifndef FERRY_BASE_FILE_H
#define FERRY_BASE_FILE_H

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string_view>
#include <sys/resource.h>
#include <unistd.h>
#include <utility>

namespace ferry {

/// Going past `ulimit -f` raises a signal that ends the program, so whoever writes in its process
/// asks first. Sets errno if the answer is no.
inline bool mayGrowFileTo(uint64_t Bytes) {
  rlimit Limit{};
  if (getrlimit(RLIMIT_FSIZE, &Limit) == 0 && Bytes <= Limit.rlim_cur)
    return true;
  errno = EFBIG;
  return false;
}

/// Owns what `open` returned, which may be -1.
class File {
public:
  explicit File(int Number = -1) : Number(Number) {}
  File(File &&Other) noexcept : Number(std::exchange(Other.Number, -1)) {}
  File &operator=(File &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~File() {
    if (isOpen())
      close(Number);
  }

  bool isOpen() const { return Number >= 0; }
  int number() const { return Number; }

  /// On failure, errno says why.
  bool write(std::string_view Bytes) const {
    if (!mayGrowFileTo(std::max<off_t>(lseek(Number, 0, SEEK_CUR), 0) + Bytes.size()))
      return false;
    while (!Bytes.empty()) {
      ssize_t Written = ::write(Number, Bytes.data(), Bytes.size());
      if (Written < 0 && errno != EINTR)
        return false;
      Bytes.remove_prefix(std::max<ssize_t>(Written, 0));
    }
    return true;
  }

  /// Whether all Size bytes were there.
  bool read(void *Into, size_t Size) const {
    for (size_t Done = 0; Done < Size;) {
      ssize_t Count = ::read(Number, static_cast<char *>(Into) + Done, Size - Done);
      if (Count == 0 || (Count < 0 && errno != EINTR))
        return false;
      Done += std::max<ssize_t>(Count, 0);
    }
    return true;
  }

private:
  int Number;
};

} // namespace ferry

#endif // FERRY_BASE_FILE_H
