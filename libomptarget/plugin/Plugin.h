/// \file
/// Loads plugins, and turns their statuses into errors.
#ifndef FERRY_PLUGIN_PLUGIN_H
#define FERRY_PLUGIN_PLUGIN_H

#include "ferry/plugin.h"
#include "libomptarget/support/Error.h"

#include "llvm/ADT/StringRef.h"

namespace ferry {

/// The folder that holds the host library, with links resolved.
const std::string &libraryFolder();

/// A checked plugin table. A small value to copy freely; any thread may use it.
class Plugin {
public:
  /// Opens ferry/libferry-<Name>.so beside the host library, for the rest of the process's life.
  /// Name is such as "cuda". ErrorKind::NotFound means that this installation lacks the plugin.
  static llvm::Expected<Plugin> load(llvm::StringRef Name);
  /// As load, from any file.
  static llvm::Expected<Plugin> loadFile(const std::string &Path);
  /// Table outlives the result and its copies.
  static llvm::Expected<Plugin> fromTable(const ferry_plugin &Table);

  llvm::StringRef name() const { return Table->Name; }
  bool operator==(const Plugin &) const = default;

  /// For raw calls: `Driver.check(Driver->findKernel(...))`.
  const ferry_plugin *operator->() const { return Table; }
  const ferry_plugin &table() const { return *Table; }

  /// Converts the status of this thread's latest call, with the plugin's explanation.
  llvm::Error check(ferry_status Status) const {
    if (Status == FERRY_OK) [[likely]]
      return llvm::Error::success();
    return toError(Status);
  }

  /// Opens the driver, starting no device. A machine without such hardware has 0 devices; an error
  /// says why hardware that is there cannot be used.
  llvm::Expected<int32_t> discover() const;
  llvm::Expected<ferry_device_info> describe(int32_t Index) const;
  llvm::Expected<std::string> identify(int32_t Index) const;
  bool sharesHostMemory(int32_t Index) const {
    return Table->sharesHostMemory && Table->sharesHostMemory(Index);
  }
  /// The highest rank is best. ErrorKind::Unsupported says why the device cannot run Image.
  llvm::Expected<int32_t> rateImage(int32_t Index, const void *Image, size_t Size) const;

private:
  explicit Plugin(const ferry_plugin &Table) : Table(&Table) {}
  llvm::Error toError(ferry_status Status) const;

  const ferry_plugin *Table;
};

} // namespace ferry

#endif // FERRY_PLUGIN_PLUGIN_H
