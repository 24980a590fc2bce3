// Times a launch of many teams. See docs/performance.md.
#include <omp.h>
#include <stdio.h>

int main(void) {
  enum { Teams = 1024, WarmUp = 20, Launches = 1000 };
  static int Visits[Teams];
  double Start = 0;
#pragma omp target data map(Visits)
  for (int Launch = -WarmUp; Launch < Launches; ++Launch) {
    if (Launch == 0)
      Start = omp_get_wtime();
#pragma omp target teams num_teams(Teams)
    Visits[omp_get_team_num()] += !omp_is_initial_device();
  }
  printf("%d teams: %.1f us a launch\n", Teams, (omp_get_wtime() - Start) * 1e6 / Launches);
  for (int Team = 0; Team < Teams; ++Team)
    if (Visits[Team] != WarmUp + Launches)
      return printf("team %d ran %d times on the device\n", Team, Visits[Team]), 1;
  return 0;
}
