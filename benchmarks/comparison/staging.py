"""Builds the benchmarks into a folder that runs on a GPU machine without any compiler.

    STAGE/compare, comparison/    this command
    STAGE/stage.json              which programs and suites the folder holds
    STAGE/SUITE/PROGRAM           the executables
    STAGE/libraries/RUNTIME/      what they load, in place of this machine's copies
"""
import hashlib
import json
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .results import ComparisonError, Table

SOURCES = Path(__file__).resolve().parent.parent
MANIFEST = "stage.json"
SYSTEM_LIBRARY = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")


@dataclass
class Compiler:
    name: str
    runtime: str  # "cuda", "peer" or "ferry"
    command: list[str]
    settings: dict[str, str] = field(default_factory=dict)

    def build(self, suite: str, output: Path) -> None:
        source = SOURCES / suite / ("cuda.cu" if self.runtime == "cuda" else "openmp.cpp")
        command = [*self.command, "-O3", str(source), "-o", str(output)]
        if subprocess.run(command, env=os.environ | self.settings).returncode:
            raise ComparisonError(f"this command failed: {shlex.join(command)}")


@dataclass
class Stage:
    folder: Path
    suites: list[str]
    runtimes: dict[str, str]  # By program, the baseline first.
    compile_times: Table | None

    def executable(self, suite: str, program: str) -> Path:
        return self.folder / suite / program

    def libraries(self, runtime: str) -> Path:
        return self.folder / "libraries" / runtime

    def save(self) -> None:
        fields = {key: value for key, value in asdict(self).items() if key != "folder"}
        (self.folder / MANIFEST).write_text(json.dumps(fields, indent=1) + "\n")

    @staticmethod
    def load(folder: Path) -> "Stage":
        fields = json.loads((folder / MANIFEST).read_text())
        times = fields.pop("compile_times")
        return Stage(folder, compile_times=times and Table(**times), **fields)


def cuda_compiler(arch: str) -> Compiler:
    if not shutil.which("nvcc"):
        raise ComparisonError("nvcc builds the CUDA baseline; add the CUDA toolkit's bin to PATH")
    return Compiler("cuda", "cuda", ["nvcc", "-std=c++17", f"-arch={arch}", "--extended-lambda"])


def ferry_compilers(prefix: Path, arch: str) -> list[Compiler]:
    """One for each Clang that both this machine and this Ferry have."""
    command = [str(prefix / "bin/ferry-c++"), f"--offload-arch={arch}"]
    clangs = sorted(folder.name for folder in prefix.glob("lib/ferry/clang-*"))
    compilers = [Compiler(clang.replace("clang-", "ferry"), "ferry", command,
                          {"FERRY_CLANG": clang}) for clang in clangs if shutil.which(clang)]
    if not compilers:
        raise ComparisonError(f"{prefix} holds no Ferry for an installed Clang; "
                              "give --ferry a build folder or an installation prefix")
    return compilers


def build_program(compiler: Compiler, suite: str, output: Path) -> None:
    """Keeps a baseline whose command and sources are unchanged; Ferry is what is under test."""
    sources = sorted([*(SOURCES / suite).iterdir(), SOURCES / "yardstick/timing.h"])
    inputs = repr([compiler.command, [source.read_bytes() for source in sources]])
    fingerprint = hashlib.sha256(inputs.encode()).hexdigest()
    stamp = output.with_name(output.name + ".stamp")
    if compiler.runtime != "ferry" and output.exists() and stamp.exists():
        if stamp.read_text() == fingerprint:
            return
    print(f"compare: building {suite} for {compiler.name}", file=sys.stderr)
    output.parent.mkdir(exist_ok=True)
    compiler.build(suite, output)
    stamp.write_text(fingerprint)


def copy_ferry_libraries(prefix: Path, program: Path, destination: Path) -> None:
    (destination / "ferry").mkdir(parents=True, exist_ok=True)
    shutil.copy(prefix / "lib/ferry/libferry-cuda.so", destination / "ferry")
    environment = {key: value for key, value in os.environ.items() if key != "LD_LIBRARY_PATH"}
    listing = subprocess.check_output(["ldd", program], env=environment, text=True)
    for name, path in re.findall(r"(\S+) => (/.*) \(0x", listing):
        if not SYSTEM_LIBRARY.match(name):
            shutil.copy(path, destination / name)


def copy_command(folder: Path) -> None:
    shutil.copy(SOURCES / "compare", folder)
    shutil.copytree(SOURCES / "comparison", folder / "comparison", dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("__pycache__"))


def time_compilers(compilers: list[Compiler], folder: Path, rounds: int) -> Table:
    """The median time to compile and link the yardstick, with the compilers taking turns."""
    output = folder / "timed-build"

    def milliseconds(compiler: Compiler) -> float:
        start = time.perf_counter()
        compiler.build("yardstick", output)
        return (time.perf_counter() - start) * 1e3

    samples = [[milliseconds(compiler) for compiler in compilers] for _ in range(3 * rounds)]
    output.unlink()
    return Table("compile", "ms", [compiler.name for compiler in compilers],
                 {"yardstick": [statistics.median(column) for column in zip(*samples)]})


def build_stage(folder: Path, suites: list[str], compilers: list[Compiler], prefix: Path,
                peer_libraries: Path | None, rounds: int) -> Stage:
    folder.mkdir(parents=True, exist_ok=True)
    stage = Stage(folder, suites, {compiler.name: compiler.runtime for compiler in compilers}, None)
    for suite in suites:
        if suite == "compile":
            stage.compile_times = time_compilers(compilers[1:], folder, rounds)
            continue
        for compiler in compilers:
            build_program(compiler, suite, stage.executable(suite, compiler.name))
        copy_ferry_libraries(prefix, stage.executable(suite, compilers[-1].name),
                             stage.libraries("ferry"))
    if peer_libraries:
        shutil.copytree(peer_libraries, stage.libraries("peer"), dirs_exist_ok=True)
    copy_command(folder)
    stage.save()
    return stage
