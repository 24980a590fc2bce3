/// \file
/// Goes through a surveyed file, and translates each directive.
#ifndef FERRY_COMPILER_ACC_TRANSLATOR_H
#define FERRY_COMPILER_ACC_TRANSLATOR_H

#include "compiler/acc/Unit.h"

namespace ferry::acc {

/// Overloaded are the names in `routine` directives. Those that Clang could not resolve stand for
/// all their overloads.
Translation translate(Unit &In, std::set<std::string> Overloaded);

} // namespace ferry::acc

#endif // FERRY_COMPILER_ACC_TRANSLATOR_H
