// usage: phases [STEPS [NAMES]]
// A program that marks its phases with NVTX, with a pause between the two that offload.
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { Count = 1024 };
static double Data[Count];

static void step(void) {
#pragma omp target teams distribute parallel for map(tofrom : Data)
  for (int I = 0; I < Count; ++I)
    Data[I] += 1;
}

int main(int Arguments, char **Values) {
  const int Steps = Arguments > 1 ? atoi(Values[1]) : 4,
            Names = Arguments > 2 ? atoi(Values[2]) : 0;
  const nvtxRangeId_t Setup = nvtxRangeStartA("set up");
  step();
  nvtxRangeEnd(Setup);
  nvtxRangePushA("pause");
  usleep(200000);
  nvtxRangePop();

  nvtxDomainHandle_t Own = nvtxDomainCreateA("own");
  const nvtxEventAttributes_t Step = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                      .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                      .message.registered = nvtxDomainRegisterStringA(Own, "step")};
  nvtxRangePushA("Solve <1>"); // Left open.
  for (int Round = 0; Round < Steps; ++Round) {
    nvtxDomainRangePushEx(Own, &Step);
    step();
    nvtxDomainRangePop(Own);
  }
#pragma omp target map(to : Data)
  Data[0] = 0;
  for (int Number = 0; Number < Names; ++Number) {
    char Name[32];
    snprintf(Name, sizeof Name, "%d", Number);
    nvtxRangePushA(Name);
    step();
    nvtxRangePop();
  }
  return 0;
}
