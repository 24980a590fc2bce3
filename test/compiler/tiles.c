// A loop over a team's arrays takes two iterations at a time, with vector loads where the addresses
// allow them.
// RUN: mkdir -p %t && cd %t
// RUN: ferry-cc -O3 -gpu=cc90,keepptx %s -lm -o even && FileCheck %s <even.sm_90.ptx
// RUN: ferry-cc -O3 -gpu=cc90,keepptx -DSHIFT=1 %s -lm -o odd
// RUN: FileCheck %s --check-prefix=ODD --implicit-check-not=ld.shared.v2 <odd.sm_90.ptx
// REQUIRES: cuda
#include <math.h>
#include <omp.h>

#ifndef SHIFT
#define SHIFT 0
#endif

typedef struct {
  float X, Y, Z, W;
} Point;

// CHECK-DAG: ld.shared.v4.{{[bf]}}32
// CHECK-DAG: ld.shared.v2.{{[bf]}}32
// ODD: ld.shared.v4.{{[bf]}}32
void attract(const Point *Points, Point *Forces, int Teams) {
#pragma omp target teams num_teams(Teams) thread_limit(100) is_device_ptr(Points, Forces)
  {
    Point Tile[100];
    float Charges[101];
#pragma omp parallel
    {
      const int Mine = omp_get_thread_num();
      const Point Own = Tile[Mine] = Points[omp_get_team_num() * 100 + Mine];
      Charges[Mine + SHIFT] = 1 / Own.W;
#pragma omp barrier
      Point Sum = {0};
      for (int I = 0; I < 100; ++I) {
        const float X = Own.X - Tile[I].X, Y = Own.Y - Tile[I].Y, Z = Own.Z - Tile[I].Z;
        const float Pull = Charges[I + SHIFT] * expf(-(X * X + Y * Y + Z * Z) * Tile[I].W);
        Sum = (Point){Sum.X + Pull * X, Sum.Y + Pull * Y, Sum.Z + Pull * Z, Sum.W + Pull};
      }
      Forces[omp_get_team_num() * 100 + Mine] = Sum;
    }
  }
}

int main(void) { return 0; }
