"""Builds and runs generated kernels, many to a program, and reduces one that fails."""

import os
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from choices import BATCH, clang_of
from kernels import Kernel, make_kernel
from running import run_program

HERE = Path(__file__).resolve().parent
TARGETS = {
    "emulator": ["--offload-arch=sm_90", "-gpu=keepgpu", "--ferry-code=ptx"],
    "gpu": ["--offload-arch=sm_90", "--ferry-code=cubin"],
    "cpu": ["-fopenmp-targets=x86_64-pc-linux-gnu"],
}


def program_text(kernels: dict[str, Kernel]) -> str:
    cases = "".join(f'  {{"{name}", kernel_{name}, twin_{name}}},\n' for name in kernels)
    return "\n".join([
        '#include "harness.h"\n', *(kernel.text(f"_{name}") for name, kernel in kernels.items()),
        f"static const struct Case Cases[] = {{\n{cases}}};\n",
        "int main(int Count, char **Words) {",
        f"  return runCases(Cases, {len(kernels)}, Words[1]);\n}}\n",
    ])


def kind_of(outcome: str) -> str:
    """What two failures of one cause have in common."""
    return " ".join(re.sub(r"\S*[\d/]\S*", "", outcome).split()[:5])


@dataclass
class Batch:
    build: Path
    device: str
    number: int

    @property
    def clang(self) -> str:
        return clang_of(self.number * BATCH)

    @property
    def flags(self) -> list[str]:
        openacc = ["-acc"] * (self.clang == "clang-22")
        return [f"-O{(2, 0, 3, 1)[self.number // 2 % 4]}", *openacc, *TARGETS[self.device]]

    def compile(self, kernels: dict[str, Kernel], program: Path) -> str:
        """Returns the first error, or nothing."""
        with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
            file.write(program_text(kernels))
            file.flush()
            command = [self.build / "bin/ferry-cc", *self.flags, "-w", "-s", f"-I{HERE}", file.name]
            done = subprocess.run([*command, "-o", program], capture_output=True, text=True,
                                  env=os.environ | {"FERRY_CLANG": self.clang}, check=False)
        errors = re.findall(r"(?:error[: ]|undefined |Assertion ).*", done.stderr, re.IGNORECASE)
        return f"does not build: {[*errors, done.stderr][0]}" if done.returncode != 0 else ""

    def run(self, kernels: dict[str, Kernel]) -> dict[str, str]:
        """Gives each name "ok", or what went wrong."""
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder) / "kernels"
            error = self.compile(kernels, program)
            if not error:
                emulator = [str(self.build / "bin/with-gpu-emulator")] * (self.device == "emulator")
                settings = {"GPU_EMULATOR_SEED": str(self.number)}
                return run_program([*emulator, str(program)], settings)
        if len(kernels) == 1:
            return dict.fromkeys(kernels, error)
        pairs = list(kernels.items())
        middle = len(pairs) // 2
        return self.run(dict(pairs[:middle])) | self.run(dict(pairs[middle:]))

    def reduce(self, kernel: Kernel, outcome: str) -> Kernel:
        """Undoes as many of the kernel's choices as leave it failing in the same way."""
        def still_failing(undone: list[list[str]]) -> list[Kernel]:
            tried = {str(index): make_kernel(kernel.seed, kernel.plain | frozenset(names))
                     for index, names in enumerate(undone)}
            outcomes = self.run(tried) if tried else {}
            return [tried[name] for name in tried if kind_of(outcomes[name]) == kind_of(outcome)]

        while simpler := still_failing([[name] for name in kernel.drawn]):
            names = [name for each in simpler for name in each.plain - kernel.plain]
            together = still_failing([names[:count] for count in range(2, len(names) + 1)])
            kernel = [simpler[0], *together][-1]
        return kernel
