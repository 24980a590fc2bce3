// A halo exchange between the devices of one process. Each device holds a slab of a rod and has a
// host thread of its own. Edges go from device to device with omp_target_memcpy.
//
//   ferry-cc -O3 halo-devices.c -o halo-devices && ./halo-devices
//
// Without a GPU, FERRY_CPU_DEVICES=4 gives four devices to try it on.
#include "rod.h"

#include <omp.h>

// Steps alternate between two copies of a slab, both in device memory.
typedef struct {
  double *Copy[2];
} Slab;

static void copyCells(double *To, int ToDevice, const double *From, int FromDevice, int Count) {
  if (omp_target_memcpy(To, From, Count * sizeof *To, 0, 0, ToDevice, FromDevice) != 0) {
    fprintf(stderr, "cannot copy from device %d to device %d\n", FromDevice, ToDevice);
    exit(1);
  }
}

static Slab newSlab(int Device) {
  double First[SlabSize] = {0};
  for (int Cell = 1; Cell <= Cells; ++Cell)
    First[Cell] = firstTemperature(Device * Cells + Cell);
  Slab Made;
  for (int Which = 0; Which < 2; ++Which) {
    Made.Copy[Which] = omp_target_alloc(sizeof First, Device);
    copyCells(Made.Copy[Which], Device, First, omp_get_initial_device(), SlabSize);
  }
  return Made;
}

// Reads only the neighbours' present copies, which no one writes in this step but for their halos.
static void advance(const Slab *Slabs, int Device, int Devices, int Step) {
  int Now = Step % 2;
  double *Present = Slabs[Device].Copy[Now], *Next = Slabs[Device].Copy[1 - Now];
  if (Device > 0)
    copyCells(Present, Device, Slabs[Device - 1].Copy[Now] + Cells, Device - 1, 1);
  if (Device + 1 < Devices)
    copyCells(Present + Cells + 1, Device, Slabs[Device + 1].Copy[Now] + 1, Device + 1, 1);
#pragma omp target teams distribute parallel for device(Device) is_device_ptr(Present, Next)
  for (int Cell = 1; Cell <= Cells; ++Cell)
    Next[Cell] = nextTemperature(Present, Cell);
}

int main(void) {
  int Devices = omp_get_num_devices();
  if (Devices == 0) {
    fprintf(stderr, "there is no device; 'ferry inspect' says why\n");
    return 1;
  }
  Slab Slabs[Devices];
  double *Answer = newCells(Devices * Cells);

  // The barrier at the end of each loop keeps the devices in step.
#pragma omp parallel num_threads(Devices)
  {
#pragma omp for
    for (int Device = 0; Device < Devices; ++Device)
      Slabs[Device] = newSlab(Device);
    for (int Step = 0; Step < Steps; ++Step) {
#pragma omp for
      for (int Device = 0; Device < Devices; ++Device)
        advance(Slabs, Device, Devices, Step);
    }
  }

  for (int Device = 0; Device < Devices; ++Device) {
    copyCells(Answer + Device * Cells, omp_get_initial_device(), Slabs[Device].Copy[Steps % 2] + 1,
              Device, Cells);
    omp_target_free(Slabs[Device].Copy[0], Device);
    omp_target_free(Slabs[Device].Copy[1], Device);
  }
  int Status = checkAnswer(Answer, Devices, Devices == 1 ? "device" : "devices");
  free(Answer);
  return Status;
}
