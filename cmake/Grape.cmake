# The GRAPE libraries: fronts on one engine, under the names that other codes link to.
file(GLOB grape_sources CONFIGURE_DEPENDS src/grape/*.[ch]pp)
add_library(tucana_grape STATIC ${grape_sources})
target_include_directories(tucana_grape PUBLIC include)
target_link_libraries(tucana_grape PUBLIC tucana_gravity Threads::Threads)
set_target_properties(tucana_grape PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(front grape5 grape6 sixth_order device_count)
  add_library(front_${front} OBJECT src/grape/fronts/${front}.cpp)
  target_link_libraries(front_${front} PRIVATE tucana_grape)
  set_target_properties(front_${front} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()

# The shared library lib<name>, which offers the fronts named by the remaining arguments.
function(tucana_grape_library name)
  list(TRANSFORM ARGN PREPEND front_)
  tucana_shared_library(${name} src/grape/exports.map ${ARGN} tucana_grape)
endfunction()

tucana_grape_library(sapporo grape6 grape5 sixth_order device_count)
tucana_grape_library(sapporoG6 grape6)
tucana_grape_library(sapporoG5 grape5)
tucana_grape_library(sapporo6th sixth_order)
tucana_grape_library(g6 grape6)

add_executable(grape_calls bench/grape_calls.c)
target_link_libraries(grape_calls PRIVATE sapporo)
