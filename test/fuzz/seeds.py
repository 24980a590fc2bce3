#!/usr/bin/env python3
"""usage: seeds.py TARGET BUILD_FOLDER OUTPUT_FOLDER

Writes the inputs from which a fuzz target starts.
"""
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent


def images_in(program: bytes) -> Iterator[bytes]:
    """Clang wraps each image in a record that starts with these bytes."""
    magic = b"\x10\xff\x10\xad\x01\0\0\0"
    for rest in program.split(magic)[1:]:
        record = magic + rest
        [entry] = struct.unpack_from("<Q", record, 16)
        offset, size = struct.unpack_from("<QQ", record, entry + 24)
        yield record[offset:offset + size]


def images(build: Path) -> Iterator[bytes]:
    """A program for each kind of device, as ferry-cc links it, and the images in them."""
    targets = [["-fopenmp-targets=x86_64-pc-linux-gnu"]]
    if (build / "cuda-toolkit.txt").read_text():
        targets += [["--offload-arch=sm_90", f"--ferry-code={code}"] for code in ("both", "ptx")]
    if (build / "lib/ferry/clang-22/spirv-link").exists():
        targets.append(["-fopenmp-targets=spirv64-intel"])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "seed.so"
        for flags in targets:
            subprocess.run([build / "bin/ferry-cc", *flags, "-O1", "-g0", "-s", "-shared", "-fPIC",
                            "-Wl,-z,noseparate-code", HERE / "seed.c", "-o", program], check=True)
            found = list(images_in(program.read_bytes()))
            assert found, f"no image for {flags}"
            yield from found
            if flags is targets[0]:
                yield program.read_bytes()
    yield b"BC\xc0\xde nvptx64"
    yield b";app.c;main;12;3;;"
    yield b";a[0:n];dir/app.cpp;7;10;;"
    yield b"_ZN4grid5sweepIdEEvPT_m"
    yield b"__omp_offloading_fe00_ab8031__Z4stepPd_l24_1"


def settings(_: Path) -> Iterator[bytes]:
    yield from (HERE / "settings.txt").read_bytes().split(b"\n\n")
    yield b"OMP_AVAILABLE_DEVICES=" + 40 * b"(" + b"0" + 40 * b")"


def profiles(_: Path) -> Iterator[bytes]:
    parts = [path.read_bytes() for path in sorted(HERE.parent.glob("report/version-1/*.ferry"))]
    yield from parts
    yield parts[0].replace(b"accumulate", b"</p>\x1b\xc2\x9b\xff\"\\")
    yield b"".join(parts[2:])
    yield b"".join(parts)


def cache(_: Path) -> Iterator[bytes]:
    """Cache.cpp explains the first two bytes."""
    for flags in 0, 1, 3, 7, 11, 19, 35:
        yield bytes([flags, 5]) + b"sm_90.version 8.5\n.target sm_90\n"
    yield bytes([35, 0]) + 400 * b"x"


def main() -> None:
    target, build, output = sys.argv[1:]
    make = {each.__name__: each for each in (images, settings, profiles, cache)}[target]
    for number, seed in enumerate(make(Path(build))):
        (Path(output) / str(number)).write_bytes(seed)


if __name__ == "__main__":
    main()
