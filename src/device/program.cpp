#include "device/program.hpp"

#include "core/errors.hpp"
#include "core/stopwatch.hpp"
#include "device/binary_cache.hpp"

namespace tucana {
namespace {

// Without -w, PoCL prints a count of warnings straight to standard error.
constexpr const char* build_options = "-cl-std=CL1.2 -w";

}  // namespace

cl::Program from_binary(const Context& context, const Binary& binary) {
  if (binary.empty()) return {};
  cl_int status = CL_SUCCESS;
  cl::Program program(context.context, {context.device}, {binary}, nullptr, &status);
  if (status != CL_SUCCESS || program.build(context.device, build_options) != CL_SUCCESS) return {};
  return program;
}

cl::Program from_source(const Context& context, const std::string& file, const std::string& source) {
  cl_int status = CL_SUCCESS;
  cl::Program program(context.context, source, false, &status);
  check(status, "load", file);
  if (program.build(context.device, build_options) == CL_SUCCESS) return program;
  const std::string log = name_places(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device), source);
  const char* hint =
      log.find("error:") != std::string::npos
          ? ""
          : "\nPoCL fails like this when its cache directory is read-only or full: set POCL_CACHE_DIR.";
  throw Error("cannot build {} for {}. The compiler says:\n{}{}", file, context.info.name, log, hint);
}

Program::Program(Device& device, const std::string& file, const Defines& defines)
    : context(device.context()) {
  const Stopwatch stopwatch;
  const DeviceInfo& info = context.info;
  const std::string source = program_source(file, defines, context.options.kernel_dir);
  const std::string key = fingerprint(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info.platform, info.name,
                                                  info.version, info.driver, build_options, source));
  cl::Program& program = context.programs[key];
  const BinaryCache cache;
  if (program() == nullptr) program = from_binary(context, cache.load(key));
  if (program() == nullptr) {
    context.options.notify(fmt::format("compiling {} for this device; later runs will find it cached", file));
    program = from_source(context, file, source);
    const auto binaries = program.getInfo<CL_PROGRAM_BINARIES>();
    if (!binaries.empty()) cache.store(key, binaries.front());
  }
  handle = program;
  context.profiler.add_build(stopwatch.seconds());
}

}  // namespace tucana
