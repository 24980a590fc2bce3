/// \file
/// The library functions that must act differently when device code calls them.
#ifndef FERRY_PLUGINS_CPU_IMPORTS_H
#define FERRY_PLUGINS_CPU_IMPORTS_H

#include <string_view>

namespace ferry::plugins::cpu {

/// What Image, from dlopen, should call in place of the function called Name; null to keep it.
void *replaceImport(std::string_view Name, void *Image);

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_IMPORTS_H
