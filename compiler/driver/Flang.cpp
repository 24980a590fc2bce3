#include "compiler/driver/Flang.h"

#include "base/Files.h"
#include "compiler/driver/Flags.h"
#include "compiler/driver/FortranConcurrent.h"
#include "compiler/driver/FortranDirectives.h"
#include "compiler/driver/FortranMappers.h"
#include "compiler/driver/FortranProtocol.h"
#include "compiler/driver/Running.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <cstdlib>

using namespace llvm;

namespace ferry {
namespace {

/// Empty if there is no such file.
std::string textOf(const std::string &Path) {
  return expectedToOptional(readWholeFile(Path)).value_or("");
}

struct Outcome {
  bool says(StringRef Text) const { return StringRef(Messages).contains(Text); }

  /// Prints the messages, but for those that flang gives for every file.
  Expected<int> finish() {
    for (const StringRef Line : split(Messages, '\n'))
      if (!Line.empty() && !Line.ends_with("in flang is still incomplete") &&
          !Line.ends_with("to OpenMP is still experimental."))
        errs() << Line << '\n';
    if (says("op using value defined outside the region"))
      errs()
          << "ferry: error: in the text of a target construct, flang cannot use an element of a "
             "named constant, an internal procedure that uses its host's variables, or a common "
             "block that 'map' names whole; at that line, use a variable, pass arguments, or name "
             "the block's variables\n";
    if (says("getForwardSlice")) // In the stack dump of a crash.
      return createStringError(
          "flang cannot compile a target construct whose 'map' names a plain "
          "component with allocatable components, as in map(x%part), and that uses those; "
          "move the clause to a 'target data' around it, or map the whole variable");
    // After some errors, such as a section with a stride, it goes on to make wrong code.
    if (says("error: loc("))
      return 1;
    return Status < 0 ? Expected<int>(createStringError(Problem)) : Status;
  }

  int Status = -1;
  std::string Messages, Problem;
};

Outcome run(const std::string &Program, const Flags &Own, const std::string &Scratch) {
  Flags Arguments{"-fopenmp", "-fopenmp-version=52"};
  append_range(Arguments, Own);
  const std::string Log = Scratch + "/messages";
  Outcome Result;
  Error Err = writeWholeFile(Log, "");
  if (!Err)
    Err = runAndWait(Program, Arguments, {std::nullopt, std::nullopt, Log}).moveInto(Result.Status);
  Result.Problem = toString(std::move(Err));
  Result.Messages = textOf(Log);
  return Result;
}

Flags pluginFlags(const Toolchain &Tools, const FortranArguments &Given) {
  // With any target, flang emits the launches.
  Flags Added{"-Xflang", std::string("-fopenmp-targets=") + CpuTriple,
              "-fpass-plugin=" + Tools.supportFolder() + "/ferry-passes.so", "-Xflang",
              "-save-temps=obj"};
  for (const char *Option :
       {"print-debuginfo", "print-local-scope", "elide-elementsattrs-if-larger=8"})
    append_range(Added, Flags{"-mmlir", std::string("--mlir-") + Option});
  if (!Given.HasDebugInfo)
    Added.emplace_back("-gline-tables-only");
  if (!Given.Optimises)
    Added.emplace_back("-O1");
  return Added;
}

ConcurrentLoops findConcurrentLoops(const std::string &Program, Flags Arguments,
                                    const std::string &Source, StringRef Text,
                                    const std::string &Folder) {
  if (!is_contained(Arguments, fortran::ConcurrentOption) ||
      (!Text.contains_insensitive("concurrent") && !Text.contains_insensitive("include")))
    return {};
  // Only flang's front end takes the option, so the driver is asked for that command.
  append_range(Arguments, Flags{"-fsyntax-only", "-###", Source});
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(
      StringRef(run(Program, Arguments, Folder).Messages).split("\"-fc1\"").second, Saver, Words);
  Flags Command{"-fc1"};
  for (const StringRef Each : Words)
    Command.emplace_back(Each == "-fsyntax-only" ? ConcurrentLoops::TreeOption : Each);
  const std::string Tree = Folder + "/tree";
  // The compilation itself reports what is wrong with the file.
  consumeError(runAndWait(Program, Command, {std::nullopt, Tree, ""}).takeError());
  return ConcurrentLoops::read(textOf(Tree));
}

/// Writes Source to Flat, preprocessed and mended.
Error flatten(const std::string &Program, Flags Arguments, const std::string &Source,
              const std::string &Flat, const ConcurrentLoops &Loops, StringRef WantedMappers) {
  const std::string Folder = sys::path::parent_path(Flat).str();
  append_range(Arguments, Flags{"-E", "-Xflang", "-fpreprocess-include-lines", Source, "-o", Flat});
  if (const Outcome Result = run(Program, Arguments, Folder); Result.Status)
    return createStringError("cannot preprocess " + Source + ": " + Result.Problem +
                             Result.Messages);
  Expected<std::string> Text = readWholeFile(Flat);
  if (Text && !Loops.AreLeft.empty())
    Text = Loops.mend(*Text, WantedMappers);
  if (!Text)
    return Text.takeError();
  return joinErrors(writeWholeFile(Flat, mendDirectives(*Text, WantedMappers)),
                    writeWholeFile(Folder + fortran::WantsFlatSource, ""));
}

} // namespace

Expected<int> compileForHost(const std::string &Program, const Toolchain &Tools,
                             const FortranArguments &Given, const std::string &Source,
                             const std::string &Object) {
  const std::string Folder = sys::path::parent_path(Object).str();
  const std::string Flat = Folder + "/" + sys::path::filename(Source).str();
  const std::string Fir = (Folder + "/" + sys::path::stem(Source) + "-fir.mlir").str();
  setenv(fortran::FirVariable, Fir.c_str(), /*overwrite=*/1);
  if (!Given.Optimises)
    setenv(fortran::UnoptimisedVariable, "1", /*overwrite=*/1);

  const std::string Text = textOf(Source);
  ConcurrentLoops Loops = findConcurrentLoops(Program, Given.ForFlang, Source, Text, Folder);
  Flags Arguments = Given.ForFlang;
  append_range(Arguments, pluginFlags(Tools, Given));
  append_range(Arguments, Flags{"-c", "-o", Object, Source});
  bool MustFlatten = Loops.MayNeedMending || mayDeclareTargetInInterface(Text);
  std::string Mappers;
  for (bool IsStaged = false;;) {
    if (std::exchange(MustFlatten, false)) {
      if (Error Err = flatten(Program, Given.ForFlang, Source, Flat, Loops, Mappers))
        return Err;
      Arguments.pop_back();
      append_range(Arguments, Flags{"-nocpp", "-ffixed-line-length=72", Flat});
    }
    Outcome Result = run(Program, Arguments, Folder);
    const std::string Wanted = textOf(Folder + fortran::WantedMappers);
    if (!IsStaged && Result.says("PRIVATE in TARGET")) {
      // Not for all files, as it makes every scalar a private one without a name.
      Arguments.insert(Arguments.begin(), {"-mmlir", "--enable-delayed-privatization-staging"});
      IsStaged = Loops.MapsScalars = true;
      MustFlatten = Arguments.back() == Flat;
    } else if (Result.says("verification of lowering to FIR failed") &&
               is_contained(Loops.AreLeft, false)) {
      // As for a loop that uses a string.
      Loops.AreLeft.assign(Loops.AreLeft.size(), true);
      MustFlatten = true;
    } else if (std::exchange(Mappers, Wanted) != Wanted ||
               (Arguments.back() != Flat && (Result.says("clause depend in omp.target_") ||
                                             Result.says("this runs on the device") ||
                                             Result.says("at least one of to or from") ||
                                             sys::fs::exists(Folder + fortran::WantsFlatSource)))) {
      MustFlatten = true;
    } else {
      unsetenv(fortran::FirVariable);
      if (Result.Status)
        if (Error Err = refuseEndlessMappers(textOf(Fir)))
          return Err;
      return Result.finish();
    }
  }
}

Expected<int> runFlangAlone(const std::string &Program, const Flags &Arguments,
                            const std::string &Scratch) {
  return run(Program, Arguments, Scratch).finish();
}

} // namespace ferry
