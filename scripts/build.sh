#!/usr/bin/env bash
# Builds Ferry without its tests into build-release/, which is usable as it stands.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
cmake --preset release
cmake --build build-release --parallel "$(nproc)"
