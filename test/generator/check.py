#!/usr/bin/env python3
"""Checks generated kernels against their serial twins, or stages them for a GPU machine."""

import argparse
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from batches import HERE, TARGETS, Batch, program_text
from choices import BATCH
from kernels import Kernel, make_kernel

Work = list[tuple[Batch, dict[str, Kernel]]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first kernel's seed (default: 0)")
    parser.add_argument("--count", type=int, default=1000, help="how many (default: 1000)")
    parser.add_argument("--device", choices=TARGETS, default="emulator", type=str.lower)
    parser.add_argument("--stage", type=Path, metavar="FOLDER",
                        help="only build them, into a new folder for an sm_90 machine")
    parser.add_argument("--reduce", type=int, default=3, metavar="N",
                        help="print a reduced program for the first N failures (default: 3)")
    parser.add_argument("--build", type=Path, default=HERE.parents[1] / "build",
                        help="Ferry's build folder")
    options = parser.parse_args()
    if options.seed < 0 or options.count < 1:
        parser.error("--seed must be at least 0, and --count at least 1")
    if not (options.build / "bin/ferry-cc").exists():
        parser.error(f"{options.build} holds no build of Ferry; run scripts/test.sh first")
    if options.stage and options.stage.exists():
        parser.error(f"{options.stage} exists already; remove it, or name another folder")
    return options


def check(work: Work, pool: ThreadPoolExecutor, most_reduced: int) -> int:
    failures = []
    for (batch, kernels), outcomes in zip(work, pool.map(lambda job: job[0].run(job[1]), work)):
        for seed, outcome in outcomes.items():
            if outcome != "ok":
                print(f"seed {seed} ({batch.clang} {batch.flags[0]}): {outcome}", flush=True)
                failures.append((batch, kernels[seed], outcome))
    for batch, kernel, outcome in failures[:most_reduced]:
        print(f"\n// Seed {kernel.seed}, reduced. FERRY_CLANG={batch.clang} ferry-cc",
              *batch.flags, "-Itest/generator")
        print(program_text({str(kernel.seed): batch.reduce(kernel, outcome)}), flush=True)
    return len(failures)


def stage(work: Work, pool: ThreadPoolExecutor, folder: Path, build: Path) -> int:
    (folder / "programs").mkdir(parents=True)
    (folder / "lib/ferry").mkdir(parents=True)
    errors = list(pool.map(
        lambda job: job[0].compile(job[1], folder / f"programs/{job[0].number}"), work))
    for (_, kernels), error in zip(work, errors):
        if error:
            print(f"one of the seeds {', '.join(kernels)} {error}")
    shutil.copy(build / "lib/libferry.so.1", folder / "lib")
    shutil.copy(build / "lib/ferry/libferry-cuda.so", folder / "lib/ferry")
    shutil.copy(HERE / "running.py", folder / "run")
    needs = subprocess.run(["ldd", *folder.glob("programs/*")], capture_output=True, text=True,
                           check=False).stdout
    for library in set(re.findall(r"lib(?:omp|atomic|zstd|z)\.so\S* => (\S+)", needs)):
        shutil.copy(library, folder / "lib")
    print(f"Staged; start {folder / 'run'}")
    return sum(len(kernels) for (_, kernels), error in zip(work, errors) if error)


def main() -> None:
    options = parse_arguments()
    build, device = options.build.resolve(), "gpu" if options.stage else options.device
    seeds = range(options.seed, options.seed + options.count)
    work = [(Batch(build, device, number), {str(seed): make_kernel(seed) for seed in group})
            for number, group in groupby(seeds, lambda seed: seed // BATCH)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        if options.stage:
            failed = stage(work, pool, options.stage, build)
        else:
            failed = check(work, pool, options.reduce)
    print(f"{options.count} kernels, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
