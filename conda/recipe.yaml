# For rattler-build. scripts/conda.sh builds and installs it.
package:
  name: ferry
  version: 0.1.0

source:
  path: ..

build:
  script:
    - cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DFERRY_BUILD_TESTS=OFF -DFERRY_OLDEST_CLANG=22
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCUDAToolkit_ROOT="$PREFIX/targets/x86_64-linux"
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - cmake --install build-conda

requirements:
  build:
    - gxx_linux-64 14.* # Programs link against the C++ library of whichever GCC comes with Clang.
    - sysroot_linux-64 2.28.*
    - cmake >=3.25
    - ninja
  host:
    - clangdev 22.*
    - llvmdev 22.*
    - llvm-openmp 22.*
    - cuda-version >=13,<14
    - cuda-nvcc-impl
    - cuda-cudart-dev
    - cuda-driver-dev
    - cuda-nvtx-dev
    - libffi
    - zlib
    - zstd
  run:
    # The plugins are loaded into Clang, so they need the one that they were built against.
    - ${{ pin_compatible("clangxx", upper_bound="x.x.x") }}
    - clang-tools
    - llvm-tools
    - lld
    - llvm-openmp >=22
    - cuda-version >=12
    - cuda-nvcc-impl
    - cuda-cudart-dev
    - cuda-nvtx-dev

tests:
  - files:
      source:
        - examples/heat.c
    script:
      - ferry-cc -O3 -gpu=cc90 -fopenmp-targets=x86_64 examples/heat.c -o heat
      - OMP_TARGET_OFFLOAD=mandatory ./heat

about:
  summary: An OpenMP and OpenACC offload runtime for Clang
