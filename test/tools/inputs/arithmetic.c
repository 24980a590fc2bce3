// Each sub-option of -gpu= leaves a mark on this kernel.
void mix(int Count, float *Out, const float *In) {
#pragma omp target teams distribute parallel for map(from : Out[ : Count])                         \
    map(to : In[ : Count + 64])
  for (int I = 0; I < Count; ++I) {
    float Window[64];
#pragma unroll
    for (int J = 0; J < 64; ++J)
      Window[J] = In[I + J];
    float Sum = 0;
    for (int Round = 0; Round < Count; ++Round) {
#pragma unroll
      for (int J = 0; J < 64; ++J)
        Sum = Sum * Window[J] + 1;
    }
    Out[I] = Sum / In[I];
  }
}

int main(void) { return 0; }
