/// \file
/// ferry-fc
#include "compiler/driver/Fortran.h"

#include <cstdio>

namespace {

constexpr char Help[] = R"(usage: ferry-fc [OPTION]... FILE...

Compiles Fortran with flang 22 and -fopenmp, for offload through Ferry. It takes the targets and
options that 'ferry-cc --help' lists, except -acc and those for Intel GPUs, and these:

  -stdpar=gpu                  Offload 'do concurrent' too
  -module FOLDER               The same as -module-dir

Example:
  ferry-fc -O3 -gpu=cc90 -Minfo=accel app.f90 -o app

Every other option is flang's:

)";

} // namespace

int main(int Count, const char **Values) {
  ferry::Flags Arguments(Values + 1, Values + Count);
  if (Arguments == ferry::Flags{"--help"} || Arguments == ferry::Flags{"-h"}) {
    Arguments = {"--help"};
    std::fputs(Help, stdout);
    std::fflush(stdout);
  }
  return ferry::buildFortran(Arguments);
}
