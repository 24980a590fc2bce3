// The functions of <string.h> in device code agree with the host's, for every pair of some texts.
// REQUIRES: gpu
// RUN: %t
#include "check.h"
#include <stdint.h>

enum { Texts = 9, Room = 24, Results = 14, Copies = 4 };

typedef struct {
  long Numbers[Results];
  char Written[Copies][Room];
} Outcome;

#pragma omp declare target
static const char Text[Texts][Room / 2] = {"",    "a",   "ab",        "aab",      "abab",
                                           "cba", "b a", "\xe9t\xe9", "ab\0after"};

static long sign(int Number) { return (Number > 0) - (Number < 0); }

static long place(const void *Found, const char *Start) {
  return Found ? (const char *)Found - Start : -1;
}

static void tryAll(const char *A, const char *B, size_t Most, Outcome *Out) {
  const long Numbers[Results] = {(long)strlen(A),
                                 (long)strnlen(A, Most),
                                 sign(strcmp(A, B)),
                                 sign(strncmp(A, B, Most)),
                                 sign(memcmp(A, B, Most)),
                                 place(memchr(A, B[0], Most), A),
                                 place(strchr(A, B[0]), A),
                                 place(strchr(A, (unsigned char)B[0]), A),
                                 place(strrchr(A, B[0]), A),
                                 place(strstr(A, B), A),
                                 place(strpbrk(A, B), A),
                                 (long)strspn(A, B),
                                 (long)strcspn(A, B),
                                 strcmp(A, "abab") == 0};
  memcpy(Out->Numbers, Numbers, sizeof Numbers);
  memset(Out->Written, '#', sizeof Out->Written);
  strcpy(Out->Written[0], A);
  strncpy(Out->Written[1], A, Most);
  strcat(strcpy(Out->Written[2], A), B);
  strncat(strcpy(Out->Written[3], A), B, Most);
}
#pragma omp end declare target

CASE(FunctionsAgreeWithTheHost) {
  enum { Limits = 7, Trials = Texts * Texts * Limits };
  static Outcome Got[Trials];
#pragma omp target teams distribute parallel for map(from : Got)
  for (int I = 0; I < Trials; ++I)
    tryAll(Text[I % Texts], Text[I / Texts % Texts], I / Texts / Texts, &Got[I]);

  for (int Trial = 0; Trial < Trials; ++Trial) {
    const char *A = Text[Trial % Texts], *B = Text[Trial / Texts % Texts];
    Outcome Expected;
    tryAll(A, B, Trial / Texts / Texts, &Expected);
    CONTEXT("'%s', '%s' and %d", A, B, Trial / Texts / Texts);
    CHECK_EACH(Results, Got[Trial].Numbers[I], Expected.Numbers[I]);
    CHECK_EACH(Copies, memcmp(Got[Trial].Written[I], Expected.Written[I], Room), 0);
  }
}

CASE(TeamCodeAppendsOnce) {
  char Name[Room] = "a";
  int Lengths[4];
#pragma omp target teams num_teams(1) map(Name, Lengths)
  {
    strcat(Name, Text[2]);
#pragma omp parallel for
    for (int I = 0; I < 4; ++I)
      Lengths[I] = (int)strlen(Name + I);
  }
  CHECK_EACH(4, Lengths[I], 3 - I);
}
