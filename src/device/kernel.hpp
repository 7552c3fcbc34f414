#pragma once

#include <string>
#include <type_traits>

#include "device/grid.hpp"
#include "device/mirror.hpp"
#include "device/program.hpp"

namespace tucana {

/// The untyped part of Kernel.
class RawKernel {
 public:
  RawKernel(const Program& program, std::string name);

  /// Credits the kernel with pair interactions, for its rate in the timing table.
  void count_interactions(double interactions) { context_.profiler.count_interactions(name_, interactions); }
  void add_phase(const TimingRow& phase) { context_.profiler.add_phase(name_, phase); }

 protected:
  /// A buffer, a set of buffers (whatever has `for_each`), or a value.
  template <class T>
  void bind(const T& argument) {
    if constexpr (std::is_base_of_v<RawMirror, T>) {
      bind_bytes(&argument.buffer()(), sizeof(cl_mem));
    } else if constexpr (requires { argument.for_each([](const auto&) {}); }) {
      argument.for_each([this](const auto& member) { this->bind(member); });
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      bind_bytes(&argument, sizeof(T));
    }
  }
  void enqueue(Grid grid);

  cl_uint next_argument_ = 0;

 private:
  void bind_bytes(const void* value, std::size_t size);

  Context& context_;
  std::string name_;
  cl::Kernel kernel_;
  bool was_launched_ = false;
};

/// A kernel with its signature. No two parameters have one type, and no argument is converted, so swapped
/// arguments do not compile.
template <class... Parameters>
class Kernel : public RawKernel {
  template <class T>
  static constexpr int uses = (std::is_same_v<T, Parameters> + ...);
  static_assert(((uses<Parameters> == 1) && ...), "give each parameter a type of its own");

 public:
  using RawKernel::RawKernel;

  /// Enqueues, and does not wait. An empty grid does nothing.
  template <class... Arguments>
  requires(std::is_same_v<Arguments, Parameters>&&...) void operator()(Grid grid,
                                                                       const Arguments&... arguments) {
    next_argument_ = 0;
    (bind(arguments), ...);
    enqueue(grid);
  }
};

}  // namespace tucana
