"""Uses `ferry run` and `ferry report` from a shell, as a user does."""
import json
import os
import shutil
import signal
import struct
import subprocess
import unittest

from support import HERE, MPIRUN, ProfileTest, environment, needs_cuda, needs_mpi

ARRAY_BYTES = 8192


def counts(report):
    return {name: (report["totals"][name]["count"], report["totals"][name]["bytes"])
            for name in ("kernels", "uploads", "downloads", "allocations")}


def counts_of(launches):
    """What this many calls of accumulate() in cases.c do."""
    return {"kernels": (launches, 0), "uploads": (2 * launches, 2 * launches * ARRAY_BYTES),
            "downloads": (launches, launches * ARRAY_BYTES),
            "allocations": (2 * launches, 2 * launches * ARRAY_BYTES)}


def record(kind, *fields):
    return struct.pack(f"<II{len(fields)}Q", kind, 8 * len(fields), *fields)


def unsealed(records):
    return b"FERRYPRF" + struct.pack("<QQQ", 1, 32 + len(records), 0) + records


class Recording(ProfileTest):
    def test_counts_are_exact_with_and_without_the_fast_paths(self):
        for disabled in "", "all":
            report = self.profile("cases known", FERRY_DISABLE=disabled)
            self.assertEqual(counts(report), counts_of(5))
            self.assertEqual(sorted((row["name"], row["activity"], row["count"], row["function"])
                                    for row in report["transfers"]),
                             [("In", "upload", 5, "accumulate"),
                              ("Out", "download", 5, "accumulate"),
                              ("Out", "upload", 5, "accumulate")])
            self.assertEqual((report["partial"], report["thinned"], report["exit_status"]),
                             (False, False, 0))

    def test_the_summary_leaves_standard_output_to_the_program(self):
        run = self.shell("ferry run --out=out cases known")
        self.assertEqual(run.stdout, "5\n")
        self.assertRegex(run.stderr, r"(?s)\Aferry: profile of cases known\n.*ferry report out\n\Z")
        summary = self.shell("ferry report out").stdout
        for text in run.stderr, summary:
            self.assertRegex(text, r"5 launches.*\n.*10 transfers, 80 KiB.*\n.*5 transfers, 40 KiB")
        self.assertTrue(summary.endswith("Report: out/report.html\n"))

    @needs_cuda
    def test_a_gpu_kernel_has_its_grid_registers_and_occupancy(self):
        [kernel] = self.profile("gpus parallel", FAKE_CUDA_DEVICES="sm_90")["kernels"]
        self.assertEqual((kernel["max_teams"], kernel["max_threads"]), (64, 128))
        self.assertGreater(kernel["registers"], 0)
        self.assertTrue(0 < kernel["occupancy"] <= 1)

    def test_a_long_run_is_thinned_and_stays_exact(self):
        report = self.profile("cases manyLaunches")
        self.assertEqual(counts(report)["downloads"], (10000, 10000 * ARRAY_BYTES))
        self.assertTrue(report["thinned"])
        self.assertIn("thinned", self.summary)

    def test_threads_and_chains_are_counted_and_waste_nothing(self):
        report = self.profile("cases concurrent", options="--deep")
        self.assertEqual(counts(report), {"kernels": (80, 0), "uploads": (1, ARRAY_BYTES),
                                          "downloads": (1, ARRAY_BYTES),
                                          "allocations": (1, ARRAY_BYTES)})
        self.assertEqual([each["kind"] for each in report["findings"] if each["bytes"]], [])
        [process] = report["processes"]
        self.assertTrue(0 < process["devices"][0]["busy_ns"] <= process["elapsed_ns"])

    def test_each_process_has_its_own_part(self):
        for command in "cases forks", "sh -c 'cases known; cd /; cases known'":
            report = self.profile(command)
            self.assertEqual([counts(each) for each in report["processes"]], [counts_of(5)] * 2)
            self.assertEqual(counts(report), counts_of(10))

    def test_a_child_leaves_its_parents_part_alone(self):
        report = self.profile("cases forksLate")
        self.assertEqual((counts(report), report["partial"]), (counts_of(10), False))

    def test_the_setting_alone_records(self):
        self.assertEqual(self.shell("FERRY_PROFILE_DIR=new/out cases known").stderr, "")
        self.assertEqual(counts(self.report("new/out")), counts_of(5))

    def test_a_command_that_offloads_nothing(self):
        self.assertEqual(self.profile("true")["processes"], [])
        self.assertIn("nothing was offloaded", self.summary)

    def test_odd_names_stay_text(self):
        row = self.profile("cases oddNames $'\\xff\\e[2J'")["transfers"][0]
        self.assertEqual(row["file"], '<!--<script>"größe" & <img src=x>.c')
        self.assertRegex(row["name"], r"^größe\[.*<")
        self.assertIn("'\ufffd?[2J'", self.summary)
        self.shell("ferry run --out \"it's <odd> \" -- cases known 2>log;"
                   "eval \"$(sed -n 's/.*For the page: //p' log)\" | grep -q '5 launches'")


class Endings(ProfileTest):
    def assertPartial(self, report):
        """Events reach the recorder late, so parts of the last region may be missing."""
        self.assertTrue(report["partial"])
        for name, figures in counts(report).items():
            self.assertIn(figures, [counts_of(4)[name], counts_of(5)[name]])
        self.assertIn("PARTIAL", self.shell("ferry report out").stdout)

    def test_the_exit_status_is_passed_on(self):
        report = self.profile("cases exitsWithSeven", status=7)
        self.assertEqual((report["exit_status"], report["partial"]), (7, False))
        self.shell("ferry run -- cases exitsWithSeven 2>/dev/full", status=7)

    def test_a_program_that_dies_leaves_a_partial_profile(self):
        for case, status in ("killed", 137), ("crashed", 134), ("busError", 135), ("failed", 1):
            with self.subTest(case):
                self.assertPartial(self.profile(f"cases {case}", "ulimit -c 0;", status=status))

    @needs_cuda
    def test_a_gpu_that_fails_to_start_is_not_called_unused(self):
        report = self.profile("gpus parallel", status=1, FAKE_CUDA_DEVICES="sm_90",
                              FAKE_CUDA_FAIL="cuDevicePrimaryCtxRetain")
        self.assertEqual(report["findings"], [])
        self.assertRegex(self.summary,
                         r"profile of .*\n  PARTIAL .*stopped by an error.*\n.*exit status 1\n")

    def test_signals_to_ferry_run_reach_the_program(self):
        for number, status in (signal.SIGTERM, 143), (signal.SIGKILL, -9):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            run = self.enterContext(subprocess.Popen(
                "ferry run --out out -- cases waits".split(), cwd=self.folder, env=environment(),
                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
            self.addCleanup(run.kill)
            self.assertEqual(run.stdout.readline(), b"5\n")
            self.assertPartial(self.report())
            run.send_signal(number)
            self.assertEqual((run.stdout.read(), run.wait()), (b"", status))
            self.assertPartial(self.report())


class BadInput(ProfileTest):
    def test_wrong_arguments(self):
        for script, message in [("run", "no command"), ("run --out", "needs a folder"),
                                ("run --out -- true", "needs a folder"),
                                ("run --depe true", "not an option"), ("report", "no folder"),
                                ("report a b", "one folder"), ("report a --jsn", "not an option"),
                                ("report missing", "cannot open"), ("report .", "no profile")]:
            self.assertRefused(f"ferry {script}", message)
        self.assertRefused("ferry run -- no-such-program", "no such program", 127)
        self.assertRefused("ferry run -- /dev/null", "not an executable", 126)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_earlier_profile_is_kept(self):
        before = self.profile("cases known")
        self.assertRefused("ferry run --out out -- echo ran", "already holds a profile")
        self.assertRefused("PMI_RANK=5 PMI_SIZE=6 ferry run --out out -- echo ran", "already holds")
        self.assertEqual(self.report(), before)
        self.shell("ferry run cases known; ferry run true")
        self.assertEqual(counts(self.report("ferry-profile")), counts_of(5))
        self.assertEqual(self.report("ferry-profile-2")["command"], "true")

    def test_an_unwritable_folder_costs_only_the_profile(self):
        for how in ("ferry run --out file/out --", "ferry run --out file --",
                    "FERRY_PROFILE_DIR=file/out", "ulimit -f 63; ferry run --"):
            run = self.shell(f"touch file; {how} cases exitsWithSeven", status=7)
            self.assertEqual(run.stdout, "5\n")
            self.assertRegex(run.stderr, r"\Aferry: warning: .*written.*\n\Z")

    def test_a_file_that_cannot_grow_ends_only_the_profile(self):
        run = self.shell("ulimit -f 200; ferry run --out out -- cases manyLaunches")
        self.assertEqual(run.stdout, "10000\n")
        self.assertEqual(run.stderr.count("warning: the profile ends here"), 1)
        report = self.report()
        self.assertIn("could not grow", report["partial_reasons"][0])
        self.assertTrue(0 < report["totals"]["kernels"]["count"] < 10000)

    def test_a_process_without_room_is_not_taken_for_one_that_did_not_offload(self):
        self.profile("bash -c 'ulimit -f 63; cases known'")
        self.assertRegex(self.summary, "PARTIAL +1 process used Ferry and could record nothing")
        self.assertNotIn("nothing was offloaded", self.summary)
        self.assertTrue(self.report()["partial"])

    def test_a_limit_on_files_ends_only_the_trace(self):
        run = self.shell("ulimit -f 200; LIBOMPTARGET_PROFILE=trace.json cases manyLaunches")
        self.assertEqual(run.stdout, "10000\n")
        self.assertRegex(run.stderr, r"\Aferry: warning: the trace .* incomplete: File too large")
        self.assertGreater(len(json.loads((self.folder / "trace.json").read_text())["traceEvents"]),
                           100)

    def test_a_page_that_cannot_be_written_still_gives_the_summary(self):
        self.shell("ferry run --out out -- cases known; mkdir -p out/report.html/taken")
        result = self.shell("ferry report out", status=1)
        self.assertIn("5 launches", result.stdout)
        self.assertIn("cannot write 'out/report.html'", result.stderr)

    def test_damaged_and_newer_files(self):
        self.profile("cases known")
        [part] = self.folder.glob("out/process.*")
        whole = part.read_bytes()
        for content, message in [(whole[:-8], "cut short"), (b"text", "damaged"),
                                 (whole[:-1] + b"\xff", "checksum"),
                                 (whole[:8] + struct.pack("<Q", 2) + whole[16:], "newer Ferry")]:
            part.write_bytes(content)
            self.assertRefused("ferry report out", f"{part.name}.*{message}")

        part.with_name("process.other.ferry").write_bytes(whole)
        result = self.shell("ferry report out --json")
        self.assertRegex(result.stderr, f"warning: .*{part.name}")
        report = json.loads(result.stdout)
        self.assertEqual((counts(report), report["partial"]), (counts_of(5), True))

    def test_files_past_the_limits(self):
        def text(size):
            return record(1, *[0x6161616161616161] * (size // 8))

        part = self.folder / "process.a.ferry"
        for records, message in [(record(5) * (2**20 + 1), "more than 1,048,576 records"),
                                 (text(16392), "a text of more than 16 KiB"),
                                 (text(16384) + record(2, 32) * 16385, "256 MiB of text")]:
            part.write_bytes(unsealed(records))
            self.assertRefused("ferry report .", f"{part.name}.*{message}")
        os.truncate(part, 2**36)
        self.assertRefused("ferry report .", "more than 64 MiB")
        part.unlink()
        os.mkfifo(part)
        self.assertRefused("ferry report .", "not a regular file")

    def test_source_is_quoted_whatever_ends_its_lines(self):
        def text(value):
            return struct.pack("<II8s", 1, 8, value)

        name, folder = 32, 48
        (self.folder / "process.a.ferry").write_bytes(unsealed(
            text(b"a.c") + text(b".") + record(5, 19, 0, name, 0, 2, 0, 1)
            + record(3, 0, 0, folder)))
        for end in "\n", "\r\n", "\r":
            lines = ["int x;", "  #pragma omp target \\", "    map(x) ", "  x++;", "more"]
            (self.folder / "a.c").write_bytes(end.join(lines).encode())
            self.assertEqual(self.report(".")["findings"][0]["source"],
                             ["#pragma omp target \\", "  map(x)", "x++;"])


@needs_mpi
class Ranks(ProfileTest):
    def assertFourRanks(self, report):
        self.assertEqual([(each["rank"], counts(each)) for each in report["processes"]],
                         [(rank, counts_of(rank + 1)) for rank in range(4)])
        self.assertEqual((counts(report), report["partial"]), (counts_of(10), False))
        busy = [each["busy_ns"] for each in report["balance"]["ranks"]]
        self.assertAlmostEqual(report["balance"]["imbalance"], 1 - sum(busy) // 4 / max(busy))

    def test_ranks_share_a_folder_and_one_summary(self):
        self.assertFourRanks(self.profile("cases byRank", f"{MPIRUN} -n 4"))
        self.assertEqual(self.summary.count("ferry: profile of"), 1)
        self.assertRegex(self.summary, "10 launches(?s:.*)imbalance")

        next(self.folder.glob("out/run.*.3.ferry")).unlink()
        pid = self.report()["processes"][3]["pid"]
        next(self.folder.glob(f"out/process.*.{pid}.0.ferry")).unlink()
        self.assertIn("3 of 4 ranks", self.report()["partial_reasons"][0])

    def test_ranks_agree_on_a_default_folder(self):
        self.shell(f"{MPIRUN} -n 4 ferry run -- cases byRank")
        self.assertFourRanks(self.report("ferry-profile-*"))

    def test_ferry_run_outside_the_launcher(self):
        self.assertFourRanks(self.profile(f"{MPIRUN} -n 4 cases byRank"))


class Compatibility(ProfileTest):
    """version-1/ was recorded by the first Ferry. Never record it again, nor edit its JSON."""

    def setUp(self):
        super().setUp()
        shutil.copytree(HERE / "version-1", self.folder / "out")
        self.expected = json.loads((self.folder / "out/expected.json").read_text())

    def assertHolds(self, actual, expected):
        """Objects may have gained keys."""
        if isinstance(expected, dict):
            for key, value in expected.items():
                self.assertHolds(actual[key], value)
        elif isinstance(expected, list):
            for pair in zip(actual, expected, strict=True):
                self.assertHolds(*pair)
        else:
            self.assertEqual(actual, expected)

    def test_version_1_opens(self):
        report = self.report()
        self.assertHolds(report, self.expected)
        self.assertIn(("duplicate-transfer", ["In"], 8),
                      [(each["kind"], each["variables"], each["count"])
                       for each in report["findings"]])

    def test_records_may_be_unknown_longer_or_shorter(self):
        upload = [13, 0, 0, 0, 0, 0, 1, 100]
        part = next(self.folder.glob("out/process.*"))
        part.write_bytes(unsealed(part.read_bytes()[32:] + record(999, 1, 2) + record(5, *upload)
                                  + record(5, *upload, *range(20)) + record(5, 999, *upload[1:])))
        count, size = counts(self.expected)["uploads"]
        self.assertEqual(counts(self.report())["uploads"], (count + 2, size + 200))


if __name__ == "__main__":
    unittest.main()
