"""What the variant for Intel GPUs adds to the compile-and-run suite.

It runs on whichever Level Zero driver its environment selects: the test driver, or a real one.
"""

import os
import re
import struct
from pathlib import Path
from typing import Any

EXCLUSIONS = {
    "device/bare.c": "Needs dynamic shared memory, which is a link error.",
    "device/no-lto.test": "Code for Intel GPUs is always made at link time.",
    "host/interop.c": "Uses the CUDA driver as its foreign runtime.",
    "programs/plain-clang.test": "Builds for NVIDIA GPUs.",
}

# The start of an image of abi/SpirvImage.h: its magic, and the record that holds the module.
MODULE_RECORD = re.compile(rb"FERRYZE1\x01\0\0\0\0\0\0\0(.{8})", re.DOTALL)


def build_options() -> str:
    header = (Path(__file__).parents[3] / "abi/SpirvImage.h").read_text()
    definition = header.split("SpirvBuildOptions[] =")[1].split(";")[0]
    return "".join(re.findall(r'"(.*?)"', definition))


def judge_modules(folder: Path) -> list[str]:
    """Writes out the modules of folder's programs, and returns the commands that check them."""
    commands = []
    for program in sorted(folder.iterdir()):
        content = program.read_bytes() if program.is_file() else b""
        if record := MODULE_RECORD.search(content):
            (size,) = struct.unpack("<Q", record[1])
            module = program.name + ".spv"
            (folder / module).write_bytes(content[record.end():][:size])
            commands += [
                f"spirv-val {module}",
                f"ocloc compile -spirv_input -file {module} -device pvc"
                f" -options '{build_options()}' -out_dir native",
            ]
    return commands


def configure(config: Any) -> None:
    config.available_features.add("gpu")
    config.exclusions = EXCLUSIONS
    config.also_without_tricks = False
    config.checks_after_build = judge_modules
    for name, value in os.environ.items():
        if name.startswith(("ZE_", "ZEL_", "ONEAPI_")) or name in ("LD_LIBRARY_PATH", "CI"):
            config.environment[name] = value
    # These kernels take longer to compile than to run.
    config.environment["CL_CONFIG_USE_VECTORIZER"] = "False"
    config.environment["FERRY_CACHE_DIR"] = str(Path(config.test_exec_root) / "cache")
