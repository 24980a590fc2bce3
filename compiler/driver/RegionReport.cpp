#include "compiler/driver/RegionReport.h"

#include "abi/KernelName.h"
#include "compiler/driver/ReportProtocol.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Path.h"

#include <map>

using llvm::StringRef;

namespace ferry {
namespace {

struct Region {
  StringRef File; ///< Empty without line tables.
  unsigned Line = 0;
  StringRef Construct = "target region";
  std::string Function;
  std::map<abi::RegionTopic, std::vector<StringRef>> Facts;
};

void addFact(Region &Into, abi::RegionTopic Topic, StringRef Text) {
  if (Topic == abi::RegionTopic::File)
    Into.File = Text;
  else if (Topic == abi::RegionTopic::Construct)
    Into.Construct = Text;
  else if (!llvm::is_contained(Into.Facts[Topic], Text)) // Each architecture repeats some.
    Into.Facts[Topic].push_back(Text);
}

/// Gives each kernel what is said of the OpenACC construct at its place.
void adoptConstruct(Region &Kernel, const Region &Construct) {
  Kernel.Construct = Construct.Construct;
  Kernel.Facts.erase(abi::RegionTopic::Copies); // The construct tells of them in its own words.
  Kernel.Facts.insert(Construct.Facts.begin(), Construct.Facts.end());
}

std::vector<Region> readRegions(StringRef Lines) {
  std::map<StringRef, Region> ByKernel, ByPlace;
  for (StringRef Line : llvm::split(Lines, '\n')) {
    auto [Key, Rest] = Line.split('\t');
    auto [Code, Text] = Rest.split('\t');
    const std::optional<abi::KernelName> Name = abi::readKernelName(Key);
    const auto [File, Number] = Key.rsplit(':');
    unsigned At = Name ? Name->Line : 0;
    // Such as the kernel that runs constructors.
    if (Code.size() != 1 || (!Name && !llvm::to_integer(Number, At)))
      continue;
    Region &Into = (Name ? ByKernel : ByPlace)[Key];
    Into.Line = At;
    if (Name)
      Into.Function = llvm::demangle(Name->Function);
    else
      Into.File = File;
    addFact(Into, static_cast<abi::RegionTopic>(Code.front()), Text);
  }
  std::vector<Region> Regions;
  llvm::append_range(Regions, llvm::make_second_range(ByKernel));
  for (const Region &Construct : llvm::make_second_range(ByPlace)) {
    bool HasKernel = false;
    for (Region &Each : Regions)
      if (Each.Line == Construct.Line &&
          llvm::sys::path::filename(Each.File) == llvm::sys::path::filename(Construct.File)) {
        adoptConstruct(Each, Construct);
        HasKernel = true;
      }
    if (!HasKernel)
      Regions.push_back(Construct);
  }
  return Regions;
}

} // namespace

std::string formatRegionReport(StringRef Lines) {
  std::vector<Region> Regions = readRegions(Lines);
  llvm::stable_sort(Regions, [](const Region &A, const Region &B) {
    return std::tie(A.File, A.Line) < std::tie(B.File, B.Line);
  });
  std::string Report;
  for (const Region &Each : Regions) {
    std::string Place = Each.File.empty() ? "line " : Each.File.str() + ":";
    Report += ("ferry: " + Place + llvm::Twine(Each.Line) + ": " + Each.Construct +
               (Each.Function.empty() ? "" : " in ") + Each.Function + "\n")
                  .str();
    for (const auto &[Topic, Texts] : Each.Facts)
      for (StringRef Text : Texts)
        Report += ("    " + Text + "\n").str();
  }
  return Report;
}

} // namespace ferry
