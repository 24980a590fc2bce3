"""Runs staged programs. They take turns, so that a drift in the machine touches all alike."""
import lzma
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

from .results import Table
from .staging import Stage

TIME_LIMIT_SECONDS = 60
STARTUP_RUNS_PER_ROUND = 15


def describe_gpu() -> str:
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0"]
    try:
        return subprocess.check_output(query, text=True).strip().replace(", ", ", driver ")
    except (OSError, subprocess.CalledProcessError):
        return "unknown GPU"


def describe_machine() -> str:
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    threads = len(os.sched_getaffinity(0))
    return f"{describe_gpu()}; {cpu[1] if cpu else 'unknown CPU'}, {threads} threads"


def unpack_libraries(stage: Stage) -> None:
    """A peer's libraries may travel compressed: LLVM's runtime needs the 130 MB libLLVM."""
    for packed in stage.libraries("peer").glob("*.xz"):
        with lzma.open(packed) as source, packed.with_suffix("").open("wb") as destination:
            shutil.copyfileobj(source, destination)
        packed.unlink()


def environment_for(stage: Stage, program: str) -> dict[str, str]:
    folders = [str(stage.libraries(stage.runtimes[program])), os.environ.get("LD_LIBRARY_PATH")]
    return os.environ | {"LD_LIBRARY_PATH": ":".join(filter(None, folders)),
                         "OMP_TARGET_OFFLOAD": "MANDATORY"}


def list_cases(stage: Stage, suite: str) -> list[str]:
    """The cases of a suite, without the floors, which only CUDA has."""
    names = subprocess.check_output([stage.executable(suite, "cuda")], text=True).split()
    return [name for name in names if not name.startswith("floor_")]


def run_case(stage: Stage, suite: str, program: str, case: str) -> float | None:
    try:
        output = subprocess.check_output([stage.executable(suite, program), case],
                                         env=environment_for(stage, program),
                                         timeout=TIME_LIMIT_SECONDS)
        return float(output.split()[-1])
    except subprocess.SubprocessError as error:
        print(f"compare: {error}", file=sys.stderr)
        return None


def measure_cases(stage: Stage, suite: str, cases: list[str], rounds: int) -> Table:
    """Keeps each program's best round; a failure in any round is a failure."""
    table = Table(suite, "µs", list(stage.runtimes), has_gap=True)
    for case in cases:
        samples = [[run_case(stage, suite, program, case) for program in table.programs]
                   for _ in range(rounds)]
        table.rows[case] = [None if None in times else min(times) for times in zip(*samples)]
    return table


def run_whole_process(stage: Stage, program: str) -> tuple[float | None, float | None]:
    """Milliseconds from start to exit, and the peak resident MiB.

    Linux never reports a peak below this interpreter's own, which is far less than a GPU driver's.
    """
    executable, environment = stage.executable("startup", program), environment_for(stage, program)
    start = time.perf_counter()
    process = os.posix_spawn(executable, [str(executable)], environment)
    watchdog = threading.Timer(TIME_LIMIT_SECONDS, os.kill, [process, signal.SIGKILL])
    watchdog.start()
    try:
        _, status, usage = os.wait4(process, 0)
        elapsed = time.perf_counter() - start
    finally:
        watchdog.cancel()
    return (None, None) if status else (elapsed * 1e3, usage.ru_maxrss / 1024)


def measure_startup(stage: Stage, rounds: int) -> Table:
    table = Table("startup", "", list(stage.runtimes))
    samples: dict[str, list[tuple[float | None, float | None]]] = {p: [] for p in table.programs}
    for turn in range(STARTUP_RUNS_PER_ROUND * rounds):
        # The driver is still tidying up after the process before, so the order rotates.
        first = turn % len(table.programs)
        for program in table.programs[first:] + table.programs[:first]:
            samples[program].append(run_whole_process(stage, program))
    medians = [[None if None in values else statistics.median(values) for values in zip(*runs)]
               for runs in samples.values()]
    table.rows = dict(zip(["wall time (ms)", "peak resident (MiB)"], map(list, zip(*medians))))
    return table
