/// \file
/// test/plugins/Kernels.cu for Intel GPUs. As in Ferry's own kernels, addresses arrive as integers.

#define AT(Address) (*(volatile global long *)(Address))

global int Primes[3] = {2, 3, 5};
global long Zeroed;

kernel void store(long Address, long Value) { AT(Address) = Value; }

kernel void digits(long Out, long A, long B, long C, long D, long E, long F, long G) {
  AT(Out) = (((((A * 10 + B) * 10 + C) * 10 + D) * 10 + E) * 10 + F) * 10 + G;
}

kernel void sumPrimes(long Out) { AT(Out) = Primes[0] + Primes[1] + Primes[2] + Zeroed; }

kernel void greet(long Number) { printf("hello %d\n", (int)Number); }

kernel void awaitFlag(long Flag, long Out) {
  while (AT(Flag) == 0) {
  }
  AT(Out) = AT(Flag);
}

// For the plugin's own tests.

global long __ferry_fault_address;

kernel void fault(long Kind) { *(volatile global int *)__ferry_fault_address = Kind; }

kernel void appendDigit(long Address, long Digit) { AT(Address) = AT(Address) * 10 + Digit; }

#ifdef WITH_DOUBLE
kernel void halve(long Address) { *(global double *)Address *= 0.5; }
#endif

#ifdef WITH_UNDEFINED
long definedNowhere(void);
kernel void callUndefined(long Address) { AT(Address) = definedNowhere(); }
#endif
