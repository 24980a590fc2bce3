// An object that is older than the first use of the device can still offload when it is destroyed.
// BUILD: %cxx %s -o %t
// RUN: %t 2>&1 | FileCheck %s --match-full-lines --implicit-check-not=ferry:
// CHECK: 42 on the device
#include <omp.h>
#include <stdio.h>

static int Value = 41;

static struct Owner {
  ~Owner() {
    int OnHost = 1;
#pragma omp target map(Value, OnHost)
    ++Value, OnHost = omp_is_initial_device();
#pragma omp target exit data map(from : Value)
    printf("%d on the %s\n", Value, OnHost ? "host" : "device");
  }
} Global;

int main() {
#pragma omp target enter data map(to : Value)
}
