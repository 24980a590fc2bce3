#!/usr/bin/env python3
"""Runs programs of generated kernels. As a command, runs those that are staged beside it."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SETTINGS = {"OMP_TARGET_OFFLOAD": "mandatory", "OMP_WAIT_POLICY": "passive", "KMP_WARNINGS": "0"}


def run_program(command: list[str], settings: dict[str, str]) -> dict[str, str]:
    """Gives each case's name "ok", or what went wrong. Goes on after one that crashes."""
    def run(*arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*command, *arguments], env=os.environ | SETTINGS | settings,
                              capture_output=True, text=True, errors="replace", check=False)

    listing = run()
    if listing.returncode != 0:
        sys.exit(f"{command[-1]} does not start: {listing.stderr}")
    names = listing.stdout.split()
    outcomes: list[str] = []
    while len(outcomes) < len(names):
        done = run(str(len(outcomes)))
        outcomes += done.stdout.splitlines()
        if done.returncode != 0:
            reason = (done.stderr.splitlines() or [f"status {done.returncode}"])[0]
            outcomes[len(names) - 1:] = []  # A crash at the exit counts against the last case.
            outcomes.append(f"crash: {reason}")
    return dict(zip(names, outcomes))


def main() -> None:
    folder = Path(__file__).resolve().parent
    search = [str(folder / "lib"), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    settings = {"LD_LIBRARY_PATH": os.pathsep.join(search)}
    outcomes: dict[str, str] = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        for found in pool.map(lambda program: run_program([str(program)], settings),
                              sorted(folder.glob("programs/*"))):
            outcomes |= found
    failures = {seed: outcome for seed, outcome in outcomes.items() if outcome != "ok"}
    for seed, outcome in failures.items():
        print(f"seed {seed}: {outcome}")
    print(f"{len(outcomes)} kernels, {len(failures)} failed")
    sys.exit(1 if failures or not outcomes else 0)


if __name__ == "__main__":
    main()
