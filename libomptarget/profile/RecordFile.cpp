#include "libomptarget/profile/RecordFile.h"

#include "base/File.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <chrono>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

namespace ferry::profile {
namespace {

constexpr size_t Step = 64 << 10;
constexpr size_t LargestFile = 16 << 20;
/// With room for what the caller adds before it notices a failure.
constexpr size_t Reserved = LargestFile + (1 << 20);
constexpr size_t LongestText = 4096;
constexpr size_t MostTextBytes = 4 << 20;

constinit std::atomic<RecordFile *> Guarded = nullptr;
struct sigaction ProgramsAction;

/// Memory that no file backs, and that costs nothing until it is touched.
void *mapPrivately(void *Address) {
  return mmap(Address, Reserved, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (Address ? MAP_FIXED : 0), -1, 0);
}

/// Returns an errno value, or 0.
int mapStep(const std::string &Path, char *Base, size_t Offset) {
  if (Offset + Step > LargestFile || !mayGrowFileTo(Offset + Step))
    return EFBIG;
  const int File = open(Path.c_str(), O_RDWR | O_CLOEXEC);
  if (File < 0)
    return errno;
  int Cause = EINTR;
  while (Cause == EINTR)
    Cause = posix_fallocate(File, Offset, Step);
  if (Cause == 0 && mmap(Base + Offset, Step, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, File,
                         Offset) == MAP_FAILED)
    Cause = errno;
  close(File);
  return Cause;
}

} // namespace

llvm::ErrorOr<std::unique_ptr<RecordFile>> RecordFile::create(std::string Path) {
  const int File = open(Path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (File < 0)
    return llvm::errnoAsErrorCode();
  close(File);
  void *Base = mapPrivately(nullptr);
  if (Base == MAP_FAILED)
    return llvm::errnoAsErrorCode();

  std::unique_ptr<RecordFile> Made(new RecordFile(std::move(Path), static_cast<char *>(Base)));
  Made->guardAgainstBusErrors();
  Made->grow();
  if (Made->failure()) {
    std::ignore = truncate(Made->Path.c_str(), 0);
    return Made->failure();
  }
  Made->header() = {.Length = Made->Length};
  return Made;
}

RecordFile::~RecordFile() {
  RecordFile *Self = this;
  Guarded.compare_exchange_strong(Self, nullptr);
  munmap(Base, Reserved);
}

/// Room that was reserved can still be missing when a page is written: on a full copy-on-write file
/// system, or if somebody cuts the file short.
void RecordFile::guardAgainstBusErrors() {
  Guarded = this;
  static std::once_flag Installed;
  std::call_once(Installed, [] {
    struct sigaction Action{};
    Action.sa_sigaction = onBusError;
    Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGBUS, &Action, &ProgramsAction);
  });
}

void RecordFile::onBusError(int Signal, siginfo_t *Info, void *) {
  const bool IsFault = Info->si_code > 0;
  RecordFile *File = Guarded;
  const char *Address = static_cast<const char *>(Info->si_addr);
  if (IsFault && File && Address >= File->Base && Address < File->Base + Reserved &&
      mapPrivately(File->Base) != MAP_FAILED) {
    File->Failure = EIO;
    return;
  }
  // The program's own. A fault comes again by itself.
  sigaction(Signal, &ProgramsAction, nullptr);
  if (!IsFault)
    raise(Signal);
}

void RecordFile::grow() {
  if (const int Cause = mapStep(Path, Base, Mapped))
    Failure = Cause;
  else
    Mapped += Step;
}

void *RecordFile::append(RecordType Type, const void *Content, size_t ContentSize, size_t Size) {
  const RecordHeader Header{Type, static_cast<uint32_t>(Size)};
  char *Place = Base + Length;
  Length += sizeof Header + Size;
  if (Length > Mapped && !Failure)
    grow();
  std::memcpy(Place, &Header, sizeof Header);
  std::memcpy(Place + sizeof Header, Content, ContentSize);
  // A process that is killed here must not leave a length that covers half a record.
  if (!Failure)
    std::atomic_ref(header().Length).store(Length, std::memory_order_release);
  return Place + sizeof Header;
}

Ref RecordFile::text(llvm::StringRef Text) {
  Text = Text.take_front(LongestText);
  if (const Ref Known = Texts.lookup(Text))
    return Known;
  if (Text.empty() || TextBytes > MostTextBytes)
    return 0;
  const size_t Size = llvm::alignTo(Text.size() + 1, sizeof(uint64_t));
  TextBytes += Size;
  return Texts[Text] = refOf(append(RecordType::Text, Text.data(), Text.size(), Size));
}

void RecordFile::seal() {
  const size_t Saved = header().Length;
  if (Saved < sizeof(FileHeader))
    return; // A bus error took the mapping away.
  header().Checksum =
      llvm::xxh3_64bits(llvm::StringRef(Base + sizeof(FileHeader), Saved - sizeof(FileHeader)));
  // On a network file system this also sends the pages. Spare room that stays does no harm.
  std::ignore = truncate(Path.c_str(), Saved);
}

Nanoseconds timeOfDay() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

} // namespace ferry::profile
