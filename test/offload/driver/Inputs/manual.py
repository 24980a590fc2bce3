"""Provokes Ferry's messages, and looks for each one of docs/troubleshooting.md among them."""

import os
import re
import subprocess
import sys
from pathlib import Path

MANUAL = Path(__file__).parents[4] / "docs/troubleshooting.md"

COMMANDS = [
    *(f"./cpu {case}" for case in ("overlap", "absent", "associate", "exhaust", "assert")),
    *(f"FERRY_CHECK=1 ./cpu {case}"
      for case in ("unmapped", "shallow", "partial", "overrun", "unwritten", "stale", "leave")),
    "FERRY_CHEK=1 ./cpu run",
    "FAKE_CUDA_FAULT=700 ./gpu fault",
    "./gpu copy",
    "FAKE_CUDA_VERSION=11080 ./gpu run",
    "FAKE_CUDA_DEVICES=sm_80 ./gpu run",
    "FAKE_CUDA_FAIL=cuDevicePrimaryCtxRetain ./gpu run",
]

# What depends on the machine, or on the layout of the program's source.
VARYING = [
    (r"0x[0-9a-f]+", "ADDRESS"),
    (r"(?:/[^:]*/)?app\.c:\d+", "PLACE"),
    (r"line \d+", "LINE"),
    (r"has [\d.]+ .iB in all", "MEMORY"),
    (r"evice 0 \([^()]*\)", "DEVICE"),
    (r"the GPU [\w ]+ \(sm_", "GPU"),
]


def normalise(message: str) -> str:
    message = " ".join(message.split())
    for pattern, name in VARYING:
        message = re.sub(pattern, name, message)
    return message


def messages_in(text: str) -> list[str]:
    """Indented lines continue a message."""
    return re.findall(r"^ferry: .*(?:\n  .*)*", text, re.MULTILINE)


def output_of(command: str) -> str:
    settings = os.environ | {"OMP_TARGET_OFFLOAD": "default"}
    return subprocess.run(command, shell=True, env=settings, capture_output=True, text=True).stderr


def main() -> None:
    printed = [message for command in COMMANDS for message in messages_in(output_of(command))]
    quoted = messages_in(MANUAL.read_text())
    known = set(map(normalise, printed))
    if wrong := [message for message in quoted if normalise(message) not in known]:
        sys.exit("\n".join(["Quoted, but not printed:", *wrong, "Printed:", *printed]))
    if len(quoted) < len(COMMANDS):
        sys.exit(f"Only {len(quoted)} messages are quoted, for {len(COMMANDS)} commands.")


if __name__ == "__main__":
    main()
