#include "device/opencl.hpp"

#include "core/errors.hpp"

namespace tucana {
namespace {

std::string_view cause(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
      return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY:
      return "the driver is out of host memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources, or a kernel failed";
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is not available";
    default:
      return "the driver refused";
  }
}

}  // namespace

void check(cl_int status, std::string_view action, std::string_view subject) {
  if (status != CL_SUCCESS) {
    throw Error("cannot {} {}: {} (OpenCL error {})", action, subject, cause(status), status);
  }
}

}  // namespace tucana
