# Compiles kibble's libraries from pinned sources for a cross build, and installs them with their licences.
# They are the versions in Debian 12, apart from Highway and utfcpp.
#
#   cmake -S cmake/libraries -B WORK --toolchain FILE --install-prefix PREFIX -DPOOL=URL
#
# POOL is the address of a Debian archive's pool/main. The compiler's flags come from CFLAGS and CXXFLAGS,
# which must also be set during the build.
cmake_minimum_required(VERSION 3.24)
project(kibble_libraries C CXX)
include(ExternalProject)

set(prefix ${CMAKE_INSTALL_PREFIX})

# library(name archive sha256 licence options...) passes the options on to ExternalProject_Add.
function(library name archive sha256 licence)
  ExternalProject_Add(${name} URL ${POOL}/${archive} URL_HASH SHA256=${sha256} DOWNLOAD_NO_PROGRESS ON ${ARGN}
    CMAKE_ARGS --toolchain ${CMAKE_TOOLCHAIN_FILE} --install-prefix ${prefix} -DCMAKE_FIND_ROOT_PATH=${prefix}
               -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
               -DCMAKE_POLICY_VERSION_MINIMUM=3.5
    LOG_CONFIGURE ON LOG_BUILD ON LOG_INSTALL ON LOG_MERGED_STDOUTERR ON LOG_OUTPUT_ON_FAILURE ON)
  ExternalProject_Add_Step(${name} licence DEPENDEES install
    COMMAND ${CMAKE_COMMAND} -E copy <SOURCE_DIR>/${licence} ${prefix}/licences/${name})
endfunction()

separate_arguments(c_flags UNIX_COMMAND "${CMAKE_C_FLAGS} -O2")

library(Eigen e/eigen3/eigen3_3.4.0.orig.tar.bz2
        b4c198460eba6f28d34894e3a5710998818515104d6e74e5cc331ce31e46e626 COPYING.MPL2
        CMAKE_ARGS -DEIGEN_BUILD_DOC=OFF -DCMAKE_Fortran_COMPILER=NOTFOUND)
library(Expat e/expat/expat_2.5.0.orig.tar.gz
        ab00ee05c7067fd10a35c5d2a4922ebba746ddd50ff83b79c828da17bbdf1757 expat/COPYING SOURCE_SUBDIR expat
        CMAKE_ARGS -DEXPAT_SHARED_LIBS=OFF -DEXPAT_BUILD_TOOLS=OFF -DEXPAT_BUILD_EXAMPLES=OFF
                   -DEXPAT_BUILD_TESTS=OFF -DEXPAT_BUILD_DOCS=OFF)
library(fmt f/fmtlib/fmtlib_9.1.0+ds1.orig.tar.gz
        84ce1c2d0be3a9863935137969dcec6970125caac032f82474640bfc81463583 LICENSE.rst
        CMAKE_ARGS -DFMT_DOC=OFF -DFMT_TEST=OFF)
library(Highway h/highway/highway_1.2.0.orig.tar.gz
        7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343 LICENSE-BSD3
        CMAKE_ARGS -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF)
# libmd's configure script does not know WebAssembly, and kibble needs only its MD5.
library(libmd libm/libmd/libmd_1.0.4.orig.tar.xz
        f51c921042e34beddeded4b75557656559cf5b1f2448033b4c1eec11c07e530f COPYING
        CONFIGURE_COMMAND ${CMAKE_COMMAND} -E touch config.h
        BUILD_COMMAND ${CMAKE_C_COMPILER} ${c_flags} -DHAVE_UNISTD_H -I. -I<SOURCE_DIR>/include
                      -c <SOURCE_DIR>/src/md5.c <SOURCE_DIR>/src/md5hl.c
              COMMAND ${CMAKE_AR} rcs libmd.a md5.o md5hl.o
        INSTALL_COMMAND ${CMAKE_COMMAND} -E copy libmd.a ${prefix}/lib/libmd.a
                COMMAND ${CMAKE_COMMAND} -E copy <SOURCE_DIR>/include/md5.h ${prefix}/include/md5.h)
library(zlib z/zlib/zlib_1.2.13.dfsg.orig.tar.bz2
        71feb7947e3c00ef125f83b79a4e529bde31171e5babe48b391f06758d1ab0a1 LICENSE
        CONFIGURE_COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} AR=${CMAKE_AR} RANLIB=${CMAKE_RANLIB}
                          "CFLAGS=${CMAKE_C_FLAGS} -O2" <SOURCE_DIR>/configure --prefix=${prefix} --static
        BUILD_COMMAND make libz.a)
library(libzip libz/libzip/libzip_1.7.3.orig.tar.xz
        a60473ffdb7b4260c08bfa19c2ccea0438edac11193c3afbbb1f17fbcf6c6132 LICENSE DEPENDS zlib
        CMAKE_ARGS -DBUILD_TOOLS=OFF -DBUILD_REGRESS=OFF -DBUILD_EXAMPLES=OFF -DBUILD_DOC=OFF
                   -DENABLE_BZIP2=OFF -DENABLE_LZMA=OFF)
library(nlohmann-json n/nlohmann-json3/nlohmann-json3_3.11.2.orig.tar.gz
        d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 LICENSE.MIT
        CMAKE_ARGS -DJSON_BuildTests=OFF)
library(PCRE2 p/pcre2/pcre2_10.42.orig.tar.gz
        c33b418e3b936ee3153de2c61cc638e7e4fe3156022a5c77d0711bcbb9d64f1f LICENCE
        CMAKE_ARGS -DPCRE2_BUILD_PCRE2GREP=OFF -DPCRE2_BUILD_TESTS=OFF)
library(simdjson s/simdjson/simdjson_3.0.1.orig.tar.gz
        156b1bc5eb0561b2bd166b46d191fd3d95a3e709cc63761477d3b7aec2b6e9ed LICENSE
        CMAKE_ARGS -DSIMDJSON_ENABLE_THREADS=OFF)
library(utf8proc u/utf8proc/utf8proc_2.8.0.orig.tar.gz
        a0a60a79fe6f6d54e7d411facbfcc867a6e198608f2cd992490e46f04b1bcecc LICENSE.md)
library(utfcpp u/utfcpp/utfcpp_4.0.5.orig.tar.gz
        ffc668a310e77607d393f3c18b32715f223da1eac4c4d6e0579a11df8e6b59cf LICENSE)
library(yaml-cpp y/yaml-cpp/yaml-cpp_0.7.0+dfsg.orig.tar.xz
        dc63708605404e0b963e0ca3a9619d1c8270eda2839603e6fa0384e5e51e5312 LICENSE
        CMAKE_ARGS -DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_TOOLS=OFF -DYAML_CPP_BUILD_CONTRIB=OFF)

# The studio has neither a command line nor C++ tests.
if(NOT EMSCRIPTEN)
  library(CLI11 c/cli11/cli11_2.1.2+ds.orig.tar.xz
          8143d20b688e98ccce8e24562d3b68e5f47c12e896c42c7ca8553dbde5bed55d LICENSE
          CMAKE_ARGS -DCLI11_BUILD_DOCS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_TESTS=OFF)
  library(GoogleTest g/googletest/googletest_1.12.1.orig.tar.gz
          81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2 LICENSE
          CMAKE_ARGS -DBUILD_GMOCK=OFF)
endif()
