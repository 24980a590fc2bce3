// For GCC: a task that takes its time.
#include <unistd.h>

void setLater(int *Value) {
#pragma omp task depend(out : Value[0])
  {
    usleep(200000);
    *Value = 7;
  }
}
