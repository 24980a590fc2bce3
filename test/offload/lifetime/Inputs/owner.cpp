// A library whose static object keeps data on the device from its constructor to its destructor.
#include <omp.h>
#include <stdlib.h>

#pragma omp declare target
static int Calls = 0;
#pragma omp end declare target

static struct Owner {
  /// Not on the heap, where its alignment would vary between openings. Each alignment takes a slab
  /// of its own from the device's pool, once, and a late one would be counted as a leak.
  int Total = 10;
  int *Report = nullptr;

  Owner() {
    int *Data = &Total;
#pragma omp target enter data map(to : Data[0 : 1])
  }
  ~Owner() {
    int *Data = &Total;
    if (Report) {
#pragma omp target
      *Data *= omp_is_initial_device() ? 0 : 2;
    }
#pragma omp target exit data map(from : Data[0 : 1])
    if (Report)
      *Report = Total;
  }
} Global;

/// After one call, the destructor stores 22 in Report.
extern "C" void addCall(int *Report) {
  int *Data = &Global.Total;
  Global.Report = Report;
#pragma omp target
  *Data += ++Calls;
}
