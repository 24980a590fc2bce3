#!/usr/bin/env bash
# usage: test/tools/from-clone.sh [CMAKE_OPTION...]
# Clones the committed Ferry, builds and installs it, and then builds and runs project/ against it.
# It takes as long as a whole build, so CTest does not run it.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "file://$root" ferry
cmake -S ferry -B ferry/build -G Ninja -DFERRY_BUILD_TESTS=OFF "$@"
cmake --build ferry/build --parallel "$(nproc)"
cmake --install ferry/build --prefix installed
cp -r ferry/test/tools/project project
rm -rf ferry

CC=$PWD/installed/bin/ferry-cc CXX=$PWD/installed/bin/ferry-c++ \
  cmake -S project -B project/build -DCMAKE_PREFIX_PATH="$PWD/installed"
cmake --build project/build
project/build/sample | grep -x '42 on the device'
