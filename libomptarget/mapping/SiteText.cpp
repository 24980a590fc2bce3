#include "libomptarget/mapping/SiteText.h"

#include "base/Files.h"
#include "libomptarget/image/SourceText.h"
#include "libomptarget/support/LoadedObjects.h"
#include "libomptarget/support/Messages.h"
#include "libomptarget/support/Silence.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <mutex>

namespace ferry {
namespace {

/// Never destroyed, since static destructors may offload.
struct Memory {
  static Memory &get() {
    static Memory &Only = *new Memory;
    return Only;
  }

  std::mutex Mutex;
  llvm::StringMap<clang::Location> Texts; ///< Each with a location that points to it.
  llvm::StringSet<> Warned;
};

/// A call instruction, as addr2line wants it.
struct CallInFile {
  std::string Path;
  std::string Offset;
};

std::optional<CallInFile> locate(const void *ReturnAddress) {
  const LoadedObject Found = objectAt(ReturnAddress);
  if (!Found.Record)
    return std::nullopt;
  const uintptr_t Offset = reinterpret_cast<uintptr_t>(ReturnAddress) - 1 - Found.Record->l_addr;
  return CallInFile{Found.IsExecutable ? llvm::sys::fs::getMainExecutable(nullptr, nullptr)
                                       : Found.Record->l_name,
                    "0x" + llvm::utohexstr(Offset, true)};
}

/// What addr2line prints, or nothing.
std::string askAddr2line(const CallInFile &Call) {
  const llvm::ErrorOr<std::string> Program = llvm::sys::findProgramByName("addr2line");
  if (!Program)
    return "";
  std::string Answer;
  llvm::consumeError(withScratchFolder([&](const std::string &Folder) {
    const std::string Output = Folder + "/line";
    llvm::sys::ExecuteAndWait(*Program, {*Program, "-e", Call.Path, Call.Offset}, std::nullopt,
                              {"", Output, ""});
    return readWholeFile(Output).moveInto(Answer);
  }));
  return Answer;
}

bool isFirstWarning(const Site &At, const llvm::Twine &Subject) {
  // Each instance of a template or an inline function has a return address of its own.
  std::string Place = describeLocation(At.Where);
  if (Place.empty())
    Place = llvm::utohexstr(reinterpret_cast<uintptr_t>(At.ReturnAddress));
  Memory &Known = Memory::get();
  const std::scoped_lock Lock(Known.Mutex);
  return Known.Warned.insert((Place + " " + Subject).str()).second;
}

const clang::Location &intern(const char *Text) {
  Memory &Known = Memory::get();
  const std::scoped_lock Lock(Known.Mutex);
  const auto [Entry, IsNew] = Known.Texts.try_emplace(Text);
  if (IsNew)
    Entry->second.Text = Entry->getKeyData();
  return Entry->second;
}

} // namespace

std::string lineOf(const Site &At) {
  if (At.Where)
    return describeLocation(At.Where);
  const std::optional<CallInFile> Call = locate(At.ReturnAddress);
  const std::string Answer = Call ? askAddr2line(*Call) : "";
  const llvm::StringRef Place = llvm::StringRef(Answer).split(" (discriminator").first.trim();
  unsigned Line = 0;
  return llvm::to_integer(Place.rsplit(':').second, Line, 10) && Line > 0 ? Place.str() : "";
}

std::string describe(const Site &At) {
  if (std::string Line = lineOf(At); !Line.empty())
    return Line;
  const std::optional<CallInFile> Call = locate(At.ReturnAddress);
  return Call ? (llvm::sys::path::filename(Call->Path) + "+" + Call->Offset).str() : "";
}

void warnOnceAt(const Site &At, const llvm::Twine &Subject,
                llvm::function_ref<std::string()> Text) {
  sleepIfSilenced();
  if (!isFirstWarning(At, Subject))
    return;
  warn(asPrefix(describe(At)) + asPrefix(placeOf(At.Where).Construct) +
       inTermsAt(At.Where, Text()));
}

const char *lastingCopy(const char *Text) { return Text ? intern(Text).Text : nullptr; }

const clang::Location *lastingCopy(const clang::Location *Where) {
  return Where && Where->Text ? &intern(Where->Text) : nullptr;
}

} // namespace ferry
