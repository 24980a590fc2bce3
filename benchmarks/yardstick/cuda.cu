// The same work in hand-tuned CUDA: pinned host memory, preallocated buffers, CUB, one wait per
// call (per batch in nowait_chain). A case whose name starts with "floor_" has no OpenMP twin: it
// shows what the hardware allows.
#include "timing.h"
#include <cub/cub.cuh>
#include <thread>

static void ok(cudaError_t e) {
  if (e)
    std::fprintf(stderr, "%s\n", cudaGetErrorString(e)), std::exit(1);
}
static void drain() { ok(cudaGetLastError()), ok(cudaDeviceSynchronize()); }
template <class Body> static double timed(int calls, Body body) {
  return microseconds(calls, body, drain);
}
static cudaStream_t newStream() {
  cudaStream_t s;
  ok(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
  return s;
}
static double *pinned(size_t n) {
  double *p;
  ok(cudaMallocHost(&p, n * 8));
  for (size_t i = 0; i < n; ++i)
    p[i] = 1 + i % 7;
  return p;
}
static double *onDevice(size_t n) {
  double *host = filled(n), *p;
  ok(cudaMalloc(&p, n * 8)), ok(cudaMemcpy(p, host, n * 8, cudaMemcpyDefault)), drain();
  std::free(host);
  return p;
}
static double read(const double *p) {
  double v;
  ok(cudaMemcpy(&v, p, 8, cudaMemcpyDefault));
  return v;
}
static cudaStream_t stream;
static void wait() { ok(cudaStreamSynchronize(stream)); }

template <class F> __global__ void each(int n, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    f(i);
}
static void axpy(double *y, const double *x, int n, cudaStream_t s) {
  each<<<(n + 255) / 256, 256, 0, s>>>(n, [=] __device__(int i) { y[i] += x[i]; });
}

__device__ double total;
__device__ unsigned finished;
// The last block to finish writes the sum straight into pinned host memory.
template <class F> __global__ void sumOf(int n, F f, double *out) {
  double sum = 0;
  for (int i = blockIdx.x * 512 + threadIdx.x; i < n; i += gridDim.x * 512)
    sum += f(i);
  sum = cub::BlockReduce<double, 512>().Sum(sum);
  if (threadIdx.x)
    return;
  atomicAdd(&total, sum), __threadfence();
  if (atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1)
    *out = __longlong_as_double(atomicExch(reinterpret_cast<unsigned long long *>(&total), 0));
}
static int residentBlocks(int n) {
  static const int limit = [] {
    cudaDeviceProp gpu;
    ok(cudaGetDeviceProperties(&gpu, 0));
    return gpu.multiProcessorCount * (gpu.maxThreadsPerMultiProcessor / 512);
  }();
  return std::min((n + 511) / 512, limit);
}

double launch(bool waitEach) {
  double *x = onDevice(1024), *y = onDevice(1024);
  double t = timed(2000, [&] { axpy(y, x, 1024, stream), waitEach ? wait() : void(); });
  expect(read(y + 1), 2 + 2.0 * 16000);
  return t;
}

__global__ void axpyThenSignal(double *y, const double *x, volatile int *flag, int ticket) {
  int i = blockIdx.x * 256 + threadIdx.x;
  y[i] += x[i];
  __threadfence(), __syncthreads();
  if (!threadIdx.x && atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1)
    *flag = ticket;
}
double launchPolled() {
  double *x = onDevice(1024), *y = onDevice(1024);
  auto *flag = reinterpret_cast<volatile int *>(pinned(1));
  int ticket = 0;
  double t = timed(2000, [&] {
    axpyThenSignal<<<4, 256, 0, stream>>>(y, x, flag, ++ticket);
    while (*flag != ticket) {
    }
  });
  expect(read(y + 1), 2 + 2.0 * 16000);
  return t;
}

double launch8Threads() {
  double *x = onDevice(1024), *y = onDevice(8 * 1024);
  std::vector<cudaStream_t> streams(8);
  std::generate(streams.begin(), streams.end(), newStream);
  double t = timed(1, [&] {
    std::vector<std::thread> threads;
    threads.reserve(8);
    for (int part = 0; part < 8; ++part)
      threads.emplace_back([&, part] {
        for (int i = 0; i < 500; ++i)
          axpy(y + part * 1024, x, 1024, streams[part]), ok(cudaStreamSynchronize(streams[part]));
      });
    for (auto &thread : threads)
      thread.join();
  });
  expect(read(y + 1), 2 + 2.0 * 4000);
  return t / 4000;
}

double smallMaps() {
  double *p = pinned(96);
  p[64] = p[80] = 0;
  double t = timed(500, [&] {
    each<<<1, 32, 0, stream>>>(16, [=] __device__(int i) {
      p[64 + i] += p[i] + p[16 + i], p[80 + i] += p[32 + i] + p[48 + i];
    });
    wait();
  });
  expect(p[64], (p[0] + p[16]) * 4000);
  return t;
}

double dot(int n, int calls) {
  double *x = onDevice(n), *y = onDevice(n), *out = pinned(1);
  double t = timed(calls, [&] {
    sumOf<<<residentBlocks(n), 512, 0, stream>>>(
        n, [=] __device__(int i) { return x[i] * y[i]; }, out),
        wait();
  });
  expect(*out, sumOfSquares(filled(n), n));
  return t;
}

double triad() {
  int n = 1 << 27;
  double *a = onDevice(n), *b = onDevice(n), *c = onDevice(n);
  double t = timed(20, [&] {
    each<<<n / 256, 256, 0, stream>>>(n, [=] __device__(int i) { a[i] = b[i] + 3 * c[i]; }), wait();
  });
  expect(read(a + n - 1), 4 * read(b + n - 1));
  return t;
}

double pi() {
  int n = 100000000;
  double step = 1.0 / n, *out = pinned(1);
  double t = timed(10, [&] {
    auto term = [=] __device__(int i) {
      double x = (i + 0.5) * step;
      return 4.0 / (1.0 + x * x);
    };
    sumOf<<<residentBlocks(n), 512, 0, stream>>>(n, term, out), wait();
  });
  expect(*out * step, M_PI);
  return t;
}

__global__ void matvec(const double *a, const double *x, double *y, int cols) {
  double sum = 0;
  for (int c = threadIdx.x; c < cols; c += 128)
    sum += a[blockIdx.x * cols + c] * x[c];
  sum = cub::BlockReduce<double, 128>().Sum(sum);
  if (!threadIdx.x)
    y[blockIdx.x] = sum;
}
double nestedMatvec() {
  int rows = 16384, cols = 2048;
  double *a = onDevice(rows * cols), *x = onDevice(cols), *y = onDevice(rows);
  double t = timed(10, [&] { matvec<<<rows, 128, 0, stream>>>(a, x, y, cols), wait(); });
  expect(read(y), sumOfSquares(filled(cols), cols));
  return t;
}

__global__ void count(const double *x, int n, int *bins) {
  __shared__ int local[32];
  if (threadIdx.x < 32)
    local[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 512 + threadIdx.x; i < n; i += gridDim.x * 512)
    atomicAdd(&local[(int(x[i]) + i) % 32], 1);
  __syncthreads();
  if (threadIdx.x < 32)
    atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}
double histogram() {
  int n = 1 << 24, *bins = reinterpret_cast<int *>(onDevice(16)),
      *out = reinterpret_cast<int *>(pinned(16));
  double *x = onDevice(n), sum = 0;
  double t = timed(3, [&] {
    ok(cudaMemsetAsync(bins, 0, 128, stream));
    count<<<residentBlocks(n), 512, 0, stream>>>(x, n, bins);
    ok(cudaMemcpyAsync(out, bins, 128, cudaMemcpyDefault, stream)), wait();
  });
  for (int i = 0; i < 32; ++i)
    sum += out[i];
  expect(sum, n);
  return t;
}

double copy(size_t bytes, bool toDevice, int calls) {
  double *host = pinned(bytes / 8), *device = onDevice(bytes / 8);
  return timed(calls, [&] {
    ok(cudaMemcpyAsync(toDevice ? device : host, toDevice ? host : device, bytes, cudaMemcpyDefault,
                       stream)),
        wait();
  });
}

// Ordinary malloc memory, moved by eight threads that each double-buffer through pinned chunks.
double stagedCopy() {
  const size_t bytes = 512 << 20, chunk = 2 << 20, lanes = 8;
  char *host = reinterpret_cast<char *>(filled(bytes / 8)),
       *stage = reinterpret_cast<char *>(pinned(lanes * 2 * chunk / 8));
  char *device = reinterpret_cast<char *>(onDevice(bytes / 8));
  std::vector<cudaStream_t> streams(2 * lanes);
  std::generate(streams.begin(), streams.end(), newStream);
  return timed(1, [&] {
    std::vector<std::thread> threads;
    threads.reserve(lanes);
    for (size_t lane = 0; lane < lanes; ++lane)
      threads.emplace_back([&, lane] {
        for (size_t at = lane * chunk, turn = 0; at < bytes; at += lanes * chunk, ++turn) {
          size_t slot = 2 * lane + turn % 2;
          ok(cudaStreamSynchronize(streams[slot]));
          std::memcpy(stage + slot * chunk, host + at, chunk);
          ok(cudaMemcpyAsync(device + at, stage + slot * chunk, chunk, cudaMemcpyDefault,
                             streams[slot]));
        }
      });
    for (auto &thread : threads)
      thread.join();
  });
}

double mapEachCall() {
  int n = 1 << 21;
  double *hx = pinned(n), *hy = pinned(n), *x = onDevice(n), *y = onDevice(n);
  double t = timed(10, [&] {
    ok(cudaMemcpyAsync(x, hx, n * 8, cudaMemcpyDefault, stream)),
        ok(cudaMemcpyAsync(y, hy, n * 8, cudaMemcpyDefault, stream));
    axpy(y, x, n, stream);
    ok(cudaMemcpyAsync(hy, y, n * 8, cudaMemcpyDefault, stream)), wait();
  });
  expect(hy[1], 2 + 2.0 * 80);
  return t;
}

double deepCopy() {
  int n = 5000;
  std::vector<double *> rows(n);
  for (auto &row : rows)
    row = filled(32);
  double *packed = pinned(32 * n), *device = onDevice(32 * n);
  double t = timed(1, [&] {
    for (int i = 0; i < n; ++i)
      std::memcpy(packed + 32 * i, rows[i], 256);
    ok(cudaMemcpyAsync(device, packed, 256 * n, cudaMemcpyDefault, stream));
    each<<<(n + 255) / 256, 256, 0, stream>>>(n,
                                              [=] __device__(int i) { device[32 * i + 1] += 1; });
    ok(cudaMemcpyAsync(packed, device, 256 * n, cudaMemcpyDefault, stream)), wait();
    for (int i = 0; i < n; ++i)
      std::memcpy(rows[i], packed + 32 * i, 256);
  });
  expect(rows[n - 1][1], 10);
  return t;
}

double deviceMalloc() {
  int n = 16384;
  double *y = onDevice(n);
  double t = timed(2, [&] {
    each<<<n / 256, 256, 0, stream>>>(n, [=] __device__(int i) {
      auto *scratch = static_cast<volatile double *>(malloc(8 * (1 + i % 8)));
      scratch[i % 8] = i;
      y[i] = scratch[i % 8];
      free(const_cast<double *>(scratch));
    });
    wait();
  });
  expect(read(y + n - 1), n - 1);
  return t;
}

int main(int argc, char **argv) {
  if (argc > 1)
    stream = newStream();
  const Case cases[] = {
      {"launch", [] { return launch(true); }},
      {"launch_8_threads", launch8Threads},
      {"nowait_chain", [] { return launch(false); }},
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
      {"map_each_call", mapEachCall},
      {"to_device_4mib_pinned", [] { return copy(4 << 20, true, 20); }},
      {"to_device_512mib_pinned", [] { return copy(512 << 20, true, 1); }},
      {"to_host_512mib_pinned", [] { return copy(512 << 20, false, 1); }},
      {"map_each_call_pinned", mapEachCall},
      {"deep_copy", deepCopy},
      {"device_malloc", deviceMalloc},
      {"floor_launch_polled", launchPolled},
      {"floor_staged_512mib", stagedCopy},
  };
  return runCases(argc, argv, cases);
}
