// Injects itself as NVIDIA's profilers do, and prints the ranges that it is told of.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

static int push(const char *Name) { return printf("push %s\n", Name); }
static int pop(void) { return printf("pop\n"); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t GetTable) {
  const NvtxExportTableCallbacks *Callbacks = GetTable(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable Functions;
  unsigned Count;
  if (!Callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &Functions, &Count))
    return 0;
  *Functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *Functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  return 1;
}
