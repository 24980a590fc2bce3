// The first region may run on a thread that a library's constructor waits for.
// BUILD: %cxx -shared -fPIC %S/Inputs/threaded.cpp -o threaded.so
// BUILD: %cc %s -o %t
// RUN: WAY=team %t
// RUN: WAY=task %t
// RUN: WAY=thread %t
// RUN: WAY=task LIBOMPTARGET_PROFILE=trace.json %t
#include <dlfcn.h>
#include <unistd.h>

int main(void) {
  alarm(100);
  void *Library = dlopen("./threaded.so", RTLD_NOW);
  return !Library || *(int *)dlsym(Library, "RanOnDevice") != 1;
}
