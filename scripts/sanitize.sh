#!/usr/bin/env bash
# Runs the C++ tests under ASan and UBSan, then checks that this Clang build writes the same projects as the usual
# build. Run scripts/setup.sh --clang first.
source "$(dirname "$0")/common.sh"

step "Building with the sanitizers"
build_sanitized src_tests codegen_tests trainer_tests desktop_tests fuzz_tests fuzzer kibble

step "C++ tests under the sanitizers"
run_cpp_tests_without_vms build-sanitize

step "Comparing the projects of the two compilers"
build kibble
scripts/compare_compilers.sh build/kibble build-sanitize/kibble
