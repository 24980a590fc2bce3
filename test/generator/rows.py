"""Rows of a matrix with no clause on the grid, so that a warp may get each of them."""

from choices import Choices
from source import Source, block, pragma

PITCH = 202
OPERATIONS = {"+": "Total += {};", "^": "Total ^= {};", "|": "Total |= {};",
              "*": "Total *= {} | 1;", "max": "if ({0} > Total) Total = {0};"}


def inner_loop(choose: Choices, construct: str, length: str) -> list[str]:
    counter = choose.pick("counter", ["int", "long", "unsigned", "short"])
    head = choose.pick("head", [f"K = 0; K < {length}; ++K", f"K = {length}; K > 0; --K",
                                f"K = 1; K <= {length}; K += 2",
                                f"K = Row; K < {length} + (int)(In[Row] % 2); ++K"])
    store = choose.sometimes("store", 2, ["Mine[K] += Scale + K;", "Mine[K] = Theirs[K] + Scale;",
                                          "if (Theirs[K] % 3) Mine[K] = K;"])
    if store and choose.one_in("plain", 2):
        return [pragma(construct), f"for ({counter} {head})", *block(store)]
    operator = choose.pick("operator", ["+", *OPERATIONS])
    element = choose.pick("element", ["uint64_t", "uint32_t", "uint16_t",
                                      *["float", "double"] * (operator in ("+", "max"))])
    update = OPERATIONS[operator].format(f"({element})(Theirs[K] % 99)").replace("*= ", "*= 1U * ")
    return block([f"{element} Total = Scale % 5;",
                  pragma(construct, f"reduction({operator} : Total)"),
                  f"for ({counter} {head})", *block([update, *store]), "Scale += (uint64_t)Total;"])


def rows(choose: Choices, source: Source, mapping: str) -> list[str]:
    outer, inner = choose.pick("levels", [("distribute", "parallel for"), ("distribute", "simd"),
                                          ("distribute parallel for", "simd")])
    count = source.number(choose, "rows", "int", choose.pick("count", [5, 1, 4, 9, 0]))
    length = source.number(choose, "length", "int",
                           choose.pick("trips", [27, 0, 1, 16, 31, 32, 33, 64, 65, 200]))
    source.before += [f"uint64_t Inputs[9 * {PITCH}], *In = Inputs;",
                      f"fill(Inputs, 9 * {PITCH}, 3);"]
    body = [f"uint64_t *Mine = Out + Row * {PITCH}, *Theirs = In + Row * {PITCH}, Scale = Row;"]
    for index in range(choose.pick("loops", [1, 2, 3])):
        own = choose.within(f"loop{index}")
        body += own.sometimes("before", 2, ["Mine[3] += Scale + 1;", "Scale += Mine[17];"])
        body += own.sometimes("around", 4, ["if (Scale % 2)", "for (int N = 0; N < Row; ++N)"])
        body += block(inner_loop(own, inner, length))
    return [pragma("target teams", outer, mapping, f"map(to : In[0:9 * {PITCH}])"),
            f"for (int Row = 0; Row < {count}; ++Row)", *block([*body, "Mine[0] += Scale;"])]
