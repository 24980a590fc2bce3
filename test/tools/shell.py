"""What the tests of the tools share: each uses them from a shell, as a user does.

CTest sets FERRY_CLANG, TEST_PREFIX (an installed and then moved Ferry) and, where there is a CUDA
toolkit, TEST_FAKE_DRIVER (the folder of the fake libcuda.so.1).
"""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["TEST_PREFIX"]).resolve()
CLANG = os.environ["FERRY_CLANG"]
VERSION = CLANG.removeprefix("clang-")
FAKE_DRIVER = os.environ.get("TEST_FAKE_DRIVER", "")

CPU = "-fopenmp-targets=x86_64-pc-linux-gnu"
GPU = "--offload-arch=sm_90"
ENV = 'eval "$(ferry env)";'

needs_cuda = unittest.skipUnless(FAKE_DRIVER, "Ferry was built without a CUDA toolkit")


class ShellTest(unittest.TestCase):
    """Each test has a folder with the sources in it, and a machine without GPUs."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for sources in HERE / "inputs", HERE.parent / "offload/programs":
            shutil.copytree(sources, self.folder, dirs_exist_ok=True)

    def shell(self, script, gpus="", shell="bash"):
        environment = {"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "FERRY_CLANG": CLANG,
                       "PREFIX": str(PREFIX), "OMP_TARGET_OFFLOAD": "MANDATORY",
                       "LD_LIBRARY_PATH": FAKE_DRIVER, "FAKE_CUDA_DEVICES": gpus,
                       "HOME": str(self.folder)}
        return subprocess.run([shell, "-ec", script], cwd=self.folder, env=environment,
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def quietly(self, script, **options):
        """Returns the output of a script that must succeed without any message."""
        result = self.shell(script, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""), script)
        return result.stdout

    def assertRefused(self, script, message):
        result = self.shell(script)
        self.assertEqual((result.returncode, result.stdout), (1, ""), script)
        self.assertRegex(result.stderr, rf"\Aferry: error: .*{message}.*\n\Z")

    def needed(self, program="a.out"):
        return re.findall(r"NEEDED.*\[(.*)\]", self.quietly(f"readelf -d {program}"))

    def kernels(self, program="a.out"):
        """The architectures that the program has NVIDIA machine code for."""
        content = (self.folder / program).read_bytes()
        return sorted({arch.decode() for arch in re.findall(rb"-arch (sm_\d+)", content)})

    def ptx(self, program="a.out"):
        """The architectures that the program has PTX for."""
        content = (self.folder / program).read_bytes()
        return sorted(arch.decode() for arch in re.findall(rb"\n\.target (sm_\d+)", content))

    def text(self, name):
        return (self.folder / name).read_text()

    def assertLinksFerry(self, program="a.out"):
        needed = self.needed(program)
        self.assertLess(needed.index("libferry.so.1"), needed.index("libomp.so.5"))
        self.assertNotRegex(" ".join(needed), "omptarget")
        self.assertIn(f"{PREFIX}/lib/libferry.so.1", self.quietly(f"ldd {program}"))
