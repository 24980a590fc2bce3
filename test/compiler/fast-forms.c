// What a kernel's fast form assumes. Its traits end in Apart, Written, Aligned, Carried and four
// zeros.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o - \
// RUN:   | FileCheck %s

// CHECK-DAG: _loadAfterStore_{{.*}}_traits = {{.*}} i32 6, i32 2, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void loadAfterStore(float *To, const float *From) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 999; ++I) {
    To[I] = 1;
    To[I + 999] = From[I];
  }
}

// CHECK-DAG: _storeLast_{{.*}}_traits = {{.*}} i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void storeLast(float *To, const float *From) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 999; ++I)
    To[I] = From[I] + From[I + 1];
}

// CHECK-DAG: _pairs_{{.*}}_traits = {{.*}} i32 0, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void pairs(float *To, const float *From) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 999; ++I)
    To[I] = From[2 * I] + From[2 * I + 1];
}

struct Line {
  float Slope, Offset;
};

// CHECK-DAG: _smallObject_{{.*}}_traits = {{.*}} i32 0, i32 0, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void smallObject(float *To, struct Line Given) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 999; ++I)
    To[I] = Given.Slope * I + Given.Offset;
}

// CHECK-DAG: _writtenObject_{{.*}}_traits = {{.*}}, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void writtenObject(struct Line Given) {
#pragma omp target
  Given.Slope += Given.Offset;
}

// CHECK-DAG: _largeObject_{{.*}}_traits = {{.*}} i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]
void largeObject(float *To) {
  float Table[41] = {1};
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 999; ++I)
    To[I] = Table[I % 41];
}
