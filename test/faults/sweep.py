"""Fails each call that the scenes make to a plugin or a driver, in turn, and judges each run.

docs/plugins.md describes the sweep.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from layers import FLAGS, Interface, Layer, Scene, Settings, layers_of

HERE = Path(__file__).resolve().parent
GAVE_UP = 3
MOST_POLLS = 12
SCENE_MARK = ("scene", "mark")
ONCE, LASTING, EVERYTHING = "", "+", "*"
COMMON = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", "LIBOMPTARGET_HEAP_SIZE": "64K",
          "FERRY_CACHE_SIZE": "0"}


@dataclass(frozen=True)
class Fault:
    function: str
    nth: int
    extent: str
    code: int
    policy: str

    def settings(self, interface: Interface) -> Settings:
        return {interface.variable: f"{self.function}:{self.nth}{self.extent}:{self.code}",
                "OMP_TARGET_OFFLOAD": self.policy}


@dataclass
class Run:
    status: int | None  # None if it hung.
    output: list[str]
    errors: str
    calls: list[tuple[str, str]]  # Each function, and how it ended.

    def functions(self) -> list[str]:
        return [function for function, _ in self.calls]

    def within_scene(self) -> range:
        """The indices of the calls between the ledger's marks."""
        marks = [index for index, call in enumerate(self.calls) if call == SCENE_MARK]
        begin, end, *_ = [*marks, len(self.calls), len(self.calls)]
        return range(begin, end)

    def injected(self) -> list[str]:
        return [function for function, outcome in self.calls if outcome == "injected"]

    def messages(self, severity: str) -> list[str]:
        return re.findall(rf"^ferry: {severity}.*", self.errors, re.MULTILINE)

    def alive(self, interface: Interface) -> Counter[str]:
        """By the function that would destroy them. One that it was asked to destroy is dead."""
        made = Counter(interface.objects[function] for function, outcome in self.calls
                       if outcome == "ok" and function in interface.objects)
        return made - Counter(self.functions())


def execute(program: Path, layer: Layer, scene: Scene, settings: Settings) -> Run:
    with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
        ledger = Path(scratch) / "ledger"
        ledger.touch()
        files = {layer.interface.variable + "_LEDGER": ledger, "SCENE_LEDGER": ledger,
                 "FERRY_CACHE_DIR": Path(scratch) / "cache"}
        environment = os.environ | COMMON | layer.settings | scene.settings | settings | files
        try:
            done = subprocess.run(scene.tour or [program, scene.name], cwd=program.parent,
                                  env=environment, capture_output=True, text=True,
                                  errors="replace", timeout=120, check=False)
        except subprocess.TimeoutExpired:
            return Run(None, [], "", [])
        calls = [line.partition(" ")[::2] for line in ledger.read_text().splitlines()]
    return Run(done.returncode, done.stdout.splitlines(), done.stderr, calls)


@dataclass
class Judge:
    """Compares runs of one scene with a healthy one, and with one on the host."""

    interface: Interface
    scene: Scene
    healthy: Run
    on_host: Run

    def objections(self, fault: Fault, run: Run) -> Iterator[str]:
        if run.status is None:
            yield "it hung"
        elif run.status not in (0, 1, GAVE_UP):
            yield f"it crashed with status {run.status}"
        else:
            yield from self.judge_answers(run)
            yield from self.judge_messages(fault, run)
            yield from self.judge_ending(fault, run)
            # A program that stops releases nothing, but the tour does if its queues still answer.
            is_tidy = fault.extent == ONCE if self.scene.tour else run.status == 0
            if is_tidy and fault.extent != EVERYTHING:
                yield from self.judge_objects(run)

    def judge_answers(self, run: Run) -> Iterator[str]:
        # The host may take over only with a warning, and then its answers are right too.
        warnings = run.messages("warning")
        may_use_host = any("returns an error" not in warning for warning in warnings)
        for line, right, host in zip(run.output, self.healthy.output, self.on_host.output):
            if line != right and not (may_use_host and line == host):
                yield f"it printed '{line}' for '{right}'"
        if run.status == 0 and len(run.output) != len(self.healthy.output):
            yield "it printed too little"
        launch = (self.interface.launch, "ok")
        if run.status == 0 and not may_use_host:
            if run.calls.count(launch) != self.healthy.calls.count(launch):
                yield "it lost or repeated a launch"

    def judge_messages(self, fault: Fault, run: Run) -> Iterator[str]:
        errors = run.messages("error")
        if len(errors) != (run.status == 1):
            yield f"it ended with status {run.status} and {len(errors)} errors"
        for message in run.messages(""):
            if not re.search(self.interface.cause, message):
                yield "a message does not give the cause"
            if fault.code == self.interface.lost and "returns an error" in message:
                yield "a routine survived the loss of its device"

    def judge_ending(self, fault: Fault, run: Run) -> Iterator[str]:
        is_passing = fault.extent == ONCE and fault.code != self.interface.lost
        if is_passing and run.status == GAVE_UP:
            yield "a routine went on failing after its fault"
        if is_passing and run.status == 1 and self.scene.survives and run.injected():
            if run.calls.index((fault.function, "injected")) in run.within_scene():
                yield "a routine that may fail stopped the program"

    def judge_objects(self, run: Run) -> Iterator[str]:
        extra = run.alive(self.interface) - self.healthy.alive(self.interface)
        obstacles = sum(name in self.interface.obstacles for name in run.injected())
        if extra.total() > obstacles + self.scene.spare_objects:
            yield f"it leaked objects for {dict(extra)}"


def plan(judge: Judge, full: bool) -> list[Fault]:
    interface, healthy = judge.interface, judge.healthy
    is_whole = full or judge.scene.sweeps_start_and_end
    indices = range(len(healthy.calls)) if is_whole else healthy.within_scene()
    seen: Counter[str] = Counter()
    faults = []
    for index, (function, outcome) in enumerate(healthy.calls):
        seen[function] += 1
        nth = seen[function]
        if index not in indices or (function, outcome) == SCENE_MARK:
            continue
        if function not in interface.polls or nth <= MOST_POLLS:
            kinds = all_kinds(interface) if full else quick_kinds(interface, function, nth)
            faults += [Fault(function, nth, *kind) for kind in kinds]
    return [fault for fault in faults
            if fault.code != interface.unsupported or fault.function not in interface.questions]


def all_kinds(interface: Interface) -> list[tuple[str, int, str]]:
    codes = [interface.failed, interface.out_of_memory, interface.unsupported]
    kinds = [*itertools.product([ONCE, LASTING], codes), (EVERYTHING, interface.lost)]
    return [(*kind, policy) for kind in kinds for policy in ("default", "mandatory")]


def quick_kinds(interface: Interface, function: str, nth: int) -> list[tuple[str, int, str]]:
    """A single failure, and one of the three lasting ones, which take turns."""
    lasting = [(LASTING, interface.out_of_memory, "default"),
               (EVERYTHING, interface.lost, "mandatory"),
               (LASTING, interface.unsupported, "default")]
    return [(ONCE, interface.failed, "default"), lasting[(nth + len(function)) % len(lasting)]]


class Sweep:
    def __init__(self, program: Path, layer: Layer, full: bool) -> None:
        self.program, self.layer, self.full = program, layer, full
        self.tally: Counter[str] = Counter()
        self.injected: set[str] = set()
        self.problems: list[str] = []

    def prepare(self, scene: Scene) -> Judge:
        healthy, on_host = (execute(self.program, self.layer, scene, {"OMP_TARGET_OFFLOAD": policy})
                            for policy in ("mandatory", "disabled"))
        for run in healthy, on_host:
            if run.status != 0 or run.messages(""):
                sys.exit(f"{scene} fails without a fault, with {run.status}:\n{run.errors}")
        if scene.tour and healthy.alive(self.layer.interface):
            sys.exit(f"the tour leaks without a fault: {healthy.alive(self.layer.interface)}")
        if set(healthy.calls) <= {SCENE_MARK} or (
                self.layer.runs_kernels and healthy.output != on_host.output):
            sys.exit(f"{scene} does not give the host's answers on {self.layer.name}")
        return Judge(self.layer.interface, scene, healthy, on_host)

    def sweep(self, scene: Scene) -> None:
        interface, judge = self.layer.interface, self.prepare(scene)
        faults = plan(judge, self.full)

        def run_with(fault: Fault) -> Run:
            return execute(self.program, self.layer, scene, fault.settings(interface))

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for fault, run in zip(faults, pool.map(run_with, faults)):
                objections = [*judge.objections(fault, run), *self.count(fault, run)]
                if objections:
                    settings = " ".join(map("=".join, fault.settings(interface).items()))
                    self.problems.append(f"{scene}: {settings}: {'; '.join(objections)}\n"
                                         + "\n".join(run.messages("") or [run.errors[:300]]))

    def count(self, fault: Fault, run: Run) -> Iterator[str]:
        """Polls and waits vary in number, so a run may end before the call that was to fail."""
        polls = self.layer.interface.polls
        if fault.function in run.injected():
            self.injected.add(fault.function)
            self.tally["stopped" if run.status == 1 else "went on"] += 1
        elif run.functions().count(fault.function) < fault.nth:
            self.tally["polls not reached" if fault.function in polls else "not reached"] += 1
        else:
            yield "the fault was not injected"

    def conclude(self, is_whole: bool) -> bool:
        interface = self.layer.interface
        if is_whole and (missed := interface.functions - interface.polls - self.injected):
            self.problems.append(f"no fault reached {sorted(missed)}")
        if self.tally["not reached"] * 5 > self.tally.total():
            self.problems.append("over a fifth of the faults were not reached")
        for problem in self.problems:
            print(problem)
        print(f"{self.layer.name}: {self.tally.total()} faults in {len(self.injected)} functions,",
              f"{dict(self.tally)}, {len(self.problems)} problems", flush=True)
        return not self.problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="Ferry's build folder")
    parser.add_argument("device", choices=FLAGS)
    parser.add_argument("--full", action="store_true", help="every kind of fault at every call")
    parser.add_argument("--scene", help="only this scene of scenes.cpp")
    options = parser.parse_args()
    build = options.build.resolve()

    passed = True
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch) / "scenes"
        compiler = [build / "bin/ferry-c++", "-O1", *FLAGS[options.device]]
        subprocess.run([*compiler, HERE / "scenes.cpp", "-o", program], check=True)
        subprocess.run([*compiler, HERE / "library.cpp", "-fPIC", "-shared", "-o",
                        program.with_name("library.so")], check=True)
        for layer in layers_of(options.device, build, Path(scratch)):
            sweep = Sweep(program, layer, options.full)
            for scene in layer.scenes:
                if options.scene in (None, scene.name):
                    sweep.sweep(scene)
            passed &= sweep.conclude(is_whole=not options.scene)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
