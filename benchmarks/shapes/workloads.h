// The sizes, inputs and checks that the OpenMP cases share with their CUDA twins. Few sizes are
// multiples of a warp. Inputs are small integers, so that a sum is exact in any order.
#pragma once
#include "../yardstick/timing.h"

#include <cstdint>

constexpr int planeRows = 8191, planeCols = 8197;
constexpr int cubeSide = 403;
constexpr int64_t longLength = 100000007;
constexpr int mediumLength = 30000001;
constexpr int shortLength = 100003;
constexpr int tinyLength = 1003;

template <class T> std::vector<T> pattern(size_t n, int period) {
  std::vector<T> values(n);
  for (size_t i = 0; i < n; ++i)
    values[i] = T(i % period);
  return values;
}

// Values from 0 to 6, but for one lowest in the middle and one highest at the very end.
inline std::vector<double> patternWithExtremes(size_t n) {
  auto values = pattern<double>(n, 7);
  values[n / 2] = -11;
  values[n - 1] = 13;
  return values;
}

struct Range {
  double low, high;
};
inline void checkRange(Range got) { expect(got.low, -11), expect(got.high, 13); }

struct Moments {
  double sum, squares;
  int64_t positives;
};
inline void checkMoments(Moments got, const std::vector<double> &x) {
  Moments want{};
  for (double value : x)
    want.sum += value, want.squares += value * value, want.positives += value > 0;
  expect(got.sum, want.sum), expect(got.squares, want.squares),
      expect(got.positives, want.positives);
}

template <class T> void checkDot(T got, const std::vector<T> &x, const std::vector<T> &y) {
  double want = 0;
  for (size_t i = 0; i < x.size(); ++i)
    want += x[i] * y[i];
  expect(got, want);
}

template <class T>
void checkTriad(const std::vector<T> &a, const std::vector<T> &b, const std::vector<T> &c) {
  for (size_t i = 0; i < a.size(); ++i)
    expect(a[i], b[i] + 3 * c[i]);
}

inline void checkPlane(const std::vector<double> &out, const std::vector<double> &in) {
  for (int r = 0; r < planeRows; ++r)
    for (int c = 0; c < planeCols; ++c) {
      int i = r * planeCols + c;
      bool edge = r == 0 || c == 0 || r == planeRows - 1 || c == planeCols - 1;
      expect(out[i],
             edge ? 0 : 0.25 * (in[i - planeCols] + in[i + planeCols] + in[i - 1] + in[i + 1]));
    }
}

inline void checkCube(const std::vector<float> &out, const std::vector<float> &in) {
  constexpr int n = cubeSide;
  auto inside = [](int at) { return at > 0 && at < n - 1; };
  for (int i = 0; i < n * n * n; ++i) {
    bool edge = !inside(i % n) || !inside(i / n % n) || !inside(i / (n * n));
    expect(out[i], edge ? 0
                        : in[i - n * n] + in[i + n * n] + in[i - n] + in[i + n] + in[i - 1] +
                              in[i + 1] - 6 * in[i]);
  }
}

// A time-step loop: each call is so many dependent kernels, and the figure is for one.
constexpr int rodLength = 65536, rodSteps = 200;

inline void checkRod(const std::vector<float> &rod) {
  for (int i = 0; i < rodLength; ++i)
    expect(rod[i], i);
}

// Rows of a matrix, each of which one team works on.
constexpr int rowCount = 16381, rowLength = 1021, tileLength = 256;

inline void checkReversed(const std::vector<float> &out, const std::vector<float> &in) {
  for (size_t i = 0; i < in.size(); ++i)
    expect(out[i], in[i ^ (tileLength - 1)]);
}

inline void checkCentred(const std::vector<float> &out, const std::vector<float> &in) {
  for (size_t first = 0; first < in.size(); first += rowLength) {
    float sum = 0;
    for (int i = 0; i < rowLength; ++i)
      sum += in[first + i];
    for (int i = 0; i < rowLength; ++i)
      expect(out[first + i], in[first + i] * rowLength - sum);
  }
}

constexpr int shortRowCount = 600011, shortRowLength = 27;

template <int length> void checkSums(const std::vector<float> &out, const std::vector<float> &in) {
  for (size_t row = 0; row < in.size() / length; ++row) {
    float sum = 0;
    for (int i = 0; i < length; ++i)
      sum += in[row * length + i];
    expect(out[row], sum);
  }
}

// Histograms, whose keys are scattered over the bins.
constexpr int binCount = 251;

inline std::vector<int> scatteredKeys() {
  std::vector<int> keys(mediumLength);
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = int((i * i * 0x9e3779b97f4a7c15 >> 40) % binCount);
  return keys;
}

// Each call adds its weights to the bins. Those of doubles have digits in several places.
template <class T> std::vector<T> binWeights() {
  std::vector<T> weights = pattern<T>(mediumLength, 3);
  for (T &weight : weights)
    weight += T(0x1p-16);
  return weights;
}

template <class T>
void checkBins(const std::vector<T> &bins, const std::vector<int> &keys,
               const std::vector<T> &weights, int calls) {
  std::vector<T> want(binCount);
  for (size_t i = 0; i < keys.size(); ++i)
    want[keys[i]] += weights[i];
  for (int bin = 0; bin < binCount; ++bin)
    expect(bins[bin], want[bin] * calls);
}

// A kernel with many live values: a ring of cells, each of which takes in its neighbour's value.
#ifdef __CUDACC__
__host__ __device__
#endif
    inline float stirred(float seed) {
  constexpr int cells = 96, rounds = 40;
  float ring[cells];
#pragma unroll
  for (int cell = 0; cell < cells; ++cell)
    ring[cell] = seed + cell;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round)
#pragma unroll
    for (int cell = 0; cell < cells; ++cell)
      ring[cell] = 0.5f * (ring[cell] + ring[(cell + 7) % cells]);
  return ring[0];
}

inline void checkStirred(const std::vector<float> &out, const std::vector<float> &in) {
  for (size_t i = 0; i < in.size(); ++i)
    expect(out[i], i < 7 ? stirred(in[i]) : out[i - 7]);
}

struct Line {
  float slope, offset;
};

inline void checkLine(const std::vector<float> &out, const std::vector<float> &in) {
  for (size_t i = 0; i < in.size(); ++i)
    expect(out[i], 2 * in[i] + 3);
}
