/// \file
/// The arithmetic of loop schedules, free of the GPU so that host tests can reach it.
///
/// A loop's iterations are 0 to Span, inclusive; U is unsigned, and Span is below its maximum.
#ifndef FERRY_DEVICERTL_SCHEDULE_H
#define FERRY_DEVICERTL_SCHEDULE_H

#include <stdint.h>

namespace ferry {

/// One party's part of a loop: Chunks pieces, Stride apart, the first from First to Last. A later
/// piece may need cutting at Span. With no piece, First is Span + 1 and Last is Span. Reach is what
/// takes Chunks strides to use up, and needs no division.
template <class U> struct Share {
  U First;
  U Last;
  U Stride;
  U Chunks;
  bool OwnsEnd;
  U Reach = Chunks;
};

template <class U> constexpr Share<U> emptyShare(U Span) { return {Span + 1, Span, 1, 0, false}; }

/// The end of a piece of Chunk iterations that starts at First.
template <class U> constexpr U endOfChunk(U First, U Chunk, U Span) {
  return Span - First < Chunk ? Span : First + (Chunk - 1);
}

/// Deals out pieces of Chunk iterations in turn.
template <class U> constexpr Share<U> chunkedShare(U Span, uint64_t Id, uint64_t Parties, U Chunk) {
  uint64_t First = 0, Stride = 0;
  if (__builtin_mul_overflow(Id, uint64_t{Chunk}, &First) || First > Span)
    return emptyShare(Span);
  U Rest = Span - U(First);
  bool IsVast = __builtin_mul_overflow(Parties, uint64_t{Chunk}, &Stride) || Stride > U(~U{0});
  bool Once = IsVast || Stride > Rest;
  // The commonest grids give a party one piece or two, and need no division.
  U Later = Once ? 0 : Rest - U(Stride) < Stride ? 1 : Rest / U(Stride);
  return {U(First),  endOfChunk(U(First), Chunk, Span), IsVast ? U(~U{0}) : U(Stride),
          Later + 1, Rest - Later * U(Stride) < Chunk,  Rest + 1};
}

/// Gives each party one piece; their lengths differ by at most one.
template <class U> constexpr Share<U> blockShare(U Span, uint64_t Id, uint64_t Parties) {
  if (Id > Span)
    return emptyShare(Span);
  if (Parties > Span)
    return {U(Id), U(Id), 1, 1, Id == Span};
  U Length = (Span + 1) / U(Parties), Longer = (Span + 1) % U(Parties);
  U First = U(Id) * Length + (Id < Longer ? U(Id) : Longer);
  Length += Id < Longer;
  return {First, First + (Length - 1), Length, 1, Id == Parties - 1};
}

/// The iterations in a row that a team takes: all its own if those are few, since neighbours then
/// meet in its cache, and otherwise one for each thread. Both Span and the grid are below 2^31.
constexpr uint32_t stretchOfTeam(uint32_t Span, uint32_t Teams, uint32_t Threads) {
  constexpr uint32_t MostRounds = 16;
  const uint32_t Rounds = Span / (Teams * Threads) + 1;
  return Rounds <= MostRounds ? Rounds * Threads : Threads;
}

/// A thread's single iterations of those.
constexpr Share<uint32_t> shareInStretches(uint32_t Span, uint32_t Team, uint32_t Teams,
                                           uint32_t Thread, uint32_t Threads) {
  const uint32_t Stretch = stretchOfTeam(Span, Teams, Threads);
  const bool IsOnlyOne = Stretch != Threads;
  const uint32_t End = IsOnlyOne ? endOfChunk(Team * Stretch, Stretch, Span) : Span;
  Share<uint32_t> Own = Team * Stretch > Span
                            ? emptyShare(Span)
                            : chunkedShare<uint32_t>(End, Team * Stretch + Thread,
                                                     IsOnlyOne ? Threads : Teams * Threads, 1);
  Own.OwnsEnd &= End == Span;
  return Own;
}

/// The length of a guided schedule's next piece, when Remaining iterations are not yet taken.
constexpr uint64_t guidedChunk(uint64_t Remaining, uint32_t Threads, uint64_t Least) {
  uint64_t Length = Remaining / (2 * uint64_t{Threads});
  return Length < Least ? Least : Length;
}

} // namespace ferry

#endif // FERRY_DEVICERTL_SCHEDULE_H
