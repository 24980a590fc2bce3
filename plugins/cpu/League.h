/// \file
/// Teams and their parallel regions. libomp would start a thread for each team, and loses track of
/// teams whose regions have one thread. So the plugin runs teams itself, on a few threads, and
/// libomp sees each team's regions as those of an ordinary program.
#ifndef FERRY_PLUGINS_CPU_LEAGUE_H
#define FERRY_PLUGINS_CPU_LEAGUE_H

#include <cstdint>
#include <string_view>

namespace ferry::plugins::cpu {

struct Position {
  int32_t Team = 0;
  int32_t Teams = 1;
};
/// That of the calling thread.
Position positionInLeague();

/// The stand-in for the function of libomp's that is called Name, or null.
void *leagueFunction(std::string_view Name);

} // namespace ferry::plugins::cpu

#endif // FERRY_PLUGINS_CPU_LEAGUE_H
