// A kernel makes an allocator, in a module that a program without OpenMP opens, as Python would.
// BUILD: %cc -shared -fPIC -DMODULE %s -o %t.so
// BUILD: $FERRY_CLANG %s -o %t
// RUN: %t %t.so | FileCheck %s
// CHECK: aligned=1 host=0
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

#ifdef MODULE
#include <omp.h>

void run(void) {
  int IsAligned = -1, OnHost = -1;
#pragma omp target map(IsAligned, OnHost)
  {
    omp_alloctrait_t Trait = {omp_atk_alignment, 512};
    omp_allocator_handle_t Aligned = omp_init_allocator(omp_default_mem_space, 1, &Trait);
    void *Block = omp_alloc(8, Aligned);
    IsAligned = Block && (uintptr_t)Block % 512 == 0, OnHost = omp_is_initial_device();
    omp_free(Block, Aligned);
    omp_destroy_allocator(Aligned);
  }
  printf("aligned=%d host=%d\n", IsAligned, OnHost);
}
#else
int main(int Count, char **Arguments) {
  void (*Run)(void) = dlsym(dlopen(Arguments[1], RTLD_NOW), "run");
  Run();
}
#endif
