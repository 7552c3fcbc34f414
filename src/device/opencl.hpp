#pragma once

// The Khronos C++ bindings, held to OpenCL 1.2. Every call's status goes through check().
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string_view>

namespace tucana {

/// Throws an Error like "cannot <action> <subject>: <cause>" unless the status is success.
void check(cl_int status, std::string_view action, std::string_view subject);

}  // namespace tucana
