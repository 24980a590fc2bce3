// Interop objects, in a program that calls the driver itself.
// BUILD: ferry-cc %flags --offload-arch=sm_90 %s %root/test/fake-cuda/libcuda.so.1 -o %t
#include <omp.h>
#include <stdio.h>
#include <string.h>

int cuInit(unsigned Flags);
int cuDevicePrimaryCtxRetain(void **Context, int Device);
int cuCtxGetCurrent(void **Context);
int cuCtxSetCurrent(void *Context);
int cuMemsetD8Async(void *Address, unsigned char Byte, size_t Size, void *Stream);

// The first GPU has no image, so device 0 is CUDA's second.
// RUN: FAKE_CUDA_DEVICES=sm_80,sm_90 %t describe | FileCheck %s --check-prefix=ALL
// ALL: 0 (null): (null): there is no such property
// ALL-NEXT: -1 fr_id: omp_interop_fr_t: 1
// ALL-NEXT: -2 fr_name: const char *: cuda
// ALL-NEXT: -3 vendor: int: 11
// ALL-NEXT: -4 vendor_name: const char *: nvidia
// ALL-NEXT: -5 device_num: int: 0
// ALL-NEXT: -6 platform: (null): the property has no value
// ALL-NEXT: -7 device: int: 1
// ALL-NEXT: -8 device_context: CUcontext: 0x
// ALL-NEXT: -9 targetsync: cudaStream_t: 0x
// ALL-NEXT: -10 (null): (null): there is no such property
static void describe(void) {
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
  for (int Id = omp_get_num_interop_properties(Object); Id >= omp_ipr_first - 1; --Id) {
    int Code;
    long Number = omp_get_interop_int(Object, Id, &Code);
    printf("%d %s: %s: ", Id, omp_get_interop_name(Object, Id),
           omp_get_interop_type_desc(Object, Id));
    if (Code == omp_irc_success)
      printf("%ld\n", Number);
    else if (Code == omp_irc_type_str)
      puts(omp_get_interop_str(Object, Id, NULL));
    else if (Code == omp_irc_type_ptr)
      printf("%p\n", omp_get_interop_ptr(Object, Id, NULL));
    else
      puts(omp_get_interop_rc_desc(Object, Code));
  }
#pragma omp interop destroy(Object)
}

static void *startCuda(int Gpu) {
  void *Context = NULL;
  cuInit(0), cuDevicePrimaryCtxRetain(&Context, Gpu), cuCtxSetCurrent(Context);
  return Context;
}

// A fake stream does nothing until it is waited for.
// RUN: export FAKE_CUDA_DEVICES=sm_90,sm_90; %t cuda-first | FileCheck %s --check-prefix=ORDER; \
// RUN:   %t openmp-first | FileCheck %s --check-prefix=ORDER
// ORDER: fffuuuuu
// ORDER-NEXT: gggggguu
// ORDER-NEXT: hggggguu
// ORDER-NEXT: one context
static void interleave(int CudaFirst) {
  char Text[9] = "........";
  void *Context = CudaFirst ? startCuda(1) : NULL, *Current = NULL;
#pragma omp target enter data map(to : Text) device(1)
  Context = CudaFirst ? Context : startCuda(1);
  memset(Text, 'u', 8);
#pragma omp target update to(Text) device(1) nowait depend(out : Text)

  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object) device(1) depend(inout : Text)
  void *Stream = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  void *Shared = omp_get_interop_ptr(Object, omp_ipr_device_context, NULL);
  for (int Round = 1; Round <= 2; ++Round) {
    cuMemsetD8Async(omp_get_mapped_ptr(Text, 1), 'e' + Round, 3 * Round, Stream);
#pragma omp interop use(Object) depend(inout : Text) nowait
#pragma omp target update from(Text) device(1) depend(inout : Text)
    puts(Text);
  }
  cuMemsetD8Async(omp_get_mapped_ptr(Text, 1), 'h', 1, Stream);
#pragma omp interop destroy(Object)
#pragma omp target exit data map(from : Text) device(1)
  puts(Text);

#pragma omp target device(0)
  ;
  cuCtxGetCurrent(&Current);
  puts(Current == Context && Shared == Context ? "one context" : "contexts differ");
}

// RUN: FAKE_CUDA_FAIL=cuStreamSynchronize:1:700 %stops %t describe \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: ferry: {{.*}}interop stream failed on device 0
int main(int Count, char **Arguments) {
  if (!strcmp(Arguments[1], "describe"))
    describe();
  else
    interleave(!strcmp(Arguments[1], "cuda-first"));
}
