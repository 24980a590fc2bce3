#include "compiler/driver/Fortran.h"

#include "base/Diagnostics.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/Flang.h"
#include "compiler/driver/FortranArguments.h"
#include "compiler/driver/FortranProtocol.h"
#include "compiler/driver/IntelTargets.h"
#include "compiler/driver/Running.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstdlib>

using namespace llvm;

namespace ferry {
namespace {

constexpr char Version[] = "22";

Expected<Toolchain> findTools() {
  if (StringRef(std::getenv("FERRY_CLANG")).trim().empty())
    return findToolchain(Version);
  Expected<Toolchain> Found = findDefaultToolchain();
  if (Found && Found->Version != Version)
    return createStringError(
        "Fortran needs flang 22 and Clang 22; leave FERRY_CLANG unset or set it to 22");
  return Found;
}

Expected<std::string> findFlang(const Toolchain &Tools) {
  if (std::string Beside = Tools.ClangFolder + "/flang-" + Version; sys::fs::can_execute(Beside))
    return Beside;
  return createStringError("there is no flang-22 in " + Tools.ClangFolder +
                           ", beside Clang; install it, on Debian with 'apt install flang-22'");
}

class Builder {
public:
  Builder(const Invocation &Plan, const std::string &Flang, const FortranArguments &Given)
      : Plan(Plan), Flang(Flang), Given(Given) {}

  Expected<int> run(const std::string &Scratch) {
    if (Given.Sources.size() > 1 && !Plan.Build.Output.empty() && Plan.Build.MakesObjects)
      return createStringError(
          "-o names one file, and -c would make several; drop one or the other");
    Flags Link = Given.ForLink, Objects;
    for (const std::string &Source : Given.Sources) {
      const std::string Folder = Scratch + "/" + std::to_string(Objects.size());
      const std::string Own = sys::path::stem(Source).str() + ".o";
      Objects.push_back(!Plan.Build.MakesObjects    ? (Twine(Folder) + "-" + Own).str()
                        : Plan.Build.Output.empty() ? Own
                                                    : Plan.Build.Output);
      if (const std::error_code Code = sys::fs::create_directory(Folder))
        return createFileError(Folder, Code);
      if (Expected<int> Status = compile(Source, Folder, Objects.back()); !Status || *Status)
        return Status;
      *find(Link, Source) = Objects.back();
    }
    Invocation Rest = Plan;
    if (Plan.Build.MakesObjects) {
      if (Given.Sources != Plan.Build.Inputs)
        return createStringError(
            "ferry-fc compiles only Fortran; give the other files to ferry-cc");
      Rest.Arguments = Given.ForDevices;
      tryLinks(Plan.Tools.clang(), Rest, Scratch);
      return 0;
    }
    Rest.Arguments = Link;
    // Clang does not search the folder of flang's runtime. Ferry's library flushes that on a
    // failure.
    if (Plan.Build.Links)
      append_range(Rest.Arguments,
                   Flags{"-L" + runtimeFolder(), "-Wl,-u,_FortranAFlush", "-lflang_rt.runtime",
                         "-lm", "-Wl,--push-state,--as-needed,-latomic,--pop-state"});
    return runClang(Plan.Tools.clang(), Rest, needsEmptyObject(Rest), Scratch);
  }

private:
  std::string runtimeFolder() const {
    SmallString<128> Program;
    if (sys::fs::real_path(Flang, Program))
      Program = Flang;
    return (sys::path::parent_path(Program) + "/../lib/clang/" + Version + "/lib/" + CpuTriple)
        .str();
  }

  Expected<int> compile(const std::string &Source, const std::string &Folder,
                        const std::string &Object) const {
    const std::string Host = Folder + "/host.o", Devices = Folder + "/devices.o";
    Expected<int> Status = compileForHost(Flang, Plan.Tools, Given, Source, Host);
    if (!Status || *Status)
      return Status;
    if (!sys::fs::exists(Folder + fortran::Carrier)) {
      const std::error_code Code = sys::fs::copy_file(Host, Object);
      return Code ? Expected<int>(createFileError(Object, Code)) : 0;
    }

    Invocation Carrier = Plan;
    Carrier.Build.Links = Carrier.Build.Relocates = false;
    Carrier.Arguments = Given.ForDevices;
    append_range(Carrier.Arguments,
                 Flags{"-w", "-g0", "-c", Folder + fortran::Carrier, "-o", Devices});
    setenv(fortran::DeviceSourceVariable, (Folder + fortran::DeviceSource).c_str(),
           /*overwrite=*/1);
    Status = runAndWait(Plan.Tools.clang(), Carrier.clangArguments());
    unsetenv(fortran::DeviceSourceVariable);
    if (!Status || *Status)
      return Status;
    return runAndWait(Plan.Tools.clang(), {"-r", "-nostdlib", Host, Devices, "-o", Object});
  }

  const Invocation &Plan;
  const std::string &Flang;
  const FortranArguments &Given;
};

Expected<int> planAndBuild(const Flags &Typed) {
  Expected<Toolchain> Tools = findTools();
  if (!Tools)
    return Tools.takeError();
  Expected<std::string> Flang = findFlang(*Tools);
  if (!Flang)
    return Flang.takeError();
  Expected<Flags> Arguments = respellFortranOptions(Typed);
  if (!Arguments)
    return Arguments.takeError();
  if (const Request Own = classifyArguments(*Arguments); !Own.HasInput || Own.OpenMPRefused) {
    Options Unused;
    Expected<Flags> Rest = takeOptions(*Arguments, Unused);
    return Rest ? execute(*Flang, *Rest) : Rest.takeError();
  }
  Expected<Invocation> Plan = planInvocation(*Tools, *Arguments);
  if (!Plan)
    return Plan.takeError();
  const FortranArguments Given(Plan->Arguments);
  if (Plan->Chosen.OpenAcc && !Given.Sources.empty())
    return createStringError(
        "flang makes no code for OpenACC's directives, so Ferry has them only in C and C++; "
        "drop -acc, and use OpenMP's target constructs or -stdpar=gpu");
  if (Plan->Chosen.UnifiesMemory && !Given.Sources.empty())
    return createStringError("-gpu=mem:unified is for C and C++; in Fortran, write '!$omp requires "
                             "unified_shared_memory'");
  if (is_contained(Plan->Chosen.Triples, SpirvTriple) && !Given.Sources.empty())
    return createStringError(
        "Fortran does not run on Intel GPUs; choose nvptx64 or x86_64-pc-linux-gnu");
  if (Plan->Build.Links && !Plan->Notice.empty())
    tell(Plan->Notice);
  return withReport(*Plan, [&](const std::string &Scratch) {
    return Given.OnlyFlang ? runFlangAlone(*Flang, Plan->Arguments, Scratch)
                           : Builder(*Plan, *Flang, Given).run(Scratch);
  });
}

} // namespace

int buildFortran(const Flags &Arguments) {
  setenv("PATH", pathWithoutClangLinks().c_str(), /*overwrite=*/1);
  Expected<int> Status = planAndBuild(Arguments);
  return Status ? *Status : exitStatus(Status.takeError());
}

} // namespace ferry
