#!/usr/bin/env bash
# usage: scripts/test.sh [CTEST_OPTION...]
# Builds Ferry into build/, with assertions and warnings as errors, and runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh --with-flang
cmake --preset test
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
