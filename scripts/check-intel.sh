#!/usr/bin/env bash
# Builds Ferry, then runs the plugin conformance suite and the compile-and-run tests on this
# machine's Intel GPUs, through its own Level Zero driver.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh
CMAKE_GENERATOR=Ninja cmake -S . -B build
cmake --build build --parallel "$(nproc)"

build/bin/ferry info
ZE_TEST_MODEL=real ctest --test-dir build --output-on-failure --no-tests=error \
  -R '^level_zero\.conformance$|^offload\.spirv'
