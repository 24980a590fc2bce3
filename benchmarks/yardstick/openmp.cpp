// Plain OpenMP as users write it: no runtime-specific call, flag or pragma.
#include "timing.h"
#include <omp.h>

static void drain() {
  int onHost = 1;
#pragma omp target map(from : onHost)
  onHost = omp_is_initial_device();
  expect(onHost, 0);
}
template <class Body> static double timed(int calls, Body body) {
  return microseconds(calls, body, drain);
}

static void axpy(double *y, const double *x, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    y[i] += x[i];
}

static double launch() {
  int n = 1024;
  double *x = filled(n), *y = filled(n), t;
#pragma omp target data map(to : x[ : n]) map(tofrom : y[ : n])
  t = timed(2000, [&] { axpy(y, x, n); });
  expect(y[1], 2 + 2.0 * 16000);
  return t;
}

static double launch8Threads() {
  int n = 1024;
  double *x = filled(n), *y = filled(8 * n), t;
#pragma omp target data map(to : x[ : n]) map(tofrom : y[ : 8 * n])
  t = timed(1, [&] {
#pragma omp parallel for num_threads(8)
    for (int part = 0; part < 8; ++part)
      for (int i = 0; i < 500; ++i)
        axpy(y + part * n, x, n);
  });
  expect(y[1], 2 + 2.0 * 4000);
  return t / 4000;
}

static double nowaitChain() {
  int n = 1024;
  double *x = filled(n), *y = filled(n), t;
#pragma omp target data map(to : x[ : n]) map(tofrom : y[ : n])
  t = timed(1, [&] {
    for (int step = 0; step < 1000; ++step) {
#pragma omp target teams distribute parallel for nowait depend(inout : y[0])
      for (int i = 0; i < n; ++i)
        y[i] += x[i];
    }
#pragma omp taskwait
  });
  expect(y[1], 2 + 2.0 * 8000);
  return t / 1000;
}

static double smallMaps() {
  double a[16] = {1}, b[16] = {2}, c[16] = {3}, d[16] = {4}, e[16] = {}, f[16] = {};
  double t = timed(500, [&] {
#pragma omp target teams distribute parallel for map(to : a, b, c, d) map(tofrom : e, f)
    for (int i = 0; i < 16; ++i)
      e[i] += a[i] + b[i], f[i] += c[i] + d[i];
  });
  expect(e[0] + f[0], 10.0 * 4000);
  return t;
}

static double dot(int n, int calls) {
  double *x = filled(n), *y = filled(n), got = 0, t;
#pragma omp target data map(to : x[ : n], y[ : n])
  t = timed(calls, [&] {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; ++i)
      sum += x[i] * y[i];
    got = sum;
  });
  expect(got, sumOfSquares(x, n));
  return t;
}

static double triad() {
  int n = 1 << 27;
  double *a = filled(n), *b = filled(n), *c = filled(n), t;
#pragma omp target data map(from : a[ : n]) map(to : b[ : n], c[ : n])
  t = timed(20, [&] {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i)
      a[i] = b[i] + 3 * c[i];
  });
  expect(a[n - 1], 4 * b[n - 1]);
  return t;
}

static double pi() {
  int n = 100000000;
  double step = 1.0 / n, got = 0;
  double t = timed(10, [&] {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < n; ++i) {
      double x = (i + 0.5) * step;
      sum += 4.0 / (1.0 + x * x);
    }
    got = sum * step;
  });
  expect(got, M_PI);
  return t;
}

static double nestedMatvec() {
  int rows = 16384, cols = 2048;
  double *a = filled(rows * cols), *x = filled(cols), *y = filled(rows), t;
#pragma omp target data map(to : a[ : rows * cols], x[ : cols]) map(from : y[ : rows])
  t = timed(10, [&] {
#pragma omp target teams distribute
    for (int r = 0; r < rows; ++r) {
      double sum = 0;
#pragma omp parallel for reduction(+ : sum)
      for (int c = 0; c < cols; ++c)
        sum += a[r * cols + c] * x[c];
      y[r] = sum;
    }
  });
  expect(y[0], sumOfSquares(x, cols));
  return t;
}

static double histogram() {
  int n = 1 << 24;
  int got[32], want[32] = {};
  double *x = filled(n), t;
#pragma omp target data map(to : x[ : n])
  t = timed(3, [&] {
    int bins[32] = {};
#pragma omp target teams distribute parallel for reduction(+ : bins[ : 32])
    for (int i = 0; i < n; ++i)
      ++bins[(int(x[i]) + i) % 32];
    std::copy_n(bins, 32, got);
  });
  for (int i = 0; i < n; ++i)
    ++want[(int(x[i]) + i) % 32];
  for (int bin = 0; bin < 32; ++bin)
    expect(got[bin], want[bin]);
  return t;
}

static double *pinned(size_t n) {
  omp_alloctrait_t trait{omp_atk_pinned, omp_atv_true};
  auto *p = static_cast<double *>(
      omp_alloc(n * sizeof(double), omp_init_allocator(omp_default_mem_space, 1, &trait)));
  for (size_t i = 0; i < n; ++i)
    p[i] = 1 + i % 7;
  return p;
}

static double copy(size_t bytes, bool toDevice, int calls, double *(*make)(size_t) = filled) {
  size_t n = bytes / sizeof(double), wrong = 0;
  double *x = make(n), t;
  auto update = [&] {
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not see that the directives differ.
    if (toDevice) {
#pragma omp target update to(x[ : n])
    } else {
#pragma omp target update from(x[ : n])
    }
  };
#pragma omp target data map(to : x[ : n])
  {
    t = timed(calls, update);
    // Once more, with every element changed on the sending side and checked on the other.
#pragma omp target teams distribute parallel for if (target : !toDevice)
    for (size_t i = 0; i < n; ++i)
      x[i] = i;
    update();
#pragma omp target teams distribute parallel for if (target : toDevice) reduction(+ : wrong)
    for (size_t i = 0; i < n; ++i)
      wrong += x[i] != i;
  }
  expect(wrong, 0);
  return t;
}

static void axpyWithMaps(double *y, const double *x, int n) {
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(tofrom : y[ : n])
  for (int i = 0; i < n; ++i)
    y[i] += x[i];
}

static double mapEachCall(double *(*make)(size_t)) {
  int n = 1 << 21;
  double *x = make(n), *y = make(n);
  double t = timed(10, [&] { axpyWithMaps(y, x, n); });
  expect(y[1], 2 + 2.0 * 80);
  return t;
}

struct Row {
  int length;
  double *values;
};
#pragma omp declare mapper(Row r) map(r, r.values[ : r.length])

static double deepCopy() {
  int n = 5000;
  Row *rows = new Row[n];
  for (int i = 0; i < n; ++i)
    rows[i] = {32, filled(32)};
  double t = timed(1, [&] {
#pragma omp target teams distribute parallel for map(tofrom : rows[ : n])
    for (int i = 0; i < n; ++i)
      rows[i].values[1] += 1;
  });
  expect(rows[n - 1].values[1], 10);
  return t;
}

static double deviceMalloc() {
  int n = 16384;
  double *y = filled(n), t;
#pragma omp target data map(from : y[ : n])
  t = timed(2, [&] {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; ++i) {
      auto *scratch = static_cast<volatile double *>(std::malloc(8 * (1 + i % 8)));
      scratch[i % 8] = i;
      y[i] = scratch[i % 8];
      std::free(const_cast<double *>(scratch));
    }
  });
  expect(y[n - 1], n - 1);
  return t;
}

int main(int argc, char **argv) {
  const Case cases[] = {
      {"launch", launch},
      {"launch_8_threads", launch8Threads},
      {"nowait_chain", nowaitChain},
      {"small_maps", smallMaps},
      {"dot_64k", [] { return dot(1 << 16, 500); }},
      {"dot_4m", [] { return dot(1 << 22, 100); }},
      {"dot_128m", [] { return dot(1 << 27, 10); }},
      {"triad_128m", triad},
      {"pi", pi},
      {"nested_matvec", nestedMatvec},
      {"histogram", histogram},
      {"to_device_4mib", [] { return copy(4 << 20, true, 20); }},
      {"to_device_512mib", [] { return copy(512 << 20, true, 1); }},
      {"to_host_512mib", [] { return copy(512 << 20, false, 1); }},
      {"map_each_call", [] { return mapEachCall(filled); }},
      {"to_device_4mib_pinned", [] { return copy(4 << 20, true, 20, pinned); }},
      {"to_device_512mib_pinned", [] { return copy(512 << 20, true, 1, pinned); }},
      {"to_host_512mib_pinned", [] { return copy(512 << 20, false, 1, pinned); }},
      {"map_each_call_pinned", [] { return mapEachCall(pinned); }},
      {"deep_copy", deepCopy},
      {"device_malloc", deviceMalloc},
  };
  return runCases(argc, argv, cases);
}
