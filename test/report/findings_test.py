"""Each finding has a program that triggers it, and a mended twin that does not."""
import unittest

from support import HERE, MPIRUN, ProfileTest, needs_cuda, needs_mpi

ARRAY_BYTES = 8192


def of_kind(report, kind):
    return [finding for finding in report["findings"] if finding["kind"] == kind]


class FindingTest(ProfileTest):
    def found(self, kind, command, **how):
        """The one finding of this kind. The summary names it, if it matters and ranks high."""
        findings = of_kind(self.profile(command, **how), kind)
        self.assertEqual(len(findings), 1, self.summary)
        if findings[0]["matters"]:
            self.assertIn(findings[0]["title"] if findings[0]["problem"] <= 3
                          else "smaller problem", self.summary)
        self.assertTrue(findings[0]["advice"])
        return findings[0]

    def assertAbsent(self, kind, command, **how):
        report = self.profile(command, **how)
        self.assertGreater(report["totals"]["kernels"]["count"], 0)
        self.assertEqual(of_kind(report, kind), [])

    def twins(self, kind, case, blamed=None, **how):
        self.assertAbsent(kind, f"cases {case} mended", **how)
        finding = self.found(kind, f"cases {case}", **how)
        if blamed != "":
            self.assertRegex(finding["source"][0], rf"^#pragma omp target.*AT {blamed or case}$")
        return finding


class Data(FindingTest):
    def check(self, kind, case, variables, count, **how):
        finding = self.twins(kind, case, **how)
        self.assertEqual((sorted(finding["variables"]), finding["count"], finding["bytes"]),
                         (variables, count, count * ARRAY_BYTES))

    def test_data_sent_again(self):
        self.check("duplicate-transfer", "sentAgain", ["In"], 5, options="--deep")

    def test_data_fetched_again(self):
        self.check("duplicate-transfer", "fetchedAgain", ["Out"], 4, options="--deep")

    def test_data_that_comes_back_unchanged(self):
        self.check("round-trip", "cameBack", ["In"], 1, options="--deep")

    def test_data_that_is_sent_back_unchanged(self):
        self.check("round-trip", "sentBack", ["Out"], 4, blamed="accumulate", options="--deep")

    def test_contents_are_compared_only_on_request(self):
        self.assertAbsent("duplicate-transfer", "cases manyLaunches")
        self.assertIn("ferry run --deep", self.summary)

    def test_repeated_mapping(self):
        self.check("repeated-allocation", "mappedAgain", ["In", "Out"], 8, blamed="accumulate")

    def test_repeated_omp_target_alloc(self):
        finding = self.twins("repeated-allocation", "allocatedAgain", blamed="")
        self.assertEqual((finding["count"], finding["function"]), (4, "omp_target_alloc"))

    def test_upload_that_is_overwritten(self):
        self.check("unused-transfer", "overwritten", ["In"], 1)

    def test_upload_after_the_last_kernel(self):
        self.check("unused-transfer", "sentLast", ["In"], 1)

    def test_allocation_without_a_kernel(self):
        self.check("unused-allocation", "neverUsed", ["In"], 1)

    def test_data_lent_to_a_library_is_not_called_unused(self):
        report = self.profile("cases lent")
        self.assertEqual(report["totals"]["uploads"]["count"], 1)
        self.assertEqual(of_kind(report, "unused-transfer") + of_kind(report, "unused-allocation"),
                         [])


class Kernels(FindingTest):
    def test_one_team(self):
        self.assertGreaterEqual(self.twins("one-team", "oneTeam")["at_stake_ns"], 3_900_000)

    @needs_cuda
    def test_one_thread(self):
        gpu = {"FAKE_CUDA_DEVICES": "sm_90", "FAKE_CUDA_KERNEL_US": "2000"}
        self.assertIn("AT serial", self.found("one-thread", "gpus serial", **gpu)["source"][0])
        self.assertAbsent("one-thread", "gpus parallel", **gpu)

    @needs_cuda
    def test_pageable_memory_that_keeps_moving(self):
        gpu = {"FAKE_CUDA_DEVICES": "sm_90"}
        finding = self.found("pageable-transfer", "gpus updates", **gpu)
        self.assertEqual((finding["variables"], finding["count"]), (["Large"], 12))
        self.assertAbsent("pageable-transfer", "gpus updates",
                          LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS="true", **gpu)

    def test_kernels_too_small_for_their_launch(self):
        self.twins("small-kernel", "tinyKernels")

    @needs_cuda
    def test_fallback_comes_first(self):
        finding = self.found("host-fallback", "gpus serial", OMP_TARGET_OFFLOAD="DEFAULT")
        self.assertEqual((finding["problem"], finding["count"]), (1, 1))
        self.assertIn("AT serial", finding["source"][0])
        self.assertAbsent("host-fallback", "gpus serial", FAKE_CUDA_DEVICES="sm_90")


class Advice(FindingTest):
    def test_the_summary_says_what_its_shares_are_of(self):
        self.profile("sh -c 'cases mostlyKernels; sleep 0.5'")
        self.assertRegex(self.summary, r"Elapsed .*s; shares are of the .*s for which Ferry was")

    def test_the_summary_leads_with_the_time_and_leaves_out_trifles(self):
        report = self.profile("cases mostlyKernels")
        self.assertRegex(self.summary, r"Elapsed.*\n  Spent in   kernels \d+%")
        self.assertAlmostEqual(sum(report["spent"].values()), 1)
        costliest = report["kernels"][0]
        self.assertEqual(costliest["function"], "mostlyKernels")
        self.assertRegex(self.summary, rf"costliest kernels.*\n.* ms +\d+%  .*cases.c:"
                                       rf"{costliest['line']} in\s+mostlyKernels,\s+1\s+launch")
        [trifle] = of_kind(report, "repeated-allocation")
        self.assertFalse(trifle["matters"])
        self.assertNotIn(trifle["title"], self.summary)

    def test_nowait_is_advised_only_where_it_is_missing(self):
        self.assertIn("nowait", self.found("idle-device", "cases hostBetween")["advice"])
        self.assertNotIn("nowait", self.found("idle-device", "cases deferredBetween")["advice"])

    def test_an_update_is_not_told_to_use_a_data_construct(self):
        advice = self.found("duplicate-transfer", "cases sentAgain", options="--deep")["advice"]
        self.assertNotIn("target data", advice)
        advice = self.found("duplicate-transfer", "cases known", options="--deep")["advice"]
        self.assertIn("target data", advice)

    def test_a_shared_loop_is_not_told_to_be_shared(self):
        advice = self.found("one-team", "cases oneTeam")["advice"]
        self.assertRegex(advice, "^Drop the clause that asks for one team")

    def test_a_templates_kernel_is_shown_at_the_call(self):
        lines = (HERE / "inputs/library.cpp").read_text().splitlines()
        titles = {}
        for kernel in self.profile("library")["kernels"]:
            mark = lines[kernel["line"] - 1].partition("// AT ")[2]
            titles[mark if kernel["file"].endswith("library.cpp") else ""] = kernel["title"]
        self.assertRegex(titles.pop("lambda"), r":\d+ in main, as Loop<lambda, …>::run$")
        self.assertRegex(titles.pop("functor"), r" in main, as Loop<Scale<…>, …>::run$")
        self.assertRegex(titles.pop(""), r"library.h:\d+ in Loop<Twice, …>::run$")
        self.assertEqual(titles, {})


class WholeRun(FindingTest):
    def test_slow_start_up(self):
        self.assertGreaterEqual(self.found("start-up", "slow-table")["at_stake_ns"], 140_000_000)
        self.assertAbsent("start-up", "quick-table")

    @needs_cuda
    def test_code_compiled_at_run_time(self):
        self.assertEqual(self.found("jit", "gpus parallel", FAKE_CUDA_DEVICES="sm_100")["count"], 1)
        self.assertAbsent("jit", "gpus parallel", FAKE_CUDA_DEVICES="sm_90")

    def test_device_waits_between_kernels(self):
        self.assertGreaterEqual(self.twins("idle-device", "hostBetween")["at_stake_ns"], 490e6)

    def test_device_waits_for_most_of_the_run(self):
        self.twins("idle-device", "hostBefore", blamed="")

    @needs_cuda
    def test_unused_gpus(self):
        gpus = {"FAKE_CUDA_DEVICES": "sm_90,sm_90,sm_90"}
        self.assertEqual(self.found("unused-gpu", "gpus parallel", **gpus)["count"], 2)
        self.assertAbsent("unused-gpu", "gpus everywhere", **gpus)

    @needs_cuda
    @needs_mpi
    def test_ranks_that_share_a_gpu(self):
        how = {"launcher": f"{MPIRUN} -n 2", "FAKE_CUDA_DEVICES": "sm_90,sm_90"}
        self.assertIn("Ranks 0 and 1", self.found("shared-gpu", "gpus parallel", **how)["detail"])
        self.assertAbsent("shared-gpu", "gpus by-rank", **how)
        self.assertEqual(of_kind(self.report(), "unused-gpu"), [])

    @needs_mpi
    def test_imbalance(self):
        finding = self.twins("imbalance", "unevenRanks", launcher=f"{MPIRUN} -n 2")
        self.assertRegex(finding["detail"], "^Rank 1 ")


if __name__ == "__main__":
    unittest.main()
