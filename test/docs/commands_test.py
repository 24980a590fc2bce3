"""Runs each `sh` block of the manual as it is written, with offload mandatory.

A page's blocks run in order, in one folder that looks like a checkout with a user's project in it.
The commands of NOT_RUN are left out.
"""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, ROOT, Block, blocks

BUILD = Path(os.environ["TEST_PREFIX"])
FAKE_DRIVER = os.environ.get("TEST_FAKE_DRIVER", "")
INPUTS = Path(__file__).parent / "inputs"
CPU = "-fopenmp-targets=x86_64-pc-linux-gnu"

NOT_RUN = {
    r"^scripts/|^cmake --(build build|preset)|^cmake -S \. -B build &&": "builds Ferry",
    r"^ctest |/lit |^build/test/|^(python3 )?test/": "runs other tests",
    r"^(build/)?benchmarks/|launches|soak": "a benchmark",
    r"cmake -S ": "tools.clang-N.BuildSystems and Packages run it on a whole project",
    r"meson setup": "tools.clang-N.Builds runs it on a whole project",
    r"^cpack ": "tools.clang-N.DebianPackage runs it",
    r"^gdb ": "is interactive; offload/check/debugger.c runs its like",
    r"^sudo ": "changes the machine",
    r"^ncu |compute-sanitizer| --kernels |test/beside_cuda/": "needs a real GPU",
    r"^clang\+\+-19 -fopenmp": "needs libomp-19-dev, which Debian cannot install beside 22's",
}

# What a block may take for granted: a file, the words by which it shows that, and its recipe.
GIVEN = [
    ("app", r"with-ze-test-driver \./app", "ferry-cc -fopenmp-targets=spirv64-intel app.c -o app"),
    ("app", r"sm_\d+.* \./app|GPU 2", "ferry-cc --offload-arch=sm_90 app.c -o app"),
    ("app", r"\./app", f"ferry-cc {CPU} app.c -o app"),
    ("heat", r"\./heat", f"ferry-cc {CPU} app.c -o heat"),
    ("profile", r"ferry report profile", f"ferry-cc {CPU} app.c; ferry run --out profile ./a.out"),
]
NEEDS_GPUS = r"nvptx64|OMP_AVAILABLE_DEVICES|with-gpu-emulator"
NEEDS_TOOLKIT = rf"{NEEDS_GPUS}|sm_\d|-gpu=cc"
# As root on a small machine, and through shared memory alone.
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
            "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_pml": "ob1",
            "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}
SKIPPED_STATUS = 77


def script_of(block: Block) -> str:
    commands = block.text.replace("\\\n", "").splitlines()
    return "\n".join(command for command in commands
                     if not any(re.search(pattern, command) for pattern in NOT_RUN))


class Commands(unittest.TestCase):
    def enter_checkout(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "examples").symlink_to(ROOT / "examples")
        (self.folder / "build").symlink_to(BUILD)
        for name in ("app.c", "app.cpp"):
            shutil.copy(INPUTS / "app.c", self.folder / name)
        (self.folder / "Makefile").write_text("made: app.c\n\t$(CC) $< -o $@\n")

    def shell(self, script: str, *, is_installed: bool = True) -> None:
        environment = OPEN_MPI | {
            "PATH": f"{BUILD}/bin:" * is_installed + os.environ["PATH"],
            "PKG_CONFIG_PATH": f"{BUILD}/lib/pkgconfig",
            "HOME": str(self.folder),
            "CI": os.environ.get("CI", ""),
            "LD_LIBRARY_PATH": FAKE_DRIVER,
            "FAKE_CUDA_DEVICES": "sm_90,sm_90,sm_90" if re.search(NEEDS_GPUS, script) else "",
            "OMP_TARGET_OFFLOAD": "mandatory",
            "OMP_NUM_THREADS": "2",
            "OMP_WAIT_POLICY": "passive",
        }
        # `set -e` would pass over a failure before &&.
        result = subprocess.run(["bash", "-exo", "pipefail", "-c", script.replace(" && ", "; ")],
                                cwd=self.folder, env=environment, stdin=subprocess.DEVNULL,
                                capture_output=True, text=True, timeout=300, check=False)
        if result.returncode == SKIPPED_STATUS:
            self.skipTest(result.stderr.splitlines()[-1])
        self.assertEqual(result.returncode, 0, result.stderr)

    def provide(self, script: str) -> None:
        for name, need, recipe in GIVEN:
            if (re.search(need, script) and not re.search(rf"(-o|--out) {name}\b", script)
                    and not (self.folder / name).exists()):
                self.shell(recipe)

    def run_block(self, script: str) -> None:
        if "ferry-fc" in script and not shutil.which("flang-22") and not os.environ.get("CI"):
            self.skipTest("flang-22 is not installed")
        if not FAKE_DRIVER and re.search(NEEDS_TOOLKIT, script):
            self.skipTest("Ferry was built without a CUDA toolkit")
        self.provide(script)
        self.shell(script)

    def test_the_readme_needs_no_ferry_in_path(self) -> None:
        """Its blocks share a shell, and nothing is provided."""
        self.enter_checkout()
        script = "\n".join(script_of(block) for block in blocks("sh") if block.page == PAGES[0])
        self.shell(script, is_installed=False)
        self.assertTrue((self.folder / "profile/report.html").exists())

    def test_the_pages(self) -> None:
        for page in PAGES[1:]:
            self.enter_checkout()
            for block in blocks("sh"):
                if block.page == page and script_of(block):
                    with self.subTest(f"{page.name}:{block.line}"):
                        self.run_block(script_of(block))

    def test_every_exception_is_still_needed(self) -> None:
        text = "".join(block.text for block in blocks("sh"))
        self.assertEqual([pattern for pattern in NOT_RUN
                          if not re.search(pattern, text, re.MULTILINE)], [])


if __name__ == "__main__":
    unittest.main()
