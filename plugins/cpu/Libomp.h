/// \file
/// The functions of libomp that the plugin calls on behalf of an image.
#ifndef FERRY_PLUGINS_CPU_LIBOMP_H
#define FERRY_PLUGINS_CPU_LIBOMP_H

#include "plugins/cpu/Call.h"

#include <link.h>

namespace ferry::plugins::cpu {

struct Libomp {
  link_map *Library;
  void (*forkCall)(void *Location, int32_t Count, AnyFunction Body, ...);
  int32_t (*globalThread)(void *Location);
  void (*pushThreads)(void *Location, int32_t Thread, int32_t Threads);
  void (*barrier)(void *Location, int32_t Thread);
  using Reduce = int32_t (*)(void *Location, int32_t Thread, int32_t Count, size_t Bytes,
                             void *List, AnyFunction Combine, void *Lock);
  using EndReduce = void (*)(void *Location, int32_t Thread, void *Lock);
  Reduce reduce, reduceNowait;
  EndReduce endReduce, endReduceNowait;
  void (*setThreads)(int);
  int (*threadNumber)(), (*threads)(), (*level)(), (*maxThreads)(), (*threadLimit)(), (*maxTeams)(),
      (*teamsThreadLimit)();
};

/// Finds them through Image, from dlopen, unless they are known. False if it does not use libomp.
bool findLibomp(void *Image);
/// Only once that has succeeded.
const Libomp &libomp();

/// A faulted kernel's other threads stay inside libomp, whose shutdown would let them go on.
void keepLibompRunning();

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_LIBOMP_H
