# Tells `tucana --version` what was built in. It comes after the modules.
get_property(built GLOBAL PROPERTY tucana_modules_built)
get_property(left_out GLOBAL PROPERTY tucana_modules_left_out)
list(JOIN built ", " modules)
if(NOT built)
  set(modules none)
endif()
if(left_out)
  list(JOIN left_out ", " left_out)
  string(APPEND modules " (left out: ${left_out})")
endif()

set_property(
  SOURCE app/version.cpp
  PROPERTY COMPILE_DEFINITIONS
           "TUCANA_BUILT_BY=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}, ${CMAKE_BUILD_TYPE}\""
           "TUCANA_BUILT_WITH=\"OpenCL 1.2, HDF5 ${HDF5_VERSION}, fmt ${fmt_VERSION}\""
           "TUCANA_MODULES=\"${modules}\"")
