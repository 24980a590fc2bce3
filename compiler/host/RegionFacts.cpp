#include "compiler/host/RegionFacts.h"

#include "abi/MapFlags.h"
#include "compiler/driver/ReportProtocol.h"
#include "compiler/reader/Launches.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace ferry {
namespace {

using abi::RegionTopic;

StringRef treatmentOf(uint64_t Type) {
  if (Type & (MapLiteral | MapPrivate))
    return "implicitly passed by value";
  if ((Type & MapTo) && (Type & MapFrom))
    return "implicitly copied in and out, unless present";
  if (Type & (MapTo | MapFrom))
    return Type & MapTo ? "implicitly copied in, unless present"
                        : "implicitly copied out, unless present";
  return "not copied, and must be present";
}

void reportLaunch(const Launch &Start) {
  const StringRef Kernel = Start.Kernel;
  abi::reportRegion(Kernel, RegionTopic::File, Start.File);
  std::map<StringRef, std::vector<std::string>> Groups;
  for (const LaunchItem &Item : Start.Items) {
    std::string Name = Item.Name.value_or("an item").str();
    if (!(Item.Type & MapImplicit) || Name.empty())
      continue;
    if (Item.Bytes && !(Item.Type & MapLiteral))
      Name += " (" + std::to_string(Item.Bytes) + " bytes)";
    Groups[treatmentOf(Item.Type)].push_back(Name);
  }
  for (const auto &[Treatment, Items] : Groups)
    abi::reportRegion(Kernel, RegionTopic::Copies, (Treatment + ": " + join(Items, ", ")).str());
}

} // namespace

void reportImplicitData(Module &M) {
  if (!abi::reportsRegions())
    return;
  for (Function &F : M)
    for (const Launch &Start : Launch::in(F))
      reportLaunch(Start);
}

} // namespace ferry
