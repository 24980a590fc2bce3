"""OpenACC's compute constructs: nests with levels, and loops whose dependences Ferry must find."""

from dataclasses import dataclass

from choices import Choices
from loops import nest
from reductions import Reduction, of_numbers
from source import SLOTS, Source, block

# What the directives of three loops, one inside the other, may say. "-" is a loop without one.
LEVELS = [
    ["", "", ""], ["gang", "worker", "vector"], ["gang", "vector", "seq"], ["gang", "", "vector"],
    ["gang worker", "vector", "-"], ["gang", "worker vector", "seq"], ["gang", "-", "vector"],
    ["gang vector", "seq", "-"], ["gang worker vector", "-", "seq"], ["gang", "seq", "worker"],
    ["independent", "independent", "auto"], ["auto", "auto", "auto"], ["gang", "auto", "vector"],
    ["gang(static : 3)", "worker", "seq"], ["gang worker", "vector", "seq"],
    ["gang worker", "seq", "vector"], ["gang worker", "-", "vector"], ["worker", "vector", "-"],
]


def acc(*words: str) -> str:
    return " ".join(["#pragma acc", *filter(None, words)])


@dataclass
class Nests:
    choose: Choices
    source: Source
    totals: list[Reduction]

    def work(self, choose: Choices, slot: str, value: str, sums: list[str]) -> list[str]:
        """What an innermost iteration does."""
        lines = [f"Out[{slot}] += {value} + Factor * Table[{value} % 3];"]
        lines += [total.update.format(value) for total in self.totals]
        lines += [f"{name} += {value} % 11;" for name in sums]
        lines += choose.sometimes("call", 4, [f"addTo(&Out[{slot}], mix({value}));"])
        if choose.one_in("atomic", 4):
            self.source.result("uint32_t Bins[4] = {0};", "Bins",
                               [f"Bins[{index}]" for index in range(4)])
            lines += [acc("atomic"), f"Bins[{value} % 4] += {value} % 5;"]
        return lines

    def loop(self, levels: list[str], first: str, room: int, sums: list[str]) -> list[str]:
        """Its first line is a directive, unless its level is "-"."""
        choose, source = self.choose.within(f"depth{len(levels)}"), self.source
        loops = nest(choose.within("nest"), source, min(room, 33) if levels[1:] else room)
        room //= loops.room
        slot, value = source.name("Slot"), source.name("Value")
        counters = " + ".join(f"(uint64_t){counter}" for counter in loops.counters)
        body = [f"const uint64_t {slot} = {first} + ({loops.slot}) * {room};",
                f"const uint32_t {value} = mix({slot} + {counters}) >> 8;"]
        clauses = [total.clause for total in self.totals]
        clauses += [f"reduction(+ : {name})" for name in sums]
        if levels[0] != "-" and choose.one_in("private", 4):
            spare = source.name("Spare")
            source.before.append(f"uint32_t {spare}[2];")
            clauses.append(f"private({spare})")
            body += [f"{spare}[{value} % 2] = {value};"]
            value = f"{spare}[{value} % 2]"
        if not levels[1:]:
            body += self.work(choose, slot, value, sums)
        elif choose.one_in("sum", 2):
            name = source.name("Sum")
            body += [f"uint64_t {name} = {value};",
                     *self.loop(levels[1:], slot, room, [*sums, name]), f"Out[{slot}] ^= {name};"]
        else:
            body += choose.sometimes("before", 3, [f"Out[{slot}] = Out[{slot}] * 3 + {value};"])
            body += self.loop(levels[1:], slot, room, sums)
        depth = len(loops.headers)
        if depth > 1 and loops.is_rectangular:
            clauses.append(choose.pick("join", [f"collapse({depth})", f"collapse({depth})",
                                                f"tile({', '.join(['4'] * depth)})"]))
        lines = [*loops.headers, *block(body)]
        if not loops.is_rectangular:  # Only its outer loop has the directive.
            lines.insert(1, "{")
            lines.append("}")
        return lines if levels[0] == "-" else [acc("loop", levels[0], *clauses), *lines]


def with_levels(choose: Choices, source: Source) -> tuple[list[str], list[str]]:
    kind = choose.pick("kind", ["parallel", "parallel", "parallel", "kernels", "kernels", "serial"])
    totals = [of_numbers(choose.within(f"total{index}"), source, source.name("Total"))
              for index in range(2) if choose.one_in(f"total{index}", 3)]
    levels = choose.pick("levels", LEVELS)[:choose.pick("depth", [1, 2, 2, 3])]
    source.before.append("uint16_t Factor = hidden(11), Table[3] = {4, 5, 6};")
    lines = Nests(choose, source, totals).loop(levels, "0", SLOTS, [])
    clauses = [kind]
    # With several gangs, each of them would run a loop that is not shared among them.
    if kind != "serial" and "gang" in levels[0]:
        for name, values in ("num_gangs", [2, 1, 7]), ("num_workers", [2, 4]), \
                ("vector_length", [32, 1, 128, 4]):
            if choose.one_in(name, 4):
                size = source.number(choose, name, "int", choose.pick(f"{name}.value", values))
                clauses.append(f"{name}({size})")
    if kind != "kernels":
        clauses += choose.sometimes("firstprivate", 3, ["firstprivate(Factor, Table)"])
    if choose.one_in("combined", 2):
        return [kind, lines[0].removeprefix(acc()).strip(), *clauses[1:]], lines[1:]
    return clauses, block(lines)


def with_dependences(choose: Choices, source: Source) -> tuple[list[str], list[str]]:
    """Accesses at random strides and distances, through pointers that may overlap."""
    def number(name: str, values: list[int]) -> str:
        return source.number(choose, name, "int", choose.pick(f"{name}.value", values))

    def element(name: str, counters: list[str]) -> str:
        terms = [f"{number(name + counter, [stride, stride, stride, 0, 2, -1])} * {counter}"
                 for counter, stride in zip(reversed(counters), (1, 12))]
        array = choose.pick(f"{name}.array", ["Near", "Far"])
        return f"{array}[{' + '.join(terms)} + {number(name, [0, 0, 1, -1, 12, 200])}]"

    source.before += [f"fill(Out, {SLOTS}, 5);", "uint64_t *Near = Out + 100;",
                      f"uint64_t *Far = Near + hidden({choose.pick('apart', [900, 0, 1, 40])});"]
    source.result("uint64_t Scalar = 1;", "Scalar", ["Scalar"])
    lines = []
    for part in "AB"[:choose.pick("loops", [1, 2])]:
        counters = [f"{part}{index}" for index in range(choose.pick(f"{part}.depth", [1, 2]))]
        for counter in counters:
            end = number(f"{counter}.end", [12, 12, 13, 1, 0])
            lines.append(choose.pick(f"{counter}.way", [
                f"for (int {counter} = 0; {counter} < {end}; ++{counter})",
                f"for (int {counter} = {end}; {counter} > 0; {counter} -= 2)"]))
        written, read = element(f"{part}.to", counters), element(f"{part}.from", counters)
        lines += block(choose.pick(f"{part}.body", [
            [f"{written} = {read} * 3 + {counters[0]};"],
            [f"{written} += {read} >> 3;"],
            [f"Scalar += {read};", f"{written} = {counters[0]};"],
            [f"Scalar += {read};", f"{written} = Scalar;"],
            [f"Scalar = {read};", f"{written} = Scalar + 1;"],
            [f"if ({read} % 2) Scalar = {counters[0]};", f"{written} ^= Scalar;"],
            [f"if (Scalar < {read}) Scalar = {read};"],
        ]))
    return ["kernels"], block(lines)


def compute_construct(choose: Choices, source: Source) -> list[str]:
    make = with_dependences if choose.one_in("dependences", 3) else with_levels
    clauses, lines = make(choose, source)
    data = f"copy({', '.join([f'Out[0:{SLOTS}]', *source.mapped])})"
    queue = choose.sometimes("async", 4, ["async", "async(2)"])
    wait = [acc("wait")] * len(queue)
    if choose.one_in("data", 2):
        return [acc("data", data), *block([acc(*clauses, *queue), *lines, *wait])]
    return [acc(*clauses, data, *queue), *lines, *wait]
