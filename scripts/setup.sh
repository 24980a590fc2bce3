#!/usr/bin/env bash
# usage: scripts/setup.sh [--with-flang | --executor-folder]
# Installs what Ferry's build, tests and linters need, if it is missing: Debian's packages and, if
# micromamba is on the PATH, the SPIR-V executor of the Level Zero tests. --executor-folder only
# prints where that goes. --with-flang adds the 800 MB that only Fortran needs. The CUDA toolkit is
# not installed: the build uses the one that the machine has.
set -euo pipefail

packages=(
  clang-19 clang-tools-19 libclang-19-dev libomp5-19 lld-19 llvm-19-dev
  clang-22 clang-tools-22 libclang-22-dev liboffload-22 libomp-22-dev lld-22 llvm-22-dev
  cmake g++ ninja-build libffi-dev libzstd-dev zlib1g-dev
  libbenchmark-dev libeigen3-dev libgmock-dev libgtest-dev llvm-22-tools python3 gdb
  libclang-rt-19-dev libclang-rt-22-dev
  intel-opencl-icd libze-dev ocl-icd-opencl-dev spirv-tools
  ccache chromium dpkg-dev file libopenmpi-dev make meson openmpi-bin pkgconf valgrind
  clang-format-22 clang-tidy-22 flake8 git mypy shellcheck
)

# Intel's OpenCL runtime for CPUs (600 MB, under Intel's licence) and a recent Level Zero loader.
# All of a user's checkouts share them; the folder's number changes when the list does.
executor_packages=(intel-opencl-rt level-zero)
executor=${XDG_CACHE_HOME:-~/.cache}/ferry-test/executor-1

fail() {
  echo "setup: $*" >&2
  exit 1
}

install_debian_packages() {
  command -v dpkg-query >/dev/null ||
    fail "this script is for Debian; elsewhere, install the equivalents of: ${packages[*]}"

  local package missing=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run this as root, or install sudo, to add: ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  echo "setup: installing ${missing[*]}"
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

# The folder loader/ comes last, so it marks a whole installation. It holds the loader and the C++
# library that it needs, without the other libraries, which tested programs must not pick up.
install_executor() {
  [[ -e $executor/loader ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "setup: micromamba is not on the PATH, so tests that run SPIR-V will be skipped"
    return
  fi
  mkdir -p "${executor%/*}"
  exec 9>"$executor.lock"
  flock 9
  [[ -e $executor/loader ]] && return
  echo "setup: installing ${executor_packages[*]} in $executor"
  rm -rf "$executor"
  if ! micromamba create -q -y -p "$executor" --override-channels -c conda-forge \
    "${executor_packages[@]}"; then
    echo "setup: the executor was not installed, so tests that run SPIR-V will be skipped" >&2
    return
  fi
  mkdir "$executor/loader.new"
  ln -s "$executor"/lib/{libze_*.so.1,libstdc++.so.6} "$executor/loader.new"
  mv "$executor/loader.new" "$executor/loader"
}

case ${1:-} in
"" | --with-flang)
  [[ -z ${1:-} ]] || packages+=(flang-22)
  install_debian_packages
  install_executor
  ;;
--executor-folder) echo "$executor" ;;
*) fail "unknown option '$1'; choose --with-flang or --executor-folder" ;;
esac
