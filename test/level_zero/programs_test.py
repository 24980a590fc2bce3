"""Runs OpenMP programs on the test driver, as a user with Intel's cards would run them.

CTest starts this under with-ze-test-driver, with Ferry's build folder in TEST_BUILD.
"""
import functools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["TEST_BUILD"])
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
unittest.addModuleCleanup(SCRATCH.cleanup)

PI = HERE.parent / "offload/programs/pi.cpp"
SCENES = HERE / "inputs/scenes.cpp"
JIT = ("-fopenmp-targets=spirv64-intel",)
AOT = ("-fiopenmp", "-fopenmp-targets=spir64_gen", "-Xs", "-device pvc")
TRACED = {"ZE_ENABLE_TRACING_LAYER": "1",
          "LD_PRELOAD": str(BUILD / "test/level_zero/libferry_ze_tracer.so")}


@functools.cache
def build(source, flags):
    program = tempfile.mkdtemp(dir=FOLDER) + "/program"
    subprocess.run([BUILD / "bin/ferry-c++", "-O2", *flags, source, "-o", program], check=True,
                   env={**os.environ, "FERRY_CLANG": "clang-22"})
    return program


def run(*arguments, source=SCENES, flags=JIT, **variables):
    """A variable that is None is unset."""
    environment = {**os.environ, "OMP_TARGET_OFFLOAD": "MANDATORY", "LIBOMPTARGET_PLUGIN": None,
                   "FERRY_CACHE_DIR": str(FOLDER / "cache"), **variables}
    return subprocess.run([build(source, flags), *arguments], capture_output=True, text=True,
                          env={name: text for name, text in environment.items() if text},
                          timeout=120)


class ProgramTest(unittest.TestCase):
    def passes(self, *arguments, output="9 9\n", **options):
        """Returns the program's standard error."""
        result = run(*arguments, **options)
        self.assertEqual((result.returncode, result.stdout), (0, output), result.stderr)
        return result.stderr

    def modules(self, **options):
        return re.findall(r"tracer: module (\w+)", self.passes(**TRACED, **options))

    def stops(self, message, *arguments, **options):
        result = run(*arguments, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr, rf"\Aferry: error: .*{message}.*\n(  .*\n)*\Z")


class Devices(ProgramTest):
    def test_pi_uses_and_profiles_every_tile_or_card(self):
        for hierarchy, count in (None, 8), ("COMPOSITE", 4):
            result = run(source=PI, ZE_FLAT_DEVICE_HIERARCHY=hierarchy,
                         LIBOMPTARGET_PLUGIN_PROFILE="T")
            self.assertIn("pi = 3.141592653590\n", result.stdout, result.stderr)
            self.assertEqual(result.stdout.count(f" of {count}: "), count)
            tables = re.findall(r"PROFILE\(LEVEL_ZERO\) for OMP DEVICE\((\d)\)", result.stderr)
            self.assertEqual(sorted(map(int, tables)), list(range(count)))

    def test_devices_build_their_modules_at_the_same_time(self):
        result = run(source=PI, ZE_TEST_TOGETHER="8", ZE_TEST_EXECUTOR="off", FERRY_CACHE_SIZE="0")
        self.assertEqual(result.stdout.count(" of 8: "), 8, result.stderr)

    def test_data_passes_between_linked_and_unlinked_cards(self):
        self.assertEqual(self.passes("relay", output="5 5\n"), "")

    def test_destructor_may_offload(self):
        self.assertEqual(self.passes("exit", output="9 9\n9 9\n"), "")

    def test_misspelt_hierarchy_gets_a_warning(self):
        self.assertRegex(self.passes(ZE_FLAT_DEVICE_HIERARCHY="composite"),
                         r"\Aferry: warning: .*'composite'.*COMPOSITE.*\n\Z")


class Layers(ProgramTest):
    def test_validation_layer_reports_nothing(self):
        self.assertEqual(self.passes(ZE_ENABLE_HANDLE_LIFETIME="1", ZEL_ENABLE_EVENTS_CHECKER="1"),
                         "")

    def test_tracer_sees_each_copy_and_each_kernel_by_name(self):
        self.assertRegex(self.passes(**TRACED),
                         r"(?s)copy 400000\n.*kernel __omp_offloading_\w+square\w+\n.*copy 400000")

    def test_large_copies_use_the_copy_engine_unless_told_not_to(self):
        self.assertIn("list on group 1", self.passes(**TRACED))
        self.assertNotIn("list on group 1",
                         self.passes(**TRACED, LIBOMPTARGET_LEVEL_ZERO_USE_COPY_ENGINE="0"))


class NativeCode(ProgramTest):
    def test_cache_serves_the_second_run_with_the_same_device_and_options(self):
        cache = {"FERRY_CACHE_DIR": str(FOLDER / "fresh")}
        self.assertEqual(self.modules(**cache), ["spirv"])
        self.assertEqual(self.modules(**cache), ["native"])
        self.assertEqual(self.modules(**cache, ZE_TEST_MODEL="dg2"), ["spirv"])
        self.assertEqual(self.modules(**cache, LIBOMPTARGET_LEVEL_ZERO_COMPILATION_OPTIONS="-g"),
                         ["spirv"])

    def test_program_built_ahead_of_time_compiles_nothing(self):
        self.assertEqual(self.modules(flags=AOT, FERRY_CACHE_SIZE="0"), ["native"])

    def test_native_code_for_another_device_gives_way_to_spirv(self):
        self.assertRegex(self.passes(flags=AOT, ZE_TEST_MODEL="dg2"),
                         r'\Aferry: warning: .*native code, for pvc, .*"-device dg2".*\n\Z')


class BadInput(ProgramTest):
    def test_no_loader(self):
        (FOLDER / "libze_loader.so.1").write_text("")
        self.stops("Level Zero loader cannot be opened", LD_LIBRARY_PATH=str(FOLDER))

    def test_driver_without_a_device(self):
        self.stops("no Level Zero driver finds a GPU", ZE_TEST_CARDS="0")

    def test_without_a_device_the_program_runs_on_the_host_and_says_so(self):
        self.assertRegex(self.passes(ZE_TEST_CARDS="0", OMP_TARGET_OFFLOAD=None),
                         r"\Aferry: warning: .*runs on the host: no GPU was found.*\n\Z")

    def test_double_on_a_device_without_it(self):
        result = run(source=PI, ZE_TEST_MODEL="dg2", OMP_TARGET_OFFLOAD=None)
        self.assertRegex(result.stderr, r"\Aferry: .*Arc A770.*'double', which this GPU lacks")

    def test_module_that_does_not_build(self):
        self.stops("cannot compile the image's SPIR-V",
                   ZE_TEST_FAIL="zeModuleCreate:1+:0x70000004")

    def test_lost_device(self):
        self.stops("the device is lost", "host-pointer")

    def test_no_memory(self):
        self.stops("out of memory.*Max 1550", "too-much")


if __name__ == "__main__":
    unittest.main()
