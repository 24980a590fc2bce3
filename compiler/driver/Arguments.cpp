#include "compiler/driver/Arguments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/Path.h"

using llvm::is_contained;
using llvm::StringRef;

namespace ferry {

bool takesSeparateValue(StringRef Option) {
  static constexpr StringRef Options[] = {"-o",           "-B",
                                          "-D",           "-U",
                                          "-I",           "-L",
                                          "-T",           "-e",
                                          "-l",           "-u",
                                          "-z",           "-MF",
                                          "-MJ",          "-MQ",
                                          "-MT",          "-idirafter",
                                          "-imacros",     "-include",
                                          "-include-pch", "-iprefix",
                                          "-iquote",      "-isysroot",
                                          "-isystem",     "-mllvm",
                                          "-rpath",       "-resource-dir",
                                          "-target",      "--config",
                                          "--output",     "--param",
                                          "--sysroot",    "--serialize-diagnostics",
                                          "-J",           "-module-dir",
                                          "-mmlir",       "-fintrinsic-modules-path"};
  return is_contained(Options, Option) || (Option.starts_with("-X") && Option.size() > 2);
}

namespace {

bool stopsBeforeFinalLink(StringRef Option) {
  static constexpr StringRef Options[] = {"-c",
                                          "-E",
                                          "-M",
                                          "-MM",
                                          "-S",
                                          "-r",
                                          "-emit-ast",
                                          "-fsyntax-only",
                                          "--analyze",
                                          "--compile",
                                          "--precompile",
                                          "--preprocess",
                                          "--emit-static-lib",
                                          "--offload-device-only"};
  return is_contained(Options, Option);
}

/// Whether Clang or the linker answers Option and exits, whatever else is given.
bool isQuery(StringRef Option) {
  return Option.starts_with("-print-") || Option.starts_with("--print-") ||
         is_contained(
             {"--version", "--help", "-help", "-dumpversion", "-dumpmachine", "-Wl,--version"},
             Option);
}

class Classifier {
public:
  Request run(llvm::ArrayRef<std::string> Arguments) {
    for (size_t I = 0; I < Arguments.size(); ++I) {
      StringRef Argument = Arguments[I];
      StringRef Next = I + 1 < Arguments.size() ? StringRef(Arguments[I + 1]) : "";
      if (Argument == "-x") {
        Language = Next;
        ++I;
      } else if (takesSeparateValue(Argument)) {
        HasLinkerInput |= Argument == "-Xlinker";
        if (Argument == "-o" || Argument == "--output")
          Result.Output = Next;
        if (Argument == "-L" || Argument == "-l")
          noteOption((Argument + Next).str());
        ++I;
      } else if (Argument.starts_with("-") && Argument != "-") {
        noteOption(Argument);
      } else {
        noteInput(Argument);
      }
    }
    Result.HasInput = (Result.HasInput || HasLinkerInput) && !Queries;
    Result.Links = HasLinkerInput && !StopsEarly && !Queries;
    return Result;
  }

private:
  void noteOption(StringRef Option) {
    if (Option == "-fopenmp" || Option.starts_with("-fopenmp=") || Option == "-fno-openmp") {
      Result.OpenMPRefused = Option == "-fno-openmp";
      Result.OpenMP = !Result.OpenMPRefused;
    } else if (Option.consume_front("-fopenmp-targets=") ||
               Option.consume_front("--offload-targets=")) {
      noteTriples(Option);
    } else if (Option.starts_with("--offload-arch=")) {
      Result.NamesTarget = Result.NamesGpu = true;
    } else if (Option.consume_front("-x")) {
      Language = Option;
    } else if (Option.starts_with("-foffload-lto") || Option == "-fno-offload-lto") {
      Result.LtoRefused = Option == "-fno-offload-lto";
    } else if (Option.starts_with("-o") && !Option.starts_with("-obj")) {
      Result.Output = Option.drop_front(2);
    } else if (Option.consume_front("-L")) {
      Result.Folders.emplace_back(Option);
    } else if (Option.consume_front("-l")) {
      HasLinkerInput = true;
      Result.Libraries.emplace_back(Option);
    } else {
      HasLinkerInput |= Option.starts_with("-Wl,");
      Result.Relocates |= Option == "-r";
      StopsEarly |= stopsBeforeFinalLink(Option);
      Result.OnlyPreprocesses |= is_contained({"-E", "-M", "-MM"}, Option);
      Result.OnlyChecks |= is_contained({"-fsyntax-only", "-###"}, Option);
      Result.MakesObjects |= Option == "-c";
      Result.IsStatic |= is_contained({"-static", "--static", "-static-pie"}, Option);
      Result.Sanitizes |= Option.starts_with("-fsanitize=");
      Queries |= isQuery(Option);
    }
  }

  void noteTriples(StringRef Triples) {
    Result.NamesTarget = true;
    for (StringRef Triple : llvm::split(Triples, ','))
      Result.NamesGpu |= Triple.starts_with("nvptx");
  }

  void noteInput(StringRef Path) {
    StringRef Extension = Language == "none" ? llvm::sys::path::extension(Path) : "";
    bool IsHeader =
        Language.ends_with("-header") || is_contained({".h", ".hh", ".hpp", ".hxx"}, Extension);
    Result.HasInput = true;
    Result.Inputs.emplace_back(Path);
    Result.KernelLanguage |=
        is_contained({"cuda", "hip"}, Language) || is_contained({".cu", ".hip"}, Extension);
    HasLinkerInput |= !IsHeader;
    if (IsHeader)
      Result.Headers.emplace_back(Path);
    if (Language.ends_with("cpp-output") || is_contained({".i", ".ii"}, Extension))
      Result.Preprocessed.emplace_back(Path);
  }

  Request Result;
  StringRef Language = "none";
  bool HasLinkerInput = false;
  bool StopsEarly = false;
  bool Queries = false;
};

} // namespace

Flags expandResponseFiles(llvm::ArrayRef<std::string> Arguments) {
  llvm::BumpPtrAllocator Storage;
  llvm::SmallVector<const char *> Expanded;
  for (const std::string &Argument : Arguments)
    Expanded.push_back(Argument.c_str());
  llvm::consumeError(llvm::cl::ExpansionContext(Storage, llvm::cl::TokenizeGNUCommandLine)
                         .expandResponseFiles(Expanded));
  return {Expanded.begin(), Expanded.end()};
}

Request classifyArguments(llvm::ArrayRef<std::string> Arguments) {
  return Classifier().run(expandResponseFiles(Arguments));
}

} // namespace ferry
