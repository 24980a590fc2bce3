"""`ferry run --kernels`, over a stand-in for ncu. The counters are made up."""
import unittest

from support import ProfileTest, needs_cuda, under_ncu

IDLE = {"dram__bytes.sum.per": 4e11, "memory_throughput": 10}


@needs_cuda
class Counters(ProfileTest):
    def counters(self, changes, command="gpus parallel"):
        [kernel] = self.profile(command, **under_ncu(changes))["kernels"]
        return kernel["counters"]

    def test_shares_and_rates(self):
        report = self.profile("gpus parallel", **under_ncu({}), FAKE_CUDA_KERNEL_US="50000")
        [kernel] = report["kernels"]
        self.assertEqual([kernel["counters"][key] for key in (
            "bandwidth", "arithmetic", "occupancy", "double_flops", "peak_double_flops")],
            [0.8, 0.1, 0.9, 4e11, 32e12])
        self.assertEqual((kernel["device_ns"], report["findings"]), (1_000_000, []))
        self.assertRegex(self.summary, r"Bandwidth 80%, arithmetic 10%, occupancy 90%\.\n"
                                       r" +It is bound by the memory's bandwidth(?s:.*)distorts")
        self.assertEqual(list(self.folder.glob("out/*.csv")), [])

    def test_each_limit(self):
        for changes, limit, advice in [
                ({**IDLE, "issue": 85}, "arithmetic", "single precision"),
                ({"t_requests": 1.6e6, "per_sector": 8}, "uncoalesced", "neighbouring elements"),
                # The other members of a struct are read too, so no byte is moved in vain.
                ({"t_sectors": 15e7, "per_sector": 10.7}, "bandwidth", "fewer bytes"),
                ({**IDLE, "memory_throughput": 90}, "caches", "local variables"),
                ({**IDLE, "waves": 0.06}, "few-threads", "Drop 'num_teams'"),
                ({"waves": 0.3}, "bandwidth", "fewer bytes"),
                (IDLE, "latency", "depend on loads"),
                ({**IDLE, "maximum_warps": 25, "limit_warps": 32}, "latency", "maxregcount")]:
            with self.subTest(changes):
                found = self.counters(changes)
                self.assertEqual(found["limit"], limit)
                self.assertIn(advice, found["advice"])
        self.assertIn("teams distribute",
                      self.counters({**IDLE, "waves": 0}, "gpus serial")["advice"])

    def test_without_counters_it_gives_the_reason_and_the_remedy(self):
        for said, message in [("==ERROR== ERR_NVGPUCTRPERM - The user", "NVreg_RestrictProfiling"),
                              ("==ERROR== No \x1b luck.", r"ncu says: No \? luck"),
                              ("==WARNING== No kernels were profiled.", "measured no kernel")]:
            [kernel] = self.profile("gpus parallel", **under_ncu(said))["kernels"]
            self.assertIsNone(kernel["counters"])
            self.assertRegex(self.summary, f"warning: no counters were read: .*{message}")

    def test_without_ncu_nothing_runs(self):
        self.assertRefused("tool=$(which ferry); PATH=. $tool run --kernels -- /bin/echo ran",
                           "no ncu in PATH.*nsight-compute")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
