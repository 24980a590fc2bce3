// usage: opener LIBRARY ARGUMENT...
// Runs a library's `main` once for each argument, in a program that is not linked with Ferry.
#include <dlfcn.h>
#include <stdio.h>

int main(int Count, char **Arguments) {
  void *Library = dlopen(Arguments[1], RTLD_NOW);
  if (!Library)
    return puts(dlerror()), 1;
  int (*Main)(int, char **) = (int (*)(int, char **))dlsym(Library, "main");
  for (int Index = 2; Index < Count; ++Index)
    if (Main(2, (char *[]){Arguments[0], Arguments[Index], NULL}) != 0)
      return 1;
  return 0;
}
