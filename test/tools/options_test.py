"""The device link, and the options that the wrappers add to Clang's."""
import re
import unittest

from shell import CLANG, CPU, ENV, GPU, ShellTest, needs_cuda

BITCODE = b"BC\xc0\xde"


@needs_cuda
class DeviceLink(ShellTest):
    def test_each_kind_of_code(self):
        both = ["sm_80", "sm_90"]
        targets = "-O1 --offload-arch=sm_80,sm_90"
        self.quietly(f"ferry-cc {targets} -c which_device.c")
        for flag, cubins, ptx in [("", both, both), ("--ferry-code=Both", both, both),
                                  ("--ferry-code=cubin", both, []), ("--ferry-code=ptx", [], both),
                                  ("-fopenmp-target-jit", [], [])]:
            with self.subTest(flag):
                self.quietly(f"ferry-cc {targets} {flag} which_device.o")
                self.assertEqual((self.kernels(), self.ptx()), (cubins, ptx))
                images = (self.folder / "a.out").read_bytes().count(BITCODE)
                self.assertEqual(images, 2 if "jit" in flag else 0)

    def test_gpu_and_cpu_images_share_a_binary(self):
        for flags, cubins in [(f"{CPU} --offload-arch=sm_80 -gpu=cc90", ["sm_80", "sm_90"]),
                              (f"{GPU} {CPU} -fopenmp-target-jit", [])]:
            with self.subTest(flags):
                self.assertEqual(self.quietly(f"ferry-cc -O1 {flags} which_device.c; ./a.out"),
                                 "device\n")
                self.assertEqual(self.kernels(), cubins)

    def test_jobs_change_no_kernel_and_repeat_no_variable(self):
        def link(jobs):
            self.quietly(f"ferry-c++ -O2 -gpu=cc90,keepptx --offload-jobs={jobs} regions.o")
            self.assertEqual(self.kernels(), ["sm_90"])
            ptx = self.text("a.out.sm_90.ptx")
            bodies = re.findall(r"(?ms)\.entry (\S+)\(.*?^\{(.*?)^\}", ptx)
            return (ptx,
                    sorted(re.findall(r"(?m)^(?:\.\w+ )?\.(?:global|const) .*", ptx)),
                    sorted((name, re.findall(r"(?m)^\t([a-z]+[a-z\d.]*)", body))
                           for name, body in bodies))

        self.quietly(f"ferry-c++ -O2 {GPU} -c regions.cpp")
        (whole, variables, kernels), (split, *parts) = link(1), link(3)
        self.assertNotEqual(whole, split, "the kernels were not dealt out")
        self.assertEqual([variables, kernels], parts)
        self.assertEqual(sum("__omp_offloading" in name for name, _ in kernels), 3)
        for name in ["Shared", "Calls", "__ferry_may_recurse", "__init_array_object_"]:
            self.assertEqual(sum(name in line for line in variables), 1, name)

    def test_the_cubin_has_what_the_host_looks_up(self):
        self.quietly("ferry-c++ -O2 -gpu=cc90,keepbin regions.cpp")
        symbols = self.quietly("readelf -sW a.out.sm_90.cubin 2>/dev/null")
        for name in [r"_l19_ferry_traits", r"Shared", r"__ferry_may_recurse", r"UND vprintf",
                     r"__init_array_object_\S+", r"__init_array_start", r"nvptx\$device\$init"]:
            self.assertRegex(symbols, rf"{name}\n")

    def test_undefined_symbols_are_named(self):
        self.quietly(f"ferry-c++ {GPU} -c undefined.cpp")
        for flag in ["", "--ferry-code=ptx", "-fopenmp-target-jit"]:
            result = self.shell(f"ferry-c++ {GPU} {flag} undefined.o")
            self.assertEqual(result.returncode, 1)
            self.assertIn("no definition for sm_90: missing(int), Absent; define", result.stderr)

    def test_objects_without_lto_give_a_cubin_alone(self):
        self.quietly(f"ferry-cc -O1 {GPU} -c caller.c library.c;"
                     f"ferry-cc -O1 {GPU} -fno-offload-lto -c hypotenuse.c")
        link = f"ferry-cc -O1 {GPU} caller.o library.o hypotenuse.o -lm"
        self.quietly(link)
        self.assertEqual((self.kernels(), self.ptx()), (["sm_90"], []))
        self.assertIn("can give only a cubin", self.shell(f"{link} --ferry-code=ptx").stderr)

    def test_code_without_lto_is_repaired_for_the_chosen_toolkit(self):
        found = re.search(r"CUDA installation: (.*), version", self.quietly(f"{CLANG} -v 2>&1"))
        self.quietly(f"mkdir -p 'a kit/bin'; ln -s '{found[1]}'/{{include,lib64,nvvm}} 'a kit'")
        ptxas = self.folder / "a kit/bin/ptxas"
        ptxas.write_text(f"""#!/bin/sh\ncat "$7" >>seen.ptx; exec '{found[1]}/bin/ptxas' "$@"\n""")
        ptxas.chmod(0o755)
        (self.folder / "kit.cfg").write_text('"--cuda-path=<CFGDIR>/a kit"')
        for compiler in "ferry-cc", f"{CLANG} $(ferry flags)":
            with self.subTest(compiler):
                self.quietly(f"rm -f seen.ptx; eval \"{compiler} --config=./kit.cfg -O1 {GPU}"
                             " -fno-offload-lto low_byte.c\"")
                self.assertRegex(self.text("seen.ptx"), r"cvt\S+ %ferry_low1, %r\w+; st\.")
                self.assertEqual((self.kernels(), self.ptx()), (["sm_90"], []))

    def test_a_link_without_lto_still_repairs_bitcode(self):
        self.quietly(f"ferry-cc -O1 {GPU} -c low_byte.c;"
                     f"ferry-cc -O1 {GPU} -gpu=keepptx -fno-offload-lto low_byte.o")
        self.assertIn("%ferry_low1", self.text("a.out.sm_90.ptx"))

    def test_ptxas_is_heard_without_lto(self):
        result = self.shell(f"ferry-cc {GPU} -fno-offload-lto -Xcuda-ptxas --absent -c low_byte.c")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, r"Unknown option '-+absent'\nferry: error: .*ptxas failed")
        self.assertRefused('"$PREFIX/lib/ferry/assemble/ptxas" --version; true', "only Clang can")

    def test_clangs_own_temporary_files_can_be_saved(self):
        self.quietly(f"ferry-cc -O1 -g0 {GPU} -save-temps which_device.c")
        self.assertEqual((self.kernels(), self.ptx()), (["sm_90"], ["sm_90"]))

    def test_options_reach_ptxas(self):
        result = self.shell(f"ferry-cc -O1 {GPU} -Xcuda-ptxas -v which_device.c 2>&1")
        self.assertRegex(result.stdout, r"ptxas info .* registers")

    def test_an_architecture_that_the_toolkit_lacks(self):
        result = self.shell("ferry-cc -gpu=cc70 which_device.c")
        if result.returncode == 0 and self.kernels() == ["sm_70"]:
            self.skipTest("this toolkit supports the oldest architecture that Ferry does")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"ferry: error: .* does not support sm_70; .*sm_90")


@needs_cuda
class GpuOptions(ShellTest):
    def ptx_with(self, options, source="arithmetic.c"):
        """Only the compile step gets the options, so they must survive LTO."""
        self.quietly(f"ferry-cc -O2 -gpu=cc90,{options} -c {source} -o code.o;"
                     "ferry-cc -O2 -gpu=cc90,keep code.o -lm")
        return self.text("a.out.sm_90.ptx")

    def registers(self, flags):
        report = self.quietly(f"ferry-cc -O2 {GPU} -Minfo=accel {flags} code.o 2>&1")
        return int(re.search(r"(\d+) registers", report)[1])

    def test_arithmetic(self):
        for options, present, absent in [
                ("", r"(?s)fma\.rn\.f32.*div\.rn\.f32", r"\.ftz|\.loc\b|\.maxnreg|ld\.\S*\.c[ag]"),
                ("fastmath", r"(div|rcp)\.(approx|full)", r"div\.rn"),
                ("FlushZ", r"fma\.rn\.ftz\.f32", r"fma\.rn\.f32"),
                ("flushz,noflushz,nofma", r"mul\.rn\.f32", r"fma\.|\.ftz|mul\.f32"),
                ("fastmath,nofma", r"mul\.rn\.", r"fma\.rn")]:
            with self.subTest(options):
                ptx = self.ptx_with(options)
                self.assertRegex(ptx, present)
                self.assertNotRegex(ptx, absent)

    def test_the_host_keeps_its_arithmetic(self):
        jobs = self.quietly("ferry-cc -gpu=cc90,fastmath -c axpy.c -### 2>&1").splitlines()
        self.assertEqual(["nvptx64" in job.split()[3] for job in jobs if "-ffast-math" in job],
                         [True])

    def test_unroll(self):
        for options, roots in [("unroll", 7), ("nounroll", 1)]:
            ptx = self.ptx_with(f"fastmath,{options}", "short_loop.c")
            self.assertIn(ptx.count("sqrt."), (roots, 2 * roots), options)  # With a fast form.

    def test_lineinfo(self):
        self.assertRegex(self.ptx_with("lineinfo"), r"\.target sm_90\n(?s:.*)\.loc\b")
        self.assertIn(".debug_line", self.quietly("readelf -SW a.out.sm_90.cubin 2>/dev/null"))

    def test_maxregcount_when_compiling_or_linking(self):
        self.ptx_with("")
        self.assertGreater(self.registers(""), 64)
        self.assertLessEqual(self.registers("-ta=tesla:maxregcount:48"), 48)
        self.assertIn(".maxnreg 40", self.ptx_with("maxregcount:40"))
        self.assertLessEqual(self.registers(""), 40)

    def test_loadcache(self):
        for level, operator in ("L1", "ca"), ("l2", "cg"):
            ptx = self.ptx_with(f"loadcache:{level}")
            self.assertGreaterEqual(len(re.findall(rf"ld(\.global)?\.{operator}\.", ptx)), 64)
            self.assertNotRegex(ptx, r"ld(\.global)?(\.nc)?\.[bf]32")

    def test_keep(self):
        self.quietly("mkdir 'my out'; ferry-cc -gpu=cc90,keep -c which_device.c -o 'my out/a.o';"
                     "ferry-cc -gpu=cc90,keep 'my out/a.o' -o 'my out/my app'")
        self.assertLessEqual(
            {f"{name}.sm_90.{end}" for name in ("a.o", "my app") for end in ("bc", "ptx", "cubin")},
            {file.name for file in (self.folder / "my out").iterdir()})

    def test_pin(self):
        for options, pins in ("cc90", False), ("cc90,pin", True):
            log = self.quietly(f"ferry-cc -O1 -gpu={options} one_copy.c; rm -f log;"
                               "FAKE_CUDA_LOG=log ./a.out; cat log", gpus="sm_90")
            self.assertEqual("cuMemHostRegister" in log, pins, options)

    def test_a_toolkit_is_chosen_by_version(self):
        self.quietly("mkdir -p 'old kit'/{bin,include,lib64,nvvm/libdevice};"
                     "touch 'old kit/nvvm/libdevice/libdevice.10.bc';"
                     "echo '#define CUDA_VERSION 11070' >'old kit/include/cuda.h'")
        for option in "-gpu=cc80,cuda11.7", "-ta=tesla:cc80,11.7":
            self.assertIn("old kit/nvvm/libdevice", self.quietly(
                f"CUDA_HOME=\"$PWD/old kit\" ferry-cc {option} -c axpy.c -### 2>&1"))

    def test_spellings_of_architectures(self):
        for flags, expected in [("-ta=tesla:cc80", "80"), ("'-gpu=CC80, cc9.0,'", "80 90"),
                                ("-ta=nvidia,cc80 -mp", "80"), ("-mp=gpu -gpu=sm_86", "86"),
                                ("-ta=tesla", "75 80 90"), ("-gpu=ccall,rdc", "75 80 90"),
                                ("-gpu=cc80,cc90 --no-offload-arch=sm_80", "90")]:
            self.assertEqual(self.architectures(f"ferry-cc {flags}"), expected, flags)
        self.assertEqual(self.architectures(f"{ENV} clang -fopenmp -gpu=cc86"), "86")

    def test_site_flags_are_defaults(self):
        for flags, expected in [("", "80"), (GPU, "90"), (CPU, ""),
                                ("-fopenmp-targets=nvptx64", "80")]:
            command = f"FERRY_FLAGS=' -gpu=cc80\t-lm' ferry-cc -Werror {flags}"
            self.assertEqual(self.architectures(command), expected, flags)

    def architectures(self, command):
        jobs = self.quietly(f"{command} -c axpy.c -### 2>&1")
        return " ".join(sorted(re.findall(r'"-target-cpu" "sm_(\d+)"', jobs)))


class Messages(ShellTest):
    def test_site_flags_are_split_as_by_a_shell_and_go_first(self):
        self.assertEqual(self.quietly(
            """echo A B | FERRY_FLAGS='-DA="x y" -DB=site -gpu=cc90' """
            "ferry-cc -UB -DB=own -E -P -xc -"
        ).strip(), "x y own")

    def test_site_flags_also_reach_a_build_without_openmp(self):
        for site, own in ("", "-fno-openmp"), ("-fno-openmp", ""):
            self.assertEqual(self.quietly(
                f"echo A _OPENMP >words.c; FERRY_FLAGS='-DA=site -gpu=cc90 -lm {site}' "
                f"ferry-cc {own} -E -P words.c").strip(), "site _OPENMP")
        self.quietly("FERRY_FLAGS=-fno-openmp ferry-cc host_only.c")
        self.assertNotIn("libferry.so.1", self.needed())
        self.quietly("rm a.out; FERRY_FLAGS=-lm ferry-cc -v 2>&1; test ! -e a.out")

    def test_options_of_nvc_become_clangs(self):
        self.quietly("mkdir -p kit/{bin,include,lib64}; echo '#define CUDA_VERSION 12040' "
                     ">kit/include/cuda.h")
        for flags, pattern in [("-tp=Zen3", '"-target-cpu" "znver3"'),
                               ("-tp skylake", '"-target-cpu" "skylake-avx512"'),
                               ("-fast -Minline=levels:3 -Mvect -Msafeptr", '"-O3"'),
                               ("-Mnoinline -O2", '"-fno-inline"'),
                               ("-gpu=mem:unified", '"-fopenmp-force-usm"'),
                               ("-gpu=mem:separate:pinnedalloc", "__ferry_pin_mapped"),
                               ("-cudalib=cuBLAS,curand", 'kit/lib64".* "-lcublas".* "-lcurand"')]:
            with self.subTest(flags):
                self.assertRegex(self.quietly(
                    f"CUDA_HOME=$PWD/kit ferry-cc {CPU} {flags} axpy.c -### 2>&1"), pattern)
        self.quietly(f"ferry-cc {CPU} -fast -Minline -tp=px -gpu=mem:separate,nomanaged axpy.c "
                     "-o -tp; ./-tp")

    def test_options_are_harmless_where_nothing_offloads(self):
        self.quietly("ferry-cc -gpu=cc90,fastmath -Minfo=accel --version;"
                     "ferry-cc -fno-openmp -gpu=cc90 --offload-jobs=2 host_only.c")

    def test_bad_input_is_refused_with_the_valid_choices(self):
        for flags, message in [
                ("--offload-arch=sm_91", "'sm_91' is not an architecture.*sm_89, sm_90"),
                ("-gpu=cc35", "'sm_35' is not an architecture.*sm_80"),
                ("--offload-arch=", "expected an architecture"),
                ("-fopenmp-targets=amdgcn-amd-amdhsa", "not a target.*nvptx64"),
                ("-gpu=cc90,quick", "'quick' is not a sub-option.*fastmath"),
                ("-gpu=maxregcount:many", "N from 24 to 255"),
                ("-gpu=loadcache:L3", "loadcache:L1 or loadcache:L2"),
                ("-gpu=cuda9.9", "CUDA '9.9' was not found.*This machine has"),
                ("--cuda-path=absent", "not a CUDA toolkit.*This machine has"),
                ("-ta=radeon", "expected tesla"),
                ("--ferry-code=sass", "cubin, ptx or both"),
                ("--offload-jobs=0", "a positive number"),
                ("-gpu=managed", "use -gpu=mem:unified"),
                ("-gpu=mem:managed", "use -gpu=mem:unified"),
                ("-gpu=mem:some", "mem:separate or mem:unified"),
                ("-tp=zen2,zen3", "one processor"),
                ("-cudalib=cublas,blas", "name the libraries.*cufft"),
                ("-cuda", "build that with nvcc"),
                ("-Minfo=vect", "choose accel"),
                ("-static", "cannot be linked with -static"),
                ("-acc=multicore", "expected -acc=gpu"),
                ("-acc -fno-openmp", "drop -fno-openmp"),
                (f"{GPU} -fno-offload-lto --ferry-code=ptx", "only a cubin"),
                ("-gpu=cc90,loadcache:L2 -fopenmp-target-jit", "cannot hold a loadcache")]:
            with self.subTest(flags):
                self.assertRefused(f"ferry-cc {flags} axpy.c", message)
        self.assertRefused("FERRY_FLAGS=-gpu=quick ferry-cc axpy.c", "FERRY_FLAGS: -gpu=quick")

    @needs_cuda
    def test_the_report_describes_each_region_by_line(self):
        for step in "-c", "":
            report = self.quietly(f"ferry-c++ -O2 {GPU} -Minfo=accel {step} regions.cpp 2>&1")
            self.assertEqual(re.findall(r"(?m)^ferry: (.*): target region in main$", report),
                             ["regions.cpp:19", "regions.cpp:23", "regions.cpp:26"])
            _, loop, serial, forked = report.split("ferry: ")
            self.assertIn("its loop is shared among all threads", loop)
            self.assertRegex(loop, r"sm_90: [1-9]\d+ registers, 0 bytes of spills, [1-9]\d+ bytes")
            self.assertRegex(loop, r"while a data construct maps it; .* out: .*Table \(800 bytes\)")
            self.assertIn("slow: it calls fibonacci(int), which was not inlined", loop)
            self.assertIn("one thread does all the work", serial)
            self.assertNotIn("Table", serial)
            self.assertIn("while the others wait", forked)

    @needs_cuda
    def test_a_link_reports_files_in_order_with_their_data(self):
        self.quietly(f"ferry-c++ -O2 {GPU} -c regions.cpp; ferry-cc -O2 {GPU} -c locals.c")
        report = self.quietly(f"ferry-c++ -O2 {GPU} -Minfo regions.o locals.o 2>&1")
        self.assertEqual(re.findall(r"(?m)^ferry: (.*): target", report), [
            "locals.c:4", "locals.c:13", "regions.cpp:19", "regions.cpp:23", "regions.cpp:26"])
        self.assertIn("Table (800 bytes)", report)

    @needs_cuda
    def test_the_report_blames_only_the_programs_own_locals_and_calls(self):
        report = self.quietly(f"ferry-cc -O2 {GPU} -Minfo -c locals.c 2>&1")
        _, indexed, allocating = report.split("ferry: ")
        self.assertRegex(indexed, r"slow: kept in memory .*: Counts \(256 bytes\)\n")
        self.assertNotRegex(allocating, "kept in memory|it calls")

    @needs_cuda
    def test_the_report_shows_spills_and_survives_undefined_symbols(self):
        self.assertRegex(
            self.quietly("ferry-cc -O2 -gpu=cc90,maxregcount:32 -Minfo arithmetic.c 2>&1"),
            r"32 registers, [1-9]\d* bytes of spills(?s:.*)slow: registers spill")
        self.assertRegex(self.quietly(f"ferry-c++ {GPU} -Minfo=accel -c undefined.cpp 2>&1"),
                         r"\d registers(?s:.*)slow: it is not optimised")

    def test_the_report_keeps_a_failures_status(self):
        self.assertEqual(self.shell(f"ferry-cc {CPU} -Minfo=accel absent.c").returncode, 1)
        self.assertRefused(f"printf '#!/bin/sh\\nkill $$' >{CLANG}; chmod +x {CLANG};"
                           f"FERRY_CLANG=./{CLANG} ferry-cc {CPU} -Minfo axpy.c",
                           f"{CLANG} failed: Terminated")


if __name__ == "__main__":
    unittest.main(verbosity=2)
