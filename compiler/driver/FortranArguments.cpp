#include "compiler/driver/FortranArguments.h"

#include "compiler/driver/FortranProtocol.h"
#include "compiler/driver/GpuOptions.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ferry {
namespace {

bool startsWithOneOf(StringRef Option, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef Each) { return Option.starts_with(Each); });
}

bool isOnlyForLink(StringRef Option) {
  return startsWithOneOf(Option, {"-l", "-L", "-Wl,", "-Xlinker", "-Xoffload-linker", "-static-lib",
                                  "-fuse-ld=", "--ld-path=", "-rtlib=", "-T"}) ||
         is_contained({"-shared", "-r", "-s", "-u", "-z", "-e", "-rpath", "-rdynamic", "-pie",
                       "-no-pie", "-nostdlib", "-nodefaultlibs", "-nostartfiles"},
                      Option);
}

/// Clang would refuse some of the others.
bool isAlsoForClang(StringRef Option) {
  return startsWithOneOf(Option, {"-O", "-B", "--sysroot", "--gcc-", "-mcmodel="}) ||
         is_contained({"-v", "-pthread", "-fPIC", "-fpic", "-fPIE", "-fpie", "-ffast-math"},
                      Option);
}

bool isFortran(StringRef Path) {
  return is_contained(
      {".f", ".for", ".fpp", ".ftn", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"},
      sys::path::extension(Path).lower());
}

} // namespace

Expected<Flags> respellFortranOptions(const Flags &Arguments) {
  Flags Respelled;
  for (const std::string &Argument : expandResponseFiles(Arguments)) {
    const auto [Name, Value] = StringRef(Argument).split('=');
    if (Name == "-stdpar" && !Value.empty() && listedWords(Value) != Flags{"gpu"})
      return createStringError(Argument +
                               ": expected -stdpar=gpu, or -stdpar alone; the CPU device is "
                               "-stdpar -fopenmp-targets=x86_64-pc-linux-gnu");
    if (Name == "-stdpar" && !Value.empty())
      Respelled.emplace_back("-mp=gpu");
    if (Name == "-stdpar")
      Respelled.emplace_back(fortran::ConcurrentOption);
    else
      Respelled.push_back(Argument == "-module" ? "-module-dir" : Argument);
  }
  return Respelled;
}

FortranArguments::FortranArguments(const Flags &Arguments) {
  StringRef Language = "none";
  for (size_t Index = 0; Index < Arguments.size(); ++Index) {
    const StringRef Word = Arguments[Index];
    Flags Whole{Word.str()};
    if ((takesSeparateValue(Word) || Word == "-x") && Index + 1 < Arguments.size())
      Whole.push_back(Arguments[++Index]);
    if (Word.starts_with("-x")) {
      Language = Word == "-x" ? StringRef(Arguments[Index]) : Word.drop_front(2);
      if (Language != "none")
        append_range(ForFlang, Whole);
    } else if (!Word.starts_with("-") || Word == "-") {
      if (isFortran(Word) || Language.starts_with("f"))
        Sources.push_back(Word.str());
      ForLink.push_back(Word.str());
    } else if (isOnlyForLink(Word) || Word.starts_with("-o") || Word == "-c") {
      append_range(ForLink, Whole);
    } else if (!Word.ends_with("-no-unused-arguments") && !Word.starts_with("-flto") &&
               Word != "-Xcuda-ptxas") {
      append_range(ForFlang, Whole);
      if (isAlsoForClang(Word)) {
        append_range(ForDevices, Whole);
        append_range(ForLink, Whole);
      }
    }
    if (Word.starts_with("-O"))
      Optimises = Word != "-O0";
    if (is_contained({"-g", "-g0", "-g1", "-g2", "-g3", "-gline-tables-only"}, Word))
      HasDebugInfo = Word != "-g0";
    OnlyFlang |= is_contained({"-E", "-S", "-emit-llvm", "-fsyntax-only", "-###"}, Word);
  }
}

} // namespace ferry
