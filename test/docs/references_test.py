"""What the manual links to and names exists."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from manual import PAGES, ROOT, prose

FERRY = Path(os.environ["TEST_PREFIX"]) / "bin/ferry"
SOURCE_FOLDERS = ("abi", "base", "benchmarks", "cmake", "compiler", "deviceRTL", "examples",
                  "include", "libomptarget", "plugins", "scripts", "test", "tools")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> list[str]:
    """Those that stay in the repository."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    return [target for target in re.findall(r"\]\(([^)]+)\)", text) if "://" not in target]


def help_of(*command: str) -> str:
    return subprocess.check_output([FERRY, *command, "--help"], text=True)


class References(unittest.TestCase):
    def test_links_lead_to_a_file_and_a_heading(self) -> None:
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self) -> None:
        readme, *pages = PAGES
        self.assertEqual({str(page.relative_to(ROOT)) for page in pages} - set(links(readme)),
                         set())

    def test_paths_in_the_repository_exist(self) -> None:
        pattern = rf"(?<![\w/.-])(?:{'|'.join(SOURCE_FOLDERS)})/[\w/.+-]*[\w/]"
        for page in PAGES:
            for path in set(re.findall(pattern, page.read_text())):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue((ROOT / path).exists())

    def test_lines_of_the_examples_hold_a_construct(self) -> None:
        examples = {path.name: path.read_text().splitlines() for path in ROOT.glob("examples/*.c")}
        pattern = rf"\b({'|'.join(map(re.escape, examples))}):(\d+)"
        for page in PAGES:
            for name, line in re.findall(pattern, page.read_text()):
                with self.subTest(page=page.name, place=f"{name}:{line}"):
                    self.assertRegex(examples[name][int(line) - 1], "^#pragma omp target")

    def test_commands_of_ferry_and_their_options_are_in_its_help(self) -> None:
        commands = re.findall(r"^  ([a-z]+)  ", help_of(), re.MULTILINE)
        for page in PAGES:
            for command, rest in set(re.findall(r"`ferry ([a-z]+)([^`]*)`", prose(page))):
                with self.subTest(page=page.name, command=command + rest):
                    self.assertIn(command, commands)
                    for option in re.findall(r"--[a-z]+", rest.partition("-- ")[0]):
                        self.assertIn(option, help_of(command))

    def test_settings_are_on_the_page_of_settings(self) -> None:
        pattern = r"`((?:FERRY|LIBOMPTARGET)_[A-Z_]*[A-Z])[=`]"
        known = set(re.findall(pattern, (ROOT / "docs/settings.md").read_text()))
        # Pages also name the constants of plugin.h, and CMake's options.
        for source in (ROOT / "include/ferry/plugin.h", ROOT / "CMakeLists.txt",
                       *ROOT.glob("cmake/*.cmake")):
            known |= set(re.findall(r"FERRY_\w+", source.read_text()))
        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(set(re.findall(pattern, prose(page))) - known, set())


if __name__ == "__main__":
    unittest.main()
