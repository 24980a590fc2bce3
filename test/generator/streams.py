"""A brief loop with so many teams' worth of iterations that its threads run them in batches."""

from choices import Choices
from source import SLOTS, Source, block, pragma

TEAMS_FOR_BATCHES = 8192


def stream(choose: Choices, source: Source) -> list[str]:
    threads = choose.pick("threads", [1, 2, 3])
    length = threads * TEAMS_FOR_BATCHES + choose.pick("extra", [0, 1, 2, 7, 1001])
    element = choose.pick("element", ["uint32_t", "uint8_t", "uint64_t"])
    counter = choose.pick("counter", ["int", "unsigned", "long"])
    origin, body = choose.pick("body", [
        ("B", ["To[I] = From[I];"]),
        ("A", ["To[I] += 3 * From[I];"]),
        ("B", ["To[I] = From[I] + From[I + 1] + I;"]),
        ("B", ["To[I] ^= From[From[I] & 127];"]),
        ("B", [f"{element} Old = To[I];", "To[I] = From[I];", "From[I] = Old + 1;"]),
        ("A", ["To[I] = I;", "To[I] += From[I];"]),
    ])
    source.before += [f"{element} A[{length + 1}], B[{length + 1}], *To = A, *From = {origin};",
                      f"for (int K = 0; K <= {length}; ++K) A[K] = mix(K), B[K] = mix(-K);"]
    source.after += [f"for (int K = 0; K <= {length}; ++K)",
                     f"  Out[K % {SLOTS}] += mix(A[K] + K) + mix(B[K] * 3 + K);"]
    trips = source.number(choose, "trips", counter, length)
    clauses = choose.sometimes("teams", 4, ["num_teams(5)"])
    return [pragma("target data map(A, B)"),
            pragma("target teams distribute parallel for", f"thread_limit({threads})", *clauses),
            f"for ({counter} I = 0; I < {trips}; ++I)", *block(body)]
