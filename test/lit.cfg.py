"""Configures one variant of the compile-and-run suite, such as gpu-clang22-O3.

A lit.site.cfg.py sets config.test_exec_root, whose name is the variant, config.ferry_root and
config.llvm_bin. Parameters: phase (all, build or run), arch (such as sm_90) and patience (a
factor on the time limits of the run phase).
"""

import os
import shlex
import shutil
import site
import subprocess
from pathlib import Path
from typing import Any

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

sources = Path(__file__).parent / "offload"
site.addsitedir(str(sources / "support"))
import emulator_lit  # noqa: E402
import ferry_lit  # noqa: E402
import spirv_lit  # noqa: E402


def local_gpu() -> str | None:
    probe = [f"{config.llvm_bin}/nvptx-arch"]
    found = subprocess.run(probe, capture_output=True, text=True, check=False).stdout.split()
    return found[0] if found else None


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


root = Path(config.ferry_root)
config.name = Path(config.test_exec_root).name
device, compiler, level = config.name.split("-")
clang = compiler.replace("clang", "clang-")

config.test_source_root = str(sources)
config.test_format = ferry_lit.BuildAndRun()
config.suffixes = [".c", ".cpp", ".f90", ".test"]
config.excludes = ["Inputs", "support"]
config.available_features |= {device, compiler, level}
config.phase = lit_config.params.get("phase", "all")
has_flang = config.phase == "run" or shutil.which("flang-22") or "CI" in os.environ
if has_flang and compiler == "clang22" and device != "spirv":
    config.available_features.add("flang")
config.also_without_tricks = level == "O3"
# The folders of correct programs that run once more, to show that FERRY_CHECK finds no error.
config.checked_folders = {
    "cpu-clang19-O0": ["host", "programs"],
    "cpu-clang22-O3": ["device", "fortran", "host", "programs"],
    "gpu-clang22-O3": ["device", "host", "programs"],
    "spirv-clang22-O3": ["programs"],
}.get(config.name, [])
config.exclusions = {}
config.checks_after_build = None
patience = int(lit_config.params.get("patience", 1))
config.seconds = 240 * patience if config.phase == "run" else 600

is_local = device == "gpu" and config.phase == "all"
gpu = local_gpu() if is_local and "GPU_EMULATOR" not in os.environ else None
arch = lit_config.params.get("arch", gpu or "sm_90")
if config.phase != "run":
    parts = root / "lib/ferry" / clang
    toolchain = [root / "bin/ferry-cc", root / "bin/ferry-fc", parts / "link/clang-nvlink-wrapper"]
    toolchain += sorted([*parts.glob("ferry-*.so"), *parts.glob("ferry-fortran.bc")])
    if device != "cpu":
        toolchain += sorted(root.glob("lib/ferry/include/gpu/**/*.*"))
        toolchain += [root / "lib/ferry/assemble/ptxas"]
        toolchain += sorted(parts.glob("*spirv*" if device == "spirv" else "ferry-nvptx.bc"))
    config.toolchain_digest = ferry_lit.digest(toolchain)

for name in ("HOME", "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_HOME",
             "CUDA_PATH"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
config.environment.update(
    PATH=os.pathsep.join([str(root / "bin"), os.environ["PATH"]]),
    FERRY_CLANG=clang,
    # A region that cannot run on the device stops the test, where it would have passed on the host.
    OMP_TARGET_OFFLOAD="mandatory",
    OMP_WAIT_POLICY="passive",
    CHECK_CASE_SECONDS=str(10 * patience) if config.phase == "run" else "200",
)

target = {
    "cpu": "-fopenmp-targets=x86_64-pc-linux-gnu",
    "gpu": f"--offload-arch={arch} -gpu=keepgpu -DTEST_GPU",
    "spirv": "-fopenmp-targets=spirv64-intel -DTEST_GPU -DTEST_SPIRV",
}[device]
flags = f"-{level} -Wno-pass-failed -I{quoted(sources / 'support')}"
first_gpu = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
one_gpu = f"CUDA_VISIBLE_DEVICES={shlex.quote(first_gpu)}"
if is_local and not gpu:
    emulator_lit.configure(config)
    one_gpu = "CUDA_VISIBLE_DEVICES=0"
if device == "spirv":
    spirv_lit.configure(config)
    one_gpu = "ZE_AFFINITY_MASK=0"
config.substitutions += [
    ("%cc", f"ferry-cc {flags} {target}"),
    ("%cxx", f"ferry-c++ {flags} {target}"),
    ("%fc", f"ferry-fc -{level} {target}"),
    ("%flags", flags),
    ("%cpu-devices", "2" if device == "cpu" else "0"),
    ("%one-gpu", one_gpu),
    ("%arch", arch),
    ("%root", quoted(root)),
    ("%fake-driver", f"LD_LIBRARY_PATH={quoted(root / 'test/fake-cuda')}"),
    ("%stops", f"bash {quoted(sources / 'support/stops')}"),
    ("FileCheck", quoted(Path(config.llvm_bin) / "FileCheck")),
]
