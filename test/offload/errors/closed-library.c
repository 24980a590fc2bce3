// A mapping that has outlived the library that made it is still named, with its line.
// REQUIRES: cpu, clang22
// BUILD: %cc -shared -fPIC -DLIBRARY %s -o library.so
// BUILD: %cc %s -o %t
// RUN: %stops %t | FileCheck %s
#include <dlfcn.h>

#ifdef LIBRARY
void mapHalf(int *Half) {
  // CHECK: ferry: {{.*}}'Whole' {{.*}} overlaps 'Half[0:4]' {{.*}}closed-library.c:[[#@LINE+1]];
#pragma omp target enter data map(to : Half[0 : 4])
#pragma omp target
  Half[0] = 1;
}
#else
int main(void) {
  int Whole[8] = {0};
#pragma omp target
  Whole[0] = 0;
  void *Library = dlopen("./library.so", RTLD_NOW);
  ((void (*)(int *))dlsym(Library, "mapHalf"))(Whole);
  dlclose(Library);
  if (dlopen("./library.so", RTLD_NOW | RTLD_NOLOAD))
    return 0;
#pragma omp target update to(Whole)
}
#endif
