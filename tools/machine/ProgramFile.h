/// \file
/// The device code of a linked program, read from its file without running it.
#ifndef FERRY_TOOLS_MACHINE_PROGRAMFILE_H
#define FERRY_TOOLS_MACHINE_PROGRAMFILE_H

#include "libomptarget/runtime/Registry.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ferry {

struct EmbeddedImage {
  llvm::StringRef Triple;
  llvm::StringRef Architecture;
  llvm::StringRef Bytes;
};

/// All that it gives out lasts as long as it does.
class ProgramFile {
public:
  /// Fails for a file that is damaged, is not linked, or has no device code.
  static llvm::Expected<std::unique_ptr<ProgramFile>> read(const std::string &Path);

  llvm::ArrayRef<EmbeddedImage> images() const { return Images; }
  /// What the program would register, but with addresses that only tell its entries apart.
  const LibraryRef &library() const { return Code; }
  /// The shared libraries that it names.
  llvm::ArrayRef<llvm::StringRef> needs() const { return Needs; }

private:
  llvm::Error parse();

  std::unique_ptr<llvm::MemoryBuffer> File;
  std::vector<EmbeddedImage> Images;
  std::vector<llvm::StringRef> Needs;
  std::vector<clang::Entry22> Entries;
  std::vector<clang::DeviceImage> Ranges;
  clang::Descriptor Source{};
  LibraryRef Code;
};

} // namespace ferry

#endif // FERRY_TOOLS_MACHINE_PROGRAMFILE_H
