"""Which devices a program sees and which is its default, on the fake CUDA driver."""

import functools
import json
import re
import unittest
from pathlib import Path

from harness import (CPU, FAKE_DRIVER, FERRY, GPU_AND_CPU, INPUTS, SCRATCH, Case, Result, build,
                     gpus, mpirun, needs_fake_driver, needs_mpi, run)

MACHINE = {"FAKE_CUDA_DEVICES": "sm_90,sm_90,sm_90,sm_90"}
LOG = SCRATCH / "log"


def program() -> Path:
    return build(INPUTS / "which.c", *GPU_AND_CPU)


def which(*arguments: str, **settings: str) -> Result:
    LOG.unlink(missing_ok=True)
    return run(program(), *arguments, **MACHINE | {"FAKE_CUDA_LOG": str(LOG)} | settings)


def logged(call: str, log: Path = LOG) -> list[int]:
    """The GPUs for which the driver has seen this call."""
    text = log.read_text() if log.exists() else ""
    return [int(gpu) for gpu in re.findall(rf"^{call} device=(\d+)", text, re.MULTILINE)]


@functools.cache
def uids() -> list[str]:
    return devices_in(which())


def devices_in(result: Result) -> list[str]:
    return result.stdout.strip().split("devices=")[1].split(",")[:-1]


@needs_fake_driver
class Numbering(Case):
    def assert_sees(self, expected: list[int | str], **settings: str) -> None:
        """A number stands for the GPU with that index."""
        names = [uids()[each] if isinstance(each, int) else each for each in expected]
        with self.subTest(**settings):
            result = which(**settings)
            if names:
                self.output(result)
            else:
                self.assert_says(result, 0, "has GPU code, but runs on the host")
            self.assertEqual(devices_in(result), names)
            listing = json.loads(self.output(run(FERRY, "info", "--json", **MACHINE | settings)))
            self.assertEqual([device["uid"] for device in listing["devices"]], names)

    def test_available_devices(self) -> None:
        cases: dict[str, list[int | str]] = {
            "2,0": [2, 0],
            " 3 , * ": [3, 0, 1, 2],
            "1 1 2,": [1, 2],
            "'Kind( GPU )'": [0, 1, 2, 3],
            "kind(gpu)[1:2]": [1, 2],
            "vendor(nvidia)[::2]": [0, 2],
            "arch(sm_90)[3], isa(sm_80)": [3],
            "!(device_num(0) || 1) && !3": [2],
            f"uid({uids()[2]})": [2],
            "kind(cpu), 1": ["CPU-0", 1],
            "vendor(amd)": [],
        }
        for text, expected in cases.items():
            self.assert_sees(expected, OMP_AVAILABLE_DEVICES=text)

    def test_the_driver_then_the_selector_then_openmp(self) -> None:
        self.assert_sees([3, 1], CUDA_VISIBLE_DEVICES="3,1")
        self.assert_sees([0, 2], CUDA_VISIBLE_DEVICES="3,2,0", ONEAPI_DEVICE_SELECTOR="cuda:1,2",
                         OMP_AVAILABLE_DEVICES="1,0")

    def test_selector(self) -> None:
        self.assert_sees([0, 1, 2, 3], ONEAPI_DEVICE_SELECTOR="*:gpu")
        self.assert_sees([0, 2, 3], ONEAPI_DEVICE_SELECTOR="!cuda:1")
        self.assert_sees([1], ONEAPI_DEVICE_SELECTOR=" CUDA: 0, 1; !*:0 ")

    def test_a_plugin_that_is_ruled_out_leaves_its_driver_alone(self) -> None:
        for settings in ({"LIBOMPTARGET_PLUGIN": " X86_64"}, {"ONEAPI_DEVICE_SELECTOR": "hip:*"},
                         {"ONEAPI_DEVICE_SELECTOR": "*:cpu"}):
            self.assert_sees(["CPU-0"], **settings)
            self.assertFalse(LOG.exists())
        self.assert_sees([0, 1, 2, 3], LIBOMPTARGET_PLUGIN="cuda", FERRY_CPU_DEVICES="2")

    def test_bad_lists_are_ignored_with_the_valid_forms(self) -> None:
        for text in ("gpu", "-1", "kind(tpu)", "kind(gpu", "0 &&", "1[0:1:0]", "(" * 5000, "0.5"):
            result = which(OMP_AVAILABLE_DEVICES=text)
            self.assert_says(result, 0, r"ignoring OMP_AVAILABLE_DEVICES.* expected .*kind\(gpu\)")
            self.assertEqual(devices_in(result), uids())
        for text in ("cuda", "metal:0", "cuda:x", "cuda:0.0.0.0"):
            result = which(ONEAPI_DEVICE_SELECTOR=text)
            self.assert_says(result, 0, "ignoring ONEAPI_DEVICE_SELECTOR.*expected")
            self.assertEqual(devices_in(result), uids())

    def test_lists_past_the_limits(self) -> None:
        self.assert_sees([1], OMP_AVAILABLE_DEVICES="(" * 32 + "1" + ")" * 32)
        for text, message in (("(" * 33 + "1" + ")" * 33, "parentheses up to 32 deep"),
                              ("1," * 32769, "longer than 64 KiB")):
            result = which(OMP_AVAILABLE_DEVICES=text)
            self.assert_says(result, 0, f"ignoring OMP_AVAILABLE_DEVICES.*{message}")
            self.assertEqual(devices_in(result), uids())

    def test_a_number_that_does_not_exist(self) -> None:
        result = which(OMP_AVAILABLE_DEVICES="1,7")
        self.assert_says(result, 0, "device 7, which does not exist; the choices are 0 to 3")
        self.assertEqual(devices_in(result), [uids()[1]])

    def test_mandatory_offload_names_the_setting_that_left_no_device(self) -> None:
        for name, value in (("OMP_AVAILABLE_DEVICES", "vendor(amd)"),
                            ("LIBOMPTARGET_PLUGIN", "level_zero")):
            self.assert_says(which(OMP_TARGET_OFFLOAD="mandatory", **{name: value}), 1, name)


@needs_fake_driver
class DefaultDevice(Case):
    def assert_default(self, number: int, started: list[int], **settings: str) -> None:
        with self.subTest(**settings):
            self.assertIn(f"default={number} team={number} thread={number} ",
                          self.output(which(**settings)))
            self.assertEqual(logged("cuDevicePrimaryCtxRetain"), started)
            self.assertEqual(logged("cuLaunchKernel"), started)

    def test_precedence(self) -> None:
        settings = {"SLURM_LOCALID": "7"}
        self.assert_default(0, [0], **settings)
        for name, value, number in (("FERRY_BIND", " Rank", 3), ("ACC_DEVICE_NUM", "2 ", 2),
                                    ("OMP_DEFAULT_DEVICE", "1", 1)):
            settings[name] = value
            self.assert_default(number, [number], **settings)

    def test_the_program_has_the_last_word(self) -> None:
        self.assertIn("default=0 team=0 ", self.output(which("0", ACC_DEVICE_NUM="2")))
        self.assertEqual(logged("cuLaunchKernel"), [0])

    def test_types(self) -> None:
        self.assert_default(4, [], ACC_DEVICE_TYPE="HOST")
        self.assert_default(4, [], ACC_DEVICE_TYPE="cpu")
        self.assert_default(5, [], ACC_DEVICE_TYPE="cpu", ACC_DEVICE_NUM="1", FERRY_CPU_DEVICES="2")
        self.assert_default(2, [1], ACC_DEVICE_TYPE="NVIDIA", ACC_DEVICE_NUM="1",
                            OMP_AVAILABLE_DEVICES="kind(cpu),*")
        self.assert_default(1, [1], ACC_DEVICE_TYPE="nvidia", FERRY_CPU_DEVICES="2",
                            FERRY_BIND="rank", MPI_LOCALRANKID="5")

    def test_traits(self) -> None:
        result = which(OMP_DEFAULT_DEVICE=f"uid({uids()[2]})")
        self.assertIn("default=2 team=2 thread=2 ", result.stdout)
        self.assertEqual(logged("cuLaunchKernel"), [2])

    def test_launchers(self) -> None:
        for name in ("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID",
                     "FLUX_TASK_LOCAL_ID"):
            self.assert_default(2, [2], FERRY_BIND="rank", SLURM_LOCALID="1", **{name: "6"})
        self.assert_default(0, [0], FERRY_BIND="rank")

    def test_binding_without_a_device_uses_the_host(self) -> None:
        rank = {"FERRY_BIND": "rank", "SLURM_LOCALID": "3"}
        self.assert_default(0, [], OMP_TARGET_OFFLOAD="disabled", **rank)
        result = which(LIBOMPTARGET_PLUGIN="level0", **rank)
        self.assert_says(result, 0, "has GPU code, but runs on the host")
        self.assertIn("default=0 team=0 thread=0 ", result.stdout)

    def test_a_library_that_registers_first_does_not_decide(self) -> None:
        library = build(INPUTS / "which.c", CPU, "-shared", "-fPIC", "-Dmain=other",
                        "-DCounter=Other")
        self.assert_default(2, [2], ACC_DEVICE_NUM="2", LD_PRELOAD=library.name,
                            LD_LIBRARY_PATH=f"{library.parent}:{FAKE_DRIVER}")

    def test_with_an_ompt_tool(self) -> None:
        tool = build(INPUTS / "tool.c", "-fno-openmp", "-shared", "-fPIC")
        result = which(ACC_DEVICE_NUM="2", OMP_TOOL_LIBRARIES=str(tool))
        self.assertIn("tool: the host is 4\ndefault=2 team=2 thread=2 ", self.output(result))

    def test_a_choice_that_does_not_exist_stops_with_the_valid_ones(self) -> None:
        self.assert_says(which(ACC_DEVICE_NUM="4"), 1, "ACC_DEVICE_NUM=4 .*0 to 3")
        self.assert_says(which(OMP_DEFAULT_DEVICE="9"), 1, "OMP_DEFAULT_DEVICE.*0 to 3")
        self.assert_says(which(ACC_DEVICE_TYPE="intel"), 1, "types here are nvidia, host")

    @needs_mpi
    def test_each_rank_starts_only_its_own_gpu(self) -> None:
        script = 'FAKE_CUDA_LOG=rank$OMPI_COMM_WORLD_RANK exec "$0"'
        result = mpirun(3, "sh", "-c", script, program(), FERRY_BIND="rank", **gpus(2))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(result.stdout.count(f"devices={uids()[0]},{uids()[1]},\n"), 3)
        for rank in range(3):
            for call in ("cuDevicePrimaryCtxRetain", "cuLaunchKernel"):
                self.assertEqual(logged(call, SCRATCH / f"rank{rank}"), [rank % 2])


if __name__ == "__main__":
    unittest.main()
