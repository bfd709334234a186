# shellcheck shell=bash disable=SC2034
# Settings and functions that the other scripts share. Sourcing this file changes to the project's root folder.
set -euo pipefail
# -P resolves symbolic links, because CMake would treat a second path to the root as a different project.
cd -P "$(dirname "${BASH_SOURCE[0]}")/.."

# Where setup.sh installs tools for the current user. apps/cli/player/player.cpp also looks in node_home.
node_home=$HOME/.cache/kibble/node
linter_versions=(clang-tools=22.1.0 clang-22=22.1.0 llvm-openmp ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 actionlint=1.7.12)
linters_home=$HOME/.cache/kibble/linters-$(cksum <<<"${linter_versions[*]}" | cut -d' ' -f1)
clang_version=19
cuda_home=$HOME/.cache/kibble/cuda-13.0
highway_home=$HOME/.cache/kibble/highway # src/math/CMakeLists.txt looks there too
debian_pool=http://deb.debian.org/debian/pool/main # the sources of libraries that have to be compiled
PATH=$node_home/bin:$PATH

cores=$(getconf _NPROCESSORS_ONLN)

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

# With -q, micromamba prints nothing when it fails, so this prints a message of its own.
conda_install() {
  local folder=$1
  shift
  micromamba create -q -y -p "$folder" -c conda-forge "$@" ||
    fail "cannot install $1 from conda-forge; to see why, run: micromamba create -p $folder -c conda-forge $*"
}

install_npm_packages() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --ignore-scripts --no-audit --no-fund
}

# Compiles the libraries of a cross build into a folder, unless they are there. The other arguments are the start of
# the cmake command, which chooses the toolchain.
compile_libraries() {
  local folder=$1
  shift
  [[ ! -f $folder/installed ]] || return 0
  step "Compiling the libraries, in $folder"
  "$@" -S cmake/libraries -B "$folder/work" -G Ninja --log-level=WARNING --install-prefix "$folder" -DPOOL="$debian_pool"
  cmake --build "$folder/work" --parallel "$cores" -- -k 0
  rm -r "$folder/work"
  touch "$folder/installed"
}

configure() {
  local options=()
  if [[ ! -f build/CMakeCache.txt ]] && have ninja; then options+=(-G Ninja); fi
  if [[ -x $cuda_home/bin/nvcc ]]; then
    options+=(-DCMAKE_CUDA_COMPILER="$cuda_home/bin/nvcc" -DCUDAToolkit_ROOT="$(echo "$cuda_home"/targets/*)")
  fi
  if [[ -n ${CI:-} ]]; then options+=(-DKIBBLE_WERROR=ON -DCMAKE_CUDA_ARCHITECTURES=90); fi
  if [[ -n ${KIBBLE_CUDA:-} ]]; then options+=(-DKIBBLE_CUDA="$KIBBLE_CUDA"); fi
  cmake -B build --log-level=WARNING "${options[@]}"
}

# Builds the named target, or everything.
build() {
  configure
  cmake --build build --parallel "$cores" --target "${1:-all}"
}

# Builds the named targets with the sanitizers, in build-sanitize/. Set CXX to use another version of Clang.
build_sanitized() {
  local compiler=${CXX:-clang++-$clang_version}
  have "$compiler" || fail "there is no $compiler: run scripts/setup.sh --clang, or set CXX to Clang 16 or later"
  CXX=$compiler cmake -B build-sanitize -G Ninja --log-level=WARNING -DKIBBLE_SANITIZE=ON -DKIBBLE_CUDA=OFF
  cmake --build build-sanitize --parallel "$cores" --target "$@"
}

# Runs the C++ tests of a build other than the usual one. Two groups are left out. The tests in real VMs run the same
# C++ code as those that use the block interpreter, and the fibers of the CUDA emulator confuse ASan.
# The second argument, if there is one, is a GoogleTest pattern of more tests to leave out.
run_cpp_tests_without_vms() {
  GTEST_FILTER="-*InTurboWarp:*InScratch:*InRealVm*:Goboscript.Builds*${2:+:$2}" \
    ctest --test-dir "$1" --parallel "$cores" --output-on-failure --no-tests=error --exclude-regex cuda
}
