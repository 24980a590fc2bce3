"""openacc.h, on CPU devices and on the fake CUDA driver."""

import re
import unittest
from pathlib import Path

from harness import (CLANGS, CPU, FAKE_DRIVER, GPU, INPUTS, PREFIX, ROOT, Case, build, gpus,
                     needs_fake_driver, run)

SOURCE = INPUTS / "openacc.c"
WITHOUT_KERNELS = ["counts", "memory", "pointers", "queues", "devices"]


def for_cpu(clang: str = CLANGS[-1]) -> Path:
    return build(SOURCE, CPU, "-Wall", "-Werror", clang=clang)


class OpenAcc(Case):
    def assert_passes(self, program: Path, cases: list[str], **settings: str) -> None:
        result = run(program, *cases, OMP_TARGET_OFFLOAD="mandatory", **settings)
        self.assertEqual(self.output(result), "".join(f"{case} passed\n" for case in cases))

    def test_on_cpu_devices(self) -> None:
        for clang in CLANGS:
            self.assert_passes(for_cpu(clang), ["kernels", *WITHOUT_KERNELS], FERRY_CPU_DEVICES="2")

    @needs_fake_driver
    def test_on_gpus(self) -> None:
        program = build(SOURCE, GPU, "-DWITH_DRIVER", f"-Wl,{FAKE_DRIVER}/libcuda.so.1")
        for tricks in ("none", "all"):
            self.assert_passes(program, [*WITHOUT_KERNELS, "streams"], FERRY_DISABLE=tricks,
                               **gpus(2))
        result = run(program, "current", FERRY_CPU_DEVICES="2", ACC_DEVICE_TYPE="cpu",
                     ACC_DEVICE_NUM="1", **gpus(2))
        self.assertIn("type=17 number=1 openmp=3\n", self.output(result))

    def test_bad_arguments_stop_with_the_cause(self) -> None:
        messages = {
            "badNumber": "acc_set_device_num: there is no device 2 .*0 to 1",
            "badType": "acc_set_device_type: .*here are acc_device_cpu, acc_device_host",
            "badQueue": "acc_wait: there is no queue -9",
            "badUpdate": "acc_update_self: the 32 bytes .* not all present",
            "badOverlap": "acc_copyin.*32 bytes",
            "badMap": "acc_map_data: .*present already",
            "badUnmap": "acc_unmap_data: .*not one that acc_map_data mapped",
        }
        for case, message in messages.items():
            self.assert_says(run(for_cpu(), case, FERRY_CPU_DEVICES="2"), 1, message)

    def test_the_library_has_all_that_the_header_declares(self) -> None:
        header = (ROOT / "include/openacc.h").read_text()
        declared = set(re.findall(r"\b(acc_\w+)\(", header)) - {"acc_on_device"}
        symbols = self.output(run("nm", "-D", "--defined-only", PREFIX / "lib/libomptarget.so"))
        self.assertEqual(set(re.findall(r" T (acc_\w+)", symbols)), declared)


if __name__ == "__main__":
    unittest.main()
