"""Runs a staged benchmarks/compare over scripts that stand in for the benchmark programs."""
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

BENCHMARKS = Path(__file__).resolve().parents[2] / "benchmarks"


class Comparison(unittest.TestCase):
    def setUp(self):
        self.stage = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" stage")))
        shutil.copy(BENCHMARKS / "compare", self.stage)
        shutil.copytree(BENCHMARKS / "comparison", self.stage / "comparison")
        (self.stage / "stage.json").write_text(json.dumps({
            "suites": ["yardstick", "startup"], "compile_times": None,
            "runtimes": {"cuda": "cuda", "ferry22": "ferry"}}))
        self.program("yardstick/cuda", 'test $1 && echo $1 10 || echo slow fast floor_copy')
        self.program("yardstick/ferry22", 'test $1 = slow && echo $1 40 || echo $1 1')
        self.program("startup/cuda", "true")
        self.program("startup/ferry22", 'test "$OMP_TARGET_OFFLOAD" = MANDATORY')

    def program(self, name, script):
        path = self.stage / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def compare(self, *arguments):
        return subprocess.run([self.stage / "compare", "--markdown", *arguments],
                              capture_output=True, text=True)

    def test_a_win_does_not_pay_for_a_loss(self):
        result = self.compare()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("| slow | 10.0 | 40.0 | 4.00 |\n| fast | 10.0 | 1.0 | 0.10 |\n"
                      "| gap |  |  | 2.00 |\n", result.stdout)
        self.assertRegex(result.stdout, r"peak resident \(MiB\) \| \d")

    def test_a_failure_in_one_round_is_a_failure(self):
        self.program("yardstick/ferry22", 'mkdir "$0.ran" && echo $1 1')
        result = self.compare("--rounds", "2", "fast")
        self.assertEqual(result.returncode, 1)
        self.assertIn("| fast | 10.0 | FAIL | - |\n| gap |  |  | - |\n", result.stdout)
        self.assertNotIn("slow", result.stdout)

    def test_an_unknown_case_is_refused(self):
        result = self.compare("medium")
        self.assertEqual(result.returncode, 1)
        self.assertIn("no case is named medium; the cases are: slow fast\n", result.stderr)

    def test_the_chart_shows_each_ratio(self):
        self.compare("--suite", "yardstick", "--json", self.stage / "results.json")
        svg = subprocess.check_output([BENCHMARKS / "chart", self.stage / "results.json"])
        labels = [element.text for element in ElementTree.fromstring(svg) if element.text]
        self.assertEqual(labels[-6:], ["slow", "4.00", "fast", "0.10", "gap", "2.00"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
