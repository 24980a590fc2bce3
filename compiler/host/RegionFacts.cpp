#include "compiler/host/RegionFacts.h"

#include "abi/MapFlags.h"
#include "compiler/driver/ReportProtocol.h"
#include "compiler/reader/Launches.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <map>

using namespace llvm;

namespace ferry {
namespace {

using abi::RegionTopic;

StringRef treatmentOf(uint64_t Type) {
  if (Type & (MapLiteral | MapPrivate))
    return "implicitly passed by value";
  if (Type & MapFrom && !(Type & MapTo))
    return "not copied while a data construct maps it; otherwise implicitly copied out";
  if (Type & MapFrom)
    return "not copied while a data construct maps it; otherwise implicitly copied in and out";
  if (Type & MapTo)
    return "not copied while a data construct maps it; otherwise implicitly copied in";
  return "not copied, and must be present";
}

std::string describe(const Launch &Start) {
  std::string Lines = abi::regionLine(Start.Kernel, RegionTopic::File, Start.File);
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
    Lines += abi::regionLine(Start.Kernel, RegionTopic::Copies,
                             (Treatment + ": " + join(Items, ", ")).str());
  return Lines;
}

} // namespace

void reportImplicitData(Module &M) {
  std::string Lines;
  for (Function &F : M)
    for (const Launch &Start : Launch::in(F))
      Lines += describe(Start);
  if (Lines.empty())
    return;
  abi::reportLines(Lines);
  GlobalVariable *Kept =
      IRBuilder<>(M.getContext()).CreateGlobalString(Lines, "ferry.regions", 0, &M);
  Kept->setSection(abi::RegionSection);
  appendToUsed(M, {Kept});
}

} // namespace ferry
