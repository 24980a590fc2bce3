"""Builds project/, away from the checkout, with each build system and from each kind of package.

CTest also sets TEST_BUILD, Ferry's build folder.
"""
import os
import shlex
import shutil
import unittest

from shell import CLANG, CPU, FAKE_DRIVER, GPU, HERE, VERSION, ShellTest, needs_cuda

TARGETS = f"{CPU} {GPU}" if FAKE_DRIVER else CPU
PLAIN_CLANG = f"CC={CLANG} CXX=clang++-{VERSION}"
WRAPPERS = "CC=ferry-cc CXX=ferry-c++"
# Each rank prints how many ranks ran on a device.
MPI_PROGRAM = r"""
#include <mpi.h>
#include <omp.h>
#include <stdio.h>

int main(int Count, char **Words) {
  MPI_Init(&Count, &Words);
  int OnDevice = 0;
#pragma omp target map(OnDevice)
  OnDevice = !omp_is_initial_device();
  int Total = 0;
  MPI_Allreduce(&OnDevice, &Total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("%d\n", Total);
  return MPI_Finalize();
}
"""
OPENACC_PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Jacobi C CXX)
find_package(OpenACC REQUIRED)
add_executable(jacobi jacobi-acc.c)
target_link_libraries(jacobi OpenACC::OpenACC_C m)
"""


class ProjectTest(ShellTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(HERE / "project", self.folder / "my project")

    def cmake(self, variables, options):
        self.quietly(f"{variables} cmake -S 'my project' -B 'my build' -G Ninja {options}")
        self.quietly("cmake --build 'my build' -j1")
        return "my build"

    def make(self, variables):
        self.quietly(f"make -C 'my project' {variables}")
        return "my project"

    def assertOffloads(self, folder, targets=TARGETS):
        self.assertEqual(self.quietly(f"cd '{folder}'; ./sample"), "42 on the device\n")
        for binary in "sample", "libwhere.so":
            self.assertEqual(self.ptx(f"{folder}/{binary}"), ["sm_90"] * (GPU in targets))


class BuildSystems(ProjectTest):
    def test_make(self):
        self.assertOffloads(self.make(f"{WRAPPERS} FERRY_FLAGS='-O1 {TARGETS}'"))

    def test_cmake_finds_openmp(self):
        self.assertOffloads(self.cmake(f"{WRAPPERS} CFLAGS='{TARGETS}' CXXFLAGS='{TARGETS}'",
                                       "-DONLY_OPENMP=ON"))

    @unittest.skipUnless(CLANG == "clang-22", "OpenACC needs Clang 22")
    def test_cmake_finds_openacc(self):
        shutil.copy(HERE.parents[1] / "examples/jacobi-acc.c", self.folder / "my project")
        (self.folder / "my project/CMakeLists.txt").write_text(OPENACC_PROJECT)
        folder = self.cmake(f"{WRAPPERS} CFLAGS='-O1 {CPU}' CXXFLAGS={CPU}",
                            "-DOpenACC_C_FLAGS=-acc -DOpenACC_CXX_FLAGS=-acc")
        self.assertIn("sweeps on a device", self.quietly(f"'{folder}/jacobi'"))

    def test_mpi_wrapper(self):
        (self.folder / "ranks.c").write_text(MPI_PROGRAM)
        self.assertEqual(self.quietly(
            f"OMPI_CC=ferry-cc mpicc {CPU} ranks.c;"
            "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./a.out"
            " 2>/dev/null"), "2\n2\n")


class Packages(ProjectTest):
    def test_cmake_package_of_a_moved_tree(self):
        self.assertOffloads(self.cmake(
            PLAIN_CLANG, f"-DCMAKE_PREFIX_PATH=\"$PREFIX\" -DFERRY_FLAGS='{TARGETS}'"))

    @needs_cuda
    def test_cmake_package_takes_the_target_from_the_compilers_flags(self):
        folder = self.cmake(f"{PLAIN_CLANG} CFLAGS={GPU} CXXFLAGS={GPU}", "")
        self.assertEqual(self.ptx(f"{folder}/sample"), ["sm_90"])

    def test_cmake_package_refuses_gcc(self):
        result = self.shell("CC=gcc CXX=g++ cmake -S 'my project' -B build")
        self.assertEqual(result.returncode, 1)
        self.assertIn("Ferry needs Clang", result.stderr)

    def test_pkg_config(self):
        # pkg-config cannot quote the tree's own name.
        self.quietly('ln -s "$PREFIX" tree')
        query = f"PKG_CONFIG_PATH=$PWD/tree/lib/pkgconfig pkg-config ferry-{CLANG}"
        flags = f'"$({query} --cflags) -Werror {CPU}"'
        self.assertOffloads(self.make(f"{PLAIN_CLANG} CFLAGS={flags} CXXFLAGS={flags} "
                                      f'LDFLAGS="$({query} --libs) {CPU}"'), CPU)

    def test_the_wrappers_load_the_passes_once(self):
        jobs = self.quietly(f'eval "ferry-cc $(ferry flags) {CPU} -c axpy.c -###" 2>&1')
        self.assertEqual({job.count("ferry-passes.so") for job in jobs.splitlines()}, {0, 1})


class DebianPackage(ProjectTest):
    def test_a_project_builds_against_the_unpacked_package(self):
        config = shlex.quote(os.environ["TEST_BUILD"] + "/CPackConfig.cmake")
        self.quietly(f"cpack --config {config} -B .; dpkg-deb -x ferry_*.deb root")
        self.assertIn(f"clang-tools-{VERSION}", self.quietly("dpkg-deb -f ferry_*.deb Depends"))
        self.assertEqual(self.quietly("ls root/usr/lib"), "cmake\npkgconfig\n")
        self.quietly("test -f $(PKG_CONFIG_PATH=root/usr/lib/pkgconfig pkg-config --cflags ferry |"
                     "cut -d= -f2)")

        self.quietly("CC=$PWD/root/usr/bin/ferry-cc CXX=$PWD/root/usr/bin/ferry-c++ "
                     "cmake -S 'my project' -B build -DCMAKE_PREFIX_PATH=$PWD/root/usr;"
                     "cmake --build build")
        self.assertOffloads("build", CPU)
        self.assertIn("/root/opt/ferry/lib/libferry.so.1", self.quietly("ldd build/sample"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
