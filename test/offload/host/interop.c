// The interop construct, with the CUDA driver as the foreign runtime. The CPU device has none.
// RUN: %t
#include "check.h"

#include <dlfcn.h>

enum { N = 1 << 20 };

CASE(ObjectsDescribeTheirRuntime) {
  omp_interop_t Object = omp_interop_none;
  int Code = 99;
#pragma omp interop init(target, targetsync : Object)
  CHECK_EQ(omp_get_interop_int(Object, omp_ipr_fr_id, &Code), OnGpu ? omp_ifr_cuda : 0);
  CHECK_EQ(Code, OnGpu ? omp_irc_success : omp_irc_empty);
  CHECK_EQ(!!omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL), OnGpu);
  CHECK(omp_get_interop_rc_desc(Object, Code));
#pragma omp interop destroy(Object)
  CHECK(Object == omp_interop_none);
}

CASE(TheHostHasNoObject) {
  omp_interop_t Object = &Object;
#pragma omp interop init(targetsync : Object) device(omp_get_initial_device())
  CHECK(Object == omp_interop_none);
}

/// Fills device memory through the object's stream, if it has one.
static void fill(omp_interop_t Object, char *OnDevice, char Byte, size_t Size) {
  if (Object == omp_interop_none) {
    omp_target_memset(OnDevice, Byte, Size, 0);
    return;
  }
  void *Driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int (*SetContext)(void *) = dlsym(Driver, "cuCtxSetCurrent");
  int (*Fill)(void *, unsigned char, size_t, void *) = dlsym(Driver, "cuMemsetD8Async");
  CHECK_EQ(SetContext(omp_get_interop_ptr(Object, omp_ipr_device_context, NULL)), 0);
  CHECK_EQ(Fill(OnDevice, Byte, Size, omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL)), 0);
}

CASE(ForeignWorkFallsBetweenRegions) {
  static char Data[N];
  omp_interop_t Object = omp_interop_none;
#pragma omp target data map(from : Data)
  {
#pragma omp target nowait depend(out : Data)
    for (int I = 0; I < N; ++I)
      Data[I] = 1;
#pragma omp interop init(targetsync : Object) depend(inout : Data)
    fill(Object, omp_get_mapped_ptr(Data, 0), 10, N / 2);
#pragma omp interop use(Object) depend(inout : Data) nowait
#pragma omp target teams distribute parallel for nowait depend(inout : Data)
    for (int I = 0; I < N; ++I)
      Data[I] *= 2;
#pragma omp interop use(Object) depend(inout : Data)
    fill(Object, omp_get_mapped_ptr(Data, 0), 30, N / 4);
#pragma omp interop destroy(Object) depend(inout : Data)
  }
  CHECK_EACH(N, Data[I], I < N / 4 ? 30 : I < N / 2 ? 20 : 2);
}
