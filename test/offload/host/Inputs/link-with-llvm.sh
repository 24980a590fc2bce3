#!/bin/bash
# usage: link-with-llvm.sh SOURCE HEADERS
# Makes programs that know nothing of Ferry, with the Clang in FERRY_CLANG and LLVM's libomptarget.
set -euo pipefail
version=${FERRY_CLANG#clang-}
libraries=$("llvm-config-$version" --libdir)

mkdir -p lib
ln -sf "$libraries/libomptarget.so.$version.1" lib/libomptarget.so
ar rc lib/libomptarget.devicertl.a
LIBRARY_PATH=lib:$(llvm-config-22 --libdir)
export LIBRARY_PATH
clang=("$FERRY_CLANG" -O1 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
"${clang[@]}" -I"$2" -c "$1" -o program.o
"${clang[@]}" program.o -o plain
"${clang[@]}" program.o "-Wl,--disable-new-dtags,-rpath,$libraries" -o with-rpath

cc -xc - -lomptarget -Wl,--allow-shlib-undefined -o replays <<<'
  int __tgt_activate_record_replay(void);
  int main(void) { return __tgt_activate_record_replay(); }'

cc -shared -xc /dev/null -Wl,-soname,libomptarget.so.18.1 -o lib/libolder.so
cc -xc - -Wl,--no-as-needed -lolder -o older <<<'int main(void) {}'
