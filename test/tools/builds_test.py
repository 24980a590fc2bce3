"""How other people's scripts build: archives, caches, precompiled headers and more."""
import unittest

from shell import CPU, FAKE_DRIVER, GPU, ShellTest, needs_cuda

KERNEL = """#include <omp.h>
int kernel(int Count) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += I + omp_is_initial_device();
  return Sum;
}
"""
MAIN = "int kernel(int);\nint main(void) { return kernel(100) != 4950; }\n"
TARGETS = f"{CPU} {GPU}" if FAKE_DRIVER else CPU
CC = f"ferry-cc {TARGETS}"


class Builds(ShellTest):
    def setUp(self):
        super().setUp()
        self.write({"k.c": KERNEL, "m.c": MAIN})

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).write_text(text)

    def assertOffloads(self, script, program="a.out"):
        self.quietly(f"rm -f {program}; {script}; ./{program}")
        self.assertEqual(self.kernels(program), ["sm_90"] if FAKE_DRIVER else [])

    def test_kernels_only_in_an_archive(self):
        self.quietly(f"cc -c m.c; {CC} -c k.c; ar rcs libk.a k.o; ar rcsT libthin.a k.o")
        for library in "libk.a", "-L . -l k", "libthin.a":
            with self.subTest(library):
                self.assertOffloads(f"{CC} m.o {library}")

    def test_a_relocatable_link_keeps_the_device_code_of_each_object(self):
        self.write({"j.c": KERNEL.replace("kernel", "other"),
                    "m.c": "int kernel(int), other(int);\n"
                           "int main(void) { return kernel(100) + other(10) != 4995; }\n"})
        self.assertOffloads(f"{CC} -c j.c; {CC} -r k.c j.o -o r.o; {CC} r.o m.c")

    def test_meson(self):
        self.write({"meson.build": "project('p', 'c')\n"
                                   "k = static_library('k', 'k.c')\n"
                                   "executable('a', 'm.c', link_with: k, c_pch: 'pch/all.h')\n"})
        self.assertOffloads(f"mkdir pch; echo '#include <omp.h>' >pch/all.h; export FERRY_FLAGS="
                            f"'{TARGETS}'; CC=ferry-cc meson setup b; ninja -C b", "b/a")

    def test_standard_input(self):
        self.assertOffloads(f"{CC} -x c - -x none m.c <k.c")

    @needs_cuda
    def test_ccache_sees_the_environment_and_still_hits(self):
        # ccache distrusts files that are newer than its own start.
        self.quietly("touch -d '1 minute ago' k.c")
        for flags, kernels in (CPU, []), (GPU, ["sm_90"]), (CPU, []):
            self.quietly(f"export FERRY_FLAGS='{flags}'; ccache ferry-cc -c k.c; ferry-cc k.o m.c")
            self.assertEqual(self.kernels(), kernels)
        self.assertIn("preprocessed_cache_hit\t1\n", self.quietly("./a.out; ccache --print-stats"))

    @needs_cuda
    def test_ccache_in_depend_mode_gives_no_object_for_other_targets(self):
        self.quietly("touch -d '1 minute ago' k.c")
        for flags, kernels in (CPU, []), (GPU, ["sm_90"]):
            self.quietly(f"export CCACHE_DEPEND=1 FERRY_FLAGS='{flags}';"
                         "ccache ferry-cc -MD -c k.c; ferry-cc k.o m.c")
            self.assertEqual(self.kernels(), kernels)

    def test_preprocessed_constructs_are_refused(self):
        self.quietly(f"{CC} -E k.c -o k.i; {CC} -E m.c -o m.i")
        self.assertRefused(f"{CC} -c k.i", "k.i has been preprocessed.*compile the original")
        self.assertRefused(f"{CC} -c -x cpp-output - <k.i", "standard input has been preprocessed")
        self.assertOffloads(f"{CC} m.i k.c")

    def test_precompiled_headers(self):
        self.write({"k.h": KERNEL, "m.c": MAIN.split("\n")[1]})
        self.assertOffloads(f"{CC} -x c-header k.h -o p.pch; {CC} -include-pch p.pch m.c")
        self.assertOffloads(f"{CC} k.h; test -s k.h.pch; {CC} -include k.h m.c")
        self.write({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(p C)\n"
                                      "add_executable(a m.c)\n"
                                      "target_precompile_headers(a PRIVATE k.h)\n"})
        self.assertOffloads(f"export FERRY_FLAGS='{TARGETS}'; CC=ferry-cc cmake -G Ninja -B b -S .;"
                            "ninja -C b", "b/a")

    def test_an_error_in_a_header_to_precompile_is_reported(self):
        result = self.shell(f"echo 'int x = ;' >bad.h; {CC} bad.h")
        self.assertIn("bad.h:1:9: error", result.stderr)
        self.assertEqual((result.returncode, list(self.folder.glob("*.pch"))), (1, []))

    def test_hardening_stays_on_the_host(self):
        flags = ("-O2 -fcf-protection -fzero-call-used-regs=used -fpatchable-function-entry=4 "
                 "-fstack-protector-strong -fstack-clash-protection -D_FORTIFY_SOURCE=2")
        self.assertOffloads(f"{CC} {flags} -c k.c m.c; {CC} {flags} k.o m.o")
        self.assertIn("endbr64", self.quietly("objdump -d k.o"))

    def test_instrumentation_counts_the_hosts_code(self):
        for flags, counts in (("--coverage", "k.gcda"), ("-pg", "gmon.out"),
                              ("-fprofile-instr-generate -fcoverage-mapping", "default.profraw"),
                              ("-finstrument-functions", "a.out")):
            with self.subTest(flags):
                self.assertOffloads(f"{CC} {flags} -c k.c; {CC} {flags} k.o m.c; ./a.out")
                self.assertTrue((self.folder / counts).exists())

    @needs_cuda
    def test_falling_back_to_the_host_is_said_once(self):
        self.write({"m.c": MAIN.replace("kernel(100) != 4950", "kernel(1) + kernel(1) != 2")})
        self.quietly(f"ferry-cc {GPU} k.c m.c; OMP_TARGET_OFFLOAD=disabled ./a.out")
        result = self.shell("OMP_TARGET_OFFLOAD=default ./a.out")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"\Aferry: warning: .*runs on the host: no GPU.*\n\Z")


if __name__ == "__main__":
    unittest.main()
