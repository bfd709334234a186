#!/usr/bin/env bash
# Runs the formatters, linters and type checkers on the named files, or on all files. --fix formats them first.
# Usage: scripts/lint.sh [--fix] [FILE...]      paths are relative to the project's root
source "$(dirname "$0")/common.sh"

[[ -x $linters_home/bin/clang-tidy && -d node_modules ]] || fail "run scripts/setup.sh --lint first"
configure >/dev/null # This must come before the PATH changes, or CMake would find the linters' libraries.
PATH=$PWD/node_modules/.bin:$linters_home/bin:$PATH

fix=false
if [[ ${1:-} == --fix ]]; then
  fix=true
  shift
fi
mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@")
((${#files[@]})) || fail "no file of the project matches: $*"

failed=()

# Runs the command on the files whose paths match the pattern, if there are any.
check() {
  local pattern=$1 name=$2 file chosen=()
  shift
  for file in "${files[@]}"; do
    if [[ $file =~ $pattern && -f $file ]]; then chosen+=("$file"); fi
  done
  ((${#chosen[@]})) || return 0
  step "${*:1:2} (${#chosen[@]} files)"
  "$@" "${chosen[@]}" || failed+=("$name")
}

# The build compiles each folder as one unit. This checks every unit that contains one of the files, with its headers.
clang_tidy() {
  local unit
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/compile_commands.json | sort -u | while read -r unit; do
    if [[ $unit == *.cxx ]]; then sed 's|/\./|/|' "$unit"; else echo "$unit"; fi |
      grep -cFf <(printf '/%s\n' "$@") >/dev/null || continue
    printf '%s\0' "$unit"
  done | xargs -0 -r -n 1 -P "$cores" clang-tidy --quiet --config-file=.clang-tidy -p build --extra-arg=-Wno-unknown-warning-option
}

# This ignores its arguments, because tsconfig.json lists the files to check.
typescript() { tsc; }

# mypy gets one file at a time, because it refuses two scripts with the same name in different folders.
python_types() {
  local file status=0
  for file; do mypy --no-error-summary "$file" || status=1; done
  return $status
}

# A whole build for Windows is slow (see cross_test.sh), so this compiles only the files that have code for it.
windows_branches() {
  local headers=build/windows-headers
  mkdir -p $headers
  ln -sfn /usr/include/fmt $headers/fmt
  { grep -l _WIN32 "$@" || true; } |
    xargs -r -n 1 -P "$cores" x86_64-w64-mingw32-g++-posix -std=c++20 -fsyntax-only -Wall -Werror -I . -I src -isystem $headers
}

cpp='\.(h|cpp|cuh?)$'
if $fix; then
  check "$cpp" clang-format -i
  check '\.js$' prettier --write --log-level=warn
  check '\.py$' ruff format --quiet
fi
check "$cpp" clang-format --dry-run --Werror
check '\.js$' prettier --check --log-level=warn
check '\.js$' eslint --max-warnings=0
check '^(apps|turbowarp|templates)/.*\.[jt]s$' typescript
check '\.py$' ruff format --check --quiet
check '\.py$' ruff check --quiet
check '^(fixtures|scripts|models|docs)/.*\.py$' python_types
check '\.sh$|^\.ci/run$' shellcheck --external-sources --source-path=SCRIPTDIR
check '^\.github/workflows/' actionlint
check '^(apps|src|codegen)/.*\.cpp$' windows_branches
check '\.cpp$' clang_tidy

if ((${#failed[@]})); then
  echo "Failed: ${failed[*]}" >&2
  exit 1
fi
