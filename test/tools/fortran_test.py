"""ferry-fc as users and their build systems call it."""
import os
import shutil
import unittest

from shell import CPU, GPU, HERE, ShellTest, needs_cuda

MATCHES = "every cell matches the serial answer, on a device\n"
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(Heat Fortran C)
find_package(OpenMP REQUIRED)
add_library(physics SHARED physics.f90)
add_executable(heat heat.f90 twice.c)
target_link_libraries(heat physics OpenMP::OpenMP_Fortran)
"""
# The rest of Debian's mpif.h is for gfortran alone.
FIXED_FORM = """
      PROGRAM RANKS
      INCLUDE 'mpif-handles.h'
      INTEGER CUBE(2, 2, 2), J
      CALL MPI_INIT(IERROR)
      CUBE = 0
      J = 2
C$OMP TARGET MAP(TOFROM:
C$OMP&  CUBE(:, J, J))
      CUBE(2, J, J) = 1
C$OMP END TARGET
      CALL MPI_ALLREDUCE(CUBE(2, 2, 2), N, 1, MPI_INTEGER, MPI_SUM,
     &  MPI_COMM_WORLD, IERROR)
      PRINT *, N
      CALL MPI_FINALIZE(IERROR)
      END
"""
# A statement of a region, and what its refusal says.
REFUSED = {
    "write (*, '(i3)') n": "formatted input or output",
    "read *, n": "input or output other than",
    "call random_number(x)": "random_number",
    "x = pack(x, x > 0)": "this form of 'pack'",
    "n = shape%area()": "polymorphism",
    "x = real(n, 10) / 3": "reals of kinds 10 and 16",
    "n = undeclared()": "the variable 'count'; name it in 'declare target'",
}
REGION = """module things
  type figure
  contains
    procedure :: area
  end type
  integer :: count
contains
  integer function area(self)
    class(figure) :: self
    area = 1
  end function
  integer function undeclared()
    undeclared = count
  end function
  subroutine work(x, n, shape)
    real :: x(4)
    class(figure) :: shape
    !$omp target map(n)
    {}
    !$omp end target
  end subroutine
end module
"""


@unittest.skipUnless(shutil.which("flang-22") or os.environ.get("CI"), "flang-22 is not installed")
class Fortran(ShellTest):
    def setUp(self):
        super().setUp()
        shutil.copy(HERE.parents[1] / "examples/heat.f90", self.folder)
        for name in "physics.f90", "twice.c":
            shutil.copy(HERE.parent / "offload/fortran/Inputs" / name, self.folder)

    def test_make(self):
        (self.folder / "Makefile").write_text(
            "heat: heat.o physics.o\n\t$(FC) $(FFLAGS) $^ -o $@\n"
            "%.o: %.f90\n\t$(FC) $(FFLAGS) -c $<\n")
        flags = f"-g -O2 -J modules -ffree-form -fimplicit-none -Werror {CPU}"
        self.quietly(f"mkdir modules; make FC=ferry-fc FFLAGS='{flags}'")
        self.assertEqual(self.quietly("./heat"), MATCHES)
        self.assertTrue((self.folder / "modules/physics.mod").exists())
        self.assertLinksFerry("heat")

    def test_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.quietly(f"FC=ferry-fc CC=ferry-cc FFLAGS={CPU} CFLAGS={CPU} cmake -B out -G Ninja")
        self.quietly("cmake --build out -j1")
        self.assertEqual(self.quietly("out/heat"), MATCHES)

    def test_mpi_wrapper_with_fixed_form(self):
        (self.folder / "ranks.f").write_text(FIXED_FORM)
        self.assertEqual(self.quietly(
            f"OMPI_FC=ferry-fc mpifort {CPU} ranks.f;"
            "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2 ./a.out"
            " 2>/dev/null"), " 2\n 2\n")

    @needs_cuda
    def test_the_report_shows_the_fast_form(self):
        report = self.quietly(f"ferry-fc -O2 {GPU} -Minfo=accel -c heat.f90 2>&1")
        self.assertRegex(report, r"heat.f90:43: target region in advance\n"
                                 r" *runs: its loop is shared among all threads[^;\n]*\n"
                                 r".* 0 bytes of shared memory, 0 bytes of stack\n"
                                 r".*copied in and out: (old, new|new, old)\n")

    def test_what_devices_lack_is_named_with_its_line(self):
        for statement, message in REFUSED.items():
            with self.subTest(statement):
                (self.folder / "bad.f90").write_text(REGION.format(statement))
                result = self.shell(f"ferry-fc {CPU} -c bad.f90")
                line = 13 if "undeclared" in statement else 19
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, rf"\Aerror: ferry: .*bad.f90:{line}: .*{message}")
                self.assertFalse((self.folder / "bad.o").exists())

    def test_what_flang_would_get_wrong_is_refused(self):
        for directive, message in [("update to(x(1:4:2))", "stride cannot be specified"),
                                   ("nowait firstprivate(x)\nx = 1\n!$omp end target", "'nowait'")]:
            (self.folder / "bad.f90").write_text(f"real :: x(4)\n!$omp target {directive}\nend\n")
            result = self.shell(f"ferry-fc {CPU} -c bad.f90")
            self.assertEqual(result.returncode, 1)
            self.assertIn(message, result.stderr)

    def test_variables_that_flang_would_lose_are_refused_beside_mended_twins(self):
        start = ("module m\ntype pair\nreal a, b\nend type\ncontains\npure subroutine fill(t, v)\n"
                 "real, intent(out) :: t(3)\nreal, intent(in) :: v\nt = v\nend subroutine\n"
                 "end module\nuse m\nreal t(3), x(9)\ntype(pair) p\ncharacter(4) s\n")
        scratch = "do concurrent (i = 1:9) {}\n%s\nend do"
        for text, mend, line, message in [
                (scratch % "do k = 1, 3\nt(k) = i\nend do\nx(i) = sum(t)", "local(t)", 18, "'t'"),
                (scratch % "call fill(t, x(i))\nx(i) = t(2)", "local(t)", 17, "add local.t."),
                (scratch % "p%a = i\nx(i) = p%a", "local(p)", 17, "add local.p."),
                (scratch % "if (i == 1) t(1) = 1\nx(i) = t(2)", "shared(t)", 17, "shared.t."),
                (scratch % "t(mod(i, 2) + 1) = i\nx(i) = t(mod(i, 2) + 1)", "local(t)", 17, "'t'"),
                (scratch % "t(i / 9 + 1:3) = i\nx(i) = t(3)", "local(t)", 17, "add local.t."),
                (scratch % "do k = 1, 2\nif (k > 1) x(i) = t(i / 5 + 1)\nt(i / 5 + 1) = i\n"
                 "end do", "local(t)", 19, "'t' as scratch"),
                (scratch % "k = 0\n1 if (k > 0) x(i) = t(i / 5 + 1)\nt(i / 5 + 1) = i\n"
                 "k = k + 1\nif (k < 2) goto 1", "local(t)", 19, "'t' as scratch"),
                ("do concurrent (i = 1:9)\ndo concurrent (j = 1:1) {} local(t)\n"
                 "do while (x(i) < 0)\nx(i) = j\nend do\nend do\nend do", "!", 17,
                 "in a 'block'"),
                ("interface\npure subroutine elsewhere(t)\n!$omp declare target\n"
                 "real, intent(inout) :: t(3)\nend\nend interface\n"
                 + scratch % "call elsewhere(t)", "local(t)", 23, "'t' as scratch"),
                (scratch % "y = y + x(i)", "reduce(+:y)", 17, "change 'y'.*add reduce"),
                ("!$omp target data map(x) use_device_addr(x)\n!$omp target {}\nx = 1\n"
                 "!$omp end target\n!$omp end target data", "has_device_addr(x)", 17,
                 "add has_device_addr.x."),
                ("!$omp target teams loop\ndo i = 1, 9\nx(i) = i\nend do\n{}\nprint *, i",
                 "i = 10", 21, "reads 'i'.*at line 16"),
                ("!$omp target firstprivate(k) {}\ns(1:2) = 'ab'\n!$omp end target",
                 "&\n!$omp map(s)", 17, "writes 's'.*'map'")]:
            with self.subTest(text):
                (self.folder / "bad.f90").write_text(f"{start}{text.format('')}\nend\n")
                (self.folder / "good.f90").write_text(f"{start}{text.format(mend)}\nend\n")
                result = self.shell(f"ferry-fc {CPU} -stdpar -c bad.f90")
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, rf"ferry: .*bad.f90:{line}: .*{message}")
                self.quietly(f"ferry-fc {CPU} -stdpar -c good.f90")

    def test_do_concurrent_may_update_elements_of_its_own(self):
        (self.folder / "own.f90").write_text(
            "real a(10, 4), b(9)\ninteger at(9)\na = 1\nb = 0\nat = [(10 - i, i = 1, 9)]\n"
            "do concurrent (i = 1:9)\ndo k = 2, 4\na(i + 1, k) = a(i + 1, k - 1) + 1\n"
            "b(at(i)) = b(at(i)) + a(i + 1, k)\nend do\nend do\nif (any(b /= 9)) stop 1\nend\n")
        self.quietly(f"ferry-fc {CPU} -stdpar own.f90 -o own && OMP_TARGET_OFFLOAD=mandatory ./own")

    def test_what_flang_cannot_map_is_named(self):
        for declared, use, message in [
                ("character(:), allocatable :: s", "s(2:2) = 'a'", "bad.f90:2: .*one character"),
                ("character(*) s(2)", "s(2) = 'a'", "bad.f90:2: .*one character"),
                ("type t; real, allocatable :: v; end type; type(t), optional :: s",
                 "if (present(s)) s%v = 1", "bad.f90:2: .*'s'.*absent"),
                ("integer, parameter :: t(2) = 1", "s = t(k)", "bad.f90.:4:.*named constant")]:
            with self.subTest(declared):
                (self.folder / "bad.f90").write_text(
                    f"subroutine f(s, k)\n{declared}\n!$omp target\n{use}\n!$omp end target\nend\n")
                result = self.shell(f"ferry-fc {CPU} -c bad.f90")
                self.assertEqual(result.returncode, 1)
                self.assertRegex(result.stderr, f"(?s){message}")

    def test_an_array_with_gaps_stops_what_would_overwrite_them(self):
        for declared, directive, actual in [("real a(:)", "update to(a)", "x(::2)"),
                                            ("real a(:)", "enter data map(to: a)", "x(9:1:-1)"),
                                            ("real a(:)", "map(from: a)\na = 1\n!$omp end target",
                                             "x(::2)"),
                                            ("real, pointer, intent(in) :: a(:)",
                                             "enter data map(to: a)", "x(::2)")]:
            with self.subTest(f"{declared}; {directive}"):
                (self.folder / "gaps.f90").write_text(
                    f"real, target :: x(9)\ncall s(x(2:3))\nprint *, 'fine'\ncall s({actual})\n"
                    f"contains\nsubroutine s(a)\n{declared}\n!$omp target {directive}\nend\nend\n")
                result = self.shell(f"ferry-fc {CPU} gaps.f90 -o gaps && ./gaps")
                self.assertEqual((result.returncode, result.stdout.strip()), (1, "fine"))
                self.assertRegex(result.stderr, "gaps.f90:8: .*'a'.*not contiguous")

    def test_a_map_that_would_crash_flang_is_refused(self):
        text = ("type node\nreal, allocatable :: v(:)\ntype(node), pointer :: next\nend type\n"
                "type(node) a\n!$omp target map({})\na%v(1) = 1\n!$omp end target\nend\n")
        (self.folder / "bad.f90").write_text(text.format("a"))
        (self.folder / "good.f90").write_text(text.format("a%v"))
        result = self.shell(f"ferry-fc {CPU} -c bad.f90")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"\Aferry: error: .*bad.f90:6: .*components.*\n\Z")
        self.quietly(f"ferry-fc {CPU} -c good.f90")

    def test_declare_target_in_an_interface_is_for_that_procedure_alone(self):
        heading = "subroutine set(k)\n!$omp declare target\n"
        (self.folder / "set.f90").write_text(f"{heading}k = 7\nend\n")
        block = f"interface\n{heading}end subroutine set\nend interface\n"
        (self.folder / "set.h").write_text(block)
        for text in (block, "include 'set.h'\n"):
            (self.folder / "main.f90").write_text(
                f"{text}!$omp target map(k)\ncall set(k)\n!$omp end target\nprint '(i0)', k\nend\n")
            self.assertEqual(self.quietly(f"ferry-fc {CPU} set.f90 main.f90; ./a.out"), "7\n")

    def test_atomics_on_complex_numbers_are_refused(self):
        (self.folder / "bad.f90").write_text(
            "complex z\n!$omp target map(z)\n!$omp atomic\nz = z + 1\n!$omp end target\nend\n")
        result = self.shell(f"ferry-fc {CPU} -c bad.f90")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"ferry: .*bad.f90:[34]: .*complex numbers; use")

    def test_a_map_that_crashes_flang_gets_a_remedy(self):
        (self.folder / "bad.f90").write_text(
            "type row\nreal, allocatable :: v(:)\nend type\ntype table\ntype(row) one\nend type\n"
            "type(table) u\nallocate(u%one%v(2))\n!$omp target map(u%one)\nu%one%v(1) = 1\n"
            "!$omp end target\nend\n")
        result = self.shell(f"ferry-fc {CPU} -c bad.f90")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, r"ferry: error: .*move the clause to a 'target data'")

    def test_a_tiled_do_concurrent_may_update_its_own_elements(self):
        (self.folder / "tiles.f90").write_text(
            "integer x(9)\nx = 1\ndo concurrent (j = 1:9:4)\ndo concurrent (i = j:min(9, j + 3))\n"
            "x(i) = x(i) + i\nend do\nend do\nprint '(i0)', sum(x)\nend\n")
        self.assertEqual(self.quietly(f"ferry-fc {CPU} -stdpar tiles.f90; ./a.out"), "54\n")

    def test_do_concurrent_may_read_back_the_elements_of_its_counters(self):
        (self.folder / "own.f90").write_text(
            "integer x(3, 3), y(3)\ndo concurrent (i = 1:3)\nx(:, i) = i\ny(i) = sum(x(:, i))\n"
            "end do\nprint '(i0)', sum(y)\nend\n")
        self.assertEqual(self.quietly(f"ferry-fc {CPU} -stdpar own.f90; ./a.out"), "18\n")

    def test_the_counter_of_a_taskloop_keeps_its_value_and_may_be_read(self):
        (self.folder / "tasks.f90").write_text(
            "real x(9)\ni = 7\n!$omp taskloop shared(x)\ndo i = 1, 9\nx(i) = i\nend do\n"
            "print '(i0)', i\nend\n")
        self.assertEqual(self.quietly(f"ferry-fc {CPU} tasks.f90; ./a.out"), "7\n")

    def test_bad_commands_name_the_remedy(self):
        self.assertRefused("ferry-fc -acc heat.f90", "only in C and C\\+\\+; drop -acc")
        self.assertRefused("ferry-fc -stdpar=multicore heat.f90", "expected -stdpar=gpu")
        self.assertRefused("ferry-fc -fopenmp-targets=spirv64-intel heat.f90", "Intel GPUs")
        self.assertRefused("FERRY_CLANG=19 ferry-fc heat.f90", "needs flang 22 and Clang 22")
        self.assertRefused("mkdir alone; ln -s $(which clang-22) alone;"
                           "FERRY_CLANG=alone/clang-22 ferry-fc heat.f90", "apt install flang-22")


if __name__ == "__main__":
    unittest.main(verbosity=2)
