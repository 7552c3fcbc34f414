find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(nanoflann REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Newer versions declare fmt::format in <fmt/core.h> only on request. <fmt/format.h> is slow to compile.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()

if(NOT TUCANA_GRAPE_ONLY)
  find_package(CLI11 REQUIRED)
  find_package(HDF5 REQUIRED COMPONENTS C)
  find_package(nlohmann_json REQUIRED)
  find_package(tomlplusplus REQUIRED)
endif()
