#include "compiler/driver/Inputs.h"

#include "base/Files.h"
#include "compiler/driver/Flags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <sys/mman.h>

using namespace llvm;

namespace ferry {
namespace {

/// Hardening and instrumentation, which a GPU cannot have. On the CPU device it would write over
/// the host's files of counts.
bool isForHostAlone(StringRef Option) {
  static constexpr StringRef Prefixes[] = {"--coverage",
                                           "-coverage",
                                           "-fcf-protection",
                                           "-fcoverage-",
                                           "-fcs-profile-",
                                           "-fpatchable-function-entry",
                                           "-fprofile-",
                                           "-ftest-coverage",
                                           "-pg",
                                           "-finstrument-function",
                                           "-fzero-call-used-regs"};
  return any_of(Prefixes, [&](StringRef Prefix) { return Option.starts_with(Prefix); });
}

/// Clang reads a source once for the host and once for each target, which a pipe cannot serve.
Expected<std::string> keepStandardInput() {
  const auto Source = MemoryBuffer::getSTDIN();
  if (!Source)
    return createFileError("standard input", Source.getError());
  const int Copy = memfd_create("stdin", 0);
  if (Copy < 0)
    return createFileError("standard input", errnoAsErrorCode());
  raw_fd_ostream(Copy, /*shouldClose=*/false) << (*Source)->getBuffer();
  return "/dev/fd/" + std::to_string(Copy);
}

Error refuseConstructs(StringRef Path, StringRef Name, bool OpenAcc) {
  const auto Source = MemoryBuffer::getFile(Path);
  static const Regex Construct("^#pragma omp +((begin +)?declare +)?target", Regex::Newline);
  const StringRef Text = Source ? (*Source)->getBuffer() : "";
  if (!Construct.match(Text) && !(OpenAcc && Text.contains("\n#pragma acc ")))
    return Error::success();
  return createStringError(Name + " has been preprocessed for the host, so its target constructs "
                                  "cannot be compiled for a device; compile the original source");
}

/// Clang's driver would look for a precompiled header beside one that -include names.
bool hasPrecompiledForm(const std::string &Header) {
  return sys::fs::exists(Header + ".pch") || sys::fs::exists(Header + ".gch");
}

bool mayHoldDeviceCode(const Twine &Path) {
  const auto File = MemoryBuffer::getFile(Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  const StringRef Content = File ? (*File)->getBuffer() : "";
  return Content.starts_with("!<thin>") ||
         (Content.starts_with("!<arch>") && Content.contains(".llvm.offloading"));
}

} // namespace

Expected<Flags> adaptArguments(const Flags &Arguments, const Request &Build, bool OpenAcc) {
  Flags Adapted;
  std::string StandardInput;
  bool IsQuiet = false;
  for (size_t Index = 0; Index < Arguments.size(); ++Index) {
    const std::string &Argument = Arguments[Index];
    if (takesSeparateValue(Argument) && Index + 1 < Arguments.size()) {
      const std::string &Value = Arguments[++Index];
      if (Argument == "-include" && hasPrecompiledForm(Value))
        append_range(Adapted, Flags{"-Xclang", Argument, "-Xclang", Value});
      else if (Argument == "-include-pch")
        append_range(Adapted, Flags{"-include", Value});
      else if (Argument != "-Xclang" || Value != "-emit-pch")
        append_range(Adapted, Flags{Argument, Value == "-include-pch" ? "-include" : Value});
    } else if (Argument == "-" && !Build.OnlyPreprocesses) {
      if (Error Err = keepStandardInput().moveInto(StandardInput))
        return Err;
      append_range(Adapted, Flags{StandardInput, "-iquote."});
    } else if (isForHostAlone(Argument)) {
      const Flags ForHost{"-Xarch_host", Argument}; // Clang 19 would call it unused in a link.
      append_range(Adapted, IsQuiet ? ForHost : withoutUnusedWarnings(ForHost));
    } else {
      if (Argument.ends_with("-no-unused-arguments"))
        IsQuiet = Argument.starts_with("--start");
      Adapted.push_back(Argument);
    }
  }
  for (const std::string &Path : Build.Preprocessed)
    if (Error Err = Path == "-" ? refuseConstructs(StandardInput, "standard input", OpenAcc)
                                : refuseConstructs(Path, Path, OpenAcc))
      return Err;
  return Adapted;
}

Error writeHeaderStandIns(const Request &Build) {
  for (const std::string &Header : Build.Headers) {
    SmallString<128> Path(Header);
    if (const std::error_code Code = sys::fs::make_absolute(Path))
      return createFileError(Header, Code);
    if (Error Err = writeWholeFile(Build.Output.empty() ? Header + ".pch" : Build.Output,
                                   ("#include \"" + Path + "\"\n").str()))
      return Err;
  }
  return Error::success();
}

bool mayLinkDeviceArchive(const Request &Build) {
  if (!Build.Links)
    return false;
  Flags Folders = Build.Folders;
  for (const StringRef Folder : split(StringRef(std::getenv("LIBRARY_PATH")), ':'))
    Folders.emplace_back(Folder);
  for (const std::string &Folder : Folders)
    for (StringRef Name : Build.Libraries)
      if (mayHoldDeviceCode(Folder + "/" +
                            (Name.consume_front(":") ? Name.str() : "lib" + Name.str() + ".a")))
        return true;
  return any_of(Build.Inputs,
                [](StringRef Path) { return Path != "-" && mayHoldDeviceCode(Path); });
}

} // namespace ferry
