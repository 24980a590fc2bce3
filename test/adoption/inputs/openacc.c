// OpenACC's routines beside OpenMP's constructs. Runs the cases that its arguments name.
#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(Condition)                                                                          \
  ((Condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #Condition), exit(2)))

enum { Length = 8 };
static int Data[Length] = {1, 2, 3, 4, 5, 6, 7, 8};
static const size_t Bytes = sizeof Data;

static int onDevice(int *Host) {
  int Value = 0;
  acc_memcpy_from_device(&Value, acc_deviceptr(Host), sizeof Value);
  return Value;
}

static void kernels(void) {
  int IsAccelerator = 0, IsOfType = 0, IsHost = 1;
  acc_device_t Type = acc_get_device_type();
  acc_copyin(Data, Bytes);
#pragma omp target map(present, alloc : Data) map(from : IsAccelerator, IsOfType, IsHost)
  {
    Data[1] *= 10;
    IsAccelerator = acc_on_device(acc_device_not_host);
    IsOfType = acc_on_device(Type);
    IsHost = acc_on_device(acc_device_host);
  }
  EXPECT(IsAccelerator && IsOfType && !IsHost && Data[1] == 2);
  EXPECT(acc_on_device(acc_device_host) && !acc_on_device(acc_device_not_host));
  acc_copyout(Data, Bytes);
  EXPECT(Data[1] == 20 && !acc_is_present(Data, Bytes));
}

static void counts(void) {
  int *Copy = acc_copyin(Data, Bytes);
  EXPECT(Copy != Data && Copy == omp_get_mapped_ptr(Data, omp_get_default_device()));
  EXPECT(acc_hostptr(Copy + 3) == Data + 3 && acc_deviceptr(Data + 3) == Copy + 3);
  EXPECT(!acc_hostptr(Copy + Length) && !acc_deviceptr(Data + Length));
  EXPECT(acc_is_present(Data + 1, Bytes - 4) && !acc_is_present(Data + 1, Bytes));
  Data[0] = -1;
#pragma omp target enter data map(to : Data)
  EXPECT(acc_pcopyin(Data, Bytes) == Copy && onDevice(Data) == 1);
  acc_copyout(Data, Bytes);
  acc_delete(Data, Bytes);
  EXPECT(Data[0] == -1 && acc_is_present(Data, Bytes));
#pragma omp target exit data map(from : Data)
  EXPECT(Data[0] == 1 && !acc_is_present(Data, 0));

  acc_copyin(Data, Bytes);
  acc_create(Data, Bytes);
  Data[0] = -1;
  acc_copyout_finalize(Data, Bytes);
  EXPECT(Data[0] == 1 && !acc_is_present(Data, Bytes));
  acc_create(Data, Bytes);
  acc_create(Data, Bytes);
  acc_delete_finalize(Data, Bytes);
  EXPECT(Data[0] == 1 && !acc_is_present(Data, Bytes));
  acc_delete(Data, Bytes);
  EXPECT(!acc_copyin(NULL, Bytes) && !acc_create(Data, 0) && !acc_malloc(0));
}

static void memory(void) {
  int *Block = acc_malloc(2 * Bytes), Other[Length] = {0};
  acc_memcpy_to_device(Block, Data, Bytes);
  acc_memcpy_device(Block + Length, Block, Bytes);
  acc_map_data(Other, Block + Length, Bytes);
  acc_update_self(Other + 2, 2 * sizeof(int));
  EXPECT(Other[1] == 0 && Other[2] == 3 && Other[3] == 4 && Other[4] == 0);
  Other[7] = 70;
  acc_update_device(Other + 7, sizeof(int));
  acc_delete_finalize(Other, Bytes);
  EXPECT(onDevice(Other + 7) == 70 && onDevice(Other) == 1);
  acc_unmap_data(Other);
  EXPECT(!acc_is_present(Other, Bytes));
  acc_free(Block);
}

static int *pointerOnDevice(int **Pointer) {
  int *Value = NULL;
  acc_memcpy_from_device((void *)&Value, acc_deviceptr((void *)Pointer), sizeof Value);
  return Value;
}

static void pointers(void) {
  int *Holder[2] = {NULL, Data + 2};
  void **Pointer = (void **)&Holder[1];
  acc_copyin((void *)Holder, sizeof Holder);
  acc_attach(Pointer);
  EXPECT(pointerOnDevice(&Holder[1]) == Data + 2);
  int *Copy = acc_copyin(Data, Bytes);
  acc_attach(Pointer);
  acc_attach(Pointer);
  acc_detach(Pointer);
  acc_update_self((void *)Holder, sizeof Holder);
  EXPECT(pointerOnDevice(&Holder[1]) == Copy + 2 && Holder[1] == Data + 2);
  acc_detach(Pointer);
  EXPECT(pointerOnDevice(&Holder[1]) == Data + 2);
  acc_detach(Pointer);
  for (int Times = 0; Times < 3; ++Times)
    acc_attach(Pointer);
  acc_detach_finalize(Pointer);
  Holder[1] = Data + 5;
  acc_update_device((void *)Holder, sizeof Holder);
  EXPECT(pointerOnDevice(&Holder[1]) == Data + 5);
  acc_delete((void *)Holder, sizeof Holder);
  acc_delete(Data, Bytes);
  EXPECT(!acc_is_present(Data, 0) && !acc_is_present((void *)Holder, 0));
}

static void queues(void) {
  int Queues[] = {acc_async_sync, 7};
  EXPECT(acc_get_default_async() > 7);
  acc_set_default_async(7);
  acc_set_default_async(acc_async_noval);
  EXPECT(acc_get_default_async() == 7);
  acc_copyin_async(Data, Bytes, 7);
  acc_wait(acc_async_noval);
  Data[0] = -1;
  acc_wait_async(7, 8);
  acc_copyout_async(Data, Bytes, 8);
  acc_wait_all();
  EXPECT(Data[0] == 1 && acc_async_test(8) && acc_async_test_all());
  EXPECT(acc_wait_any(2, Queues) == 1 && acc_wait_any(1, Queues) == -1);
  acc_set_default_async(acc_async_default);
  EXPECT(acc_get_default_async() > 7);
}

#ifdef WITH_DRIVER
int cuCtxSetCurrent(void *Context);
int cuStreamCreate(void **Stream, unsigned Flags);
int cuStreamDestroy_v2(void *Stream);
int cuMemsetD8Async(void *Address, unsigned char Byte, size_t Size, void *Stream);

// The fake driver does a stream's work only when that stream is waited for.
static void streams(void) {
  void *Copy = acc_copyin(Data, Bytes), *Stream = acc_get_cuda_stream(3);
  EXPECT(Stream && Stream == acc_get_cuda_stream(3) && Stream != acc_get_cuda_stream(4));
  EXPECT(cuCtxSetCurrent(acc_get_current_cuda_context()) == 0);
  EXPECT(cuMemsetD8Async(Copy, 1, Bytes, Stream) == 0);
  acc_update_self_async(Data, Bytes, 3);
  acc_wait(3);
  EXPECT(Data[7] == 0x01010101);
  EXPECT(cuMemsetD8Async(Copy, 2, Bytes, Stream) == 0);
  while (!acc_async_test(3))
    ;
  acc_update_self(Data, Bytes);
  EXPECT(Data[7] == 0x02020202);

  void *Own;
  EXPECT(cuStreamCreate(&Own, 1) == 0);
  EXPECT(acc_set_cuda_stream(3, Own) && acc_get_cuda_stream(3) == Own);
  EXPECT(cuMemsetD8Async(Copy, 3, Bytes, Own) == 0);
  acc_copyout_async(Data, Bytes, 3);
  acc_wait(3);
  EXPECT(Data[7] == 0x03030303);
  // It is still the program's.
  EXPECT(acc_set_cuda_stream(3, NULL) && cuStreamDestroy_v2(Own) == 0);
}
#endif

// For two devices of the default type.
static void devices(void) {
  acc_device_t Type = acc_get_device_type();
  int Other[Length] = {0};
  EXPECT(acc_get_num_devices(acc_device_default) == 2 && acc_get_num_devices(Type) == 2);
  EXPECT(acc_get_num_devices(acc_device_not_host) == omp_get_num_devices());
  EXPECT(acc_get_num_devices(acc_device_radeon) == 0 && acc_get_device_num(acc_device_radeon) < 0);
  EXPECT(acc_get_property(1, Type, acc_property_memory) > 0);
  EXPECT(*acc_get_property_string(1, Type, acc_property_name));
  const size_t Free = acc_get_property(0, Type, acc_property_free_memory);
  EXPECT(Free > 0 && Free <= acc_get_property(0, Type, acc_property_memory));
  if (Type == acc_device_nvidia) { // A fake one, which no other process shares.
    void *Block = acc_malloc(8 << 20);
    EXPECT(acc_get_property(0, Type, acc_property_free_memory) <= Free - (8 << 20));
    acc_free(Block);
    EXPECT(acc_get_property(0, Type, acc_property_free_memory) > Free - (8 << 20));
  }
  acc_init(Type);
  acc_copyin(Data, Bytes);
  acc_set_device_num(1, Type);
  EXPECT(omp_get_default_device() == 1 && !acc_is_present(Data, Bytes));
  acc_create(Other, Bytes);
  acc_memcpy_d2d(Other, Data, Bytes, 1, 0);

  acc_set_device_type(acc_device_host);
  EXPECT(omp_get_default_device() == omp_get_initial_device() && acc_get_device_num(Type) == 1);
  EXPECT(acc_copyin(Data, Bytes) == Data && acc_hostptr(Data) == Data);
  acc_set_device_type(Type);
  acc_update_self(Other, Bytes);
  acc_shutdown(Type);
  EXPECT(memcmp(Other, Data, Bytes) == 0 && !acc_is_present(Other, Bytes));

  acc_set_device_num(-1, Type);
  EXPECT(omp_get_default_device() == 0);
  omp_set_default_device(1);
  EXPECT(acc_get_device_num(Type) == 1);
#pragma omp parallel num_threads(2)
  {
    acc_set_device_num(omp_get_thread_num(), acc_device_not_host);
#pragma omp barrier
    EXPECT(acc_get_device_num(Type) == omp_get_thread_num());
  }
}

static void current(void) {
  acc_device_t Type = acc_get_device_type();
  printf("type=%d number=%d openmp=%d\n", Type, acc_get_device_num(Type), omp_get_default_device());
}

static void badNumber(void) { acc_set_device_num(2, acc_device_default); }
static void badType(void) { acc_set_device_type(acc_device_nvidia); }
static void badQueue(void) { acc_wait(-9); }
static void badUpdate(void) { acc_update_self(Data, Bytes); }
static void badOverlap(void) { acc_copyin(acc_hostptr(acc_copyin(Data, 4)), Bytes); }
static void badMap(void) { acc_map_data(Data, acc_copyin(Data, Bytes), Bytes); }
static void badUnmap(void) { acc_unmap_data(acc_hostptr(acc_copyin(Data, Bytes))); }

#define CASE(Name) {#Name, Name}
static const struct {
  const char *Name;
  void (*Run)(void);
} Cases[] = {
    CASE(kernels),   CASE(counts),     CASE(memory),    CASE(pointers), CASE(queues),
    CASE(devices),   CASE(current),    CASE(badNumber), CASE(badType),  CASE(badQueue),
    CASE(badUpdate), CASE(badOverlap), CASE(badMap),    CASE(badUnmap),
#ifdef WITH_DRIVER
    CASE(streams),
#endif
};

int main(int Count, char **Names) {
  for (int Index = 1; Index < Count; ++Index)
    for (size_t Each = 0; Each < sizeof Cases / sizeof *Cases; ++Each)
      if (strcmp(Cases[Each].Name, Names[Index]) == 0) {
        Cases[Each].Run();
        printf("%s passed\n", Names[Index]);
      }
  return 0;
}
