// usage: scenes [SCENE]
// One program for many tests. It has no double in its device code.
#include <cstdio>
#include <omp.h>
#include <string>
#include <vector>

constexpr int Count = 100'000;

static void square() {
  std::vector<int> Numbers(Count, 3);
  int *Data = Numbers.data();
#pragma omp target teams distribute parallel for map(Data[0 : Count])
  for (int Index = 0; Index < Count; ++Index)
    Data[Index] *= Data[Index];
  std::printf("%d %d\n", Numbers.front(), Numbers.back());
}

static void storeThrough(long Address) {
#pragma omp target
  *reinterpret_cast<volatile int *>(Address) = 1;
}

static void mapTooMuch() {
  char Byte = 0;
  [[maybe_unused]] char *Data = &Byte;
#pragma omp target enter data map(alloc : Data[0 : 1L << 40])
}

/// Some of the cards are linked, and others are not.
static void passAlongAllDevices() {
  std::vector<int> Numbers(Count, 5);
  constexpr size_t Bytes = Count * sizeof(int);
  void *From = Numbers.data();
  int Source = omp_get_initial_device();
  for (int Device = 0; Device < omp_get_num_devices(); Source = Device++) {
    void *To = omp_target_alloc(Bytes, Device);
    omp_target_memcpy(To, From, Bytes, 0, 0, Device, Source);
    From = To;
  }
  Numbers.assign(Count, 0);
  omp_target_memcpy(Numbers.data(), From, Bytes, 0, 0, omp_get_initial_device(), Source);
  std::printf("%d %d\n", Numbers.front(), Numbers.back());
}

/// It is older than the driver, which starts on first use.
static struct Farewell {
  ~Farewell() {
    if (IsWanted)
      square();
  }
  bool IsWanted = false;
} AtExit;

int main(int Given, char **Arguments) {
  std::string Scene = Given > 1 ? Arguments[1] : "";
  AtExit.IsWanted = Scene == "exit";
  if (Scene == "host-pointer")
    storeThrough(reinterpret_cast<long>(&Given));
  else if (Scene == "too-much")
    mapTooMuch();
  else if (Scene == "relay")
    passAlongAllDevices();
  else
    square();
}
