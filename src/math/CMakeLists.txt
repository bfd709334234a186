# The numerical kernels, which the runtime and the trainer share.
option(KIBBLE_ONEDNN "Multiply matrices of floats with oneDNN if it is installed, and not with Eigen" ON)

find_package(hwy 1.2 REQUIRED HINTS $ENV{HOME}/.cache/kibble/highway) # where scripts/setup.sh may put it

add_library(kibble_math STATIC fast_exponential.cpp integer_product.cpp sign_product.cpp transpose.cpp)
kibble_sources(kibble_math)
target_include_directories(kibble_math PUBLIC ..)
target_link_libraries(kibble_math PUBLIC fmt::fmt PRIVATE hwy::hwy)

# Without these the compiler may not vectorise a sum, a square root or a choice between two numbers.
target_compile_options(kibble_math PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd;-fno-math-errno;-fno-trapping-math>")
# Clang warns of each such loop that it leaves alone, as it must under the sanitizers.
target_compile_options(kibble_math PUBLIC $<$<COMPILE_LANG_AND_ID:CXX,Clang,AppleClang>:-Wno-pass-failed>)
# Blocks round every product and every sum, so these may not be fused into multiply-adds.
set_source_files_properties(integer_product.cpp sign_product.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# oneDNN's own CMake package asks for OpenCL's headers, which the CPU needs none of.
find_path(DNNL_INCLUDE_DIR dnnl.h)
find_library(DNNL_LIBRARY dnnl)
find_package(OpenMP QUIET COMPONENTS CXX)
if(KIBBLE_ONEDNN AND DNNL_INCLUDE_DIR AND DNNL_LIBRARY AND OpenMP_CXX_FOUND)
  target_sources(kibble_math PRIVATE blas_onednn.cpp)
  target_include_directories(kibble_math SYSTEM PRIVATE ${DNNL_INCLUDE_DIR})
  target_link_libraries(kibble_math PRIVATE ${DNNL_LIBRARY} OpenMP::OpenMP_CXX)
else()
  message(STATUS "Floats will be multiplied with Eigen, which is several times slower than oneDNN with OpenMP")
  target_sources(kibble_math PRIVATE blas_eigen.cpp)
  target_link_libraries(kibble_math PRIVATE Eigen3::Eigen)
  if(EMSCRIPTEN)
    # Eigen has no kernels for WebAssembly, but Emscripten translates those for SSE. The macro leaves out
    # the header for MMX, which Eigen includes without using it.
    set_source_files_properties(blas_eigen.cpp PROPERTIES COMPILE_OPTIONS "-msse2;-D__MMINTRIN_H")
  endif()
endif()
