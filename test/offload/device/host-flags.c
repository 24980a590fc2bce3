// A distribution's hardening flags, and instrumentation, are for the host's code alone. The source
// may come through a pipe.
// REQUIRES: O3
// BUILD: cat %s | %cc -D_FORTIFY_SOURCE=2 -fcf-protection -fstack-protector-strong \
// BUILD:   -fzero-call-used-regs=used-gpr -finstrument-functions -x c - -o %t
// RUN: %t
#include "check.h"

CASE(CopyIntoALocal) {
  char In[16] = "abcdefgh", Last = 0;
  const int Size = atRunTime(8);
#pragma omp target map(to : In) map(Last)
  {
    char Local[16];
    memcpy(Local, In, Size);
    Last = Local[7];
  }
  CHECK_EQ(Last, 'h');
}
