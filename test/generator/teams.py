"""A team with code of its own between its regions, some of which all threads may repeat."""

from choices import Choices
from source import Source, block, pragma

WIDTH = 40


def region(choose: Choices) -> list[str]:
    threads = choose.sometimes("threads", 3, ["7", "32", "96", "Asked", "Team % 3 * 20 + 1"])
    condition = choose.sometimes("if", 8, ["if(Team % 2)"])
    clause, body = choose.pick("body", [
        ("", "Mine[K] += Scale + K;"),
        ("", "Row[K] = mix(Mine[K] + Sum);"),
        ("", f"Mine[K] ^= Row[{WIDTH - 1} - K];"),
        ("reduction(+ : Sum)", "Sum += Mine[K] * Scale;"),
        ("", f"if (K == {WIDTH - 1}) Sum += Pair.Second;"),
        ("", "Mine[K] += Own[K % 2] + Pair.First;"),
        ("lastprivate(Scale)", "Scale = Mine[K] % 9;"),
    ])
    return [pragma("parallel for", clause, *(f"num_threads({each})" for each in threads),
                   *condition), f"for (int K = 0; K < {WIDTH}; ++K) {body}"]


def step(choose: Choices, depth: int) -> list[str]:
    kind = choose.pick("kind", ["region", "own", "own", "own", "region", *["around"] * (depth < 2)])
    if kind == "region":
        return region(choose)
    if kind == "around":
        head = choose.pick("head", ["if (Sum % 2)", "if (Mine[3] % 3)", "if (In[Team] % 2)",
                                    "for (int Round = Scale % 3; Round > 0; --Round)"])
        return [head, *block(steps(choose.within("inside"), depth + 1))]
    return choose.pick("statement", [
        ["Scale = Scale * 3 + In[Team];"],
        ["Sum = mix(Sum) + Mine[1];"],
        [f"Mine[Team % {WIDTH}] += Sum;"],
        [f"Scale += Row[Scale % {WIDTH}];"],
        [f"Row[Team % {WIDTH}] = Scale;"],
        ["Own[Sum % 2] += Scale;"],
        ["Pair.Second = Own[1] + 1;"],
        ["Pair = Pairs[Team % 2];"],
        ["addTo(&Scale, Sum);"],
        ["addTo(&Mine[2], Own[0]);"],
        ["*larger(&Sum, Own) += 5;"],
        [pragma("atomic capture"), "Scale = Mine[0]++;"],
        ["Scale += Mine[Mine[4] % 9];"],
    ])


def steps(choose: Choices, depth: int) -> list[str]:
    return [line for index in range(choose.pick("steps", [1, 2, 3, 6][:4 - depth]))
            for line in step(choose.within(f"step{index}"), depth)]


def team_code(choose: Choices, source: Source, mapping: str) -> list[str]:
    teams = source.number(choose, "teams", "int", choose.pick("count", [1, 5, 37]))
    source.before += ["uint64_t Inputs[37], *In = Inputs;", "fill(Inputs, 37, 3);",
                      "int Asked = hidden(45);", "struct Pair Pairs[2] = {{1, 2}, {3, 4}};"]
    clauses = [*choose.sometimes("num_teams", 2, ["num_teams(2)", f"num_teams({teams})"]),
               *choose.sometimes("limit", 4, ["thread_limit(33)", "thread_limit(64)"])]
    end = ["Mine[5] += Sum + Scale + Own[0] + Own[1] + Pair.Second;"]
    if choose.one_in("reduces", 4):
        source.result("uint64_t Total = 1;", "Total", ["Total"])
        clauses.append("reduction(+ : Total)")
        end.append("Total += Sum;")
    return [pragma("target teams distribute", mapping, "map(to : In[0:37])", *clauses),
            f"for (int Team = 0; Team < {teams}; ++Team)", *block([
                f"uint64_t *Mine = Out + Team * {WIDTH}, Row[{WIDTH}];",
                "uint64_t Sum = Team, Scale = In[1], Own[2] = {1, Team};",
                "struct Pair Pair = {Team, 7};",
                pragma("parallel for"), f"for (int K = 0; K < {WIDTH}; ++K) Row[K] = K + Team;",
                *steps(choose.within("steps"), 0), *end])]
