// Has no OpenMP of its own. Prints 5 if the library's region ran on a device, else -1.
#include <stdio.h>

double hypotenuseOnDevice(double First, double Second);

int main(void) { printf("%g\n", hypotenuseOnDevice(3, 4)); }
