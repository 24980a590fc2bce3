/// \file
/// Everything that the pass plugin does to a module, in order. docs/architecture.md follows a
/// kernel through it.
#ifndef FERRY_COMPILER_PIPELINE_STEPS_H
#define FERRY_COMPILER_PIPELINE_STEPS_H

#include "compiler/lower/Kernels.h"

namespace ferry {

/// What a step works on. Library is null outside Stage::Device.
struct Work {
  llvm::Module &M;
  Runtime *Library;
  Promoter Promote;
};

enum class Stage : uint8_t {
  Device,  ///< On code for a GPU, before any other pass.
  Host,    ///< On code for the host and for the CPU device, likewise.
  Late,    ///< On optimised code for NVIDIA GPUs.
  HostLate ///< On optimised code for the host.
};

struct Step {
  llvm::StringRef Name; ///< For `opt -passes=`.
  Stage Runs;
  llvm::Error (*Run)(const Work &);
};

llvm::ArrayRef<Step> allSteps();

} // namespace ferry

#endif // FERRY_COMPILER_PIPELINE_STEPS_H
