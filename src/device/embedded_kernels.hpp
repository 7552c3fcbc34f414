#pragma once

#include <map>
#include <string>

namespace tucana {

/// File name to text.
using KernelFiles = std::map<std::string, std::string>;

/// The files of kernels/, as they were at build time.
const KernelFiles& embedded_kernels();

}  // namespace tucana
