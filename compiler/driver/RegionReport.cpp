#include "compiler/driver/RegionReport.h"

#include "abi/KernelName.h"
#include "compiler/driver/ReportProtocol.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <map>

using llvm::StringRef;

namespace ferry {
namespace {

struct Region {
  StringRef File; ///< Empty if the region was compiled by another command.
  unsigned Line = 0;
  std::string Function;
  std::map<abi::RegionTopic, std::vector<StringRef>> Facts;
};

std::vector<Region> readRegions(StringRef Lines) {
  std::map<StringRef, Region> ByKernel;
  for (StringRef Line : llvm::split(Lines, '\n')) {
    auto [Kernel, Rest] = Line.split('\t');
    auto [Code, Text] = Rest.split('\t');
    const std::optional<abi::KernelName> Name = abi::readKernelName(Kernel);
    if (!Name || Code.size() != 1)
      continue;
    Region &Into = ByKernel[Kernel];
    Into.Function = llvm::demangle(Name->Function);
    Into.Line = Name->Line;
    auto Topic = static_cast<abi::RegionTopic>(Code.front());
    if (Topic == abi::RegionTopic::File)
      Into.File = Text;
    else if (!llvm::is_contained(Into.Facts[Topic], Text)) // Each architecture repeats some.
      Into.Facts[Topic].push_back(Text);
  }
  std::vector<Region> Regions;
  llvm::append_range(Regions, llvm::make_second_range(ByKernel));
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
    Report +=
        ("ferry: " + Place + llvm::Twine(Each.Line) + ": target region in " + Each.Function + "\n")
            .str();
    for (const auto &[Topic, Texts] : Each.Facts)
      for (StringRef Text : Texts)
        Report += ("    " + Text + "\n").str();
  }
  return Report;
}

} // namespace ferry
