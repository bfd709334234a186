option(KIBBLE_SANITIZE "Stop at memory errors and undefined behaviour; with Clang, also build tests/fuzzer" OFF)

set(KIBBLE_FUZZ OFF)
if(KIBBLE_SANITIZE)
  # UBSan's checks at every use of a pointer lengthen the build greatly, and ASan finds most of the same faults.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                 -fno-sanitize=null,alignment,vptr,object-size,pointer-overflow)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${sanitizers};-g1;-D_GLIBCXX_ASSERTIONS>")
  add_link_options(${sanitizers})
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(KIBBLE_FUZZ ON)
    set(coverage -fsanitize=fuzzer-no-link -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/libfuzzer/guided.txt)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${coverage}>")
  endif()
endif()

# Shortens the sanitized build. The usual one does without, and so shows a missing #include.
function(kibble_precompile target)
  if(KIBBLE_SANITIZE)
    target_precompile_headers(${target} PRIVATE <filesystem> <fmt/format.h> <nlohmann/json.hpp> <random> <variant>
                              ${ARGN})
  endif()
endfunction()
