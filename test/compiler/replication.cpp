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
// CHECK-NEXT: execution: Lockstep
void plain(int *A) {
  Plain Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = Object.Value;
}

// CHECK-LABEL: plan of {{.*}}owning
// CHECK-NEXT: execution: Forked, as the team's code allocates memory
void owning(int *A) {
  Owning Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = *Object.Data;
}

// CHECK-LABEL: plan of {{.*}}small
// CHECK-NEXT: execution: Forked, as a variable of the team may point to itself
void small(int *A) {
  Small Object;
#pragma omp target teams private(Object)
#pragma omp parallel for
  for (int I = 0; I < 99; ++I)
    A[I] = *Object.Data;
}
