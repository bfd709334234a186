# What a build for Windows with MinGW needs.
add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN) # These keep most of the macros of windows.h out.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

# Some units have more sections than an ordinary object file can hold.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
# GCC does not align the AVX registers that it spills to the stack.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-muse-unaligned-vector-move>)
# GCC relies on the registers that its own copy of an inline function leaves alone, but the linker may keep a copy
# that was compiled with other options.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-ipa-ra>)

# In Debian 12's GCC, std::filesystem::path reads a string as Latin-1 but writes one as UTF-8, so no file with a
# name in Korean can be opened. This builds with a copy of the header in which it reads UTF-8 too.
find_file(PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(READ ${PATH_HEADER} header)
string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>" header
               "${header}")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/patched/bits/fs_path.h CONTENT "${header}")
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/patched)
