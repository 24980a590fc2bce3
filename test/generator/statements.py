"""What an iteration does. No two iterations touch the same memory without synchronisation."""

from choices import Choices
from source import INTEGERS, SLOTS, Source, block, pragma


def atomic(choose: Choices, source: Source, value: str) -> list[str]:
    number = choose.pick("type", [*INTEGERS, "float", "double"])
    name = source.name("Bins")
    source.result(f"{number} {name}[3] = {{0}};", name, [f"{name}[{index}]" for index in range(3)])
    item = f"{name}[{value} % 3]"
    order = choose.pick("order", ["", "", "relaxed", "seq_cst"])
    operator = choose.pick("operator", "+-^|" if number in INTEGERS else "+-")
    update = f"{item} {operator}= (int)({value} % 5);"
    return choose.pick("form", [
        [pragma("atomic", order), update],
        block([f"{number} Now;", pragma("atomic capture", order), f"Now = {update}"]),
        block([f"{number} Offer = {value} % 99;", pragma("atomic compare", order),
               f"if ({item} < Offer) {{ {item} = Offer; }}"]),
    ])


def call(choose: Choices, source: Source, slot: str, value: str) -> list[str]:
    name = source.name("work") + "@"
    body = choose.pick("body", [
        ["return mix(Value);"],
        [f"return Value % 4 ? {name}(Value - 1) * 3 : mix(Value);"],
        ["uint64_t Local[5];", "fill(Local, 5, Value);", "return Local[Value % 5];"],
        ["_Alignas(64) uint64_t Local[3];", "fill(Local, 3, Value);",
         "return Local[1] + misalignment(Local, 64);"],
        ["uint64_t Sum = 0;", pragma("parallel for reduction(+ : Sum)"),
         "for (int I = 0; I < 9; ++I) Sum += mix(Value + I);", "return Sum;"],
    ])
    attribute = choose.pick("inlining", ["", "__attribute__((noinline)) "])
    source.functions += [f"{attribute}static uint64_t {name}(uint64_t Value) {{", *body, "}"]
    return [f"Out[{slot}] += {name}({value});"]


def tasks(choose: Choices, slot: str, value: str) -> list[str]:
    clause = choose.pick("clause", ["", "if(0)", "untied", "final(1)", "mergeable"])
    first = [pragma("task shared(Part) depend(out : Part)", clause), f"Part = mix({value});"]
    second = [pragma("task shared(Part) depend(inout : Part)"), "Part *= 3;"]
    summed = [pragma("task in_reduction(+ : Part)"), f"Part += {value};"]
    return block(["uint64_t Part = 0;", *choose.pick("wait", [
        [*first, *second, pragma("taskwait")],
        [pragma("taskgroup"), *block([*first, *second])],
        [pragma("taskgroup task_reduction(+ : Part)"), *block(summed + summed)],
    ]), f"Out[{slot}] += Part;"])


def critical(source: Source, value: str) -> list[str]:
    name = source.name("Guarded")
    source.result(f"uint64_t {name}[1] = {{0}};", name, [f"{name}[0]"])
    return [pragma("critical"), f"{name}[0] += {value};"]


def statements(choose: Choices, source: Source, slot: str, value: str,
               leaves: list[str]) -> list[str]:
    """Leaves are those of all the constructs around."""
    lines = [f"Out[{slot} % {SLOTS}] += {value};"]
    if "loop" in leaves:  # It allows neither atomics nor tasks.
        return lines
    if choose.one_in("atomic", 4):
        lines += atomic(choose.within("atomic"), source, value)
    if "simd" in leaves:
        return lines
    if choose.one_in("call", 4):
        lines += call(choose.within("call"), source, slot, value)
    if choose.one_in("tasks", 8) and ("parallel" in leaves or "teams" not in leaves):
        lines += tasks(choose.within("tasks"), slot, value)
    if choose.one_in("critical", 10) and "teams" not in leaves:  # It only excludes within a team.
        lines += critical(source, value)
    return lines
