/// \file
/// The library functions that must act differently when device code calls them.
#ifndef FERRY_PLUGINS_CPU_IMPORTS_H
#define FERRY_PLUGINS_CPU_IMPORTS_H

#include <string_view>

namespace ferry::plugins::cpu {

/// What an image should call in place of Original, the function called Name; null to keep it.
void *replaceImport(std::string_view Name, void *Original);

/// libomp allows a league one thread for each processor, so that num_teams and OMP_NUM_TEAMS would
/// depend on the machine. Raises that limit, once, in the libomp that Library (from dlopen) uses,
/// unless the user has set it.
void allowLargeLeagues(void *Library);

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_IMPORTS_H
