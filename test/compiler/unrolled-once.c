// A team's loop that LLVM unrolls is kept from ptxas's unrolling. A loop over the grid is not.
// RUN: %gpu-ir %s -DTEAM | %opt -passes=ferry-device | grep llvm.loop.unroll.followup_all
// RUN: %gpu-ir %s | %opt -passes=ferry-device | not grep llvm.loop.unroll.followup_all
void sum(const float *From, float Sum) {
#ifdef TEAM
#pragma omp target parallel for reduction(+ : Sum)
#else
#pragma omp target teams distribute parallel for reduction(+ : Sum)
#endif
  for (int I = 0; I < 999; ++I)
    Sum += From[I];
}
