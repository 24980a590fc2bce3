// Which programs' kernels wait for their predecessors themselves.
// RUN: ferry-cc -O2 --offload-arch=sm_90 --ferry-code=ptx %s -o %t && grep -q griddepcontrol %t
// RUN: ferry-cc -O2 --offload-arch=sm_80 --ferry-code=ptx %s -o %t && not grep -q griddepcontrol %t
// RUN: ferry-cc -O2 --offload-arch=sm_90 --ferry-code=ptx -DUNORDERED %s -o %t
// RUN: grep -q ld.global.nc %t && not grep -q griddepcontrol %t
int main(int Count, char **Words) {
  int *Value = &Count;
#pragma omp target map(Value[0])
  {
#if defined(UNORDERED) && defined(__NVPTX__)
    *Value = __nvvm_ldg_i(Value);
#endif
    ++*Value;
  }
  return !Words;
}
