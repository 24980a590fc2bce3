#!/usr/bin/env bash
# usage: test/tools/conda-toolchains.sh package | clangs [BUILD_FOLDER]
# Too slow for CI. Both need micromamba.
#   package  An unprivileged user installs Ferry with scripts/conda.sh, and runs examples/heat.c.
#   clangs   Builds the plugins for conda-forge's Clang 20 and 21, and runs the tests of offloading
#            and of the compiler with them. The folder is build-clangs by default.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

check_package() {
  home=$(mktemp -d)
  trap 'rm -rf "$home"' EXIT
  mkdir "$home/source"
  git -C "$root" ls-files -z | tar -C "$root" --null -T - -c | tar -C "$home/source" -x
  local user=(env -C "$home" HOME="$home" XDG_CACHE_HOME="$home/.cache" MAMBA_ROOT_PREFIX="$home/mamba")
  if ((EUID == 0)); then
    chown -R nobody "$home"
    user=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${user[@]}")
  fi
  "${user[@]}" source/scripts/conda.sh ferry
  mv "$home"/source/examples "$home"
  rm -rf "$home/source"
  "${user[@]}" PATH="$home/ferry/bin:/usr/bin:/bin" OMP_TARGET_OFFLOAD=mandatory bash -euxc '
    ferry-cc -O3 examples/heat.c -o heat
    FERRY_CHECK=1 ./heat
    ferry-cc -O3 -acc examples/jacobi-acc.c -o jacobi-acc
    ferry run -- ./jacobi-acc
    ldd heat | grep /ferry/lib/libferry'
}

# The tests build against the system's C library and libomp, so conda's own are taken out.
install_clang() {
  local version=$1 folder=$2 file
  [[ -e $folder/system/libomp.so ]] && return
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" --override-channels -c conda-forge \
    {clangxx,clangdev,llvmdev,lld,compiler-rt}="$version"
  rm -rf "$folder"/{lib/gcc,x86_64-conda-linux-gnu,bin/ld,lib/clang/*/include/omp.h}
  ln -sf "$(command -v ld)" "$folder/bin/x86_64-conda-linux-gnu-ld"
  for file in "$folder"/bin/*.cfg; do
    rm "$file" # It is a link into the cache of packages.
    printf '%s\n' --target=x86_64-pc-linux-gnu '-L<CFGDIR>/../system' >"$file"
  done
  mkdir "$folder/system"
  ln -s "$folder"/bin/clang{,++}-"$version" "$folder/system"
  ln -s "$(cc -print-file-name=libomp.so.5)" "$folder/system/libomp.so"
}

check_clangs() {
  local build=$1 version folder named=()
  "$root/scripts/setup.sh"
  for version in 20 21; do
    folder=${XDG_CACHE_HOME:-~/.cache}/ferry-test/clang-$version
    install_clang "$version" "$folder"
    named+=("-DFERRY_CLANG_$version=$folder/bin/clang-$version")
    PATH+=:$folder/system
  done
  cmake -S "$root" --preset test -B "$build" "${named[@]}"
  cmake --build "$build" --parallel "$(nproc)"
  ctest --test-dir "$build" --output-on-failure --no-tests=error -R '^(offload|compiler).*clang2[01]'
}

case ${1:-} in
package) check_package ;;
clangs) check_clangs "$(realpath -m "${2:-$root/build-clangs}")" ;;
*)
  sed -n 's/^# usage/usage/p' "$0" >&2
  exit 2
  ;;
esac
