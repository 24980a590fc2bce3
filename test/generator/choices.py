"""The choices that make a kernel. Each has a name, so that it can be undone alone."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

# So many seeds in a row share a program, and with it a Clang and a level.
BATCH = 25


def clang_of(seed: int) -> str:
    return ("clang-22", "clang-19")[seed // BATCH % 2]


class Choices:
    """Draws from a seed, but gives the first and simplest option to the names in `plain`."""

    def __init__(self, seed: int, plain: frozenset[str] = frozenset()) -> None:
        self.seed = seed
        self.plain = plain
        self.prefix = ""
        self.drawn: dict[str, None] = {}  # In order, the names that did not get the first option.

    def within(self, scope: str) -> "Choices":
        inner = Choices(self.seed, self.plain)
        inner.prefix = f"{self.prefix}{scope}."
        inner.drawn = self.drawn
        return inner

    def pick(self, name: str, options: Sequence[T]) -> T:
        name = self.prefix + name
        if name in self.plain:
            return options[0]
        chosen = random.Random(f"{self.seed} {name}").choice(options)
        if chosen != options[0]:
            self.drawn[name] = None
        return chosen

    def one_in(self, name: str, odds: int) -> bool:
        return self.pick(name, [False] * (odds - 1) + [True])

    def sometimes(self, name: str, odds: int, options: Sequence[str]) -> list[str]:
        """Mostly nothing, and otherwise one of the options."""
        return [self.pick(f"{name}.which", options)] if self.one_in(name, odds) else []
