"""Loop nests in OpenMP's canonical form, whose counters never leave their types."""

from dataclasses import dataclass

from choices import Choices
from source import INTEGERS, Source, limits, literal

TRIPS = [3, 0, 1, 2, 5, 31, 32, 33, 100, 129, 257, 700, 2000]


@dataclass
class Nest:
    headers: list[str]
    counters: list[str]
    slot: str  # An expression below `room` that differs for each iteration.
    room: int
    iterations: int
    is_rectangular: bool = True


def single_loop(choose: Choices, source: Source, room: int) -> Nest:
    integer = choose.pick("type", INTEGERS)
    least, most = limits(integer)
    stride = choose.pick("stride", [1, 1, 1, 2, 3, 7])
    # The distance between the bounds must fit the type too, with a step to spare.
    trips = choose.pick("trips", [n for n in TRIPS if n <= room and (n + 2) * stride <= most])
    length = (trips + 1) * stride
    low = choose.pick("place", [0, 5, max(least, -length // 2), least, most - length])
    low = min(low, most - length)
    sign = -1 if choose.one_in("down", 3) else 1
    first = low + stride if sign > 0 and not trips else low if sign > 0 else low + trips * stride
    # One step past the last iteration, or less; for an empty loop, possibly before the first.
    slack = choose.pick("slack", range(stride))
    test = choose.pick("test", ["<", "<", "<="] + ["!="] * (stride == 1))
    end = first + sign * (trips * stride - slack - (test == "<="))
    test = test if sign > 0 else test.replace("<", ">")

    bound = "int64_t" if most < 2**63 and choose.one_in("wide", 6) else integer
    bound = "uint64_t" if bound != integer and least == 0 and choose.one_in("size", 2) else bound
    counter = source.name("I")
    start = source.number(choose, "first", integer, first)
    step = {1: f"++{counter}", -1: f"--{counter}"}.get(sign * stride)
    if not step:
        step = f"{counter} {'+' if sign > 0 else '-'}= {source.number(choose, 'by', 'int', stride)}"
    header = (f"for ({integer} {counter} = {start}; "
              f"{counter} {test} {source.number(choose, 'end', bound, end)}; {step})")
    ends = [f"(uint64_t){counter}", f"(uint64_t){literal(first)}"][::sign]
    return Nest([header], [counter], f"({' - '.join(ends)}) / {stride}", max(trips, 1), trips)


def rectangle(choose: Choices, source: Source, room: int, depth: int) -> Nest:
    outer = single_loop(choose.within(f"loop{depth}"), source, min(room, 33 if depth > 1 else room))
    if depth == 1:
        return outer
    inner = rectangle(choose, source, room // outer.room, depth - 1)
    return Nest(outer.headers + inner.headers, outer.counters + inner.counters,
                f"{outer.slot} * {inner.room} + {inner.slot}", outer.room * inner.room,
                outer.iterations * inner.iterations)


def triangle(choose: Choices, source: Source, room: int) -> Nest:
    """The inner loop's bounds depend on the outer counter."""
    integer = choose.pick("type", INTEGERS)
    size = choose.pick("size", [n for n in (3, 0, 1, 2, 7, 20, 30) if n * (2 * n + 2) <= room])
    side = source.number(choose, "size", integer, size)
    outer, inner = source.name("I"), source.name("I")
    bounds, trips = choose.pick("shape", [
        (f"{outer} + 1; {inner} < {side}; ++", [size - i - 1 for i in range(size)]),
        (f"0; {inner} < {outer}; ++", list(range(size))),
        (f"0; {inner} <= {outer}; ++", [i + 1 for i in range(size)]),
        (f"{outer}; {inner} > 0; --", list(range(size))),
        (f"{outer}; {inner} < 2 * {outer} + 1; ++", [i + 1 for i in range(size)]),
        (f"0; {inner} < {side} - {outer}; ++", [size - i for i in range(size)]),
    ])
    headers = [f"for ({integer} {outer} = 0; {outer} < {side}; ++{outer})",
               f"for ({integer} {inner} = {bounds}{inner})"]
    return Nest(headers, [outer, inner], f"(uint64_t){outer} * {2 * size + 2} + {inner}",
                max(size * (2 * size + 2), 1), sum(trips), is_rectangular=False)


def nest(choose: Choices, source: Source, room: int) -> Nest:
    depth = choose.pick("depth", [1, 1, 1, 1, 2, 2, 3, 0])
    return rectangle(choose, source, room, depth) if depth else triangle(choose, source, room)
