"""The wrappers as a compiler, `ferry env` and `ferry flags`."""
import re
import shutil
import unittest
from pathlib import Path

from shell import CLANG, CPU, ENV, FAKE_DRIVER, GPU, PREFIX, VERSION, ShellTest, needs_cuda

PROGRAMS = [
    ("clang", "which_device.c", "device\n"),
    ("clang", "axpy.c", "min = 0.025126, max = 1.773771, avg = 0.922563\n"),
    ("clang++", "pi.cpp", "pi = 3.141592653590\n"),
]


class Wrappers(ShellTest):
    def test_programs_run_on_the_cpu_device(self):
        for compiler, source, output in PROGRAMS:
            with self.subTest(source):
                wrapper = "ferry-c++" if "++" in compiler else "ferry-cc"
                self.assertIn(output, self.quietly(f"{wrapper} {CPU} {source}; ./a.out"))
                self.assertLinksFerry()

    def test_ferry_precedes_a_libomp_that_the_user_names(self):
        self.quietly(f"ferry-cc {CPU} -lomp which_device.c")
        self.assertLinksFerry()

    def test_another_libomptarget_is_never_linked(self):
        self.quietly("cc -shared -xc /dev/null -Wl,-soname,libomptarget.so.99 -o libomptarget.so;"
                     f"LIBRARY_PATH=. ferry-cc {CPU} -L. which_device.c -lomptarget")
        self.assertLinksFerry()

    def test_links_of_any_name_work(self):
        self.assertIn("pi = 3.14159", self.quietly(
            f'ln -s "$PREFIX/bin/ferry-c++" compiler; ./compiler {CPU} -O2 pi.cpp; ./a.out'))

    def test_arguments_stay_text(self):
        self.assertIn("a $b  `c`", self.quietly(
            """echo TEXT | ferry-cc -E -P -xc - '-DTEXT="a $b  `c`"'"""))

    def test_partial_steps_draw_no_warning(self):
        self.quietly("echo 'int f(void);' >header.h; echo nop >assembly.s")
        steps = ["-c which_device.c", "-E which_device.c", "-M which_device.c", "-S which_device.c",
                 "-fsyntax-only which_device.c", "-c assembly.s", "header.h", "--version"]
        for target in ["", CPU] + [GPU] * bool(FAKE_DRIVER):
            for step in steps:
                with self.subTest(target=target, step=step):
                    self.quietly(f"ferry-cc -Wall -Werror {target} {step}")

    def test_dependency_files_list_headers(self):
        self.quietly(f"ferry-cc {CPU} -MD -MT object -MF dependencies -c which_device.c")
        self.assertRegex((self.folder / "dependencies").read_text(), r"(?s)^object: .*/omp\.h")

    def test_a_query_links_nothing(self):
        self.assertIn(f"clang version {VERSION}.", self.quietly("ferry-cc -v 2>&1"))
        self.assertFalse((self.folder / "a.out").exists())

    def test_a_failure_keeps_clangs_message_and_status(self):
        result = self.shell("ferry-cc -c absent.c")
        self.assertEqual(result.returncode, 1)
        self.assertIn("no such file or directory: 'absent.c'", result.stderr)

    def test_openmp_can_be_turned_off(self):
        self.assertEqual(self.quietly("ferry-cc -fno-openmp host_only.c; ./a.out"), "1\n")
        self.assertNotIn("libferry.so.1", self.needed())

    def test_the_cpu_device_has_a_short_name(self):
        self.assertEqual(self.quietly("ferry-cc -fopenmp-targets=x86_64 which_device.c; ./a.out"),
                         "device\n")

    def test_locations_and_map_names_need_no_g(self):
        self.quietly(f"ferry-cc -O2 {CPU} axpy.c")
        self.assertRegex(self.quietly("strings a.out"), r";x\[0:n\];\S*axpy\.c;\d+;")

    def test_the_users_debug_level_wins(self):
        def debug_info(flag):
            return self.quietly(f"ferry-cc {CPU} {flag} -c axpy.c; readelf -wi axpy.o")
        self.assertIn("DW_TAG_variable", debug_info("-g"))
        self.assertEqual(debug_info("-g0"), "")

    @needs_cuda
    def test_unoptimised_gpu_builds_draw_no_warning(self):
        for flags in ["-O0", "-O0 -g"]:
            self.quietly(f"ferry-cc {flags} {GPU} axpy.c")
            self.assertEqual(self.kernels(), ["sm_90"])

    @needs_cuda
    def test_gpu_code_gets_lto_and_the_passes_but_no_debug_info(self):
        jobs = self.quietly(f"ferry-cc -O3 {GPU} -c axpy.c -### 2>&1").splitlines()
        [device] = [job for job in jobs if '"-cc1" "-triple" "nvptx64' in job]
        self.assertIn("-flto=full", device)
        self.assertIn(f"{CLANG}/ferry-passes.so", device)
        self.assertNotIn("-debug-info-kind", device)


class DefaultTargets(ShellTest):
    def test_the_cpu_device_is_announced_once_when_linking(self):
        self.quietly("ferry-cc -c which_device.c")
        result = self.shell("ferry-cc which_device.o; ./a.out")
        self.assertRegex(result.stderr, r"\Aferry: .*the CPU device.*\n\Z")
        self.assertEqual(result.stdout, "device\n")

    @needs_cuda
    def test_each_kind_of_gpu_gets_an_image(self):
        result = self.shell("ferry-cc -O1 which_device.c", gpus="sm_90,sm_80,sm_90")
        self.assertRegex(result.stderr, r"\Aferry: .*=sm_80,sm_90\)\n\Z")
        self.assertEqual(self.kernels(), ["sm_80", "sm_90"])

    @needs_cuda
    def test_objects_keep_their_target_when_the_link_names_none(self):
        self.quietly(f"ferry-cc -O1 {GPU} -c which_device.c; ferry-cc which_device.o 2>/dev/null")
        self.assertEqual(self.kernels(), ["sm_90"])

    def test_a_target_in_a_response_file_counts(self):
        self.assertEqual(self.quietly(
            f"echo {CPU} which_device.c >arguments; ferry-cc @arguments; ./a.out"), "device\n")


class Libraries(ShellTest):
    LINKS = {
        "objects": "$CC caller.o library.o hypotenuse.o -lm",
        "static": "ar rcs libparts.a library.o hypotenuse.o; $CC caller.o -L. -lparts -lm",
        "shared": "$CC -shared library.o hypotenuse.o -lm -o libwhole.so;"
                  "cc caller.c -L. -lwhole -Wl,-rpath,.",
    }

    def build_each_way(self, target):
        compiler = f"CC='ferry-cc -O2 -Werror {target}';"
        self.quietly(compiler + "$CC -fPIC -c caller.c library.c hypotenuse.c")
        for way, link in self.LINKS.items():
            self.quietly(compiler + link)
            yield way

    def test_cpu_device(self):
        for way in self.build_each_way(CPU):
            self.assertEqual(self.quietly("./a.out"), "5\n", way)

    @needs_cuda
    def test_gpu(self):
        for way in self.build_each_way(GPU):
            holder = "libwhole.so" if way == "shared" else "a.out"
            self.assertEqual(self.kernels(holder), ["sm_90"], way)
            self.assertLinksFerry(holder)


class ChoiceOfClang(ShellTest):
    def test_spellings(self):
        for name in [VERSION, f" Clang-{VERSION} ", f"clang++-{VERSION}", shutil.which(CLANG)]:
            with self.subTest(name):
                self.assertIn(f"clang version {VERSION}.",
                              self.quietly(f"FERRY_CLANG='{name}' ferry-cc --version"))

    def test_llvms_own_folder_serves_c_and_cxx(self):
        folder = Path(shutil.which(CLANG)).resolve().parent
        for choice in [f"FERRY_CLANG={folder}/clang", f"FERRY_CLANG={folder}/clang++",
                       f"FERRY_CLANG={folder}/{CLANG}", f"PATH={folder}:$PATH",
                       f"PATH={folder}:$PATH FERRY_CLANG=clang"]:
            with self.subTest(choice):
                self.assertRegex(self.quietly(f"{choice} ferry-c++ {CPU} pi.cpp -### 2>&1"),
                                 rf'(?s)clang version {VERSION}\..*"-lstdc\+\+"')

    def test_the_default_is_the_newest(self):
        newest = max(folder.name for folder in PREFIX.glob("lib/ferry/clang-*"))
        self.assertEqual(self.quietly("FERRY_CLANG= ferry-cc -dumpversion"),
                         self.quietly(f"{newest} -dumpversion"))

    def test_one_clang_is_enough(self):
        self.assertIn(f"clang version {VERSION}.", self.quietly(
            f'ln -s "$(command -v {CLANG})" .;'
            'FERRY_CLANG= PATH=. "$PREFIX/bin/ferry-cc" --version'))

    def test_an_unsupported_compiler_is_refused(self):
        for command in ["ferry-cc axpy.c", "ferry env", "ferry flags"]:
            self.assertRefused(f"FERRY_CLANG=gcc {command}", f"FERRY_CLANG: 'gcc'.*use .*{CLANG}")

    def test_a_missing_clang_is_reported(self):
        self.assertRefused('PATH=. "$PREFIX/bin/ferry-cc" axpy.c', f"no {CLANG} in PATH; install")


class PlainClang(ShellTest):
    @needs_cuda
    def test_programs_build_for_the_gpu_that_clang_finds(self):
        for compiler, source, _ in PROGRAMS:
            with self.subTest(source):
                self.quietly(f"{ENV} {compiler} -fopenmp -fopenmp-targets=nvptx64 {source} -lm",
                             gpus="sm_90")
                self.assertEqual(self.kernels(), ["sm_90"])
                self.assertLinksFerry()

    def test_programs_run_on_the_cpu_device_even_outside_the_environment(self):
        for compiler, source, output in PROGRAMS:
            with self.subTest(source):
                self.quietly(f"{ENV} {compiler} -Werror -fopenmp {CPU} {source} -lm")
                self.assertIn(output, self.quietly("./a.out"))

    def test_the_versioned_name_offloads_too(self):
        self.quietly(f"{ENV} FERRY_CLANG= {CLANG} -fopenmp {CPU} which_device.c")
        self.assertLinksFerry()

    def test_a_build_without_openmp_is_identical(self):
        self.quietly(f"{CLANG} host_only.c -o before; {ENV} clang -Werror host_only.c -o after;"
                     "cmp before after")

    def test_host_openmp_works_without_ferry(self):
        for compiler in ["clang", "gcc"]:
            with self.subTest(compiler):
                self.assertEqual(self.quietly(
                    f"{ENV} {compiler} -Wall -Werror -fopenmp host_only.c;"
                    "OMP_TARGET_OFFLOAD= ./a.out 2>/dev/null"), "3\n")
                self.assertNotIn("libferry.so.1", self.needed())

    def test_no_variable_that_other_compilers_read_is_set(self):
        before = set(self.quietly("env; true").splitlines())
        after = set(self.quietly(f"{ENV} env; true").splitlines())
        self.assertEqual([line.split("=")[0] for line in after - before], ["PATH"])

    def test_evaluating_twice_changes_nothing(self):
        self.assertEqual(self.quietly(f"{ENV} env", shell="sh"),
                         self.quietly(f"{ENV} {ENV} env", shell="sh"))

    def test_evaluating_again_switches_clang(self):
        self.assertIn(f"clang version {VERSION}.", self.quietly(
            f'unset FERRY_CLANG; {ENV} eval "$(FERRY_CLANG={CLANG} ferry env)"; clang --version'))

    def test_a_launcher_in_path_does_not_lead_back_to_ferry(self):
        launcher = self.folder / "launcher" / CLANG
        launcher.parent.mkdir()
        launcher.write_text(f'#!/bin/sh\nwhich -a {CLANG}\n')
        launcher.chmod(0o755)
        seen = self.quietly(f"PATH=launcher:$PATH; {ENV} clang")
        self.assertIn(f"launcher/{CLANG}", seen)
        self.assertNotIn(str(PREFIX), seen)


class FerryCommand(ShellTest):
    def build_with_flags(self, target):
        self.quietly(f'eval "set -- $(ferry flags) -Werror -O2 {target}";'
                     f'{CLANG} "$@" -c which_device.c; {CLANG} "$@" which_device.o')
        self.assertLinksFerry()

    def test_flags_build_for_the_cpu_device(self):
        self.build_with_flags(CPU)
        self.assertEqual(self.quietly("./a.out"), "device\n")

    @needs_cuda
    def test_flags_build_for_a_gpu(self):
        self.build_with_flags(GPU)
        self.assertEqual(self.kernels(), ["sm_90"])

    @needs_cuda
    def test_flags_translate_the_options_of_the_wrappers(self):
        self.quietly(f'eval "set -- $(ferry flags -O1 -gpu=cc80 --ferry-code=cubin {CPU})";'
                     f'{CLANG} "$@" which_device.c')
        self.assertEqual((self.kernels(), self.ptx()), (["sm_80"], []))
        self.assertEqual(self.quietly("./a.out"), "device\n")

    def test_help_and_version(self):
        commands = re.findall(r"(?m)^  ([a-z]+)  ", self.quietly("ferry --help"))
        self.assertLessEqual({"env", "flags"}, set(commands))
        for command in ["ferry-cc", "ferry-c++"] + [f"ferry {name}" for name in commands]:
            self.assertRegex(self.quietly(f"{command} --help"),
                             rf"(?s)^usage: .*\nExamples?:\n.*{re.escape(command)}")
        self.assertRegex(self.quietly("ferry --version"), r"^ferry \d+\.\d+\.\d+\n$")

    def test_ways_to_ask_for_help(self):
        for command, usage in [("ferry help", "ferry COMMAND"), ("ferry help run", "ferry run"),
                               ("ferry info --json -h", "ferry info"), ("ferry-cc -h", "ferry-cc")]:
            self.assertRegex(self.quietly(command), f"^usage: {usage} ")
        self.assertEqual(self.quietly("ferry warm printf %s --help 2>/dev/null"), "--help")

    def test_mistakes_are_refused(self):
        self.assertRefused("ferry", "no command")
        self.assertRefused("ferry sail", "'sail' is not a command; choose from env, ")
        self.assertRefused("ferry help sail", "'sail' is not a command")
        self.assertRefused("ferry flags >/dev/full", "cannot write to standard output: No space")
        self.assertRefused("ferry env clang-19", "takes no arguments")
        self.assertRefused("ferry flags axpy.c", "takes only options")


if __name__ == "__main__":
    unittest.main(verbosity=2)
