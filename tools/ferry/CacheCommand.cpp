#include "tools/ferry/CacheCommand.h"

#include "base/DiskCache.h"
#include "libomptarget/support/Error.h"
#include "libomptarget/support/Settings.h"

#include "llvm/Support/raw_ostream.h"

namespace ferry {
namespace {

void show(const DiskCache &Cache) {
  DiskCache::Survey Found = Cache.survey();
  llvm::outs() << "Folder:  " << Cache.folder().string() << "\nEntries: " << Found.Entries
               << "\nSize:    " << formatBytes(Found.Bytes) << "\nLimit:   "
               << (Cache.limitBytes() ? formatBytes(Cache.limitBytes()) : "0, so it is off")
               << '\n';
  if (!Found.Problem.empty())
    llvm::outs() << "Problem: " << Found.Problem << '\n';
}

llvm::Error clear(const DiskCache &Cache) {
  DiskCache::Survey Before = Cache.survey();
  Cache.clear();
  if (!Before.Problem.empty())
    return makeError("cannot clear the cache: " + Before.Problem);
  llvm::outs() << "Removed " << Before.Entries << (Before.Entries == 1 ? " entry (" : " entries (")
               << formatBytes(Before.Bytes) << ") from " << Cache.folder().string() << '\n';
  return llvm::Error::success();
}

} // namespace

llvm::Error runCache(CommandArguments Arguments) {
  readSetting("FERRY_CACHE_SIZE"); // Warns of a bad value.
  DiskCache Cache = DiskCache::fromEnvironment();
  llvm::StringRef Action = Arguments.empty() ? "show" : Arguments.front();
  Action.consume_front("--");
  if (Arguments.size() > 1 || (Action != "show" && Action != "clear"))
    return makeError("'ferry cache' takes 'show' or 'clear', not '" +
                     llvm::Twine(Arguments.back()) + "'");
  if (Action == "clear")
    return clear(Cache);
  show(Cache);
  return llvm::Error::success();
}

} // namespace ferry
