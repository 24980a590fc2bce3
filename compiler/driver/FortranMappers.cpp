#include "compiler/driver/FortranMappers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace ferry {
namespace {

/// For each mapper, those that it uses.
using Mappers = StringMap<SmallVector<StringRef>>;

/// Takes away those that come to an end.
void keepEndless(Mappers &All) {
  for (size_t Before = 0; std::exchange(Before, All.size()) != All.size();)
    for (const auto &[Name, Used] : make_early_inc_range(All))
      if (none_of(Used, [&](StringRef Each) { return All.contains(Each); }))
        All.erase(Name);
}

StringRef mapperOf(StringRef Line) { return Line.split(" mapper(@").second.split(')').first; }

} // namespace

Error refuseEndlessMappers(StringRef Fir) {
  Mappers All;
  SmallVector<StringRef> Outside;
  for (StringRef Inside; const StringRef Line : split(Fir, '\n')) {
    if (Line.contains("omp.declare_mapper @"))
      Inside = Line.split('@').second.split(' ').first;
    else if (Line.contains("omp.declare_mapper.info "))
      Inside = "";
    else if (Inside.empty())
      Outside.push_back(Line);
    else if (!mapperOf(Line).empty())
      All[Inside].push_back(mapperOf(Line));
  }
  keepEndless(All);

  // An item has the place of its declaration, so the construct's is wanted.
  StringRef Indent;
  bool IsEndless = false, IsInRegion = false;
  for (const StringRef Line : Outside) {
    IsEndless |= All.contains(mapperOf(Line));
    if (IsEndless && !IsInRegion && Line.ltrim().starts_with("omp.target")) {
      IsInRegion = true;
      Indent = Line.take_while(isSpace);
    }
    if (IsInRegion && Line.take_while(isSpace) == Indent && Line.ends_with(")")) {
      const auto [Path, Numbers] = Line.rsplit("loc(\"").second.split("\":");
      return createStringError(
          Path + ":" + Numbers.take_while(isDigit) +
          ": flang cannot map a whole variable whose type has allocatable components and points to "
          "its own kind; name only the components in this construct's 'map', as in map(x%values)");
    }
  }
  return Error::success();
}

} // namespace ferry
