find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PCRE2 REQUIRED)
find_package(Threads REQUIRED)
find_package(Utf8proc REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_path(UTF8CPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED) # conda-forge's has no CMake package.

add_subdirectory(math)

add_library(kibble_core STATIC)
kibble_sources(kibble_core chooser generation graph guard model quant reference review runtime spec support tokenizer
               trace)
kibble_optimise(kibble_core 2)
kibble_precompile(kibble_core)
kibble_embed(kibble_core presets templates/presets/*)
kibble_embed(kibble_core guard_lists templates/guard/* templates/screen/words.txt)
kibble_embed(kibble_core atlas_page templates/pages/atlas/* templates/pages/dom.js templates/pages/page.*)

target_include_directories(kibble_core PUBLIC .)
target_include_directories(kibble_core SYSTEM PUBLIC ${UTF8CPP_INCLUDE_DIR})
target_link_libraries(kibble_core PUBLIC kibble_math fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(kibble_core PRIVATE Eigen3::Eigen PCRE2::8BIT Utf8proc::Utf8proc ZLIB::ZLIB)
target_link_libraries(kibble_core PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# The importers and exporters, with the quantisation of imported weights.
add_library(kibble_convert STATIC)
kibble_sources(kibble_convert compress convert)
kibble_optimise(kibble_convert 2)
kibble_precompile(kibble_convert)
target_link_libraries(kibble_convert PUBLIC kibble_core PRIVATE Eigen3::Eigen)

# Blocks round every product and every sum, so the reference and the runtime may not fuse them.
foreach(library kibble_core kibble_convert)
  target_compile_options(${library} PRIVATE -ffp-contract=off)
endforeach()
