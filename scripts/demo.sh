#!/usr/bin/env bash
# Builds Ferry, then compiles and runs a heat solver: on the GPU if there is one, else on the CPU
# device.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
  echo "\$ $*"
  "$@"
}

scripts/build.sh
echo
show build-release/bin/ferry-cc -O3 examples/heat.c -o build-release/heat
show build-release/heat
