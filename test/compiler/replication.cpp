// In Lockstep each thread has its own copy of the team's objects, unless the program could tell.
// RUN: %gpu-ir %s | %plan | FileCheck %s
struct Plain {
  int Value = 3;
};
struct Owning {
  int *Data = new int(3);
};
struct Small {
  int Room = 3, *Data = &Room;
};

// CHECK-LABEL: plan of {{.*}}plain
// CHECK-NEXT: execution: Lockstep, as the team only starts regions
void plain(int *A) {
  Plain Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = Object.Value;
}

// CHECK-LABEL: plan of {{.*}}owning
// CHECK-NEXT: execution: Lockstep, as the team's own code is repeated or guarded
// CHECK: team variable: 8 bytes in shared memory
void owning(int *A) {
  Owning Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = *Object.Data;
}

// CHECK-LABEL: plan of {{.*}}small
// CHECK-NEXT: execution: Lockstep, as the team's own code is repeated or guarded
// CHECK: team variable: 16 bytes in shared memory
void small(int *A) {
  Small Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = *Object.Data;
}
