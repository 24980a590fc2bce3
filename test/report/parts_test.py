"""Reports on a part of a run, and the comparison of two runs."""
import json
import unittest

from support import HERE, ProfileTest, needs_cuda

ARRAY_BYTES = 8192


def launches(report):
    return {row["function"]: row["count"] for row in report["kernels"]}


@needs_cuda
class Parts(ProfileTest):
    def part(self, options):
        return self.report(f"out {options}")

    def end_of_pause(self):
        """In milliseconds, and a little before it."""
        times = {row["name"]: row["host_ns"] for row in self.report()["ranges"]}
        return (times["set up"] + times["pause"]) // 1_000_000

    def test_ranges_are_listed_and_change_no_total(self):
        report = self.profile("phases")
        self.assertEqual({row["name"]: row["count"] for row in report["ranges"]},
                         {"set up": 1, "pause": 1, "Solve <1>": 1, "step": 4})
        self.assertRegex(self.summary, r"ranges, for --range:(?s:.*)'pause', 1 time\n")
        self.assertEqual(launches(report), {"step": 5, "main": 1})
        self.assertRegex(next(each["detail"] for each in report["findings"]
                              if each["function"] == "step" and each["bytes"]), "^4 of 5 ")

    def test_a_range_has_its_own_work_and_that_of_those_inside(self):
        whole = self.profile("phases")
        for name, expected in [("' solve <1>'", {"step": 4, "main": 1}), ("step", {"step": 4}),
                               ("'set up'", {"step": 1}), ("pause", {})]:
            self.assertEqual(launches(self.part(f"--range {name}")), expected)
        part = self.part("--range=step")
        self.assertEqual(part["totals"]["downloads"]["bytes"], 4 * ARRAY_BYTES)
        self.assertEqual(part["elapsed_ns"],
                         next(row["host_ns"] for row in whole["ranges"] if row["name"] == "step"))
        self.assertEqual((part["scope"], part["page"]), ("the range 'step'", "out/part.html"))

    def test_a_span_has_the_work_between_its_times(self):
        self.profile("phases")
        pause = self.end_of_pause()
        self.assertEqual(launches(self.part(f"--to {pause}ms")), {"step": 1})
        later = self.part(f"--from '{pause} MS'")
        self.assertEqual(launches(later), {"step": 4, "main": 1})
        self.assertEqual((later["totals"]["uploads"]["bytes"], later["findings"]),
                         (5 * ARRAY_BYTES, []))

    def test_a_thinned_run_has_exact_ranges_and_says_that_spans_are_estimates(self):
        self.assertTrue(self.profile("phases 10000")["thinned"])
        self.assertEqual(launches(self.part("--range step")), {"step": 10000})
        later = self.part(f"--from {self.end_of_pause() / 1000}")
        self.assertEqual(later["totals"]["kernels"]["count"], 10001)
        self.assertIn("estimate", later["caveat"])

    def test_names_past_the_limit_share_one_range(self):
        report = self.profile("phases 0 1000")
        self.assertEqual((len(report["ranges"]), launches(report)["step"]), (257, 1001))
        self.assertEqual(launches(self.part("--range 7")), {"step": 1})

    def test_wrong_parts(self):
        self.profile("phases")
        for options, message in [("--range halo", "no range 'halo'; the profile has .*'pause'"),
                                 ("--range", "needs a name"), ("--from 1,5", "such as 1.5s"),
                                 ("--to=", "needs a time"), ("--from 9min", "ends at"),
                                 ("--from 2 --to 1", "later"), ("--to 1 --range a", "not both")]:
            self.assertRefused(f"ferry report out {options}", message)
        self.profile("cases known")
        self.assertRefused("ferry report out --range a", "has no ranges.*nvtxRangePush")


class Diff(ProfileTest):
    def test_moved_lines_pair_up_and_others_are_new_or_gone(self):
        source = (HERE / "inputs/cases.c").read_text()
        (self.folder / "edited.c").write_text("\n\n" + source)
        self.shell("ferry-cc -fopenmp-targets=x86_64 edited.c -o edited;"
                   "ferry run --out a cases mappedAgain;"
                   "ferry run --out b ./edited mappedAgain yes")
        lines = json.loads(self.shell("ferry diff a b --json").stdout)["lines"]
        figures = {(each["activity"], *(side and (side["function"], side["count"], side["bytes"])
                                        for side in (each["before"], each["after"])))
                   for each in lines}
        self.assertEqual(figures, {("kernels", ("accumulate", 5, 0), ("accumulate", 5, 0)),
                                   ("copies", ("accumulate", 15, 15 * ARRAY_BYTES), None),
                                   ("copies", None, ("mappedAgain", 3, 3 * ARRAY_BYTES))})
        text = self.shell("ferry diff a b").stdout
        for pattern in (r"\n.*s  Elapsed\n",
                        r"edited.c:26 in accumulate \(was line 24\): 5 launches",
                        r" - +-\d.*accumulate: gone; was 120 KiB in 15 copies", "new; 24 KiB"):
            self.assertRegex(text, pattern)

    def test_a_profile_of_the_first_release_compares_with_itself(self):
        old = HERE / "version-1"
        lines = json.loads(self.shell(f"ferry diff '{old}' '{old}' --json").stdout)["lines"]
        self.assertEqual({each["change_ns"] for each in lines}, {0})

    def test_wrong_arguments(self):
        self.assertRefused("ferry diff a", "two folders")
        self.assertRefused("ferry diff a b", "cannot open 'a'")


if __name__ == "__main__":
    unittest.main()
