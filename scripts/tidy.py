#!/usr/bin/env python3
"""usage: tidy.py BUILD_FOLDER FILE...

Runs clang-tidy on the files in parallel. A file that CMake does not compile itself,
such as an OpenMP program or the device runtime, gets flags that suit it.
"""
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
LLVM_HEADERS = "/usr/lib/llvm-22/include"
BATCH = 10
DEVICE_FLAGS = ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "-nogpulib", "-ffreestanding"]
CUDA_FLAGS = ["-xcuda", "--cuda-host-only", "-std=c++17", "-Wno-unknown-cuda-version"]
# The headers in this one's folder parse only through it, in the GPU's half of an OpenMP program.
GPU_HEADER = ROOT / "deviceRTL/include/gpu/complex.h"
GPU_HALF_FLAGS = ["-xc", "-fopenmp", "--offload-arch=sm_90", "--offload-device-only", "-nogpulib",
                  "-Wno-include-next-outside-header"]


def recorded_flags(build: Path) -> dict[Path, list[str]]:
    """The flags that decide how each source parses. Of several commands, LLVM 22's is taken."""
    flags: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source not in flags or LLVM_HEADERS in entry["command"]:
            words = shlex.split(entry["command"])
            flags[source] = [word for word in words[1:words.index("-o")] if word != "-Werror"]
    return flags


def precompile(flags: tuple[str, ...], folder: Path) -> list[str]:
    """Clang cannot read GCC's precompiled header, so this makes another, and returns its flags."""
    place = flags.index("-include")
    others, made = [*flags[:place], *flags[place + 2:]], f"{folder}/{abs(hash(flags))}.pch"
    subprocess.run(["clang++-22", *others, "-w", "-fpch-instantiate-templates", "-xc++-header",
                    flags[place + 1], "-o", made], check=True)
    return [*others, "-include-pch", made]


def guessed_flags(source: Path, toolkit: str) -> list[str]:
    includes = [f"-I{ROOT}", f"-I{ROOT / 'include'}"]
    if needs_cuda(source):
        includes.append(f"-isystem{toolkit}/include")
    if source.suffix == ".cu":
        return [*CUDA_FLAGS, f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl"]
    if source == GPU_HEADER:
        return GPU_HALF_FLAGS
    language = ["-xc"] if source.suffix == ".c" else ["-xc++", "-std=gnu++20"]
    if source.is_relative_to(ROOT / "deviceRTL/fortran"):
        return [*language, "-ffreestanding", *includes]
    if source.is_relative_to(ROOT / "deviceRTL"):
        return [*language, *DEVICE_FLAGS, *includes]
    return [*language, "-fopenmp", "-fopenmp-version=52", f"-isystem{LLVM_HEADERS}", *includes]


def needs_cuda(source: Path) -> bool:
    return source.suffix == ".cu" or any("cuda" in part.lower()
                                         for part in source.relative_to(ROOT).parts[:-1])


def select(files: list[Path], toolkit: str) -> list[Path]:
    """Leaves out a header when sources beside it are checked, since they bring it along."""
    files = sorted({GPU_HEADER if file.parent == GPU_HEADER.parent else file for file in files})
    folders = {file.parent for file in files if file.suffix != ".h"}
    chosen = [file for file in files if file.suffix != ".h" or file.parent not in folders]
    if not toolkit:
        print("lint: the build found no CUDA toolkit, so clang-tidy skips the files that need one")
        chosen = [file for file in chosen if not needs_cuda(file)]
    return chosen


def tidy(source: Path, flags: list[str], *options: str) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy-22", "--quiet", "--header-filter=.*", *options, str(source), "--"]
    return subprocess.run([*command, *flags], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def are_clean_as_one(sources: list[Path], flags: list[str]) -> bool:
    """Checks their joined text in the place of the first."""
    with TemporaryDirectory() as folder:
        joined, overlay = Path(folder, "joined"), Path(folder, "overlay")
        joined.write_text("".join(source.read_text() for source in sources))
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [
            {"type": "file", "name": str(sources[0]), "external-contents": str(joined)}]}))
        return tidy(sources[0], flags, f"--vfsoverlay={overlay}").returncode == 0


def are_clean(sources: list[Path], flags: list[str]) -> bool:
    """Most of the time goes to headers, so neighbours are tried together first. That also fails if
    their private names clash, and only a file's own check is reported."""
    if len(sources) == 1:
        result = tidy(sources[0], flags)
        if result.returncode:
            print(result.stdout, end="", flush=True)
        return result.returncode == 0
    half = len(sources) // 2
    return are_clean_as_one(sources, flags) or all(
        [are_clean(sources[:half], flags), are_clean(sources[half:], flags)])


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    build = Path(sys.argv[1])
    recorded = recorded_flags(build)
    toolkit = (build / "cuda-toolkit.txt").read_text()
    sources = select([Path(name).resolve() for name in sys.argv[2:]], toolkit)
    alike: dict[tuple[tuple[str, ...], Path], list[Path]] = {}
    for source in sources:
        flags = tuple(recorded.get(source) or guessed_flags(source, toolkit))
        group = source.parent if source in recorded else source
        alike.setdefault((flags, group), []).append(source)
    batches = [(files[start:start + BATCH], flags) for (flags, _), files in alike.items()
               for start in range(0, len(files), BATCH)]
    shared = list({flags for flags, _ in alike if any("cmake_pch" in word for word in flags)})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, TemporaryDirectory() as folder:
        faster = dict(zip(shared, pool.map(precompile, shared, repeat(Path(folder)))))
        checks = [pool.submit(are_clean, files, faster.get(flags, list(flags)))
                  for files, flags in batches]
        return int(not all([check.result() for check in checks]))


if __name__ == "__main__":
    sys.exit(main())
