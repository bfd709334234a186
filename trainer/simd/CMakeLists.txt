# The integer products' kernels: a file for each set of instructions, which is compiled for that set alone.
add_library(kibble_simd STATIC)
kibble_sources(kibble_simd)
target_include_directories(kibble_simd PRIVATE ${PROJECT_SOURCE_DIR})

# Not on Windows, where MSVC lacks the GNU extensions, and GCC misaligns the vectors that it spills.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64)$" AND NOT WIN32 AND NOT CMAKE_OSX_ARCHITECTURES MATCHES arm)
  target_sources(kibble_simd PRIVATE x86.cpp avx2.cpp avx512.cpp)
  target_compile_options(kibble_simd PRIVATE -fopenmp-simd -ffp-contract=off)
  set_source_files_properties(avx2.cpp PROPERTIES COMPILE_OPTIONS -mavx2)
  set_source_files_properties(avx512.cpp PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx512vnni")
else()
  target_sources(kibble_simd PRIVATE none.cpp)
endif()
