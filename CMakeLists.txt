cmake_minimum_required(VERSION 3.22)
project(kibble VERSION 1.0.0 LANGUAGES C CXX)

option(KIBBLE_TESTS "Build the tests" ON)
option(KIBBLE_UNITY "Compile each folder as one unit, which reads the libraries' headers once" ON)
option(KIBBLE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN) # These keep most of the macros of windows.h out.
endif()
if(MINGW)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>) # Some units have too many sections otherwise.
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Targets)
include(Embed)
include(Cuda)
include(Sanitizers)

add_subdirectory(src)
add_subdirectory(trainer)
add_subdirectory(codegen)
add_subdirectory(apps/studio)
if(EMSCRIPTEN)
  return() # The rest needs a desktop.
endif()
add_subdirectory(apps/cli)
add_subdirectory(examples/village)
if(KIBBLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(Package)
