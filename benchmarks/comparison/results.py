"""What a comparison measured, and its tables."""
import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path


class ComparisonError(Exception):
    """A failure whose message is all that the user needs."""


@dataclass
class Table:
    """One suite's figures. The first program is the baseline, and None marks a failure."""

    suite: str
    unit: str
    programs: list[str]
    rows: dict[str, list[float | None]] = field(default_factory=dict)
    has_gap: bool = False

    def ratios(self, case: str) -> list[float | None]:
        baseline = self.rows[case][0]
        return [value / baseline if value and baseline else None for value in self.rows[case]]

    def gaps(self) -> list[float | None]:
        """Each program's geometric mean of ratios, where a win counts only as a tie."""
        cases = [case for case in self.rows if not case.endswith("_pinned")]  # Those are repeats.
        return [None if None in column
                else math.prod(max(ratio, 1) for ratio in column) ** (1 / len(column))
                for column in zip(*map(self.ratios, cases))]

    def has_failure(self) -> bool:
        return any(None in row for row in self.rows.values())

    def cells(self) -> list[list[str]]:
        lines = [[f"{self.suite} ({self.unit})" if self.unit else self.suite]]
        for program in self.programs:
            lines[0] += [program, "ratio"]
        for case, values in self.rows.items():
            lines.append([case])
            for value, ratio in zip(values, self.ratios(case)):
                lines[-1] += ["FAIL" if value is None else f"{value:.1f}", format_ratio(ratio)]
        if self.has_gap:
            lines.append(["gap", *(c for gap in self.gaps() for c in ("", format_ratio(gap)))])
        # The baseline's ratio to itself says nothing.
        return [line[:2] + line[3:] for line in lines]

    def as_text(self) -> str:
        lines = self.cells()
        widths = [max(map(len, column)) for column in zip(*lines)]
        return "\n".join("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
                         for name, *figures in lines)

    def as_markdown(self) -> str:
        header, *body = self.cells()
        rule = ["---"] + ["---:"] * (len(header) - 1)
        return "\n".join(f"| {' | '.join(line)} |" for line in [header, rule, *body])


def format_ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.2f}"


def save(path: Path, machine: str, tables: list[Table]) -> None:
    document = {"machine": machine, "tables": [asdict(table) for table in tables]}
    path.write_text(json.dumps(document, indent=1) + "\n")


def load(path: Path) -> tuple[str, list[Table]]:
    try:
        document = json.loads(path.read_text())
        return document["machine"], [Table(**table) for table in document["tables"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ComparisonError(f"{path} is not the output of 'compare --json'") from error
