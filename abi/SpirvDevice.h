/// \file
/// What the device runtime for SPIR-V tells spirv-link (compiler/spirv/link/Rounds.h) and the
/// plugin. Freestanding, because device code includes it.
#ifndef FERRY_ABI_SPIRVDEVICE_H
#define FERRY_ABI_SPIRVDEVICE_H

#include <stdint.h>

namespace ferry::abi {

inline constexpr uint32_t MaxSpirvThreads = 1024;

/// What a thread waits for. A value from 1 to MaxSpirvThreads is a barrier of so many threads.
enum Wait : uint32_t {
  WaitOneRound = 0,
  WaitForBlock = MaxSpirvThreads + 1,
  WaitForBlockAndVote, ///< The same barrier, reached with a vote of yes.
  WaitForEnd           ///< The thread has left the kernel's code.
};

/// What a round tells a thread.
enum class Verdict : uint32_t { Stay, Go, GoWithVote, End };

/// The word that FaultAddressName leads to (SpirvImage.h).
enum class SpirvFault : uint32_t { None, Trap, Assertion };

} // namespace ferry::abi

#endif // FERRY_ABI_SPIRVDEVICE_H
