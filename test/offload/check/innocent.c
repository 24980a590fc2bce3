// What only resembles a mistake gets no message from FERRY_CHECK.
// BUILD: %cc -fopenmp-version=52 %s -o %t
// RUN: FERRY_CPU_DEVICES=%cpu-devices %t 2>&1 | FileCheck %s %only=NOTHING
// NOTHING-NOT: ferry:
#include "check.h"
#include <sys/mman.h>

enum { N = 1000 };

static void fill(int *Out, int Count, int Value, int Device) {
#pragma omp target teams distribute parallel for device(Device)
  for (int I = 0; I < Count; ++I)
    Out[I] = Value;
}

CASE(DevicePointersNeedNoMapping) {
  int *Block = omp_target_alloc(N * sizeof(int), 0), Data[N], *Mapped = Data;
  fill(Block + 50, 50, 1, 0);
  fill(Block + N, 0, 1, 0);
  fill(NULL, 0, 1, 0);
  struct {
    int *OnDevice;
    const char *Name;
  } Holder = {Block, "constant"};
#pragma omp target is_device_ptr(Block) map(to : Holder)
  Block[0] = Holder.OnDevice[50];
  omp_target_free(Block, 0);
#pragma omp target data map(from : Mapped[0 : N]) use_device_ptr(Mapped)
  fill(Mapped, N, 2, 0);
  CHECK_EACH(N, Data[I], 2);
}

CASE(AnEmptySectionIsNotAMissingMap) {
  int Data[1] = {0}, *Section = Data;
  const int Count = atRunTime(0);
#pragma omp target map(Section[0 : Count])
  for (int I = 0; I < Count; ++I)
    Section[I] = 1;
  CHECK_EQ(Data[0], 0);
}

CASE(NorIsAnEmptyRow) {
  int Cells[1] = {0};
  struct {
    long Count;
    int *Cells;
  } Row = {atRunTime(0), Cells};
#pragma omp target data map(to : Row, Row.Cells[0 : Row.Count])
#pragma omp target
  for (int I = 0; I < Row.Count; ++I)
    Row.Cells[I] = 1;
  CHECK_EQ(Cells[0], 0);
}

CASE(PaddingIsNeverWritten) {
  struct {
    unsigned char Tag;
    double Value;
    int Count;
  } Records[N], *First = Records;
#pragma omp target map(from : First[0 : N])
  for (int I = 0; I < N; ++I)
    First[I].Tag = 0x80 + I % 4, First[I].Value = 2, First[I].Count = 3;
  CHECK_EACH(N, Records[I].Tag + Records[I].Value + Records[I].Count, 0x85 + I % 4);
}

// The program learns what unwritten memory holds, and writes just that to the same memory.
CASE(DataMayEqualAnEarlierFilling) {
  int Filling[N], Data[N];
  const int Host = omp_get_initial_device();
#pragma omp target data map(alloc : Data)
  omp_target_memcpy(Filling, omp_get_mapped_ptr(Data, 0), sizeof Data, 0, 0, Host, 0);
#pragma omp target data map(from : Data)
  omp_target_memcpy(omp_get_mapped_ptr(Data, 0), Filling, sizeof Data, 0, 0, 0, Host);
  CHECK_EACH(N, Data[I], Filling[I]);
}

CASE(HostChangesThatNoKernelMisses) {
  int Data[N] = {0}, *Half = Data;
#pragma omp target data map(to : Data)
  {
    Data[N - 1] = 1;
#pragma omp target map(Half[0 : N / 2])
    Half[0] = 5;
    omp_target_memcpy(omp_get_mapped_ptr(Data, 0), Data, sizeof Data, 0, 0, 0,
                      omp_get_initial_device());
    fill(Data, N, 2, 0);
#pragma omp target update from(Data)
    fill(Data, N, 3, 0);
    Data[0] = 4;
#pragma omp target map(always, tofrom : Data)
    ++Data[0];
  }
  CHECK_EQ(Data[0] + Data[1], 7);
}

CASE(TheHostsCopyMayGoFirst) {
  const size_t Bytes = 1 << 18;
  int *Data = mmap(NULL, Bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#pragma omp target enter data map(to : Data[0 : Bytes / sizeof(int)])
  mprotect(Data, Bytes, PROT_NONE);
  fill(Data, N, 1, 0);
#pragma omp target exit data map(delete : Data[0 : Bytes / sizeof(int)])
  CHECK(!isPresent(Data));
}

CASE(NumbersMayLookLikeAddresses) {
  static int Variable;
  const int *Address = &Variable;
  int Indices[N] = {0}, Sum = 0;
  double *Values = calloc(N, sizeof *Values);
  memcpy(Indices, (const void *)&Address, sizeof Address);
  memcpy(Values, (const void *)&Address, sizeof Address);
#pragma omp target data map(to : Values[0 : N])
#pragma omp target map(Sum)
  Sum = Indices[2] + (int)Values[1] + 1;
  CHECK_EQ(Sum, 1);
  free(Values);
}

CASE(ThreadsAndDevicesShareNeighbouringData) {
  enum { Threads = 8 };
  static int Rows[Threads][N];
  const int Devices = omp_get_num_devices();
#pragma omp parallel for num_threads(Threads)
  for (int Row = 0; Row < Threads; ++Row)
    for (int Round = 1; Round <= 10; ++Round) {
      int *Mine = Rows[Row];
#pragma omp target data map(from : Mine[0 : N]) device(Round % Devices)
      fill(Mine, N, Round, Round % Devices);
    }
  CHECK_EACH(Threads * N, Rows[I / N][I % N], 10);
}
