find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC tucana_core GTest::gtest GTest::gmock)
target_compile_definitions(test_support PUBLIC TUCANA_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               TUCANA_BUILD_DIR="${PROJECT_BINARY_DIR}")

# The program <folder>_tests, from the sources in tests/<folder>, linked with the remaining arguments.
function(tucana_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support ${ARGN})
  # Tests spend their time compiling, not running.
  target_compile_options(${folder}_tests PRIVATE -O1)
  add_test(NAME ${folder} COMMAND ${folder}_tests)
endfunction()

tucana_tests(core)
tucana_tests(device tucana_device)
tucana_tests(gravity tucana_gravity)
tucana_tests(engine tucana_simulation tucana_models)
tucana_tests(parallel tucana_engine tucana_models)
tucana_tests(io tucana_io)
tucana_tests(models tucana_models)
tucana_tests(stellar tucana_physics)
tucana_tests(analysis tucana_analysis tucana_gravity tucana_models)
tucana_tests(simulation tucana_output)
tucana_tests(output tucana_output)
tucana_tests(app tucana_plot tucana_output nlohmann_json::nlohmann_json)
add_dependencies(app_tests tucana)
tucana_tests(ensemble tucana_ensemble tucana_plot)
add_dependencies(ensemble_tests tucana)
if(TARGET tucana_mpi_module AND TUCANA_MPI_PACKAGE MATCHES ^ompi)
  find_program(TUCANA_MPIRUN NAMES mpirun.openmpi mpirun REQUIRED)
endif()
set_property(SOURCE app/ranks_test.cpp PROPERTY COMPILE_DEFINITIONS TUCANA_MPIRUN="${TUCANA_MPIRUN}")
target_compile_definitions(ensemble_tests PRIVATE TUCANA_MPIRUN="${TUCANA_MPIRUN}")
if(TARGET tucana_paint_module AND TARGET tucana_window_module)
  tucana_tests(view tucana_view PkgConfig::paint_libraries)
  target_compile_definitions(view_tests PRIVATE TUCANA_MODULES_FROM_PROGRAM="${modules_from_program}")
  add_dependencies(view_tests tucana)
endif()

tucana_tests(grape sapporo tucana_grape)
add_dependencies(grape_tests sapporoG5 sapporoG6 sapporo6th g6)
add_test(NAME grape_gpu_layout COMMAND grape_tests --gtest_filter=Grape6.*)
set_tests_properties(grape_gpu_layout PROPERTIES ENVIRONMENT TUCANA_PORTABLE_KERNELS=1)

tucana_tests(library tucana_library)
if(TUCANA_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${tucana_python_path})
endif()
add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/check ${PROJECT_BINARY_DIR})
if(TARGET tucana_chart_module AND TARGET tucana_paint_module)
  add_test(NAME manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual/check ${PROJECT_BINARY_DIR})
  set_tests_properties(manual PROPERTIES COST 1)  # it is long, so it starts first
endif()

# The example is built from the installation above; this is for the compiler's warnings and the linter.
add_library(library_example OBJECT ${PROJECT_SOURCE_DIR}/examples/library/advance_cluster.cpp)
target_link_libraries(library_example PRIVATE tucana_library)

add_subdirectory(fuzz)

# Most of the time goes into PoCL's compiler, which uses one core. So the suites share a cache of kernels and run side
# by side, each with one thread. Those that test threads, ranks or a window have the whole machine, one after another.
get_directory_property(suites TESTS)
set_property(TEST ${suites} APPEND PROPERTY ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
foreach(suite IN LISTS suites)
  if(suite MATCHES "^(app|device|engine|grape|grape_gpu_layout|gravity|parallel|view)$")
    set_tests_properties(${suite} PROPERTIES RUN_SERIAL ON)
  else()
    set_property(TEST ${suite} APPEND PROPERTY ENVIRONMENT POCL_MAX_PTHREAD_COUNT=1 POCL_CPU_MAX_CU_COUNT=1)
  endif()
  # PoCL would compile each kernel a second time, for its size of group. Some suites leave that as users have it.
  if(NOT suite MATCHES "^(app|device|grape|grape_gpu_layout|gravity)$")
    set_property(TEST ${suite} APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
  endif()
endforeach()
