"""The includes of the sources, against the table of layers in docs/architecture.md."""

import re
import unittest
from collections.abc import Iterator

from manual import ROOT

# These make programs and libraries of their own, and use no layer.
BESIDE = {"jit", "standin"}


def layers() -> list[str]:
    """Lowest first."""
    text = (ROOT / "docs/architecture.md").read_text()
    table = text.partition("| Layer |")[2].partition("\n\n")[0]
    return re.findall(r"^\| `(\w+)`", table, re.MULTILINE)


def uses(folder: str) -> Iterator[tuple[str, str]]:
    """Each source below the folder, with each folder of libomptarget/ that it includes from."""
    sources = [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".cpp")]
    assert sources, f"{folder} has no sources"
    for source in sources:
        for header in re.findall(r'^\s*#\s*include ["<](.*)[">]', source.read_text(), re.MULTILINE):
            beside = source.parent / header
            parts = (beside if beside.exists() else ROOT / header).resolve().parts[len(ROOT.parts):]
            if parts[:1] == ("libomptarget",):
                yield str(source.relative_to(ROOT)), parts[1]


class Layers(unittest.TestCase):
    def assert_uses_only(self, folder: str, allowed: set[str]) -> None:
        self.assertEqual({use for use in uses(folder) if use[1] not in allowed}, set())

    def test_the_table_has_every_folder(self) -> None:
        folders = {source.relative_to(ROOT).parts[1] for source in ROOT.glob("libomptarget/*/*")}
        self.assertCountEqual(layers(), folders - BESIDE)

    def test_each_layer_uses_only_those_before_it(self) -> None:
        order = layers()
        for place, layer in enumerate(order):
            with self.subTest(layer):
                self.assert_uses_only(f"libomptarget/{layer}", {*order[:place + 1], *BESIDE})

    def test_what_lies_beside_the_layers_uses_none(self) -> None:
        for folder in BESIDE:
            self.assert_uses_only(f"libomptarget/{folder}", {folder})

    def test_plugins_and_what_they_share_use_nothing_of_the_host_library(self) -> None:
        for folder in ("plugins", "common", "include", "deviceRTL"):
            with self.subTest(folder):
                self.assert_uses_only(folder, set())


if __name__ == "__main__":
    unittest.main()
