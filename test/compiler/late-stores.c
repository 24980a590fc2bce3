// In a fast form, a store waits for the loads through other parameters that follow it.
// RUN: ferry-cc -O2 -S -emit-llvm --offload-arch=sm_90 -nogpulib --offload-device-only %s -o - \
// RUN:   | sed -nEe 's/^define.*_([a-zA-Z]+)_l[0-9]+[(].*/\1:/p' \
// RUN:     -e 's/.*load float.*/L/p; s/.*store.* float.*/S/p' \
// RUN:   | xargs | FileCheck %s
#pragma omp begin declare target
void elsewhere(void);
#pragma omp end declare target

// The general form comes first.
// CHECK: apart: S L S L S S
void apart(float *To, const float *From) {
#pragma omp target
  To[0] = 1, To[5] = From[0];
}

// CHECK: sameParameter: S L L S S L L S
void sameParameter(float *To, const float *From, int I) {
#pragma omp target
  To[0] = 1, To[5] = To[I] + From[0];
}

// CHECK: callBetween: S L S S L S
void callBetween(float *To, const float *From) {
#pragma omp target
  To[0] = 1, elsewhere(), To[5] = From[0];
}

// CHECK: isVolatile: S L S S L S
void isVolatile(volatile float *To, const float *From) {
#pragma omp target
  To[0] = 1, To[5] = From[0];
}

// CHECK: ninthStore: S S S S S S S S S L S S S S S S S S S S L S
void ninthStore(float *To, const float *From) {
#pragma omp target
  To[0] = To[2] = To[4] = To[6] = To[8] = To[10] = To[12] = To[14] = To[16] = 1, To[19] = From[0];
}
