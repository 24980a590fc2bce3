// Which atomic additions a block may sum for itself first.
// RUN: %gpu-ir %s | %plan | FileCheck %s
// RUN: %gpu-ir %s | %opt -passes=ferry-read,ferry-kernels | FileCheck %s --check-prefix=IR
// IR-LABEL: define {{.*}}_histogram_
// IR: call void @__ferry_open_tally
// IR: call void @__ferry_flush_i32
// IR: call void @__ferry_add_i32
// IR-LABEL: define {{.*}}_split_
#include <omp.h>

#pragma omp begin declare target
int Global[9], Table[10000];
#pragma omp allocate(Table) allocator(omp_pteam_mem_alloc)
void elsewhere(void);
#pragma omp end declare target

// CHECK-LABEL: plan of {{.*}}_histogram_
// CHECK: tallies: yes
// CHECK: shared memory for variables: 8192 bytes
void histogram(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_split_
// CHECK: tallies: yes
void split(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams
#pragma omp distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_counter_
// CHECK: tallies: yes
// CHECK: shared memory for variables: 8 bytes
void counter(int *Bins, int *A, int **Rows, int N) {
  long Count = 0;
#pragma omp target teams distribute parallel for map(Count)
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    Count -= A[I];
  }
}

// CHECK-LABEL: plan of {{.*}}_large_
// CHECK: tallies: no, as no small array of integers is only added to
void large(int *Bins, int *A, int **Rows, int N) {
  int Large[9000];
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Large[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_floats_
// CHECK: tallies: no, as no small array of integers is only added to
void floats(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++((float *)Bins)[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_read_
// CHECK: tallies: no, as no small array of integers is only added to
void read(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    A[I] = Bins[0];
  }
}

// CHECK-LABEL: plan of {{.*}}_twoTypes_
// CHECK: tallies: no, as no small array of integers is only added to
void twoTypes(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
#pragma omp atomic
    ++((long *)Bins)[I];
  }
}

// CHECK-LABEL: plan of {{.*}}_captured_
// CHECK: tallies: no, as the kernel may communicate
void captured(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic capture
    A[I] = ++Bins[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_ordered_
// CHECK: tallies: no, as the kernel may communicate
void ordered(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic release
    ++Bins[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_polling_
// CHECK: tallies: no, as the kernel may communicate
void polling(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    while (*(volatile int *)A) {
    }
  }
}

// CHECK-LABEL: plan of {{.*}}_calling_
// CHECK: tallies: no, as the kernel may communicate
void calling(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    elsewhere();
  }
}

// CHECK-LABEL: plan of {{.*}}_behindPointers_
// CHECK: tallies: no, as the kernel uses memory that the launch cannot place
void behindPointers(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    Rows[I][0] = 1;
  }
}

// CHECK-LABEL: plan of {{.*}}_global_
// CHECK: tallies: no, as the kernel uses memory that the launch cannot place
void global(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    A[I] = Global[I];
  }
}

// CHECK-LABEL: plan of {{.*}}_perTeam_
// CHECK: tallies: no, as it is not one plain loop
void perTeam(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
  }
}

// CHECK-LABEL: plan of {{.*}}_reducing_
// CHECK: tallies: no, as it is not one plain loop
void reducing(int *Bins, int *A, int **Rows, int N) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    ++Sum;
  }
}

// CHECK-LABEL: plan of {{.*}}_crowded_
// CHECK: tallies: no, as shared memory is taken
void crowded(int *Bins, int *A, int **Rows, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
#pragma omp atomic
    ++Bins[A[I]];
    A[I] = (long)Table;
  }
}
