/// \file
/// The programs that the device link runs.
#ifndef FERRY_COMPILER_NVPTX_LINK_PROGRAMS_H
#define FERRY_COMPILER_NVPTX_LINK_PROGRAMS_H

#include "compiler/nvptx/link/LinkCommand.h"

#include "llvm/Support/Error.h"

#include <string>

namespace ferry::link {

/// Runs the nvlink wrapper that Ferry's stands in for, with Inputs in place of Link.Bitcode.
llvm::Error runClangsLinker(const LinkCommand &Link, const Words &Inputs, llvm::StringRef Output);

/// Runs ptxas, with its files in the folder Scratch.
class Assembler {
public:
  Assembler(const LinkCommand &Link, const std::string &Scratch) : Link(Link), Scratch(Scratch) {}

  /// Returns the path of a cubin for the whole program.
  llvm::Expected<std::string> makeProgram(llvm::StringRef Ptx) const;
  /// Returns the path of an object for nvlink.
  llvm::Expected<std::string> makeObject(llvm::StringRef Ptx) const;
  /// Returns what `ptxas -v` says of Ptx, which need be a whole program only if IsComplete.
  llvm::Expected<std::string> measure(llvm::StringRef Ptx, bool IsComplete) const;

private:
  Words wholeProgramOptions() const;
  std::string cubin() const { return Scratch + "/device.cubin"; }
  llvm::Expected<std::string> assemble(llvm::StringRef Ptx, const Words &Extra,
                                       llvm::StringRef Log = "") const;
  llvm::Error explainFailure(llvm::StringRef Ptxas) const;

  const LinkCommand &Link;
  const std::string &Scratch;
  mutable std::string Assembled; ///< The whole program whose cubin lies in Scratch, if it is known.
};

} // namespace ferry::link

#endif // FERRY_COMPILER_NVPTX_LINK_PROGRAMS_H
