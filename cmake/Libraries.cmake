# tucana_shared_library(<target> <version script> <targets to link>...)
#
# A library for other programs, which is installed. Its headers are in include/, and it shows only the symbols
# that the script lists. With -Bsymbolic it calls its own functions even where a program defines the same names.
function(tucana_shared_library target exports)
  set(exports ${PROJECT_SOURCE_DIR}/${exports})
  add_library(${target} SHARED)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-Bsymbolic,--no-undefined)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS ${exports})
  set_property(GLOBAL APPEND PROPERTY tucana_libraries ${target})
endfunction()
