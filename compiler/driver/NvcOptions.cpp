#include "compiler/driver/NvcOptions.h"

#include "compiler/driver/GpuOptions.h"
#include "compiler/driver/Toolkits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ferry {
namespace {

/// Whatever values follow them are dropped. An empty equivalent is what Clang does from -O2.
constexpr std::pair<StringRef, StringRef> Equivalents[] = {{"-fast", "-O3"},
                                                           {"-Minline", ""},
                                                           {"-Mautoinline", ""},
                                                           {"-Mvect", ""},
                                                           {"-Munroll", ""},
                                                           {"-Mcache_align", ""},
                                                           {"-Mlarge_arrays", ""},
                                                           {"-Msafeptr", ""},
                                                           {"-Mnoinline", "-fno-inline"},
                                                           {"-Mnovect", "-fno-vectorize"},
                                                           {"-Mnounroll", "-fno-unroll-loops"},
                                                           {"-Mfma", "-ffp-contract=fast"},
                                                           {"-Mnofma", "-ffp-contract=off"},
                                                           {"-Kieee", "-fno-fast-math"},
                                                           {"-gopt", "-g"},
                                                           {"-Mpreprocess", "-cpp"},
                                                           {"-Mfree", "-ffree-form"},
                                                           {"-Mfixed", "-ffixed-form"},
                                                           {"-r8", "-fdefault-real-8"},
                                                           {"-i8", "-fdefault-integer-8"}};

/// Others have the same name in both.
constexpr std::pair<StringRef, StringRef> Processors[] = {{"host", "native"},
                                                          {"px", "x86-64"},
                                                          {"zen", "znver1"},
                                                          {"zen2", "znver2"},
                                                          {"zen3", "znver3"},
                                                          {"zen4", "znver4"},
                                                          {"zen5", "znver5"},
                                                          {"skylake", "skylake-avx512"},
                                                          {"icelake", "icelake-server"}};

constexpr StringRef Libraries[] = {"cublas",   "cufft",    "cufftw", "curand", "cusolver",
                                   "cusparse", "cutensor", "nccl",   "nvtx3"};

Expected<Flags> forProcessor(StringRef Value) {
  const Flags Names = listedWords(Value);
  if (Names.size() != 1)
    return createStringError("expected one processor, such as -tp=zen3 or -tp=px");
  const auto *Found = find_if(Processors, [&](auto &Each) { return Each.first == Names.front(); });
  return Flags{"-march=" + (Found == std::end(Processors) ? Names.front() : Found->second.str())};
}

Expected<Flags> forLibraries(StringRef List, std::string Toolkit) {
  const Flags Names = listedWords(List);
  if (Names.empty() || any_of(Names, [](auto &Each) { return !is_contained(Libraries, Each); }))
    return createStringError("name the libraries to link, from " + join(ArrayRef(Libraries), ", "));
  if (Error Err = Toolkit.empty() ? findToolkit("").moveInto(Toolkit) : Error::success())
    return Err;
  const std::string Folder = Toolkit + (sys::fs::exists(Toolkit + "/lib64") ? "/lib64" : "/lib");
  Flags Added{"--start-no-unused-arguments", "-I" + headersOf(Toolkit), "-L" + Folder};
  for (const std::string &Each : Names)
    if (Each != "nvtx3") // It is all headers.
      append_range(Added, Flags{"-l" + Each, "-Xlinker", "-rpath=" + Folder});
  Added.emplace_back("--end-no-unused-arguments");
  return Added;
}

Expected<Flags> respell(StringRef Argument, const std::string &Toolkit) {
  const auto [Name, Value] = Argument.split('=');
  if (Name == "-tp")
    return forProcessor(Value);
  if (Name == "-cudalib" || Name == "-Mcudalib")
    return forLibraries(Value, Toolkit);
  if (Name == "-cuda" || Name == "-Mcuda")
    return createStringError(
        "Ferry compiles no CUDA source; build that with nvcc, and link its objects with -lcudart");
  for (const auto &[Theirs, Ours] : Equivalents)
    if (Name == Theirs)
      return Ours.empty() ? Flags() : Flags{Ours.str()};
  return Flags{Argument.str()};
}

} // namespace

Expected<Flags> respellNvcOptions(const Flags &Arguments, const std::string &Toolkit) {
  Flags Result;
  for (size_t Index = 0; Index < Arguments.size(); ++Index) {
    std::string Argument = Arguments[Index];
    const bool HasNext = Index + 1 < Arguments.size();
    if (takesSeparateValue(Argument) && HasNext) {
      append_range(Result, Flags{Argument, Arguments[++Index]});
      continue;
    }
    if (Argument == "-tp" && HasNext)
      Argument += "=" + Arguments[++Index];
    Expected<Flags> Ours = respell(Argument, Toolkit);
    if (!Ours)
      return createStringError(Argument + ": " + toString(Ours.takeError()));
    append_range(Result, *Ours);
  }
  return Result;
}

} // namespace ferry
