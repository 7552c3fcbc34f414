#include "device/kernel.hpp"

#include <utility>

namespace tucana {

RawKernel::RawKernel(const Program& program, std::string name)
    : context_(program.context), name_(std::move(name)) {
  cl_int status = CL_SUCCESS;
  kernel_ = cl::Kernel(program.handle, name_.c_str(), &status);
  check(status, "find the kernel", name_);
}

void RawKernel::bind_bytes(const void* value, std::size_t size) {
  check(kernel_.setArg(next_argument_++, size, value), "pass an argument to the kernel", name_);
}

void RawKernel::enqueue(Grid grid) {
  if (grid.groups == 0) return;
  cl::Event first;
  cl::Event* event = context_.profiler.watch(name_);
  if (event == nullptr && !was_launched_) event = &first;
  check(context_.queue.enqueueNDRangeKernel(kernel_, cl::NullRange, grid.groups * grid.group_size,
                                            grid.group_size, nullptr, event),
        "launch the kernel", name_);
  if (!std::exchange(was_launched_, true)) context_.first_launches.emplace(name_, *event);
}

}  // namespace tucana
