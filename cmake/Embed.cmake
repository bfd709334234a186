# Compiles the files that match the patterns into `target`, where support/resources.h finds them by their
# paths from the project's root. This file is also the script that writes the table.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(kibble_embed target)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
    list(FILTER names EXCLUDE REGEX node_modules)
    list(TRANSFORM names PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE files)
    set(table ${CMAKE_CURRENT_BINARY_DIR}/resource_table.cpp)
    add_custom_command(
      OUTPUT ${table}
      COMMAND ${CMAKE_COMMAND} "-DNAMES=${names}" -DTABLE=${table} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMENT "Embedding resources"
      VERBATIM)
    target_sources(${target} PRIVATE ${table})
  endfunction()
  return()
endif()

set(index 0)
foreach(name IN LISTS NAMES)
  file(READ ${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}") # compilers read a string far faster than numbers
  string(APPEND arrays "static const char file${index}[] = \"${bytes}\";\n")
  string(APPEND rows "  {\"${name}\", {file${index}, sizeof file${index} - 1}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${TABLE} "#include \"support/resources.h\"\n${arrays}"
  "const std::vector<kibble::Resource>& kibble::all_resources() {\n"
  "static const std::vector<Resource> table{\n${rows}};\nreturn table;\n}\n")
