/// \file
/// What the views' texts have in common.
#ifndef FERRY_TRACE_VIEWS_WORDING_H
#define FERRY_TRACE_VIEWS_WORDING_H

#include "libomptarget/trace/Event.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

namespace ferry::trace {

/// As printf would put it.
template <typename... Values> std::string printed(const char *Format, Values... Each) {
  std::string Text;
  llvm::raw_string_ostream(Text) << llvm::format(Format, Each...);
  return Text;
}

/// These give "unknown" for what is.
const char *fileOf(const Site *Where);
const char *functionOf(const Site *Where);
const char *textOf(const Label *Name);
inline uint32_t lineOf(const Site *Where) { return Where ? Where->Line : 0; }

/// "heat.c:17", without the file's folder; else "relax:17" or "omp_target_memcpy"; else nothing.
std::string briefly(const Site *Where);

inline bool isConstruct(Kind What) { return What >= Kind::Region && What <= Kind::Update; }
/// A construct as OpenMP spells it, such as "target enter data"; anything else in a word or two.
const char *nameOf(Kind What);
/// The same, but an OpenACC construct goes by its own name.
std::string nameOf(const Event &Work);
/// " (acc kernels)", or nothing.
std::string constructAt(const Site *Where);

inline uint64_t product(const std::array<uint32_t, 3> &Extents) {
  return uint64_t{Extents[0]} * Extents[1] * Extents[2];
}
/// "8,1,1"
std::string listed(const std::array<uint32_t, 3> &Extents);

} // namespace ferry::trace

#endif // FERRY_TRACE_VIEWS_WORDING_H
