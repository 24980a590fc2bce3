"""What the tests of `ferry run` and `ferry report` share. Run it to build their programs.

CTest sets TEST_PREFIX (Ferry's build tree), TEST_PROGRAMS (a folder for the programs) and, where
there is a CUDA toolkit, TEST_FAKE_DRIVER (the folder of the fake libcuda.so.1).
"""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["TEST_PREFIX"])
PROGRAMS = Path(os.environ["TEST_PROGRAMS"])
FAKE_DRIVER = os.environ.get("TEST_FAKE_DRIVER", "")
TOOLKIT = (PREFIX / "cuda-toolkit.txt").read_text()

# Ranks stay on this machine, and talk only through loopback and shared memory.
MPIRUN = ("mpirun --host localhost:4 --oversubscribe --bind-to none --mca btl self,vader "
          "--mca oob_tcp_if_include lo" + (" --allow-run-as-root" if os.geteuid() == 0 else ""))

needs_cuda = unittest.skipUnless(FAKE_DRIVER, "Ferry was built without a CUDA toolkit")
needs_mpi = unittest.skipUnless(shutil.which("mpirun"), "Open MPI is not installed")


# A kernel that streams at 80% of 4 TB/s, by parts of the names of ncu's metrics.
STREAMING = {"time_duration": 1e6, "dram__bytes.sum.per": 3.2e12, "dram__bytes.sum.peak": 1000,
             "dram__cycles": 4e9, "sm__cycles": 2e9, "op_dfma_pred_on.sum.per": 100,
             "op_dfma_pred_on.sum.peak": 8000, "op_ffma_pred_on.sum.peak": 16000, "issue": 10,
             "memory_throughput": 80, "warps_active": 90, "maximum_warps": 100, "waves": 12,
             "limit_warps": 8, "occupancy_limit": 16, "t_requests": 6.25e6, "t_sectors": 5e7,
             "per_sector": 32}


def under_ncu(given):
    """The arguments of ProfileTest.profile for a run on the fake GPU with these counters."""
    return {"launcher": f"PATH='{HERE}/inputs/bin':$PATH", "options": "--kernels",
            "FAKE_CUDA_DEVICES": "sm_90",
            "FAKE_NCU": given if isinstance(given, str) else json.dumps({**STREAMING, **given})}


def environment(**more):
    return {"PATH": f"{PREFIX}/bin:{PROGRAMS}:{os.environ['PATH']}", "OMP_NUM_THREADS": "2",
            "OMP_TARGET_OFFLOAD": "MANDATORY", "LD_LIBRARY_PATH": FAKE_DRIVER,
            "FAKE_CUDA_DEVICES": "", **more}


class ProfileTest(unittest.TestCase):
    """Each test has an empty folder, and a machine without GPUs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def shell(self, script, status=0, **settings):
        result = subprocess.run(["bash", "-c", script], cwd=self.folder, text=True,
                                env=environment(HOME=str(self.folder), **settings),
                                stdin=subprocess.DEVNULL, capture_output=True)
        self.assertEqual(result.returncode, status, f"{script}\n{result.stderr}")
        return result

    def report(self, folder="out"):
        return json.loads(self.shell(f"ferry report {folder} --json").stdout)

    def assertRefused(self, script, message, status=1, **settings):
        result = self.shell(script, status, **settings)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, rf"\Aferry: error: .*{message}.*\n\Z")

    def profile(self, command, launcher="", options="", status=0, **settings):
        """Records a fresh profile in "out", and returns its JSON."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.summary = self.shell(f"{launcher} ferry run --out out {options} -- {command}", status,
                                  **settings).stderr
        return self.report()


def build_programs():
    cpu = "-fopenmp-targets=x86_64-pc-linux-gnu"
    builds = {"cases": ["ferry-cc", cpu, "cases.c"],
              "slow-table": ["ferry-c++", cpu, "table.cpp"],
              "quick-table": ["ferry-c++", cpu, "-DMENDED", "table.cpp"],
              "library": ["ferry-c++", cpu, "library.cpp"]}
    if FAKE_DRIVER:
        builds["gpus"] = ["ferry-cc", "--offload-arch=sm_90", "gpus.c"]
        builds["phases"] = ["ferry-cc", cpu, "-cudalib=nvtx3", "cuda/phases.c"]
    PROGRAMS.mkdir(exist_ok=True)
    for name, (*command, source) in builds.items():
        subprocess.run([*command, "-O1", HERE / "inputs" / source, "-o", PROGRAMS / name],
                       env=environment(CUDA_HOME=TOOLKIT), check=True)


if __name__ == "__main__":
    build_programs()
