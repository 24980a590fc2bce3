#!/usr/bin/env bash
# usage: cublas-example.sh FERRY_CC SOURCE CUDA_INCLUDE_FOLDER CUDA_LIBRARY_FOLDER
# Builds the example, and runs it in both orders of start-up. Status 77 is a skip.
set -euo pipefail
compiler=$1 source=$2 headers=$3 libraries=$4

skip() {
  echo "skipped: $1"
  exit 77
}

[[ -f $headers/cublas_v2.h && -f $libraries/libcublas.so ]] || skip "the CUDA toolkit has no cuBLAS"
gpu=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader --id=0 2>/dev/null) || gpu=
architecture=${gpu:-9.0}
"$compiler" -O3 -Wall -Werror "--offload-arch=sm_${architecture/./}" "$source" -o cublas-example \
  -isystem "$headers" "-L$libraries" -Xlinker -rpath -Xlinker "$libraries" -lcublas -lcudart
[[ $gpu ]] || skip "the example builds, but there is no GPU to run it"

export OMP_TARGET_OFFLOAD=mandatory
./cublas-example
./cublas-example cuda-first
