"""A host loop of regions on present data, whose pointers may or may not be apart and aligned."""

from choices import Choices
from source import SLOTS, Source, block, pragma

ROWS = 60
# Where a pointer may lead. Each place has room for four words a row.
PLACES = ["Out", "Other", "Out + 256", "Other + 257", "Third", "Third + 1"]


def kernel(choose: Choices) -> list[str]:
    """A row is one iteration's own in each place, so only equal places overlap."""
    body = choose.pick("body", [
        ["To[4 * I] += From[4 * I] + Step;"],
        ["To[4 * I] = mix(From[4 * I]);", "To[4 * I + 1] += From[4 * I];"],
        ["for (int K = 0; K < 4; ++K) To[4 * I + K] += From[4 * I + (K + 3) % 4] * Weights.First;"],
        ["uint64_t A = From[4 * I], B = From[4 * I + 1];",
         "To[4 * I + 2] += B;", "To[4 * I + 3] ^= A;"],
        ["To[4 * I] += Table[I % 3] + Weights.Second;"],
    ])
    clause = choose.sometimes("clause", 4, ["firstprivate(Weights)", "map(to : Table)",
                                            "map(always, to : Weights)"])
    return [pragma("target teams distribute parallel for", *clause),
            f"for (int I = 0; I < {ROWS}; ++I)", *block(body)]


def between(choose: Choices) -> list[str]:
    return choose.sometimes("host", 2, [
        "Weights.First += Step;", "Table[Step % 3] *= 3;", "*Result += Step;",
        "{ uint64_t *Old = To; To = From; From = Old; }", "Weights.Second = hidden(Step);"])


def sequence(choose: Choices, source: Source) -> list[str]:
    target = choose.pick("to", PLACES)
    origin = choose.pick("from", [place for place in PLACES
                                  if {place, target} != {"Third", "Third + 1"}])
    source.before += ["uint64_t Other[512], Third[256], Table[3] = {3, 5, 7};",
                      "fill(Other, 512, 1);", "fill(Third, 256, 9);",
                      "struct Pair Weights = {2, 11};",
                      f"uint64_t *To = {target}, *From = {origin};"]
    source.after += ["for (int K = 0; K < 512; ++K) Out[512 + K] = Other[K] + Third[K / 2];"]
    lines = [line for index in range(choose.pick("kernels", [1, 2, 3]))
             for part in (kernel, between) for line in part(choose.within(f"kernel{index}"))]
    steps = source.number(choose, "steps", "int", choose.pick("count", [1, 4]))
    return [pragma(f"target data map(Out[0:{SLOTS}], Other, Third)"),
            f"for (int Step = 0; Step < {steps}; ++Step)", *block(lines)]
