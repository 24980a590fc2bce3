/// \file
/// The plugin table for NVIDIA GPUs.
#include "base/Failure.h"
#include "plugins/cuda/Objects.h"

using namespace ferry;
using namespace ferry::plugins::cuda;

const ferry_plugin *ferry_get_plugin() {
  static const ferry_plugin Table = [] {
    ferry_plugin Made = {.Size = sizeof(ferry_plugin),
                         .Version = FERRY_PLUGIN_VERSION,
                         .Name = "CUDA",
                         .lastError = lastError};
    addDeviceFunctions(Made);
    addModuleFunctions(Made);
    addMemoryFunctions(Made);
    addQueueFunctions(Made);
    addTimerFunctions(Made);
    return Made;
  }();
  return &Table;
}
