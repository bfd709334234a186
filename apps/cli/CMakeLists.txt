find_package(CLI11 REQUIRED)

# The shipped models, and the lookup of a model by its name.
add_library(kibble_models STATIC)
kibble_sources(kibble_models models)
kibble_optimise(kibble_models 0)
kibble_embed(kibble_models model_files models/*.safetensors)
kibble_embed(kibble_models model_cards models/*.md)
target_include_directories(kibble_models PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kibble_models PUBLIC kibble_convert)

# What needs an operating system: the terminal, signals, locks, child processes and the client of the VM runner.
add_library(kibble_desktop STATIC)
kibble_sources(kibble_desktop player system)
kibble_optimise(kibble_desktop 1)
kibble_embed(kibble_desktop runner turbowarp/*)
target_link_libraries(kibble_desktop PUBLIC kibble_codegen)

add_executable(kibble)
kibble_sources(kibble . EXCEPT models player system)
kibble_optimise(kibble 0)
kibble_embed(kibble word_vectors templates/chooser/word-vectors.safetensors)
kibble_embed(kibble report_page templates/pages/report/* templates/pages/dom.js templates/pages/page.*)
target_compile_definitions(kibble PRIVATE KIBBLE_VERSION="${PROJECT_VERSION}")
target_include_directories(kibble PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(kibble PRIVATE kibble_desktop kibble_models kibble_trainer CLI11::CLI11)
set_target_properties(kibble PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The linker keeps the first copy that it meets of each template, such as std::string or the JSON parser. Link
# options come before the program's own unoptimised objects, so this makes it keep the libraries' fast copies.
target_link_options(kibble PRIVATE $<TARGET_OBJECTS:kibble_core> $<TARGET_OBJECTS:kibble_trainer>)

# Without this manifest, Windows would give arguments and take paths in a code page other than UTF-8.
if(MINGW)
  target_sources(kibble PRIVATE ${PROJECT_SOURCE_DIR}/cmake/utf8.rc)
endif()
