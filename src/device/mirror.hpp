#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "device/raw_mirror.hpp"

namespace tucana {

/// An array on the device, with a twin on the host that takes no memory until it is used. Both start as
/// zeros. Errors quote the name.
template <class T>
class Mirror : public RawMirror {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Mirror(Device& device, std::string name, std::size_t size = 0, HostMemory memory = HostMemory::pageable)
      : RawMirror(device, std::move(name), sizeof(T), size, memory) {}

  /// The host side, once no transfer is using it.
  std::span<T> host() { return {reinterpret_cast<T*>(host_bytes()), size()}; }

  /// Straight to and from the device side, past the host side.
  void write(std::span<const T> values, std::size_t first = 0) {
    check_slice({first, values.size()});
    write_bytes({first, values.size()}, values.data(), Transfer::blocking);
  }
  std::vector<T> read(Slice slice) {
    check_slice(slice);
    std::vector<T> values(slice.count);
    read_bytes(slice, values.data(), Transfer::blocking);
    return values;
  }
  std::vector<T> read() { return read(all()); }

  /// On the device: `slice` of `source` lands at element `first`.
  void copy_from(const Mirror& source, Slice slice, std::size_t first = 0) {
    copy_bytes(source, slice, first);
  }

  /// The device side seen from the host, with no copy where they share memory. No kernel may use the
  /// buffer while this lives.
  class Mapping : public std::span<T> {
    friend Mirror;
    Mapping(Bytes bytes, std::size_t count)
        : std::span<T>(reinterpret_cast<T*>(bytes.get()), count), bytes_(std::move(bytes)) {}
    Bytes bytes_;
  };
  Mapping map(Slice slice) { return {map_bytes(slice), slice.count}; }
};

}  // namespace tucana
