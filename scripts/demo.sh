#!/usr/bin/env bash
# Builds Ferry, runs a heat solver, and profiles a program that wastes time: on the GPU if there is
# one, else on the CPU device.
set -euo pipefail
cd "$(dirname "$0")/.."

show() {
  echo "\$ $*"
  "$@"
}

scripts/build.sh
bin=build-release/bin
echo
show $bin/ferry-cc -O3 examples/heat.c -o build-release/heat
show build-release/heat

echo
profile=build-release/demo-profile
rm -rf $profile
show $bin/ferry-cc -O3 examples/wasteful.c -o build-release/wasteful
show $bin/ferry run --deep --out $profile -- build-release/wasteful
echo
echo "\$ $bin/ferry report $profile | tail -n 1"
$bin/ferry report $profile | tail -n 1
