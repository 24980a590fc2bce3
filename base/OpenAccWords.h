/// \file
/// Ferry's messages and advice are written in OpenMP's terms. This puts them into OpenACC's.
#ifndef FERRY_BASE_OPENACCWORDS_H
#define FERRY_BASE_OPENACCWORDS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

#include <string>
#include <utility>

namespace ferry {

/// Construct is empty if Text is about OpenMP, and otherwise a name such as "acc kernels".
inline std::string inTermsOf(llvm::StringRef Construct, std::string Text) {
  if (Construct.empty())
    return Text;
  const std::string Region = ("the '" + Construct + "'").str();
  const std::pair<llvm::StringRef, llvm::StringRef> Phrases[] = {
      {"the target region", Region},
      {"it has the 'present' modifier but is not present", "it must be present but is not"},
      {"'target data map(to: ...)'", "'acc data copyin(...)'"},
      {"'target data'", "'acc data'"},
      {"'target enter data'", "'acc enter data'"},
      {"'target exit data'", "'acc exit data'"},
      {"'target update to'", "'acc update device'"},
      {"'target update from'", "'acc update self'"},
      {"'target teams distribute parallel for'", "'acc parallel loop'"},
      {"'declare target'", "'acc declare'"},
      {"'map(to: ...)'", "'copyin'"},
      {"'map(alloc: ...)'", "'create'"},
      {"map(s, ", "copy(s, "},
      {"with no map type", "in no data clause"},
      {"'num_teams'", "'num_gangs'"},
      {"'thread_limit'", "'vector_length'"},
      {"'nowait' with 'depend'", "'async'"},
      {"'nowait'", "'async'"}};
  for (const auto &[OpenMP, OpenAcc] : Phrases)
    for (size_t At = Text.find(OpenMP); At != std::string::npos;
         At = Text.find(OpenMP, At + OpenAcc.size()))
      Text.replace(At, OpenMP.size(), OpenAcc);
  return Text;
}

/// A profile has the construct after its function's name: "main, acc kernels".
inline constexpr llvm::StringLiteral BeforeConstruct = ", ";

inline llvm::StringRef constructIn(llvm::StringRef Function) {
  const llvm::StringRef Last = Function.rsplit(BeforeConstruct).second;
  return Last.starts_with("acc ") ? Last : "";
}

} // namespace ferry

#endif // FERRY_BASE_OPENACCWORDS_H
