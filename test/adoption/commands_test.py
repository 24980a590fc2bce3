"""`ferry info`, `ferry inspect` and `ferry warm`."""

import json
import random
import signal
import subprocess
import unittest

from harness import (CLANGS, CPU, FERRY, GPU, INPUTS, PREFIX, SCRATCH, Case, build, environment,
                     gpus, needs_fake_driver, run)

SOURCE = INPUTS / "which.c"
WITH_INTEL_GPUS = PREFIX / "bin/with-ze-test-driver"


class Help(Case):
    def test_each_command_has_examples_and_refuses_unknown_options(self) -> None:
        for command in ("info", "inspect", "settings", "warm"):
            self.assertIn(f"Examples:\n  ferry {command}",
                          self.output(run(FERRY, command, "--help")))
            self.assert_says(run(FERRY, command, "--what"), 1, "does not take '--what'")


class Info(Case):
    def test_without_a_gpu_it_says_why(self) -> None:
        listing = self.output(run(FERRY, "info"))
        self.assertRegex(listing, r"Device 0 \(default\)\n.*\n  Plugin: +CPU\n")
        self.assertRegex(listing, f"Compile with: +{CPU}\n")
        self.assertRegex(listing, r"No CUDA device: \w.*\nNo LEVEL_ZERO device: \w")

    @needs_fake_driver
    def test_figures_come_from_the_driver_and_no_gpu_starts(self) -> None:
        listing = json.loads(self.output(run(
            FERRY, "info", "--json", FAKE_CUDA_DEVICES="sm_80,sm_90", FAKE_CUDA_LOG="info.log",
            FAKE_CUDA_MEMORY=str(3 << 30), FAKE_CUDA_VERSION="12040", ACC_DEVICE_NUM="1")))
        expected = {"number": 1, "plugin": "CUDA", "architecture": "sm_90", "multiprocessors": 132,
                    "cores": 132 * 128, "max_threads_per_block": 1024, "memory_bytes": 3 << 30,
                    "compile_flags": GPU}
        device = listing["devices"][1]
        self.assertEqual({key: device[key] for key in expected}, expected)
        self.assertIn("12.4", device["driver_version"])
        self.assertEqual((listing["default_device"], listing["host_device"]), (1, 2))
        self.assertIn("CPU", [each["plugin"] for each in listing["plugins_without_devices"]])
        self.assertNotIn("CtxRetain", (SCRATCH / "info.log").read_text())

    @needs_fake_driver
    @unittest.skipUnless(WITH_INTEL_GPUS.exists(), "Ferry was built without Level Zero")
    def test_two_vendors(self) -> None:
        def survey(**settings: str) -> tuple[str, int]:
            """The initial of each device's vendor, and the default device."""
            listing = json.loads(self.output(run(WITH_INTEL_GPUS, FERRY, "info", "--json",
                                                 ZE_TEST_EXECUTOR="off", **gpus(2), **settings)))
            vendors = "".join(device["vendor"][0] for device in listing["devices"])
            return vendors, listing["default_device"]

        self.assertEqual(survey(ACC_DEVICE_TYPE="intel", ACC_DEVICE_NUM="3"), ("nniiiiiiii", 5))
        self.assertEqual(survey(ONEAPI_DEVICE_SELECTOR="level_zero:0,1;cuda:1"), ("nii", 0))
        self.assertEqual(survey(LIBOMPTARGET_PLUGIN="level0"), ("iiiiiiii", 0))
        self.assertEqual(survey(OMP_AVAILABLE_DEVICES="vendor(intel)[::4], kind(gpu)[0]"),
                         ("iin", 0))

    @unittest.skipUnless(WITH_INTEL_GPUS.exists(), "Ferry was built without Level Zero")
    def test_a_bad_setting_that_a_plugin_reads_gets_one_warning(self) -> None:
        for name in ("LIBOMPTARGET_DEVICES", "ONEAPI_DEVICE_SELECTOR",
                     "LIBOMPTARGET_LEVEL_ZERO_USE_COPY_ENGINE"):
            result = run(WITH_INTEL_GPUS, FERRY, "info", ZE_TEST_EXECUTOR="off", **{name: "tile"})
            self.assert_says(result, 0, f"ignoring {name}='tile'")
            self.assertIn("The host is number 8.", result.stdout)

    @needs_fake_driver
    def test_problems_are_listed(self) -> None:
        self.assertRegex(self.output(run(FERRY, "info", FAKE_CUDA_VERSION="11080", **gpus(1))),
                         "Problem: .*too old")
        self.assertRegex(self.output(run(FERRY, "info", OMP_DEFAULT_DEVICE="5", **gpus(2))),
                         "Problem: OMP_DEFAULT_DEVICE=5 .*0 to 1")


class Inspect(Case):
    def test_programs_and_libraries_of_each_clang(self) -> None:
        line = SOURCE.read_text().splitlines().index("#pragma omp target") + 1
        files = [build(SOURCE, CPU, clang=clang) for clang in CLANGS]
        files += [build(SOURCE, CPU, "-no-pie"), build(SOURCE, CPU, "-shared", "-fPIC")]
        for file in files:
            self.assertRegex(
                self.output(run(FERRY, "inspect", file)),
                r"\ARuntime: Ferry\nImages:\n  0: x86_64-pc-linux-gnu, native code, .*\n"
                rf"Kernels:\n  __omp_offloading_\w+: the target region in main, line {line}\n"
                r"Variables:\n  Counter: 4 bytes\n"
                r"On this machine:\n  device 0, .*: runs image 0 .*\nIt can run")

    @needs_fake_driver
    def test_it_says_which_gpus_can_run_which_image(self) -> None:
        program = build(SOURCE, "--offload-arch=sm_80,sm_90")
        listing = self.output(run(FERRY, "inspect", program, FAKE_CUDA_DEVICES="sm_90,sm_75,sm_80"))
        images = {line.split()[2].rstrip(","): line.split()[0].rstrip(":")
                  for line in listing.splitlines() if "nvptx64-nvidia-cuda" in line}
        self.assertRegex(listing, rf"device 0, .*\(sm_90\): runs image {images['sm_90']} \(cubin\)")
        self.assertRegex(listing, rf"device 1, .*\(sm_80\): runs image {images['sm_80']} \(cubin\)")
        self.assertRegex(listing, r"cannot use the GPU .*\(sm_75\)")
        self.assertRegex(self.output(run(FERRY, "inspect", program)),
                         "no GPU was found.*\nIt cannot run")

    @needs_fake_driver
    def test_a_newer_gpu_takes_the_ptx(self) -> None:
        for flag, stored, taken in (("--ferry-code=both", "cubin and PTX", "PTX"),
                                    ("-fopenmp-target-jit", "LLVM bitcode", "LLVM bitcode")):
            program = build(SOURCE, "--offload-arch=sm_80", flag)
            self.assertRegex(self.output(run(FERRY, "inspect", program, **gpus(1))),
                             rf"(?s)sm_80, {stored}, .*\(sm_90\): runs image 0 \({taken}\)")

    def test_other_files_get_a_message(self) -> None:
        for file, why in (("missing", "No such file"), (SOURCE, "not an executable"),
                          (SCRATCH, "directory"), ("sh", "no device code"),
                          (build(SOURCE, CPU, "-c"), "object file")):
            self.assert_says(run(FERRY, "inspect", file), 1, why)
        self.assert_says(run(FERRY, "inspect"), 1, "needs a program")

    def test_the_program_may_follow_two_dashes(self) -> None:
        self.assertIn("It can run", self.output(run(FERRY, "inspect", "--", build(SOURCE, CPU))))

    def test_damage_is_never_a_crash(self) -> None:
        whole = build(SOURCE, CPU, clang=CLANGS[-1]).read_bytes()
        damaged = SCRATCH / "damaged"
        damaged.write_bytes(whole[:len(whole) // 2])
        self.assert_says(run(FERRY, "inspect", damaged), 1, "damaged")
        header, chance = whole.index(b"\x10\xff\x10\xad"), random.Random(1)
        for offset in range(header, header + 104, 4):
            damaged.write_bytes(whole[:offset] + chance.randbytes(4) + whole[offset + 4:])
            result = run(FERRY, "inspect", damaged)
            self.assertIn(result.returncode, (0, 1), offset - header)


@needs_fake_driver
class Warm(Case):
    def test_the_gpus_are_open_while_the_command_runs(self) -> None:
        result = run(FERRY, "warm", "--", "sh", "-c", "grep Ctx warm.log | sort; exit 7",
                     FAKE_CUDA_LOG="warm.log", FAKE_CUDA_RENDEZVOUS="2", **gpus(2))
        self.assertEqual((result.returncode, result.stderr), (7, ""))
        self.assertEqual(result.stdout, "cuDevicePrimaryCtxRetain device=0\n"
                                        "cuDevicePrimaryCtxRetain device=1\n")

    def stop_after_a_line(self, *arguments: str) -> tuple[str, int]:
        with subprocess.Popen([FERRY, "warm", *arguments], env=environment(**gpus(2)), text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            assert process.stdout
            line = process.stdout.readline()
            process.terminate()
            return line, process.wait()

    def test_alone_it_holds_until_interrupted(self) -> None:
        self.assertEqual(self.stop_after_a_line(),
                         ("ferry: holding 2 GPUs open until interrupted\n", 0))

    def test_a_signal_reaches_the_command(self) -> None:
        self.assertEqual(self.stop_after_a_line("sh", "-c", "echo up; exec sleep 500"),
                         ("up\n", 128 + signal.SIGTERM))

    def test_the_cold_runs_come_before_the_driver_opens(self) -> None:
        script = "test -e measure.log && echo held || echo free"
        result = run(FERRY, "warm", "--measure=2", "--", "sh", "-c", script,
                     FAKE_CUDA_LOG="measure.log", **gpus(1))
        self.assertRegex(self.output(result), r"\Afree\nfree\nheld\nheld\ncold [\d.]+ ms, warm ")
        self.assertIn("saved", self.output(run(FERRY, "warm", "--measure=1", **gpus(1))))

    def test_failures(self) -> None:
        self.assert_says(run(FERRY, "warm"), 1, "no GPU")
        self.assert_says(run(FERRY, "warm", "--", "sh", "-c", "exit 3"), 3, "warning: .*no GPU")
        self.assert_says(run(FERRY, "warm", "--", "./missing", **gpus(1)), 127, "cannot run")
        self.assert_says(run(FERRY, "warm", "--measure=0"), 1, "number of runs")
        self.assert_says(run(FERRY, "warm", "--measure", "false", **gpus(1)), 1, "status 1")


if __name__ == "__main__":
    unittest.main()
