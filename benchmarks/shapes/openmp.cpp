// Types, sizes and loop shapes that the yardstick lacks, in plain OpenMP.
#include "workloads.h"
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

static void smoothPlane(double *out, const double *in, int rows, int cols) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int r = 1; r < rows - 1; ++r)
    for (int c = 1; c < cols - 1; ++c) {
      int i = r * cols + c;
      out[i] = 0.25 * (in[i - cols] + in[i + cols] + in[i - 1] + in[i + 1]);
    }
}

static void laplaceCube(float *out, const float *in, int n) {
#pragma omp target teams distribute parallel for collapse(3)
  for (int z = 1; z < n - 1; ++z)
    for (int y = 1; y < n - 1; ++y)
      for (int x = 1; x < n - 1; ++x) {
        int i = (z * n + y) * n + x;
        out[i] = in[i - n * n] + in[i + n * n] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1] -
                 6 * in[i];
      }
}

template <class T, class Index> static void triad(T *a, const T *b, const T *c, Index n) {
#pragma omp target teams distribute parallel for
  for (Index i = 0; i < n; ++i)
    a[i] = b[i] + 3 * c[i];
}

static void triadSimd(double *a, const double *b, const double *c, int n) {
#pragma omp target teams distribute parallel for simd
  for (int i = 0; i < n; ++i)
    a[i] = b[i] + 3 * c[i];
}

template <class T, class Index> static T dot(const T *x, const T *y, Index n) {
  T sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (Index i = 0; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
}

static double dotSimd(const double *x, const double *y, int n) {
  double sum = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; ++i)
    sum += x[i] * y[i];
  return sum;
}

static Range range(const double *x, int n) {
  double low = INFINITY, high = -INFINITY;
#pragma omp target teams distribute parallel for reduction(min : low) reduction(max : high)
  for (int i = 0; i < n; ++i) {
    low = x[i] < low ? x[i] : low;
    high = x[i] > high ? x[i] : high;
  }
  return {low, high};
}

static Moments moments(const double *x, int n) {
  double sum = 0, squares = 0;
  int64_t positives = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum, squares, positives)
  for (int i = 0; i < n; ++i) {
    sum += x[i];
    squares += x[i] * x[i];
    positives += x[i] > 0;
  }
  return {sum, squares, positives};
}

template <class T, class Step, class Check>
static double timeStencil(size_t n, Step step, Check check) {
  std::vector<T> input = pattern<T>(n, 11), output(n);
  T *in = input.data(), *out = output.data();
  double t;
#pragma omp target data map(to : in[ : n]) map(tofrom : out[ : n])
  t = timed(20, [&] { step(out, in); });
  check(output, input);
  return t;
}

static double timePlane() {
  auto step = [](double *out, const double *in) { smoothPlane(out, in, planeRows, planeCols); };
  return timeStencil<double>(planeRows * planeCols, step, checkPlane);
}

static double timeCube() {
  auto step = [](float *out, const float *in) { laplaceCube(out, in, cubeSide); };
  return timeStencil<float>(cubeSide * cubeSide * cubeSide, step, checkCube);
}

template <class T, class Index>
static double timeTriad(void (*kernel)(T *, const T *, const T *, Index), size_t n, int calls) {
  std::vector<T> as(n), bs = pattern<T>(n, 7), cs = pattern<T>(n, 5);
  T *a = as.data(), *b = bs.data(), *c = cs.data();
  double t;
#pragma omp target data map(from : a[ : n]) map(to : b[ : n], c[ : n])
  t = timed(calls, [&] { kernel(a, b, c, n); });
  checkTriad(as, bs, cs);
  return t;
}

template <class T, class Index>
static double timeDot(T (*kernel)(const T *, const T *, Index), size_t n, int calls) {
  std::vector<T> xs = pattern<T>(n, 2), ys = pattern<T>(n, 3);
  T *x = xs.data(), *y = ys.data(), got = 0;
  double t;
#pragma omp target data map(to : x[ : n], y[ : n])
  t = timed(calls, [&] { got = kernel(x, y, n); });
  checkDot(got, xs, ys);
  return t;
}

template <class Result, class Check>
static double timeSummary(Result (*kernel)(const double *, int), Check check) {
  std::vector<double> xs = patternWithExtremes(mediumLength);
  double *x = xs.data(), t;
  Result got{};
#pragma omp target data map(to : x[ : mediumLength])
  t = timed(50, [&] { got = kernel(x, mediumLength); });
  check(got, xs);
  return t;
}

static void relax(float *out, const float *in, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 1; i < n - 1; ++i)
    out[i] = 0.5f * (in[i - 1] + in[i + 1]);
}

static double timeSteps() {
  std::vector<float> first = pattern<float>(rodLength, rodLength), second = first;
  float *a = first.data(), *b = second.data();
  double t;
#pragma omp target data map(a[ : rodLength], b[ : rodLength])
  t = timed(10, [=]() mutable {
    for (int step = 0; step < rodSteps; ++step)
      relax(b, a, rodLength), std::swap(a, b);
  });
  checkRod(first);
  return t / rodSteps;
}

static void reverseTiles(float *out, const float *in, int n) {
#pragma omp target teams num_teams(n / tileLength) thread_limit(tileLength)
  {
    float tile[tileLength];
#pragma omp parallel
    {
      int thread = omp_get_thread_num(), i = omp_get_team_num() * tileLength + thread;
      tile[thread] = in[i];
#pragma omp barrier
      out[i] = tile[tileLength - 1 - thread];
    }
  }
}

static void centreRows(float *out, const float *in, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n / rowLength; ++row) {
    float sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < rowLength; ++i)
      sum += in[row * rowLength + i];
#pragma omp parallel for
    for (int i = 0; i < rowLength; ++i)
      out[row * rowLength + i] = in[row * rowLength + i] * rowLength - sum;
  }
}

static void sumShortRows(float *out, const float *in, int n) {
#pragma omp target teams distribute
  for (int row = 0; row < n / shortRowLength; ++row) {
    float sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < shortRowLength; ++i)
      sum += in[row * shortRowLength + i];
    out[row] = sum;
  }
}

static void sumRowsInSimd(float *out, const float *in, int n) {
#pragma omp target teams distribute parallel for
  for (int row = 0; row < n / rowLength; ++row) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < rowLength; ++i)
      sum += in[row * rowLength + i];
    out[row] = sum;
  }
}

static void applyLine(float *out, const float *in, int n) {
  Line line{2, float(n > 0 ? 3 : 0)};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    out[i] = line.slope * in[i] + line.offset;
}

static void stirAll(float *out, const float *in, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    out[i] = stirred(in[i]);
}

template <void (*run)(float *, const float *, int), class Check>
static double timeMap(size_t n, Check check) {
  std::vector<float> ins = pattern<float>(n, 7), outs(n);
  float *in = ins.data(), *out = outs.data();
  double t;
#pragma omp target data map(to : in[ : n]) map(from : out[ : n])
  t = timed(100, [=] { run(out, in, n); });
  check(outs, ins);
  return t;
}

static void weighBins(double *bins, const int *keys, const double *weights, int n, int) {
#pragma omp target teams distribute parallel for reduction(+ : bins[ : binCount])
  for (int i = 0; i < n; ++i)
    bins[keys[i]] += weights[i];
}

static void weighAnyBins(double *bins, const int *keys, const double *weights, int n, int count) {
#pragma omp target teams distribute parallel for reduction(+ : bins[ : count])
  for (int i = 0; i < n; ++i)
    bins[keys[i]] += weights[i];
}

static void countAtomically(int *bins, const int *keys, const int *weights, int n, int) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
#pragma omp atomic
    bins[keys[i]] += weights[i];
}

template <class T> static double timeBins(void (*kernel)(T *, const int *, const T *, int, int)) {
  std::vector<int> allKeys = scatteredKeys();
  std::vector<T> allWeights = binWeights<T>(), allBins(binCount);
  T *weights = allWeights.data(), *bins = allBins.data();
  int *keys = allKeys.data(), calls = 0;
  double t;
#pragma omp target data map(to : keys[ : mediumLength], weights[ : mediumLength])                  \
    map(bins[ : binCount])
  t = timed(20, [&] { kernel(bins, keys, weights, mediumLength, binCount), ++calls; });
  checkBins(allBins, allKeys, allWeights, calls);
  return t;
}

int main(int argc, char **argv) {
  const Case cases[] = {
      {"stencil_collapse2", timePlane},
      {"stencil_collapse3", timeCube},
      {"triad_index64", [] { return timeTriad(triad<double, int64_t>, longLength, 20); }},
      {"triad_float", [] { return timeTriad(triad<float, int>, longLength, 20); }},
      {"triad_simd", [] { return timeTriad(triadSimd, mediumLength, 50); }},
      {"triad_1003", [] { return timeTriad(triad<double, int>, tinyLength, 2000); }},
      {"dot_index64", [] { return timeDot(dot<double, size_t>, longLength, 20); }},
      {"dot_float", [] { return timeDot(dot<float, int>, mediumLength, 50); }},
      {"dot_simd", [] { return timeDot(dotSimd, mediumLength, 50); }},
      {"dot_100003", [] { return timeDot(dot<double, int>, shortLength, 500); }},
      {"min_max",
       [] { return timeSummary(range, [](Range got, const auto &) { checkRange(got); }); }},
      {"three_sums", [] { return timeSummary(moments, checkMoments); }},
      {"time_steps", timeSteps},
      {"team_tile",
       [] { return timeMap<reverseTiles>(size_t{tileLength} * 4 * rowCount, checkReversed); }},
      {"team_rows", [] { return timeMap<centreRows>(size_t{rowLength} * rowCount, checkCentred); }},
      {"short_rows",
       [] {
         return timeMap<sumShortRows>(size_t{shortRowLength} * shortRowCount,
                                      checkSums<shortRowLength>);
       }},
      {"simd_rows",
       [] { return timeMap<sumRowsInSimd>(size_t{rowLength} * rowCount, checkSums<rowLength>); }},
      {"small_struct", [] { return timeMap<applyLine>(1000003, checkLine); }},
      {"many_registers", [] { return timeMap<stirAll>(1000003, checkStirred); }},
      {"bins_double", [] { return timeBins(weighBins); }},
      {"bins_any_length", [] { return timeBins(weighAnyBins); }},
      {"bins_atomic", [] { return timeBins(countAtomically); }},
  };
  return runCases(argc, argv, cases);
}
