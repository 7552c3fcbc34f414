#include "device/drivers.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "core/text.hpp"
#include "device/opencl.hpp"

namespace tucana {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The folder of `.icd` files. A loader that was installed under a prefix, as by conda, has it there.
fs::path default_vendors() {
  if (fs::path path = variable("OPENCL_VENDOR_PATH"); !path.empty()) return path;
  if (Dl_info loader{}; dladdr(reinterpret_cast<void*>(&clGetPlatformIDs), &loader) != 0) {
    fs::path beside = fs::path(loader.dli_fname).parent_path().parent_path() / "etc/OpenCL/vendors";
    if (std::error_code ignored; fs::is_directory(beside, ignored)) return beside;
  }
  return "/etc/OpenCL/vendors";
}

/// The drivers' libraries, each with the file or variable that names it.
std::map<std::string, std::string> registered_drivers() {
  std::map<std::string, std::string> drivers;
  const auto add_file = [&](const fs::path& icd) {
    std::ifstream file(icd);
    if (std::string library; std::getline(file, library))
      drivers[std::string(trimmed(library))] = icd.string();
  };
  const fs::path chosen = variable("OCL_ICD_VENDORS");
  if (chosen.extension() == ".icd") add_file(chosen.has_parent_path() ? chosen : default_vendors() / chosen);
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(chosen.empty() ? default_vendors() : chosen, no_folder)) {
    if (entry.path().extension() == ".icd") add_file(entry.path());
  }
  const std::string listed = variable("OCL_ICD_FILENAMES");
  for (const std::string_view library : split(listed, ':'))
    drivers[std::string(library)] = "OCL_ICD_FILENAMES";
  drivers.erase("");
  return drivers;
}

/// A driver maps hundreds of megabytes, so it is the first to meet a job's limit on memory.
std::string memory_hint() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return "";
  return fmt::format(". This process may use only {} MiB of memory (ulimit -v), which may be too little",
                     limit.rlim_cur >> 20);
}

}  // namespace

std::vector<std::string> driver_faults() {
  std::vector<std::string> faults;
  for (const auto& [library, source] : registered_drivers()) {
    // A driver that loads is left loaded, since few can be unloaded safely.
    if (dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) continue;
    const std::string cause = dlerror();
    const bool is_absent = cause.find("No such file") != std::string::npos;
    faults.push_back(fmt::format("the OpenCL driver that {} names cannot be loaded: {}{}", source, cause,
                                 is_absent ? "" : memory_hint()));
  }
  return faults;
}

bool has_linker() {
  const std::string path = variable("PATH");
  return std::ranges::any_of(split(path, ':'), [](std::string_view folder) {
    std::error_code ignored;
    return fs::exists(fs::path(folder) / "ld", ignored);
  });
}

void ask_for_most_queues() { setenv("CUDA_DEVICE_MAX_CONNECTIONS", std::to_string(most_queues).c_str(), 0); }

}  // namespace tucana
