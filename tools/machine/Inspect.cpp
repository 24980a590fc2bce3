/// \file
/// `ferry inspect`.
#include "abi/ImageBundle.h"
#include "abi/SpirvImage.h"
#include "base/ElfView.h"
#include "base/ShellWord.h"
#include "libomptarget/image/SourceText.h"
#include "tools/machine/Commands.h"
#include "tools/machine/Machine.h"
#include "tools/machine/ProgramFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <set>

using llvm::StringRef;

namespace ferry {
namespace {

std::string describeSpirv(StringRef Image) {
  const auto File = ElfView::open(Image.data(), Image.size());
  const auto Records = abi::readSpirvImage(File ? File->contents(abi::SpirvSectionName) : "");
  if (!Records)
    return "SPIR-V that Ferry did not link";
  std::string Form = "SPIR-V";
  for (const abi::SpirvRecord &Each : *Records)
    if (Each.What == abi::SpirvRecord::Native)
      Form.append(" and native code for ").append(Each.Name);
  return Form;
}

std::string describeForm(StringRef Triple, StringRef Image) {
  if (Image.starts_with("BC\xC0\xDE"))
    return "LLVM bitcode";
  if (Triple.starts_with("spir"))
    return describeSpirv(Image);
  if (!Triple.starts_with("nvptx"))
    return "native code";
  if (abi::openBundle(Image))
    return "cubin and PTX";
  return Image.starts_with(ELFMAG) ? "cubin" : "PTX";
}

void printRuntime(const ProgramFile &Program, StringRef Path, llvm::raw_ostream &Out) {
  for (const StringRef Name : Program.needs())
    if (Name.starts_with("libferry.so"))
      Out << "Runtime: Ferry\n";
    else if (Name.starts_with("libomptarget.so"))
      Out << "Runtime: LLVM's " << Name << "; to try Ferry: ferry run -- " << shellWord(Path)
          << '\n';
}

void printImages(const ProgramFile &Program, llvm::raw_ostream &Out) {
  Out << "Images:\n";
  for (const auto &[Number, Image] : llvm::enumerate(Program.images())) {
    Out << "  " << Number << ": " << Image.Triple;
    if (!Image.Architecture.empty() && Image.Architecture != "generic")
      Out << ' ' << Image.Architecture;
    Out << ", " << describeForm(Image.Triple, Image.Bytes) << ", "
        << formatBytes(Image.Bytes.size()) << '\n';
  }
}

/// Every form of image holds its kernels' names as they are.
bool hasKernel(StringRef Image, StringRef Name) {
  for (size_t At = Image.find(Name); At != StringRef::npos; At = Image.find(Name, At + 1))
    if (const StringRef Rest = Image.drop_front(At + Name.size());
        Rest.empty() || !llvm::isDigit(Rest[0]))
      return true;
  return false;
}

void printEntries(const ProgramFile &Program, llvm::raw_ostream &Out) {
  const Library &Code = *Program.library();
  const auto InSourceOrder = [](StringRef A, StringRef B) { return A.compare_numeric(B) < 0; };
  std::set<StringRef, decltype(InSourceOrder)> Kernels, Missing;
  for (const StringRef Name : llvm::make_second_range(Code.Kernels)) {
    auto IsIn = [&](const auto &Image) { return hasKernel(Image.Bytes, Name); };
    (llvm::any_of(Program.images(), IsIn) ? Kernels : Missing).insert(Name);
  }
  Out << "Kernels:" << (Kernels.empty() ? " none\n" : "\n");
  for (const StringRef Name : Kernels)
    Out << "  " << Name << ": " << describeRegion(Name.str().c_str()) << '\n';
  if (!Missing.empty())
    Out << "Regions that no image has code for:\n";
  for (const StringRef Name : Missing)
    Out << "  " << describeRegion(Name.str().c_str()) << '\n';

  std::map<StringRef, size_t> Variables;
  for (const Variable &Each : Code.Variables)
    Variables[Each.Name] = Each.Size;
  if (!Variables.empty())
    Out << "Variables:\n";
  for (const auto &[Name, Size] : Variables)
    Out << "  " << Name << ": " << formatBytes(Size) << '\n';
  if (Code.needsUnifiedMemory())
    Out << "Requires: unified_shared_memory\n";
}

/// "runs image 1 (PTX)", where Part is the piece of an image that a device would load.
std::string describeChoice(const ProgramFile &Program, StringRef Part) {
  for (const auto &[Number, Image] : llvm::enumerate(Program.images())) {
    if (Part.begin() >= Image.Bytes.begin() && Part.end() <= Image.Bytes.end())
      return "runs image " + std::to_string(Number) + " (" + describeForm(Image.Triple, Part) + ")";
  }
  return "runs it";
}

void printProspects(const ProgramFile &Program, llvm::raw_ostream &Out) {
  const Machine Here = Machine::survey(Program.library());
  bool CanRun = false;
  Out << "On this machine:\n";
  for (const auto &[Number, Device] : llvm::enumerate(Here.Devices)) {
    llvm::Expected<StringRef> Image = chooseImage(Device.Driver, Device.Index, *Program.library());
    CanRun |= static_cast<bool>(Image);
    Out << "  device " << Number << ", " << Device.Info.Name << " (" << Device.Info.Architecture
        << "): " << (Image ? describeChoice(Program, *Image) : llvm::toString(Image.takeError()))
        << '\n';
  }
  for (const std::string &Problem : Here.Problems)
    Out << "  " << Problem << '\n';
  if (Here.Devices.empty() && Here.Problems.empty())
    Out << "  " << Here.WhyEmpty << '\n';
  Out << (CanRun ? "It can run on a device here.\n" : "It cannot run on a device here.\n");
}

/// A name without a slash is a file's here, or else a command's.
std::string locate(StringRef Name) {
  if (Name.empty() || Name.contains('/'))
    return Name.str();
  if (llvm::sys::fs::exists(Name))
    return "./" + Name.str();
  const llvm::ErrorOr<std::string> Found = llvm::sys::findProgramByName(Name);
  return Found ? *Found : Name.str();
}

} // namespace

llvm::Error runInspect(CommandArguments Arguments) {
  // As `ferry run` and `ferry warm` take their programs.
  if (!Arguments.empty() && StringRef(Arguments.front()) == "--")
    Arguments.consume_front();
  if (Arguments.empty())
    return makeError("'ferry inspect' needs a program, as in 'ferry inspect ./app'");
  if (Arguments.size() > 1 || Arguments.front()[0] == '-')
    return unexpectedArgument("inspect", Arguments[Arguments.front()[0] == '-' ? 0 : 1]);
  const std::string Path = locate(Arguments.front());
  auto Program = ProgramFile::read(Path);
  if (!Program)
    return withContext(Program.takeError(), "cannot inspect '" + Path + "'");
  printRuntime(**Program, Path, llvm::outs());
  printImages(**Program, llvm::outs());
  printEntries(**Program, llvm::outs());
  printProspects(**Program, llvm::outs());
  return llvm::Error::success();
}

} // namespace ferry
