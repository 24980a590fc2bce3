/// \file
/// A tracer on the loader's tracing layer, as Intel's profilers are. Preloaded into a program that
/// runs with ZE_ENABLE_TRACING_LAYER=1, it writes a line to standard error for each command.
#include <cstdio>
#include <cstdlib>
#include <level_zero/layers/zel_tracing_api.h>
#include <string>

namespace {

void onCopy(ze_command_list_append_memory_copy_params_t *Call, ze_result_t, void *, void **) {
  std::fprintf(stderr, "tracer: copy %zu\n", *Call->psize);
}

void onLaunch(ze_command_list_append_launch_kernel_params_t *Call, ze_result_t, void *, void **) {
  size_t Size = 0;
  zeKernelGetName(*Call->phKernel, &Size, nullptr);
  std::string Name(Size, '\0');
  zeKernelGetName(*Call->phKernel, &Size, Name.data());
  std::fprintf(stderr, "tracer: kernel %s\n", Name.c_str());
}

void onModule(ze_module_create_params_t *Call, ze_result_t, void *, void **) {
  bool IsNative = (*Call->pdesc)->format == ZE_MODULE_FORMAT_NATIVE;
  std::fprintf(stderr, "tracer: module %s\n", IsNative ? "native" : "spirv");
}

void onList(ze_command_list_create_immediate_params_t *Call, ze_result_t, void *, void **) {
  std::fprintf(stderr, "tracer: list on group %u\n", (*Call->paltdesc)->ordinal);
}

[[gnu::constructor]] void start() {
  static int UserData = 0;
  zel_tracer_desc_t Wanted{ZEL_STRUCTURE_TYPE_TRACER_DESC, nullptr, &UserData};
  zel_core_callbacks_t Callbacks{};
  Callbacks.CommandList.pfnAppendMemoryCopyCb = onCopy;
  Callbacks.CommandList.pfnAppendLaunchKernelCb = onLaunch;
  Callbacks.CommandList.pfnCreateImmediateCb = onList;
  Callbacks.Module.pfnCreateCb = onModule;
  zel_tracer_handle_t Tracer = nullptr;
  if (zeInit(ZE_INIT_FLAG_GPU_ONLY) || zelTracerCreate(&Wanted, &Tracer) ||
      zelTracerSetPrologues(Tracer, &Callbacks) || zelTracerSetEnabled(Tracer, true)) {
    std::fputs("tracer: cannot start\n", stderr);
    std::exit(1);
  }
}

} // namespace
