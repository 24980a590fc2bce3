"""Reductions whose results do not depend on the order of combination."""

from dataclasses import dataclass

from choices import Choices
from source import INTEGERS, Source, pragma

# For each operator: the original's first value, and how an iteration updates `{0}` with `{1}`.
OPERATORS = {
    "+": ("3", "{0} += {1} % 7;"),
    "-": ("3", "{0} -= {1} % 7;"),
    "*": ("3", "{0} *= {1} % 5 ? 1 : -1;"),
    "min": ("90", "if ({0} > (int)({1} % 101)) {0} = {1} % 101;"),
    "max": ("9", "if ({0} < (int)({1} % 101)) {0} = {1} % 101;"),
    "&&": ("1", "{0} = {0} && {1} % 64 != 0;"),
    "||": ("0", "{0} = {0} || {1} % 64 == 0;"),
    "&": ("127", "{0} &= ~({1} % 32 ? 0 : 1 << {1} % 7);"),
    "|": ("64", "{0} |= {1} % 32 ? 0 : 1 << {1} % 7;"),
    "^": ("5", "{0} ^= {1} % 128;"),
}
SUMMED = ["int32_t", "uint64_t", "float", "double"]  # What accumulators take.


@dataclass
class Reduction:
    variable: str
    clause: str
    update: str  # A statement, in which `{0}` stands for a number that the iteration has made.


def of_numbers(choose: Choices, source: Source, name: str, is_histogram: bool = False) -> Reduction:
    operator = "+" if is_histogram else choose.pick("operator", ["+", "+", *OPERATORS])
    others = ["_Bool"] * (operator in ("&&", "||", "|"))
    others += ["float", "double"] * (operator not in ("&", "|", "^"))
    number = choose.pick("type", SUMMED if is_histogram else INTEGERS + others)
    first, update = OPERATORS[operator]
    length = choose.pick("length", [9, 40, 0] if is_histogram else [0, 0, 0, 1, 3, 9, 40])
    if not length:
        source.result(f"{number} {name} = {first};", name, [name])
        return Reduction(name, f"reduction({operator} : {name})", update.format(name, "{0}"))

    source.result(f"{number} {name}[{length}] = {{{', '.join([first] * length)}}};", name,
                  [f"{name}[{index}]" for index in range(length)])
    item, start = name, 0
    if choose.one_in("section", 2):
        start = choose.pick("start", range(min(length, 3)))
        length -= start
        item = f"{name}[{start}:{source.number(choose, 'length', 'int', length)}]"
    element = f"{name}[{start} + {{0}} / 8 % {length}]"
    return Reduction(name, f"reduction({operator} : {item})", update.format(element, "{0}"))


def of_struct(choose: Choices, source: Source, name: str) -> Reduction:
    member = choose.pick("member", ["uint8_t", "uint16_t", "uint32_t", "uint64_t"])
    count = choose.pick("members", [1, 2, 3, 5, 7])
    record = f"Record{name}@"
    sums = ", ".join(f"omp_out.Part[{i}] += omp_in.Part[{i}]" for i in range(count))
    source.types += [f"typedef struct {{ {member} Part[{count}]; }} {record};",
                     pragma(f"declare reduction(merge : {record} : {sums})",
                            "initializer(omp_priv = {{0}})")]
    source.result(f"{record} {name} = {{{{7}}}};", name,
                  [f"{name}.Part[{index}]" for index in range(count)])
    return Reduction(name, f"reduction(merge : {name})", f"{name}.Part[{{0}} % {count}] += {{0}};")


def reductions(choose: Choices, source: Source) -> list[Reduction]:
    if choose.one_in("histograms", 6):
        return [of_numbers(choose.within(f"histogram{index}"), source, source.name("Total"), True)
                for index in range(choose.pick("histograms.count", [1, 1, 2, 3]))]
    found = []
    for index in range(3):
        if choose.one_in(f"reduction{index}", 3):
            item = choose.within(f"reduction{index}")
            make = of_struct if item.one_in("struct", 4) else of_numbers
            found.append(make(item, source, source.name("Total")))
    return found
