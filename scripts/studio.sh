#!/usr/bin/env bash
# Builds the studio, which is kibble as a static web site, and serves it. It first installs what is missing.
# Usage: scripts/studio.sh [--port N]      serves the site on this computer, on port 8000 by default
#        scripts/studio.sh --build DIR     leaves the site in DIR, for any static web host
caller=$PWD
source "$(dirname "$0")/common.sh"

site=build-studio/site
port=8000
case $#:${1:-} in
0:) ;;
2:--port) port=$2 ;;
2:--build) site=$(cd "$caller" && realpath -m -- "$2") port= ;;
*) fail "usage: scripts/studio.sh [--port N | --build DIR]" ;;
esac

emscripten_home=$HOME/.cache/kibble/emscripten-4.0.9
binaryen_home=$HOME/.cache/kibble/binaryen-121 # The version that comes with Emscripten is too old for it.
# Nothing uses longjmp, whose emulation would clash with the flags of Highway.
export CFLAGS="-msimd128 -fwasm-exceptions -sSUPPORT_LONGJMP=0"
export CXXFLAGS=$CFLAGS
libraries_home=$emscripten_home/libraries-$(cksum - cmake/libraries/CMakeLists.txt <<<"$CFLAGS" | cksum | cut -d' ' -f1)

install_emscripten() {
  [[ ! -x $emscripten_home/bin/emcc || ! -x $binaryen_home/bin/wasm-opt ]] || return 0
  have micromamba || fail "Emscripten comes from conda-forge: install micromamba (mamba.readthedocs.io) first"
  step "Installing Emscripten in $emscripten_home"
  conda_install "$binaryen_home" "binaryen=${binaryen_home##*-}"
  conda_install "$emscripten_home" "emscripten=${emscripten_home##*-}" 'cmake>=3.24' ninja make
}

install_emscripten
export PATH=$emscripten_home/bin:$PATH EM_BINARYEN_ROOT=$binaryen_home
compile_libraries "$libraries_home" emcmake cmake
install_npm_packages

step "Building the studio"
emcmake cmake -B build-studio -G Ninja --log-level=WARNING -DCMAKE_FIND_ROOT_PATH="$libraries_home" \
  -DKIBBLE_WERROR="${CI:+ON}"
cmake --build build-studio --parallel "$cores"
node apps/studio/site.js "$site" build-studio/apps/studio "$libraries_home/licences" ${port:+"$port"}
