cmake_minimum_required(VERSION 3.22)
project(tucana VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "A direct N-body simulator for star clusters and few-body systems")

option(TUCANA_TESTS "Build the test suite" ON)
option(TUCANA_WERROR "Treat compiler warnings as errors" OFF)
option(TUCANA_FUZZ "Build everything with sanitizers, and the fuzzers of tests/fuzz; needs Clang" OFF)
option(TUCANA_PYTHON "Build the Python module; needs nanobind in the Python that CMake finds" OFF)
option(TUCANA_GRAPE_ONLY "Build only the GRAPE libraries, which need fewer packages" OFF)
set(TUCANA_MPI_PACKAGE ompi-c CACHE STRING "The pkg-config name of the MPI library: ompi-c, mpich, ...")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# What is installed finds libraries outside the system's folders, such as conda's, with no help.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Fused multiply-adds would make results depend on the host compiler.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    $<$<BOOL:${TUCANA_WERROR}>:-Werror>)
# At -O3, GCC 12 sees an overlap that is not there in "text" + std::string.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

if(TUCANA_FUZZ)
  add_compile_options(-O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Libraries.cmake)
include(cmake/Modules.cmake)

# Each layer is a folder of src/, and may use only the layers that it names.
tucana_layer(core nanoflann::nanoflann fmt::fmt FastFloat::fast_float Threads::Threads ${CMAKE_DL_LIBS})
tucana_layer(device tucana_core OpenCL::OpenCL PkgConfig::xxhash)
tucana_layer(parallel tucana_core Threads::Threads)
tucana_layer(gravity tucana_device tucana_parallel)
target_compile_definitions(tucana_core PUBLIC TUCANA_VERSION="${PROJECT_VERSION}")
tucana_embed_kernels(tucana_device)

include(cmake/Grape.cmake)
if(TUCANA_GRAPE_ONLY)
  include(cmake/Install.cmake)
  return()
endif()

tucana_layer(physics/stellar tucana_core)
tucana_layer(subsystems tucana_core)
# These work on short vectors, whose roots are one instruction only without errno. No such vector leaves its file.
set_property(SOURCE src/subsystems/regularised.cpp src/subsystems/relativity.cpp
  PROPERTY COMPILE_OPTIONS -fno-math-errno -Wno-psabi)
# Without errno, a root that several formulas share is taken once.
set_property(SOURCE src/subsystems/triple.cpp PROPERTY COMPILE_OPTIONS -fno-math-errno)
tucana_layer(engine tucana_gravity tucana_subsystems)
tucana_layer(io tucana_core hdf5::hdf5 Iconv::Iconv PkgConfig::cfitsio PkgConfig::yaml ZLIB::ZLIB Threads::Threads)
tucana_layer(models tucana_stellar)
tucana_layer(analysis tucana_core)
tucana_layer(pictures/plot tucana_analysis tucana_stellar)
tucana_layer(physics tucana_analysis tucana_stellar)
tucana_layer(simulation tucana_engine tucana_physics)
tucana_layer(output tucana_simulation tucana_io tucana_models tomlplusplus::tomlplusplus PkgConfig::xxhash)
tucana_layer(session tucana_output)
tucana_layer(ensemble tucana_output)
tucana_layer(bench tucana_output)
tucana_layer(pictures/view tucana_plot tucana_output)

file(GLOB app_sources CONFIGURE_DEPENDS app/*.cpp)
add_executable(tucana ${app_sources})
target_link_libraries(tucana PRIVATE tucana_plot tucana_bench tucana_ensemble tucana_view tucana_output CLI11::CLI11 nlohmann_json::nlohmann_json)

tucana_module(chart SOURCES pictures/chart PACKAGES plplot DEBIAN libplplot-dev plplot-driver-cairo)
tucana_module(mpi SOURCES mpi PACKAGES ${TUCANA_MPI_PACKAGE} DEBIAN libopenmpi-dev)
tucana_module(paint SOURCES pictures/paint PACKAGES cairo egl libpng opengl
              DEBIAN libcairo2-dev libegl-dev libgl-dev libopengl-dev libpng-dev)
tucana_module(window SOURCES pictures/window PACKAGES glfw3 DEBIAN libglfw3-dev)

tucana_shared_library(tucana_library src/library/exports.map tucana_session)
target_sources(tucana_library PRIVATE src/library/conversions.cpp src/library/simulation.cpp src/library/simulator.cpp)
target_compile_features(tucana_library INTERFACE cxx_std_17)
set_target_properties(tucana_library PROPERTIES OUTPUT_NAME tucana EXPORT_NAME tucana)

add_executable(simulation_calls bench/simulation_calls.cpp)
target_link_libraries(simulation_calls PRIVATE tucana_library)

if(TUCANA_PYTHON)
  include(cmake/Python.cmake)
endif()

include(cmake/Version.cmake)
include(cmake/Install.cmake)

if(TUCANA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Precompile.cmake)
