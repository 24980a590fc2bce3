/// \file
/// Repeats a driver call that has met the pin of freed memory.
///
/// A call that makes a block, a stream or a module may take new addresses from the system. If the
/// program has just freed pinned memory, it gets those addresses, and fails because they are still
/// registered. The host library's background thread is about to unpin them.
#ifndef FERRY_PLUGINS_CUDA_STALEPINS_H
#define FERRY_PLUGINS_CUDA_STALEPINS_H

#include "plugins/cuda/Driver.h"

#include <chrono>
#include <thread>

namespace ferry::plugins::cuda {

template <typename Function, typename... Types>
CUresult outlastStalePins(Function Callee, Types... Arguments) {
  constexpr int MostPauses = 5000;
  for (int Pauses = 0;; ++Pauses) {
    const CUresult Result = Callee(Arguments...);
    if (Result != CUDA_ERROR_ALREADY_MAPPED || Pauses == MostPauses) [[likely]]
      return Result;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

} // namespace ferry::plugins::cuda

#endif // FERRY_PLUGINS_CUDA_STALEPINS_H
