"""The emulator must fail where a GPU would, and only there."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

LLVM = Path("/usr/lib/llvm-22/bin")


class Emulator(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name) / "scenes"
        cls.bitcode = Path(f"{cls.program}.sm_90.bc")
        subprocess.run(["ferry-cc", "-O2", "--offload-arch=sm_90", "-gpu=keepgpu",
                        "-fopenmp-extensions", Path(__file__).with_name("scenes.c"),
                        "-o", cls.program], check=True)
        cls.code = subprocess.check_output([LLVM / "llvm-dis", cls.bitcode, "-o", "-"], text=True)

    def assemble(self, code):
        subprocess.run([LLVM / "llvm-as", "-o", self.bitcode], input=code, text=True, check=True)

    def plant(self, pattern, replacement):
        changed, count = re.subn(pattern, replacement, self.code, flags=re.MULTILINE)
        self.assertGreater(count, 0)
        self.assemble(changed)
        self.addCleanup(self.assemble, self.code)

    def play(self, scene, **settings):
        return subprocess.run(["with-gpu-emulator", self.program, scene], capture_output=True,
                              env=os.environ | {"OMP_TARGET_OFFLOAD": "mandatory"} | settings,
                              text=True, check=False)

    def assert_stops(self, scene, report, **settings):
        done = self.play(scene, **settings)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, f"^gpu-emulator: {report}.* of __omp_offloading_.*_{scene}_")
        self.assertIn("ferry: error:", done.stderr)

    def test_correct_kernels_pass_with_any_seed(self):
        for seed in "012":
            self.assertEqual(self.play("sum", GPU_EMULATOR_SEED=seed).stdout, "4999950000\n")
            self.assertEqual(self.play("neighbours", GPU_EMULATOR_SEED=seed).stdout, "0 wrong\n")

    def test_a_wrong_shuffle_shows(self):
        self.plant(r"(call .*@llvm.nvvm.shfl.sync.down.i32\([^,]+, [^,]+,) [^,]+", r"\1 i32 1")
        self.assertRegex(self.play("sum").stdout, r"^(?!4999950000)-?\d+\n")

    def test_a_removed_barrier_shows(self):
        self.plant(r"^.* call void @llvm.nvvm.barrier.*\n", "")
        self.assertRegex(self.play("neighbours").stdout, r"^[1-9]\d* wrong")

    def test_the_seed_decides_the_order(self):
        first, again, other = (self.play("order", GPU_EMULATOR_SEED=seed).stdout for seed in "112")
        self.assertCountEqual(first.split(), map(str, range(32)))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_deadlock(self):
        self.assert_stops("deadlock", "deadlock: .*1 wait at barrier 0, 31 wait for their warps")

    def test_runaway_loop(self):
        self.assert_stops("runaway", "runaway loop", GPU_EMULATOR_STEPS="100000")

    def test_misaligned_access(self):
        self.assert_stops("misaligned", "misaligned access of 8 bytes")

    def test_host_address(self):
        self.assert_stops("unmapped", "illegal access of 8 bytes")

    def test_a_program_without_bitcode_is_told_the_option(self):
        self.bitcode.unlink()
        self.addCleanup(self.assemble, self.code)
        self.assertIn("link with --offload-arch=sm_90 -gpu=keepgpu", self.play("sum").stderr)


if __name__ == "__main__":
    unittest.main()
