// A program without OpenMP, so that Ferry comes and goes with the library.
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  for (int Round = 0; Round < 2; ++Round) {
    void *Library = dlopen("./library.so", RTLD_NOW);
    if (!Library)
      return puts(dlerror()), 1;
    printf("count %d\n", ((int (*)(void))dlsym(Library, "countCall"))());
    dlclose(Library);
  }
}
