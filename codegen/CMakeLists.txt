find_package(libzip REQUIRED)
find_package(Libmd REQUIRED)
find_package(Utf8proc REQUIRED)
find_package(ZLIB REQUIRED)

add_library(kibble_codegen STATIC)
kibble_sources(kibble_codegen .)
kibble_optimise(kibble_codegen 1)
kibble_precompile(kibble_codegen)
kibble_embed(kibble_codegen screen_files templates/screen/*)
kibble_embed(kibble_codegen selftest_files fixtures/selftest/*.json templates/selftest/*)
target_include_directories(kibble_codegen PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(kibble_codegen PUBLIC kibble_core libzip::zip)
target_link_libraries(kibble_codegen PRIVATE Libmd::Libmd Utf8proc::Utf8proc ZLIB::ZLIB)
target_compile_definitions(kibble_codegen PRIVATE ZLIB_CONST)

# A fused multiply-add would change the last bit of a constant, and with it the bytes of a project.
target_compile_options(kibble_codegen PRIVATE -ffp-contract=off)
