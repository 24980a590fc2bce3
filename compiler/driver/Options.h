/// \file
/// The options that the wrappers take for themselves, and the flags of Clang that they stand for.
#ifndef FERRY_COMPILER_DRIVER_OPTIONS_H
#define FERRY_COMPILER_DRIVER_OPTIONS_H

#include "compiler/driver/Arguments.h"
#include "compiler/driver/Toolchain.h"

#include <map>
#include <set>

namespace ferry {

struct Options {
  Flags Triples;
  Flags Architectures;   ///< NVIDIA's: "sm_90" or "native".
  bool WantsGpu = false; ///< NVIDIA GPUs were asked for, perhaps without an architecture.
  std::string Toolkit;   ///< The folder of the CUDA toolkit, if one was chosen.
  std::string Code;      ///< The value of link::CodeOption, if one was chosen.
  unsigned Jobs = 1;
  std::map<std::string, bool> Switches;          ///< Those of -gpu= that were set or unset.
  std::map<std::string, std::string> Attributes; ///< Those of LinkProtocol.h.
  std::set<std::string> Kept;                    ///< Endings for link::KeepOption.
  bool OpenAcc = false;
  bool Pins = false;
  bool UnifiesMemory = false;
  bool ReportsRegions = false;
  Flags ForPtxas;

  bool asksAboutCode() const { return ReportsRegions || !Kept.empty(); }
  bool namesTarget() const { return !Triples.empty() || !Architectures.empty(); }
};

/// Whether Argument is a flag that only the wrappers know, and that names NVIDIA GPUs.
bool isNvidiaTargetOption(llvm::StringRef Argument);

/// Adds to Chosen what Arguments choose, and returns those that are Clang's. Targets that Arguments
/// name replace those of an earlier call.
llvm::Expected<Flags> takeOptions(llvm::ArrayRef<std::string> Arguments, Options &Chosen);

/// The words of FERRY_FLAGS, split as a shell would split them.
Flags siteFlags();

/// The flags for all of Chosen but its targets.
Flags optionFlags(const Toolchain &Tools, const Options &Chosen, const Request &Build);

} // namespace ferry

#endif // FERRY_COMPILER_DRIVER_OPTIONS_H
