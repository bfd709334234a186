#!/usr/bin/env bash
# Builds kibble for another system, in build-SYSTEM/, and tests it there: under Wine for Windows, and under QEMU for
# Linux on ARM. It first installs what is missing.
# Usage: scripts/cross_test.sh windows|arm64
source "$(dirname "$0")/common.sh"
[[ $* =~ ^(windows|arm64)$ ]] || fail "usage: scripts/cross_test.sh windows|arm64"

system=$1
folder=build-$system
toolchain=$PWD/cmake/toolchains/$system.cmake
libraries_home=$HOME/.cache/kibble/$system-libraries-$(cat "$toolchain" cmake/libraries/CMakeLists.txt | cksum | cut -d' ' -f1)

scripts/setup.sh "--$system"
compile_libraries "$libraries_home" cmake --toolchain "$toolchain"

step "Building for $system"
cmake -B "$folder" -G Ninja --log-level=WARNING --toolchain "$toolchain" -DCMAKE_FIND_ROOT_PATH="$libraries_home" \
  -DKIBBLE_CUDA=OFF -DKIBBLE_WERROR="${CI:+ON}"
cmake --build "$folder" --parallel "$cores" -- -k 0
build kibble

export WINEPREFIX=$HOME/.cache/kibble/wine WINEDEBUG=-all LC_ALL=C.UTF-8
# The Cortex-A72, as in a Raspberry Pi 4, has NEON and none of the later extensions.
export QEMU_CPU=cortex-a72 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
case $system in
windows) export KIBBLE_CROSS_BUILD=$PWD/$folder/kibble.exe KIBBLE_EMULATOR=wine ;;
arm64)
  export KIBBLE_CROSS_BUILD=$PWD/$folder/kibble KIBBLE_EMULATOR=qemu-aarch64
  # Under QEMU a program can neither start itself again, nor learn that another one failed to start.
  left_out='*DeathTest.*:Process.*'
  ;;
esac

status=0

step "C++ tests"
run_cpp_tests_without_vms "$folder" "${left_out:-}" || status=1

step "From a text to a project, and the same results as on this system"
node --test --test-reporter=spec tests/cross/*.js || status=1

exit $status
