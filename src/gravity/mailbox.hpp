#pragma once

#include <span>
#include <string>

#include "device/mirror.hpp"
#include "gravity/kernel_shape.hpp"

namespace tucana {

/// Numbers on their way to or from a kernel. A transfer takes longer than a small force call, so where a
/// driver is known to let kernels use the host's memory, short messages stay there.
class Mailbox {
 public:
  /// Messages of more than `direct_bytes` are worth a transfer.
  Mailbox(Device& device, const KernelShape& shape, const std::string& name,
          std::size_t direct_bytes = 1 << 18);
  Mailbox(const Mailbox&) = delete;
  ~Mailbox();

  /// Room for a message to the device. No kernel may still be reading the last one.
  template <class Number>
  std::span<Number> compose(std::size_t count) {
    set_size(count * sizeof(Number));
    return {reinterpret_cast<Number*>(host_side()), count};
  }
  void send();

  /// Before the kernels that write all these bytes are enqueued.
  void expect(std::size_t bytes);
  /// After they are.
  void request();
  /// Waits for the numbers. They stay until the next expect().
  template <class Number>
  const Number* receive() {
    wait();
    return reinterpret_cast<const Number*>(host_side());
  }

  /// For the kernels of the message in hand.
  cl_mem buffer() const { return is_direct() ? direct_buffer_->buffer() : staged_.buffer()(); }

 private:
  using Word = std::uint32_t;

  bool is_direct() const { return count_ <= direct_.size(); }
  void set_size(std::size_t bytes);
  Word* host_side();
  void wait();
  bool poll() const;

  Context& context_;
  bool polls_;
  std::shared_ptr<MappedBuffer> direct_buffer_;
  std::span<Word> direct_;
  Mirror<Word> staged_;
  std::size_t count_ = 0;                ///< of words in the message
  std::uint64_t earlier_transfers_ = 0;  ///< begun before the expected message
};

}  // namespace tucana
