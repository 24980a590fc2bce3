#!/usr/bin/env bash
# usage: scripts/lint.sh [-p BUILD_FOLDER] [FILE...]
# Checks the named files, or every file of the repository. Runs all linters even if one fails.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

build=$root/build
if [[ ${1:-} == -p ]]; then
  build=$(realpath -m "${2:?-p needs a build folder}")
  shift 2
fi

if (($#)); then
  listing=$(realpath -e --relative-to="$root" -- "$@")
else
  listing=$(git -C "$root" -c core.quotePath=false ls-files --cached --others --exclude-standard)
fi
mapfile -t files <<<"$listing"
cd "$root"

native=() shell=() python=() typed=()
for file in "${files[@]}"; do
  [[ -f $file ]] || continue
  case $file:$(head -c 32 "$file" | tr -d '\0' | sed -n 1p) in
  *.c:* | *.cpp:* | *.cu:* | *.h:* | *.inc:*) native+=("$file") ;;
  *.sh:* | *:'#!'*sh) shell+=("$file") ;;
  test/*.py:* | test/*:'#!'*python3) python+=("$file") ;;
  *.py:* | *:'#!'*python3) python+=("$file") typed+=("$file") ;;
  esac
done

failed=()
# usage: check ARRAY_OF_FILES COMMAND...
check() {
  local -n checked=$1
  shift
  ((${#checked[@]})) || return 0
  echo "lint: $1 on ${#checked[@]} files"
  "$@" "${checked[@]}" || failed+=("$1")
}

scripts/setup.sh
[[ -f $build/compile_commands.json ]] || CMAKE_GENERATOR=Ninja cmake -S . -B "$build"

check native clang-format-22 --dry-run --Werror
check shell shellcheck
check python flake8
check typed mypy --strict --scripts-are-modules
check native scripts/tidy.py "$build"

if ((${#failed[@]})); then
  echo "lint: failed: ${failed[*]}" >&2
  exit 1
fi
