"""What the tests of this folder share. Each program is built once for each test file."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PREFIX = Path(os.environ["TEST_PREFIX"])
FERRY = PREFIX / "bin/ferry"
FAKE_DRIVER = os.environ.get("TEST_FAKE_DRIVER", "")
ROOT = Path(__file__).resolve().parents[2]
INPUTS = Path(__file__).parent / "inputs"
SCRATCH = Path(tempfile.mkdtemp(prefix="ferry test "))
atexit.register(shutil.rmtree, SCRATCH)

CPU = "-fopenmp-targets=x86_64-pc-linux-gnu"
GPU = "--offload-arch=sm_90"
GPU_AND_CPU = ("-fopenmp-targets=nvptx64-nvidia-cuda,x86_64-pc-linux-gnu",
               "-Xopenmp-target=nvptx64-nvidia-cuda", "-march=sm_90")
CLANGS = sorted(folder.name for folder in (PREFIX / "lib/ferry").glob("clang-*"))

Result = subprocess.CompletedProcess[str]

needs_fake_driver = unittest.skipUnless(FAKE_DRIVER, "Ferry was built without a CUDA toolkit")
needs_mpi = unittest.skipUnless(shutil.which("mpirun") or os.environ.get("CI"),
                                "Open MPI is not installed")


def environment(**settings: str) -> dict[str, str]:
    """None of the caller's settings, and none of the machine's GPUs."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(SCRATCH),
        "LD_LIBRARY_PATH": FAKE_DRIVER,
        "FAKE_CUDA_DEVICES": "",
        "OMP_WAIT_POLICY": "passive",
    } | settings


def gpus(count: int) -> dict[str, str]:
    return {"FAKE_CUDA_DEVICES": ",".join(["sm_90"] * count)}


def run(*command: str | Path, **settings: str) -> Result:
    return subprocess.run(command, env=environment(**settings), cwd=SCRATCH, timeout=300,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)


def mpirun(ranks: int, *command: str | Path, **settings: str) -> Result:
    """The ranks talk through shared memory alone."""
    return run("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
               "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
               "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks), *command, **settings)


@functools.cache
def build(source: Path, *flags: str, compiler: str = "", clang: str = "") -> Path:
    program = Path(tempfile.mkdtemp(dir=SCRATCH)) / source.stem
    wrapper = str(PREFIX / "bin/ferry-cc")
    subprocess.run([compiler or wrapper, "-O1", source, *flags, "-o", program], check=True,
                   env=os.environ | {"OMPI_CC": "ferry-cc", "FERRY_CLANG": clang,
                                     "PATH": f"{PREFIX}/bin:{os.environ['PATH']}"})
    return program


class Case(unittest.TestCase):
    def output(self, result: Result) -> str:
        """That of a run that succeeded in silence."""
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout

    def assert_says(self, result: Result, status: int, pattern: str) -> None:
        """The run gave exactly one message."""
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr, rf"\Aferry: [^\n]*{pattern}[^\n]*\n\Z")
