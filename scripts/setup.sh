#!/usr/bin/env bash
# Installs the Debian packages that Ferry's build, tests and linters need, if any are missing.
# The CUDA toolkit is not among them: the build uses the one that the machine has.
set -euo pipefail

packages=(
  clang-19 clang-tools-19 lld-19 llvm-19-dev
  clang-22 clang-tools-22 lld-22 llvm-22-dev libomp-22-dev
  cmake g++ ninja-build libffi-dev libzstd-dev zlib1g-dev
  libbenchmark-dev libgmock-dev libgtest-dev llvm-22-tools python3
  chromium dpkg-dev file libopenmpi-dev make openmpi-bin pkgconf
  clang-format-22 clang-tidy-22 flake8 git mypy shellcheck
)

fail() {
  echo "setup: $*" >&2
  exit 1
}

command -v dpkg-query >/dev/null ||
  fail "this script is for Debian; elsewhere, install the equivalents of: ${packages[*]}"

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  command -v sudo >/dev/null || fail "run this as root, or install sudo, to add: ${missing[*]}"
  apt=(sudo "${apt[@]}")
fi
echo "setup: installing ${missing[*]}"
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
