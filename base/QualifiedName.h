/// \file
/// The name of a function, from its symbol. Inline, because its users link different versions of
/// LLVM.
#ifndef FERRY_BASE_QUALIFIEDNAME_H
#define FERRY_BASE_QUALIFIEDNAME_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Demangle/Demangle.h"

#include <cstdlib>
#include <memory>

namespace ferry {

/// With its scopes and template arguments, and without its parameters or a compiler's suffix.
inline std::string qualifiedName(llvm::StringRef Symbol) {
  llvm::ItaniumPartialDemangler Reader;
  std::string Bare = Symbol.split('.').first.str();
  if (!Bare.starts_with("_Z") || Reader.partialDemangle(Bare.c_str()) || !Reader.isFunction())
    return Bare;
  const std::unique_ptr<char, decltype(&std::free)> Name(Reader.getFunctionName(nullptr, nullptr),
                                                         std::free);
  return Name.get();
}

} // namespace ferry

#endif // FERRY_BASE_QUALIFIEDNAME_H
