// libdevice's long functions merge as calls, and are inlined afterwards. Each copy of sin has one
// call of a slow path for large angles, and each form of the kernel one store to Data[9].
// RUN: mkdir -p %t && cd %t && ferry-cc -O2 -gpu=cc90,keepptx %s -lm -o angles
// RUN: grep -c 'trig_reduction_slowpathd,' angles.sm_90.ptx >sines
// RUN: grep -c 'st.global.*+72\]' angles.sm_90.ptx | diff - sines
// RUN: not grep __nv_sin angles.sm_90.ptx
// REQUIRES: cuda
#include <math.h>

int main(int Count, char **Arguments) {
  double *Data = (double *)Arguments;
#pragma omp target
  {
    Data[0] = sin(Count);
    Data[9] = 3 * sin(Count);
  }
}
