"""The includes of the sources, against the tables of folders in docs/architecture.md."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

from manual import ROOT

# Each table, by the heading of its first column, with the folder whose parts it lists.
TABLES = {"Folder": ROOT, "Part": ROOT / "compiler", "Layer": ROOT / "libomptarget",
          "Tool": ROOT / "tools"}
# These use the product, and nothing uses them.
USERS = {"benchmarks", "examples", "test"}


def listed(heading: str) -> list[str]:
    """Lowest first."""
    text = (ROOT / "docs/architecture.md").read_text()
    table = text.partition(f"| {heading} |")[2].partition("\n\n")[0]
    return re.findall(r"^\| `(\w+)`", table, re.MULTILINE)


def sources(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp", ".inc")]


def includes(source: Path) -> Iterator[Path]:
    for header in re.findall(r'^\s*#\s*include ["<](.*)[">]', source.read_text(), re.MULTILINE):
        found = [base / header for base in (source.parent, ROOT, ROOT / "include")]
        yield from [path.resolve() for path in found if path.is_file()][:1]


class Layers(unittest.TestCase):
    def test_the_tables_have_every_folder(self) -> None:
        for heading, parent in TABLES.items():
            with self.subTest(heading):
                folders = {path.name for path in parent.iterdir()
                           if not path.name.startswith(("build", ".")) and sources(path)}
                self.assertCountEqual(listed(heading), folders - USERS)

    def test_each_folder_uses_only_those_above_it(self) -> None:
        for heading, parent in TABLES.items():
            order = listed(heading)
            for place, name in enumerate(order):
                upwards = [(str(source), str(header)) for source in sources(parent / name)
                           for header in includes(source) if header.is_relative_to(parent)
                           and header.relative_to(parent).parts[0] not in order[:place + 1]]
                self.assertEqual(upwards, [])

    def test_plugins_and_the_host_library_use_nothing_of_the_compiler(self) -> None:
        for source in sources(ROOT / "plugins") + sources(ROOT / "libomptarget"):
            for header in includes(source):
                self.assertFalse(header.is_relative_to(ROOT / "compiler"), source)

    def test_only_the_reader_knows_the_symbols_of_a_front_end(self) -> None:
        for source in set(sources(ROOT / "compiler")) - set(sources(ROOT / "compiler/reader")):
            with self.subTest(source.name):
                symbol = r'"[^"\n]*(?:__kmpc|__tgt|_omp_o|omp\$|omp_outl)[^"\n]*"'
                self.assertEqual(re.findall(symbol, source.read_text()), [])


if __name__ == "__main__":
    unittest.main()
