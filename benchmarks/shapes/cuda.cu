// The same work in hand-tuned CUDA: 16-byte loads where the data allows them, grids shaped like
// the data, one-kernel reductions that answer into pinned memory, and one wait per call.
#include "workloads.h"
#include <cub/block/block_reduce.cuh>

static void ok(cudaError_t e) {
  if (e)
    std::fprintf(stderr, "%s\n", cudaGetErrorString(e)), std::exit(1);
}
static void drain() { ok(cudaGetLastError()), ok(cudaDeviceSynchronize()); }

// Times `launch(stream)` and the wait for it.
template <class Launch> static double timed(int calls, Launch launch) {
  cudaStream_t stream;
  ok(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return microseconds(calls, [&] { launch(stream), ok(cudaStreamSynchronize(stream)); }, drain);
}

template <class T> static T *upload(const std::vector<T> &host) {
  T *p;
  ok(cudaMalloc(&p, host.size() * sizeof(T)));
  ok(cudaMemcpy(p, host.data(), host.size() * sizeof(T), cudaMemcpyDefault)), drain();
  return p;
}
template <class T> static void download(std::vector<T> &host, const T *p) {
  ok(cudaMemcpy(host.data(), p, host.size() * sizeof(T), cudaMemcpyDefault));
}
static unsigned blocksFor(size_t n, size_t perBlock) { return (n + perBlock - 1) / perBlock; }

// A stencil thread walks a few rows or planes, keeping its neighbours along them in registers.
constexpr int walk = 4;

__global__ void smoothPlane(double *__restrict__ out, const double *__restrict__ in, int rows,
                            int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x, first = 1 + blockIdx.y * walk;
  if (c < 1 || c >= cols - 1)
    return;
  int i = first * cols + c;
  double above = in[i - cols], here = in[i];
#pragma unroll
  for (int step = 0; step < walk; ++step, i += cols) {
    if (first + step >= rows - 1)
      return;
    double below = in[i + cols];
    out[i] = 0.25 * (above + below + in[i - 1] + in[i + 1]);
    above = here, here = below;
  }
}

__global__ void laplaceCube(float *__restrict__ out, const float *__restrict__ in, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  int first = 1 + blockIdx.z * walk;
  if (x < 1 || x >= n - 1 || y >= n - 1)
    return;
  int i = (first * n + y) * n + x;
  float behind = in[i - n * n], here = in[i];
#pragma unroll
  for (int step = 0; step < walk; ++step, i += n * n) {
    if (first + step >= n - 1)
      return;
    float ahead = in[i + n * n];
    out[i] = behind + ahead + in[i - n] + in[i + n] + in[i - 1] + in[i + 1] - 6 * here;
    behind = here, here = ahead;
  }
}

static double timePlane() {
  std::vector<double> input = pattern<double>(planeRows * planeCols, 11), output(input.size());
  double *in = upload(input), *out = upload(output);
  dim3 grid(blocksFor(planeCols, 256), blocksFor(planeRows - 2, walk));
  double t = timed(
      20, [&](cudaStream_t s) { smoothPlane<<<grid, 256, 0, s>>>(out, in, planeRows, planeCols); });
  download(output, out), checkPlane(output, input);
  return t;
}

static double timeCube() {
  constexpr int n = cubeSide;
  std::vector<float> input = pattern<float>(n * n * n, 11), output(input.size());
  float *in = upload(input), *out = upload(output);
  dim3 block(64, 4), grid(blocksFor(n, block.x), blocksFor(n - 2, block.y), blocksFor(n - 2, walk));
  double t = timed(20, [&](cudaStream_t s) { laplaceCube<<<grid, block, 0, s>>>(out, in, n); });
  download(output, out), checkCube(output, input);
  return t;
}

// As many elements as one instruction loads.
template <class T> struct alignas(16) Pack {
  static constexpr int width = 16 / sizeof(T);
  T at[width];
};
template <class T> __device__ Pack<T> loadPack(const T *p) {
  return *reinterpret_cast<const Pack<T> *>(p);
}

template <class T>
__global__ void triad(T *__restrict__ a, const T *__restrict__ b, const T *__restrict__ c,
                      size_t n) {
  constexpr int width = Pack<T>::width;
  size_t i = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) * width;
  if (i + width > n) {
    for (; i < n; ++i)
      a[i] = b[i] + 3 * c[i];
    return;
  }
  Pack<T> result = loadPack(b + i), scaled = loadPack(c + i);
  for (int k = 0; k < width; ++k)
    result.at[k] += 3 * scaled.at[k];
  *reinterpret_cast<Pack<T> *>(a + i) = result;
}

template <class T> static double timeTriad(size_t n, int calls) {
  std::vector<T> as(n), bs = pattern<T>(n, 7), cs = pattern<T>(n, 5);
  T *a = upload(as), *b = upload(bs), *c = upload(cs);
  unsigned blocks = blocksFor(n, 256 * Pack<T>::width);
  double t = timed(calls, [&](cudaStream_t s) { triad<<<blocks, 256, 0, s>>>(a, b, c, n); });
  download(as, a), checkTriad(as, bs, cs);
  return t;
}

// A reduction has a Result with an identity, makes one from a pair of elements, and combines two.
// One that ignores the second element never loads it.
template <class T> struct Dot {
  using Result = T;
  __device__ static T identity() { return 0; }
  __device__ static T of(T x, T y) { return x * y; }
  __device__ T operator()(T a, T b) const { return a + b; }
};
struct Extremes {
  using Result = Range;
  __device__ static Range identity() { return {INFINITY, -INFINITY}; }
  __device__ static Range of(double x, double) { return {x, x}; }
  __device__ Range operator()(Range a, Range b) const {
    return {b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high};
  }
};
struct Sums {
  using Result = Moments;
  __device__ static Moments identity() { return {}; }
  __device__ static Moments of(double x, double) { return {x, x * x, x > 0}; }
  __device__ Moments operator()(Moments a, Moments b) const {
    return {a.sum + b.sum, a.squares + b.squares, a.positives + b.positives};
  }
};

constexpr int reduceThreads = 512;
__device__ unsigned finished;

template <class Op, class T>
__device__ typename Op::Result threadShare(const T *x, const T *y, size_t n) {
  constexpr int width = Pack<T>::width;
  auto value = Op::identity();
  size_t i = (size_t(blockIdx.x) * reduceThreads + threadIdx.x) * width;
#pragma unroll 2
  for (; i + width <= n; i += size_t(gridDim.x) * reduceThreads * width) {
    Pack<T> xs = loadPack(x + i), ys = loadPack(y + i);
    for (int k = 0; k < width; ++k)
      value = Op()(value, Op::of(xs.at[k], ys.at[k]));
  }
  for (; i < n; ++i)
    value = Op()(value, Op::of(x[i], y[i]));
  return value;
}

// Each block fills a slot, and the last to finish combines the slots.
template <class Op, class T>
__global__ void __launch_bounds__(reduceThreads)
    reduce(const T *x, const T *y, size_t n, typename Op::Result *slots, typename Op::Result *out) {
  using BlockReduce = cub::BlockReduce<typename Op::Result, reduceThreads>;
  __shared__ typename BlockReduce::TempStorage storage;
  auto value = BlockReduce(storage).Reduce(threadShare<Op>(x, y, n), Op());
  bool last = false;
  if (!threadIdx.x) {
    slots[blockIdx.x] = value, __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
  }
  if (!__syncthreads_or(last))
    return;
  __threadfence();
  value = Op::identity();
  for (unsigned slot = threadIdx.x; slot < gridDim.x; slot += reduceThreads)
    value = Op()(value, slots[slot]);
  value = BlockReduce(storage).Reduce(value, Op());
  if (!threadIdx.x)
    *out = value;
}

template <class Op, class T>
static double timeReduction(const T *x, const T *y, size_t n, int calls, typename Op::Result &got) {
  int multiprocessors, perMultiprocessor;
  ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&perMultiprocessor, reduce<Op, T>, reduceThreads,
                                                   0));
  unsigned blocks = std::min<unsigned>(blocksFor(n, reduceThreads * Pack<T>::width),
                                       multiprocessors * perMultiprocessor);
  typename Op::Result *slots = upload(std::vector<typename Op::Result>(blocks)), *out;
  ok(cudaMallocHost(&out, sizeof got));
  double t = timed(calls, [&](cudaStream_t s) {
    reduce<Op><<<blocks, reduceThreads, 0, s>>>(x, y, n, slots, out);
  });
  got = *out;
  return t;
}

template <class T> static double timeDot(size_t n, int calls) {
  std::vector<T> xs = pattern<T>(n, 2), ys = pattern<T>(n, 3);
  T got;
  double t = timeReduction<Dot<T>>(upload(xs), upload(ys), n, calls, got);
  checkDot(got, xs, ys);
  return t;
}

static double timeRange() {
  double *x = upload(patternWithExtremes(mediumLength));
  Range got;
  double t = timeReduction<Extremes>(x, x, mediumLength, 50, got);
  checkRange(got);
  return t;
}

static double timeMoments() {
  std::vector<double> xs = patternWithExtremes(mediumLength);
  double *x = upload(xs);
  Moments got;
  double t = timeReduction<Sums>(x, x, mediumLength, 50, got);
  checkMoments(got, xs);
  return t;
}

template <class T> __global__ void fillBins(T *bins, const int *keys, const T *weights, int n) {
  __shared__ T own[binCount];
  for (int bin = threadIdx.x; bin < binCount; bin += blockDim.x)
    own[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&own[keys[i]], weights[i]);
  __syncthreads();
  for (int bin = threadIdx.x; bin < binCount; bin += blockDim.x)
    atomicAdd(&bins[bin], own[bin]);
}

template <class T> static double timeBins() {
  std::vector<int> allKeys = scatteredKeys();
  std::vector<T> allWeights = binWeights<T>(), allBins(binCount);
  T *weights = upload(allWeights), *bins = upload(allBins);
  int *keys = upload(allKeys), calls = 0, multiprocessors;
  ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  double t = timed(20, [&](cudaStream_t s) {
    fillBins<<<8 * multiprocessors, 256, 0, s>>>(bins, keys, weights, mediumLength), ++calls;
  });
  download(allBins, bins), checkBins(allBins, allKeys, allWeights, calls);
  return t;
}

// The cases below queue their kernels, and wait once for a batch.

__global__ void relax(float *__restrict__ out, const float *__restrict__ in, int n) {
  int i = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n - 1)
    out[i] = 0.5f * (in[i - 1] + in[i + 1]);
}

static double timeSteps() {
  std::vector<float> rod = pattern<float>(rodLength, rodLength);
  float *a = upload(rod), *b = upload(rod);
  auto steps = [&] {
    for (int step = 0; step < rodSteps; ++step)
      relax<<<blocksFor(rodLength, 256), 256>>>(b, a, rodLength), std::swap(a, b);
  };
  double t = microseconds(10, steps, drain);
  download(rod, a);
  checkRod(rod);
  return t / rodSteps;
}

__global__ void reverseTiles(float *__restrict__ out, const float *__restrict__ in) {
  __shared__ float tile[tileLength];
  unsigned i = blockIdx.x * tileLength + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = tile[tileLength - 1 - threadIdx.x];
}
static void launchTiles(float *out, const float *in, int n) {
  reverseTiles<<<n / tileLength, tileLength>>>(out, in);
}

constexpr int rowThreads = 128;

__global__ void centreRows(float *__restrict__ out, const float *__restrict__ in) {
  using Reduce = cub::BlockReduce<float, rowThreads>;
  __shared__ Reduce::TempStorage room;
  __shared__ float total;
  out += blockIdx.x * rowLength, in += blockIdx.x * rowLength;
  float sum = 0;
  for (unsigned i = threadIdx.x; i < rowLength; i += rowThreads)
    sum += in[i];
  sum = Reduce(room).Sum(sum);
  if (threadIdx.x == 0)
    total = sum;
  __syncthreads();
  for (unsigned i = threadIdx.x; i < rowLength; i += rowThreads)
    out[i] = in[i] * rowLength - total;
}
static void launchRows(float *out, const float *in, int n) {
  centreRows<<<n / rowLength, rowThreads>>>(out, in);
}

// A warp for each row.
template <int length>
__global__ void sumRows(float *__restrict__ out, const float *__restrict__ in, int rows) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  if (row >= rows)
    return;
  float sum = 0;
  for (int i = threadIdx.x; i < length; i += 32)
    sum += in[row * length + i];
  for (int distance = 16; distance; distance /= 2)
    sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x == 0)
    out[row] = sum;
}
template <int length> static void launchSums(float *out, const float *in, int n) {
  sumRows<length><<<blocksFor(n / length, 8), dim3(32, 8)>>>(out, in, n / length);
}

__global__ void applyLine(float *__restrict__ out, const float *__restrict__ in, int n, Line line) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = line.slope * in[i] + line.offset;
}
static void launchLine(float *out, const float *in, int n) {
  applyLine<<<blocksFor(n, 256), 256>>>(out, in, n, {2, 3});
}

__global__ void stirAll(float *__restrict__ out, const float *__restrict__ in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = stirred(in[i]);
}
static void launchStirring(float *out, const float *in, int n) {
  stirAll<<<blocksFor(n, 128), 128>>>(out, in, n);
}

template <class Launch, class Check> static double timeMap(Launch launch, size_t n, Check check) {
  std::vector<float> ins = pattern<float>(n, 7), outs(n);
  float *in = upload(ins), *out = upload(outs);
  double t = microseconds(100, [&] { launch(out, in, n); }, drain);
  download(outs, out);
  check(outs, ins);
  return t;
}

int main(int argc, char **argv) {
  const Case cases[] = {
      {"stencil_collapse2", timePlane},
      {"stencil_collapse3", timeCube},
      {"triad_index64", [] { return timeTriad<double>(longLength, 20); }},
      {"triad_float", [] { return timeTriad<float>(longLength, 20); }},
      {"triad_simd", [] { return timeTriad<double>(mediumLength, 50); }},
      {"triad_1003", [] { return timeTriad<double>(tinyLength, 2000); }},
      {"dot_index64", [] { return timeDot<double>(longLength, 20); }},
      {"dot_float", [] { return timeDot<float>(mediumLength, 50); }},
      {"dot_simd", [] { return timeDot<double>(mediumLength, 50); }},
      {"dot_100003", [] { return timeDot<double>(shortLength, 500); }},
      {"min_max", timeRange},
      {"three_sums", timeMoments},
      {"time_steps", timeSteps},
      {"team_tile",
       [] { return timeMap(launchTiles, size_t{tileLength} * 4 * rowCount, checkReversed); }},
      {"team_rows", [] { return timeMap(launchRows, size_t{rowLength} * rowCount, checkCentred); }},
      {"short_rows",
       [] {
         return timeMap(launchSums<shortRowLength>, size_t{shortRowLength} * shortRowCount,
                        checkSums<shortRowLength>);
       }},
      {"simd_rows",
       [] {
         return timeMap(launchSums<rowLength>, size_t{rowLength} * rowCount, checkSums<rowLength>);
       }},
      {"small_struct", [] { return timeMap(launchLine, 1000003, checkLine); }},
      {"many_registers", [] { return timeMap(launchStirring, 1000003, checkStirred); }},
      {"bins_double", timeBins<double>},
      {"bins_any_length", timeBins<double>},
      {"bins_atomic", timeBins<int>},
  };
  return runCases(argc, argv, cases);
}
