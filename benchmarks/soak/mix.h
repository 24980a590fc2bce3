/// \file
/// A seeded mix of every kind of construct, at varying sizes and addresses.
#ifndef FERRY_SOAK_MIX_H
#define FERRY_SOAK_MIX_H

typedef struct {
  /// Arrays have 16 bytes to 16 KiB, but one in so many has up to 768 KiB, which a GPU stages and
  /// pins.
  int LargeOneIn;
  int HasPassingThreads;
} Mix;

/// Runs at least Count constructs and device routines on the default device, going on where the
/// previous call ended, and returns how many. Ends the program at the first wrong answer. Nothing
/// is mapped, allocated or running on return.
long runMix(long Count, Mix Kind);

#endif // FERRY_SOAK_MIX_H
