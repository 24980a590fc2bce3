#!/usr/bin/env bash
# usage: scripts/conda.sh FOLDER
# Makes a conda environment in FOLDER that has Ferry, with conda-forge's Clang and CUDA. Needs no
# root. The package that it builds stays in FOLDER/channel, for others to install.
set -euo pipefail

fail() {
  echo "conda: $*" >&2
  exit 1
}

[[ $# == 1 && $1 != -* ]] || fail "usage: scripts/conda.sh FOLDER"
[[ ! -e $1 ]] || fail "'$1' exists; name a new folder"
folder=$(realpath -m -- "$1")
manager=$(command -v micromamba || command -v mamba || command -v conda) ||
  fail "put micromamba, mamba or conda in PATH; micromamba is one file, and needs no root"
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$manager" create -q -y -p "$work/tools" --override-channels -c conda-forge rattler-build
"$work/tools/bin/rattler-build" build --recipe "$root/conda/recipe.yaml" -c conda-forge \
  --output-dir "$work/channel"
"$manager" create -q -y -p "$folder" --override-channels -c "file://$work/channel" -c conda-forge ferry
mkdir "$folder/channel"
cp -r "$work"/channel/{linux-64,noarch} "$folder/channel"
echo "conda: Ferry is installed; use it after: export PATH=$(printf %q "$folder")/bin:\$PATH"
