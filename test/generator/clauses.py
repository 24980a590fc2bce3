"""The clauses that change how a construct runs, and not what it computes."""

from choices import Choices
from source import Source

CHUNKS = [1, 2, 7, 64, 1000]


def count(choose: Choices, source: Source, name: str, values: list[int]) -> str:
    return source.number(choose, name, "int", choose.pick(f"{name}.value", values))


def schedule(choose: Choices, source: Source, is_ordered: bool) -> str:
    kind = choose.pick("kind", ["static", "static", "dynamic", "guided", "auto", "runtime"])
    modifiers = ["", "", "monotonic : ", "simd : "]
    modifiers += ["nonmonotonic : "] * (kind in ("dynamic", "guided") and not is_ordered)
    has_chunk = kind not in ("auto", "runtime") and choose.one_in("chunk", 2)
    chunk = f", {count(choose, source, 'chunk', CHUNKS)}" if has_chunk else ""
    return f"schedule({choose.pick('modifier', modifiers)}{kind}{chunk})"


def tuning(choose: Choices, source: Source, leaf: str, by_team: bool = False,
           is_ordered: bool = False) -> list[str]:
    """For one leaf of a directive. With by_team, a value may differ from team to team."""
    choose = choose.within(leaf)
    clauses = []

    def maybe(name: str, odds: int, values: list[int], form: str = "") -> None:
        if choose.one_in(name, odds):
            value = count(choose, source, name, values)
            if by_team and leaf == "parallel" and choose.one_in(f"{name}.by_team", 3):
                value += " + omp_get_team_num() % 2" + " * 9" * (name == "num_threads")
            clauses.append((form or name + "({})").format(value))

    if leaf == "target":
        maybe("if", 12, [1], "if(target : {})")
        clauses += choose.sometimes("device", 12, ["device(omp_get_default_device())"])
        clauses += choose.sometimes("defaultmap", 12, ["defaultmap(firstprivate : scalar)",
                                                       "defaultmap(to : scalar)"])
        clauses += choose.sometimes("nowait", 12, ["nowait", "nowait depend(inout : Out[0])"])
    elif leaf == "teams":
        maybe("num_teams", 2, [2, 1, 3, 7, 40])
        maybe("thread_limit", 2, [32, 1, 5, 33, 64, 200])
    elif leaf == "distribute":
        clauses += choose.sometimes("blocks", 10, ["dist_schedule(static)"])
        if not clauses:
            maybe("dist_schedule", 4, CHUNKS, "dist_schedule(static, {})")
    elif leaf == "parallel":
        maybe("num_threads", 2, [2, 1, 7, 32, 33, 64, 100])
        maybe("if", 5, [1, 0], "if(parallel : {})")
        clauses += choose.sometimes("proc_bind", 12, ["proc_bind(close)", "proc_bind(spread)"])
    elif leaf == "for" and choose.one_in("schedule", 2):
        clauses.append(schedule(choose, source, is_ordered))
    elif leaf == "simd":
        clauses += choose.sometimes("width", 3, ["simdlen(4)", "safelen(8)", "aligned(Out : 8)",
                                                 "nontemporal(Out)"])
        maybe("if", 6, [1, 0], "if(simd : {})")
    elif leaf == "taskloop":
        maybe(choose.pick("split", ["grainsize", "num_tasks"]), 2, [3, 1, 50])
        clauses += choose.sometimes("task", 3, ["untied", "mergeable", "final(1)", "priority(2)",
                                                "if(taskloop : 0)"])
    if leaf in ("teams", "parallel"):
        clauses += choose.sometimes("sharing", 12, ["shared(Out)"])
    return clauses
