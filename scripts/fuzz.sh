#!/usr/bin/env bash
# Runs libFuzzer under ASan and UBSan on the named readers, or on each. Needs scripts/setup.sh --clang.
# Usage: [EACH=60] scripts/fuzz.sh [READER...]      EACH is in seconds; build-sanitize/tests/fuzzer lists them
source "$(dirname "$0")/common.sh"

folder=build-sanitize
build_sanitized fuzzer
samples=("$@")
(($#)) || mapfile -t samples < <($folder/tests/fuzzer)

status=0
for sample in "${samples[@]}"; do
  corpus=$folder/corpus/${sample//\//-}
  step "Fuzzing $sample"
  mkdir -p "$corpus"
  if KIBBLE_SAMPLE=$sample $folder/tests/fuzzer -max_total_time="${EACH:-60}" -timeout=10 -malloc_limit_mb=512 \
    -artifact_prefix="$corpus." "$corpus" 2>"$corpus.log"; then
    tail -n 1 "$corpus.log"
  else
    echo "A fault: see $corpus.log"
    status=1
  fi
done
exit $status
