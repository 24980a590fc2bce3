"""A parallel region of several phases, in each of which threads read what others have written."""

from choices import Choices
from clauses import tuning
from source import Source, block, pragma


def phase(choose: Choices, source: Source, width: int, first_slot: str) -> list[str]:
    """Each ends in a barrier."""
    def loop(name: str, body: str) -> list[str]:
        directive = pragma("for", *tuning(choose.within(name), source, "for"))
        lines = [f"for (int K = 0; K < {width}; ++K) {body}"]
        if choose.one_in(f"{name}.nowait", 2):
            return [f"{directive} nowait", *lines, pragma("barrier")]
        return [directive, *lines]

    kind = choose.pick("kind", ["neighbours", "single", "masked", "sections", "copyprivate",
                                "reduction", "scan"])
    if kind == "neighbours":
        return (loop("read", f"Out[{first_slot} + K] += Row[(K + 1) % {width}];")
                + loop("write", "Row[K] = mix(Row[K]);"))
    if kind == "single":
        return [pragma("single"), "Shared += Row[0];"]
    if kind == "masked":
        return [pragma("masked"), "Shared *= 3;", pragma("barrier")]
    if kind == "sections":
        return [pragma("sections"), *block([pragma("section"), "Shared ^= 77;", pragma("section"),
                                            "Row[0] += 5;"])]
    if kind == "copyprivate":
        return block(["uint8_t Small;", "uint64_t Pair[2];",
                      pragma("single copyprivate(Small, Pair)"),
                      "Small = Shared, Pair[1] = Row[0];",
                      *loop("use", "Row[K] += Small + Pair[1];")])
    if kind == "reduction":
        return [pragma("for reduction(+ : Shared)"),
                f"for (int K = 0; K < {width}; ++K) Shared += Row[K];"]
    length = source.number(choose, "length", "int", width)
    steps = choose.pick("scan", [("Shared += K;", "inclusive", "Row[K] += Shared;"),
                                 ("Row[K] += Shared;", "exclusive", "Shared += K;")])
    return [pragma("for reduction(inscan, + : Shared)"), f"for (int K = 0; K < {length}; ++K) {{",
            steps[0], pragma(f"scan {steps[1]}(Shared)"), steps[2], "}"]


def region(choose: Choices, source: Source, room: int, first_slot: str, by_team: bool) -> list[str]:
    width = choose.pick("width", [n for n in (1, 5, 33, 64, 300) if n <= room])
    length = source.number(choose, "row", "int", width) if choose.one_in("array", 5) else width
    phases = [line for index in range(4) if index == 0 or choose.one_in(f"phase{index}", 2)
              for line in phase(choose.within(f"phase{index}"), source, width, first_slot)]
    return block([
        f"uint64_t Row[{length}], Shared = {first_slot};",
        f"fill(Row, {width}, Shared);",
        pragma("parallel", *tuning(choose, source, "parallel", by_team)),
        *block(phases),
        f"for (int K = 0; K < {width}; ++K) Out[{first_slot} + K] += Row[K] + Shared;",
    ])
