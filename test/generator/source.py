"""A kernel's text while it is being made."""

from dataclasses import dataclass, field

from choices import Choices

# harness.h has these too. Each iteration has a slot of its own; other results follow the slots.
SLOTS = 2048
RESULTS = 256

INTEGERS = ["int32_t", "uint32_t", "int64_t", "uint64_t", "int8_t", "uint8_t", "int16_t",
            "uint16_t"]


def limits(integer: str) -> tuple[int, int]:
    bits = int(integer.removeprefix("u").removeprefix("int").removesuffix("_t"))
    return (0, 2**bits - 1) if integer[0] == "u" else (-2**(bits - 1), 2**(bits - 1) - 1)


def literal(value: int) -> str:
    if value == -2**63:
        return "INT64_MIN"
    return f"{value}ULL" if value >= 2**63 else str(value)


def pragma(*words: str) -> str:
    return " ".join(["#pragma omp", *filter(None, words)])


def block(lines: list[str]) -> list[str]:
    return ["{", *lines, "}"]


@dataclass
class Source:
    """The parts around the region. `@` in a name stands for what makes it unique in a program."""

    types: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    mapped: list[str] = field(default_factory=list)
    names: int = 0

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def number(self, choose: Choices, name: str, integer: str, value: int) -> str:
        """The value as a constant, or as a variable that the compiler cannot see through."""
        if not choose.one_in(f"{name}.hidden", 2):
            return f"({integer}){literal(value)}"
        variable = self.name("Given")
        self.before.append(f"{integer} {variable} = hidden({literal(value)});")
        return variable

    def result(self, declaration: str, name: str, parts: list[str]) -> None:
        """Declares a variable that the region updates, and whose parts are then compared."""
        self.before.append(declaration)
        self.mapped.append(name)
        self.after += [f"*Result++ = (int64_t){part};" for part in parts]


def indented(lines: list[str]) -> list[str]:
    result = []
    depth = 0
    for line in lines:
        depth -= line.startswith("}")
        result.append(line if line.startswith("#") else "  " * depth + line)
        depth += line.endswith("{")
    return result
