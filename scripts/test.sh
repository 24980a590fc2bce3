#!/usr/bin/env bash
# usage: scripts/test.sh [CTEST_OPTION...]
# Builds Ferry into build/, with warnings as errors, and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
CMAKE_GENERATOR=Ninja cmake -S . -B build -DFERRY_BUILD_TESTS=ON -DFERRY_WERROR=ON
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
