// usage: scenes SCENE
// The programs that sweep.py runs. Each prints checksums, which depend on the device only if its
// kernels do nothing. A scene that cannot go on, because a routine keeps failing, exits with 3.
#include <assert.h>
#include <dlfcn.h>
#include <omp.h>
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

extern "C" const char *omp_get_uid_from_device(int Device);
extern "C" void *llvm_omp_target_alloc_shared(size_t Bytes, int Device);

struct Seeded {
  Seeded() : Value(7) {}
  int Value;
};

struct Row {
  int Length;
  int *Cells;
};
#pragma omp declare mapper(Row R) map(R, R.Cells[0 : R.Length])

#pragma omp declare target
int Offsets[4] = {1, 2, 3, 4};
Seeded Seed;
#pragma omp end declare target

int Linked[64];
#pragma omp declare target link(Linked)

static void setUp(int *Data, long Count) {
  for (long I = 0; I < Count; ++I)
    Data[I] = static_cast<int>(I * 31 + Count);
}

static void report(const char *What, const int *Data, long Count) {
  unsigned long Sum = 0;
  for (long I = 0; I < Count; ++I)
    Sum += (I | 1) * static_cast<unsigned long>(Data[I]);
  printf("%s %lx\n", What, Sum);
}

/// Wipes the host's copy of mapped data, so that a copy back that is lost shows.
static void forget(int *Data, long Count) {
  if (const void *Copy = omp_get_mapped_ptr(Data, omp_get_default_device()); Copy && Copy != Data)
    memset(Data, 0, Count * sizeof *Data);
}

static void addOne(int *Data, long Count, int Device = omp_get_default_device()) {
#pragma omp target teams distribute parallel for map(Data[0 : Count]) device(Device) num_teams(1)
  for (long I = 0; I < Count; I += 50)
    ++Data[I];
}

static void roundTrip(const char *What, int *Data, long Count) {
#pragma omp target data map(Data[0 : Count])
  forget(Data, Count);
  report(What, Data, Count);
}

template <typename Function> static void insist(Function Succeeds) {
  for (int Try = 0; Try < 2; ++Try)
    if (Succeeds())
      return;
  exit(3);
}

static void *allocate(size_t Bytes, int Device) {
  void *Block = nullptr;
  insist([&] { return Block = omp_target_alloc(Bytes, Device); });
  return Block;
}

static void copy(void *To, int ToDevice, const void *From, int FromDevice, size_t Bytes) {
  insist([&] { return omp_target_memcpy(To, From, Bytes, 0, 0, ToDevice, FromDevice) == 0; });
}

static void mapping() {
  static int Small[10], Medium[5000], Other[3000];
  setUp(Small, 10), setUp(Medium, 5000), setUp(Other, 3000);
  addOne(Small, 10);
#pragma omp target enter data map(to : Medium, Other)
  forget(Medium, 5000), forget(Other, 3000);
#pragma omp target firstprivate(Small)
  Medium[1] = Other[2] + Small[3];
#pragma omp target update from(Other[0 : 1000])
  report("updated", Other, 1000);
#pragma omp target exit data map(from : Medium, Other)
  report("small", Small, 10), report("medium", Medium, 5000), report("other", Other, 3000);
}

static void mappers() {
  static int Cells[3][2000];
  setUp(Cells[0], 6000);
  Row Rows[3] = {{2000, Cells[0]}, {2000, Cells[1]}, {2000, Cells[2]}};
#pragma omp target data map(Rows[0 : 3])
  {
    forget(Cells[1], 2000);
#pragma omp target map(Rows[0 : 3])
    Rows[2].Cells[5] = Rows[1].Cells[6];
  }
  report("rows", Cells[0], 6000);
}

static void globals() {
  setUp(Linked, 64);
  Offsets[0] = 100;
#pragma omp target update to(Offsets)
  forget(Offsets, 4);
#pragma omp target map(Linked)
  Offsets[1] = Linked[3] += Offsets[0] + Seed.Value;
#pragma omp target update from(Offsets)
  report("offsets", Offsets, 4), report("linked", Linked, 64);
}

static void reductions() {
  int Sum = 5, Bins[8] = {};
#pragma omp target teams distribute parallel for reduction(+ : Sum, Bins) num_teams(2)
  for (int I = 0; I < 1000; ++I)
    Sum += I, Bins[I % 8] += I;
  report("sum", &Sum, 1), report("bins", Bins, 8);
}

static void staged() {
  static int Data[800'000]; // More batches than may be in flight.
  setUp(Data, 800'000);
  roundTrip("staged", Data, 800'000);
}

/// The same addresses get new pages, which the old pin must not stand in for.
static void pinned() {
  constexpr long Count = 80'000;
  void *Pages = nullptr;
  for (int Life = 0; Life < 2; ++Life) {
    Pages = mmap(Pages, Count * sizeof(int), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | (Pages ? MAP_FIXED : 0), -1, 0);
    setUp(static_cast<int *>(Pages), Count - Life);
    roundTrip("staged", static_cast<int *>(Pages), Count);
    roundTrip("pinned", static_cast<int *>(Pages), Count);
  }
}

static void chains() {
  static int Data[2000];
  int Created = 0;
  setUp(Data, 2000);
#pragma omp target enter data map(to : Data)
  forget(Data, 2000);
  // Holding the tasks back makes them form the same chain in every run.
#pragma omp target nowait if (0) map(Created) depend(out : Data)
  while (!__atomic_load_n(&Created, __ATOMIC_ACQUIRE))
    ;
  for (int Step = 0; Step < 3; ++Step) {
#pragma omp target nowait depend(inout : Data)
    Data[0] += Data[1];
#pragma omp target nowait depend(inout : Data)
    Data[1] ^= Data[0];
  }
#pragma omp target exit data map(from : Data) nowait depend(inout : Data)
  __atomic_store_n(&Created, 1, __ATOMIC_RELEASE);
#pragma omp taskwait
  report("chained", Data, 2000);
}

static void heap() {
  int Value = 3;
#pragma omp target map(Value)
  {
    auto *volatile Block = static_cast<int *>(malloc(sizeof(int)));
    assert(Block);
    *Block = Value * 2;
    Value += *Block;
    free(Block);
  }
  report("heap", &Value, 1);
}

/// Only routines that may fail. Each is tried again if it does.
static void routines() {
  constexpr size_t Count = 300'000, Bytes = Count * sizeof(int);
  static int Data[Count];
  const int Host = omp_get_initial_device();
  setUp(Data, Count);
  void *First = allocate(Bytes, 0), *Second = allocate(Bytes, 0);
  copy(First, 0, Data, Host, Bytes);
  copy(Second, 0, First, 0, Bytes);
  memset(Data, 0, Bytes);
  copy(Data, Host, Second, 0, Bytes);
  report("copied", Data, Count);

  // A failed copy must not touch its destination after it has returned.
  int Corner[3][2] = {}, Failed[3][2] = {};
  const size_t Volume[] = {3, 2}, Origin[] = {0, 0}, Inside[] = {1, 4}, Whole[] = {100, 100};
  auto CopyCorner = [&](void *To) {
    return omp_target_memcpy_rect(To, Second, sizeof(int), 2, Volume, Origin, Inside, Volume, Whole,
                                  Host, 0) == 0;
  };
  CopyCorner(Failed);
  memset(Failed, 0, sizeof Failed);
  insist([&] { return CopyCorner(Corner); });
  report("corner", Corner[0], 6), report("untouched", Failed[0], 6);
  omp_target_free(First, 0), omp_target_free(Second, 0);
}

static void moreRoutines() {
  int Data[100];
  void *Block = allocate(sizeof Data, 0);
  omp_target_memset(Block, 1, sizeof Data, 0);
  if (omp_target_associate_ptr(Data, Block, sizeof Data, 0, 0) == 0) {
    acc_update_self(Data, sizeof Data);
    omp_target_disassociate_ptr(Data, 0);
  } else {
    memcpy(Data, Block, sizeof Data);
  }
  report("associated", Data, 100);
  omp_get_uid_from_device(0);
  omp_target_is_accessible(Block, sizeof Data, 0);
  acc_memcpy_from_device(Data + 1, Block, sizeof(int));
  omp_target_free(Block, 0);

  insist([&] { return Block = llvm_omp_target_alloc_shared(64, 0); });
  omp_target_free(Block, 0);
}

static void interop() {
  static int Data[2000];
  setUp(Data, 2000);
  omp_interop_t Object = omp_interop_none;
#pragma omp target data map(Data)
  {
    forget(Data, 2000);
#pragma omp interop init(targetsync : Object)
#pragma omp interop use(Object)
#pragma omp interop destroy(Object)
  }
  acc_get_cuda_stream(1);
  while (!acc_async_test(1))
    ;
  report("interop", Data, 2000);
}

static void devices() {
  static int Data[2000], Relayed[2000];
  const int Host = omp_get_initial_device(), Last = Host > 1 ? Host - 1 : 0;
  setUp(Data, 2000);
  void *Here = allocate(sizeof Data, 0), *There = allocate(sizeof Data, Last);
  copy(Here, 0, Data, Host, sizeof Data);
  copy(There, Last, Here, 0, sizeof Data);
  copy(Relayed, Host, There, Last, sizeof Data);
  report("relayed", Relayed, 2000);
  omp_target_free(Here, 0), omp_target_free(There, Last);
  addOne(Data, 2000, Last);
  report("last", Data, 2000);
}

static void library() {
  void *Library = dlopen("./library.so", RTLD_NOW);
  const int Count = reinterpret_cast<int (*)(int)>(dlsym(Library, "addToCount"))(2);
  report("library", &Count, 1);
  dlclose(Library);
}

/// Tells the calls of the scene from those that every run begins and ends with.
static void markLedger() {
  if (FILE *Ledger = fopen(getenv("SCENE_LEDGER"), "a"))
    fputs("scene mark\n", Ledger), fclose(Ledger);
}

int main(int, char **Arguments) {
#define SCENE(Name)                                                                                \
  {                                                                                                \
    #Name, Name                                                                                    \
  }
  constexpr struct {
    const char *Name;
    void (*Run)();
  } Scenes[] = {SCENE(library),     SCENE(mapping),  SCENE(mappers), SCENE(globals),
                SCENE(reductions),  SCENE(staged),   SCENE(pinned),  SCENE(chains),
                SCENE(heap),        SCENE(routines), SCENE(interop), SCENE(devices),
                SCENE(moreRoutines)};
  for (const auto &Each : Scenes) {
    if (strcmp(Each.Name, Arguments[1]) != 0)
      continue;
#pragma omp target enter data map(alloc : Offsets) // Starts the device.
    markLedger();
    Each.Run();
    markLedger();
    // With the pools empty, whatever is still alive is in use or has leaked.
    for (int Device = 0; Device < omp_get_num_devices(); ++Device)
      omp_pause_resource(omp_pause_soft, Device);
    return 0;
  }
  return 2;
}
