# The library tucana_<name>, from the sources in a folder of src/ with that name, linked with the remaining arguments. It may
# become part of a shared library.
function(tucana_layer folder)
  get_filename_component(name ${folder} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.[ch]pp)
  # A folder within it may be an earlier layer of its own.
  get_property(taken GLOBAL PROPERTY tucana_layer_sources)
  list(REMOVE_ITEM sources "" ${taken})
  set_property(GLOBAL APPEND PROPERTY tucana_layer_sources ${sources})
  add_library(tucana_${name} STATIC ${sources})
  set_target_properties(tucana_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(tucana_${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(tucana_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/kernels)
  target_link_libraries(tucana_${name} PUBLIC ${ARGN})
endfunction()

# Compiles the text of every file in kernels/ into the target.
function(tucana_embed_kernels target)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl ${PROJECT_SOURCE_DIR}/kernels/*.h)
  set(generated ${PROJECT_BINARY_DIR}/embedded_kernels.cpp)
  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${kernels}" -DROOT=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=${generated} -P
            ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
    COMMENT "Embedding the kernel sources"
    VERBATIM)
  target_sources(${target} PRIVATE ${generated})
endfunction()
