"""The examples for several devices and for OpenACC, on CPU devices, against the host's answers."""

import unittest

from harness import CPU, GPU, ROOT, Case, build, mpirun, needs_fake_driver, needs_mpi, run

DEVICES = ROOT / "examples/halo-devices.c"
RANKS = ROOT / "examples/mpi/halo.c"


class Examples(Case):
    def test_halos_between_devices(self) -> None:
        for count in ("1", "3"):
            result = run(build(DEVICES, CPU), FERRY_CPU_DEVICES=count,
                         OMP_TARGET_OFFLOAD="mandatory")
            self.assertRegex(self.output(result), f"on {count} device.*agree")

    def test_openacc(self) -> None:
        source = ROOT / "examples/jacobi-acc.c"
        serial = self.output(run(build(source, CPU, "-lm")))
        self.assertIn("sweeps on the host", serial)
        self.assertEqual(self.output(run(build(source, CPU, "-acc", "-lm"))),
                         serial.replace("the host", "a device"))

    @needs_fake_driver
    def test_a_wrong_answer_would_show(self) -> None:
        # The fake driver runs no kernel.
        result = run(build(DEVICES, GPU), FAKE_CUDA_DEVICES="sm_90,sm_90")
        self.assertEqual(result.returncode, 1)
        self.assertIn("DIFFER", result.stdout)

    @needs_mpi
    def test_halos_between_ranks(self) -> None:
        result = mpirun(3, build(RANKS, CPU, compiler="mpicc"), FERRY_CPU_DEVICES="2",
                        FERRY_BIND="rank", OMP_TARGET_OFFLOAD="mandatory")
        self.assertEqual(result.returncode, 0, result.stderr)
        for rank in range(3):
            self.assertIn(f"rank {rank} ran on device {rank % 2} of 2\n", result.stdout)
        self.assertRegex(result.stdout, "on 3 ranks.*agree")


if __name__ == "__main__":
    unittest.main()
