#include "plugins/cpu/Loops.h"

#include "abi/DeviceInterface.h"
#include "deviceRTL/Schedule.h"
#include "plugins/cpu/League.h"
#include "plugins/cpu/Libomp.h"

#include <type_traits>

namespace ferry::plugins::cpu {
namespace {

template <class T>
void beginLoop(void *, int32_t, int32_t Schedule, int32_t *IsLast, T *Lower, T *Upper, T *Stride, T,
               T Chunk) {
  using U = std::make_unsigned_t<T>;
  if (*Upper < *Lower)
    return;
  Schedule &= ~abi::ScheduleModifiers;
  const bool AmongTeams = Schedule == abi::Distribute || Schedule == abi::DistributeChunked;
  const auto [Id, Parties] =
      AmongTeams ? positionInLeague() : Position{libomp().threadNumber(), libomp().threads()};
  const U Base = *Lower, Span = *Upper - Base;
  const Share<U> Mine = Schedule == abi::Static || Schedule == abi::Distribute
                            ? blockShare<U>(Span, Id, Parties)
                            : chunkedShare<U>(Span, Id, Parties, Chunk > 0 ? Chunk : 1);
  *IsLast = Mine.OwnsEnd;
  *Lower = Base + Mine.First;
  *Upper = Base + Mine.Last;
  // Clang's code ends the loop by stepping past its end, and must not step out of the type.
  *Stride = Mine.Chunks == 1 ? Span + 1 - Mine.First : Mine.Stride;
}

void endLoop(void *, int32_t) {}

} // namespace

void *loopFunction(std::string_view Name) {
  if (Name == "__kmpc_for_static_fini")
    return reinterpret_cast<void *>(endLoop);
  if (!Name.starts_with("__kmpc_for_static_init_"))
    return nullptr;
  if (Name.ends_with("u"))
    return Name.ends_with("4u") ? reinterpret_cast<void *>(beginLoop<uint32_t>)
                                : reinterpret_cast<void *>(beginLoop<uint64_t>);
  return Name.ends_with("4") ? reinterpret_cast<void *>(beginLoop<int32_t>)
                             : reinterpret_cast<void *>(beginLoop<int64_t>);
}

} // namespace ferry::plugins::cpu
