"""What the gpu variants of the compile-and-run suite add where they run on the GPU emulator."""

import os
from pathlib import Path
from typing import Any

EXCLUSIONS = {
    "device/no-lto.test": "Without link-time optimisation there is no bitcode to emulate.",
    "programs/plain-clang.test": "Plain Clang keeps no bitcode to emulate.",
}


def configure(config: Any) -> None:
    folder = str(Path(config.ferry_root) / "test/emulator")
    config.available_features.add("emulator")
    config.exclusions = EXCLUSIONS
    config.also_without_tricks &= "clang22" in config.available_features
    config.checked_folders = [name for name in config.checked_folders if name != "device"]
    config.environment.update(GPU_EMULATOR=folder, LD_LIBRARY_PATH=folder)
    config.environment.pop("CUDA_VISIBLE_DEVICES", None)
    for name in ("GPU_EMULATOR_SEED", "GPU_EMULATOR_STEPS"):
        if name in os.environ:
            config.environment[name] = os.environ[name]
