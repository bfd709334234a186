# Installing, and the packages that `cpack` makes. Presets, models, artwork and the runner are in the program.
include(GNUInstallDirs)

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY models TYPE DOC PATTERN *.safetensors EXCLUDE PATTERN __pycache__ EXCLUDE)

if(CMAKE_CROSSCOMPILING)
  # The libraries of cmake/libraries are linked into the program, so only their licences are added.
  install(TARGETS kibble)
  install(DIRECTORY ${CMAKE_FIND_ROOT_PATH}/licences TYPE DOC)
elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # An archive has no package manager behind it, so it carries every library that a system need not have.
  install(TARGETS kibble RUNTIME_DEPENDENCY_SET libraries)
  set_target_properties(kibble PROPERTIES INSTALL_RPATH $ORIGIN/../lib/kibble)
  target_link_options(kibble PRIVATE LINKER:--disable-new-dtags) # so that the libraries find each other too
  install(
    RUNTIME_DEPENDENCY_SET libraries
    DESTINATION lib/kibble
    COMPONENT libraries EXCLUDE_FROM_ALL
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc..)[.]so")
else()
  install(TARGETS kibble) # macOS's libraries name each other by whole paths, which the release workflow rewrites.
endif()

set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
elseif(EXISTS /etc/debian_version AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_CONTACT "The kibble authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Trains tiny language models and compiles them to Scratch blocks")
set(CPACK_PACKAGE_DESCRIPTION "The project runs in TurboWarp and in Scratch, with the native program's tokens.")
set(CPACK_PACKAGE_FILE_NAME kibble-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nodejs (>= 20), npm, chromium")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageArchives.cmake)
include(CPack)
