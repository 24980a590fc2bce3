"""Makes a valid, race-free kernel from a seed, and its serial twin: the text without directives."""

from dataclasses import dataclass, field

from choices import Choices, clang_of
from clauses import tuning
from loops import Nest, nest
from openacc import compute_construct
from reductions import Reduction, reductions
from regions import region
from rows import rows
from sequences import sequence
from source import SLOTS, Source, block, indented, pragma
from statements import statements
from streams import stream
from teams import team_code

# A construct's leaves. It is split into two directives at each `|`, and may be at each `/`.
OUTERMOST = [
    *["target / teams / distribute parallel for"] * 4,
    *["target / teams / distribute"] * 4,
    *["target / parallel / for"] * 2,
    "target / teams / distribute parallel for simd",
    "target / teams / distribute simd",
    "target / teams / loop",
    "target / teams loop",
    "target / parallel / for simd",
    "target / parallel / loop",
    "target / simd",
    "target | taskloop",
    "target / parallel | single | taskloop simd",
    "target | parallel masked taskloop",
]
IN_TEAM = ["parallel / for", "parallel / for", "parallel / for simd", "parallel / loop", "simd"]
IN_THREAD = ["simd", "parallel for"]
REDUCING = {"teams", "parallel", "for", "simd", "loop", "taskloop"}


@dataclass
class Around:
    """What the constructs around another give to it."""

    leaves: list[str] = field(default_factory=list)
    slot: str = "0"
    room: int = SLOTS
    reductions: list[Reduction] = field(default_factory=list)


class Construct:
    """One construct with its loops, and all that is inside."""

    def __init__(self, choose: Choices, source: Source, shapes: list[str], around: Around) -> None:
        self.choose, self.source, self.around = choose, source, around
        self.directives: list[list[str]] = [[]]
        for index, word in enumerate(choose.pick("shape", shapes).split()):
            if word == "|" or (word == "/" and choose.one_in(f"split{index}", 3)):
                self.directives.append([])
            elif word != "/":
                self.directives[-1].append(word)
        self.leaves = [leaf for directive in self.directives for leaf in directive]
        self.innermost = self.directives[-1]
        self.shapes_inside = self.choose_inside()
        self.loops: Nest = nest(choose.within("nest"), source,
                                min(around.room, 32 if self.shapes_inside is not None else SLOTS))
        self.slot, self.value = source.name("Slot"), source.name("Value")
        self.own_clauses: list[str] = []  # Of the innermost directive.
        self.is_ordered = (self.leaves[-1] == "for" and self.loops.is_rectangular
                           and not around.leaves
                           and "teams" not in self.leaves and choose.one_in("ordered", 6))
        # OpenMP does not say whose copy a `loop` reduces into after a separate `teams`.
        is_unclear = self.innermost == ["loop"] and "teams" in self.leaves
        may_reduce = not around.leaves and not is_unclear
        self.reductions = reductions(choose, source) if may_reduce else around.reductions

    def choose_inside(self) -> list[str] | None:
        """The shapes that a construct inside may have; an empty list stands for a region."""
        if self.around.leaves:
            return None
        if self.leaves[-1] == "distribute":
            return self.choose.pick("inside", [None, IN_TEAM, IN_TEAM, []])
        if self.leaves[-1] == "for" and self.choose.one_in("inside", 6):
            return IN_THREAD
        return None

    def data_sharing(self) -> list[str]:
        """Adds clauses for private variables, and returns the statements that use those."""
        choose, source, lines = self.choose, self.source, []
        if self.around.leaves:
            return lines
        takes_values = self.innermost not in (["simd"], ["loop"])
        if choose.one_in("private", 4):
            source.before.append("uint64_t Spare = 1;")
            self.own_clauses.append("private(Spare)")
            lines += [f"Spare = mix({self.value});", f"Out[{self.slot}] += Spare;"]
        if takes_values and choose.one_in("firstprivate", 4):
            source.before.append("uint16_t Factor = hidden(11), Table[3] = {4, 5, 6};")
            self.own_clauses.append("firstprivate(Factor, Table)")
            lines.append(f"Out[{self.slot}] += Factor * Table[{self.value} % 3];")
        if "loop" in self.leaves or not self.loops.iterations:
            return lines
        if choose.one_in("lastprivate", 4):
            source.result("uint32_t Last = 0;", "Last", ["Last"])
            is_conditional = self.innermost[-1] == "for" and "teams" not in self.leaves
            is_conditional &= clang_of(choose.seed) != "clang-19"  # It is refused there.
            is_conditional = is_conditional and choose.one_in("conditional", 3)
            self.own_clauses.append(f"lastprivate({'conditional : ' * is_conditional}Last)")
            first = f"{self.slot} == 0 || " * self.loops.is_rectangular
            test = f"if ({first}{self.value} % 3 == 0) " * (is_conditional and bool(first))
            lines.append(f"{test}Last = {self.value};")
        if (self.leaves[-1] in ("for", "simd") and self.loops.is_rectangular
                and not {"teams", "taskloop"} & set(self.leaves) and choose.one_in("linear", 6)):
            source.result("int32_t Walk = 4;", "Walk", ["Walk"])
            self.own_clauses.append("linear(Walk : 3)")
            lines += [f"Out[{self.slot}] += Walk;", "Walk += 3;"]
        return lines

    def body(self) -> list[str]:
        room = self.around.room // self.loops.room
        counters = " + ".join(f"(uint64_t){counter}" for counter in self.loops.counters)
        lines = [f"const uint64_t {self.slot} = {self.around.slot} + ({self.loops.slot}) * {room};",
                 f"const uint32_t {self.value} = mix({self.slot} + {counters}) >> 8;"]
        leaves = self.around.leaves + self.leaves
        lines += statements(self.choose.within("body"), self.source, self.slot, self.value, leaves)
        lines += self.data_sharing()
        lines += [reduction.update.format(self.value) for reduction in self.reductions]
        if self.is_ordered:
            self.source.result("uint64_t Chain[1] = {1};", "Chain", ["Chain[0]"])
            self.own_clauses.append("ordered")
            lines += [pragma("ordered"), f"Chain[0] = Chain[0] * 31 + {self.value};"]
        inside = self.choose.within("inner")
        if self.shapes_inside:
            around = Around(leaves, self.slot, room, self.reductions)
            lines += Construct(inside, self.source, self.shapes_inside, around).lines()
        elif self.shapes_inside is not None:
            lines += region(inside, self.source, room, self.slot, by_team=True)
        return lines

    def directive(self, leaves: list[str]) -> str:
        by_team = "teams" in self.around.leaves + self.leaves and "teams" not in leaves
        clauses = [clause for leaf in leaves for clause in
                   tuning(self.choose, self.source, leaf, by_team, self.is_ordered)]
        if "target" in leaves:
            clauses.append(target_map(self.source))
        # A `parallel` of its own leaves the variables shared, for the directive inside to reduce.
        if REDUCING & set(leaves) and leaves[-1] != "parallel":
            clauses += [reduction.clause for reduction in self.reductions]
        if "taskloop" in leaves:  # Tasks would get copies.
            private = ["Last", *(reduction.variable for reduction in self.reductions)]
            clauses += [f"shared({name})" for name in self.source.mapped if name not in private]
        if leaves is self.innermost:
            clauses += self.own_clauses
            if len(self.loops.headers) > 1:
                clauses.append(f"collapse({len(self.loops.headers)})")
            if leaves[0] == "for":
                clauses += self.choose.sometimes("nowait", 3, ["nowait"])
            if leaves[-1] == "loop":
                clauses += self.choose.sometimes("order", 4, ["order(concurrent)"])
            if leaves == ["loop"]:
                clauses += self.choose.sometimes("bind", 3, [f"bind({self.leaves[-2]})"])
        if not self.loops.is_rectangular:  # OpenMP allows neither schedule there.
            clauses = [clause for clause in clauses if "schedule(" not in clause]
        return pragma(*leaves, *clauses)

    def lines(self) -> list[str]:
        body = self.body()
        directives = [self.directive(leaves) for leaves in reversed(self.directives)]
        return [*reversed(directives), *self.loops.headers, *block(body)]


def target_map(source: Source) -> str:
    return f"map(tofrom : {', '.join([f'Out[0:{SLOTS}]', *source.mapped])})"


@dataclass
class Kernel:
    seed: int
    plain: frozenset[str]
    drawn: list[str]
    source: Source
    region: list[str]

    def text(self, suffix: str) -> str:
        """Defines kernel<suffix> and twin<suffix>."""
        source = self.source
        code = [*source.functions, "static void NAME(uint64_t *Out, uint64_t *Result) {",
                *source.before, *self.region, pragma("taskwait"), *source.after, "}"]
        serial = [line for line in code if not line.startswith("#")]
        kernel = "\n".join(indented(code)).replace("NAME", "kernel@")
        twin = "\n".join(indented(serial)).replace("NAME", "twin@").replace("work", "serialWork")
        return "\n".join([*source.types, kernel, twin, ""]).replace("@", suffix)


def make_kernel(seed: int, plain: frozenset[str] = frozenset()) -> Kernel:
    choose, source = Choices(seed, plain), Source()
    if clang_of(seed) == "clang-22" and choose.one_in("openacc", 3):
        lines = compute_construct(choose.within("openacc"), source)
    elif choose.one_in("region", 10):
        lines = region(choose.within("region"), source, SLOTS, "0", by_team=False)
        lines.insert(0, pragma("target", target_map(source)))
    elif choose.one_in("team", 7):
        lines = team_code(choose.within("team"), source, target_map(source))
    elif choose.one_in("sequence", 12):
        lines = sequence(choose.within("sequence"), source)
    elif choose.one_in("rows", 8):
        lines = rows(choose.within("rows"), source, target_map(source))
    elif choose.one_in("stream", 30):
        lines = stream(choose.within("stream"), source)
    else:
        lines = Construct(choose, source, OUTERMOST, Around()).lines()
    return Kernel(seed, plain, list(choose.drawn), source, lines)
