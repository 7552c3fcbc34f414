#include "parallel/worker.hpp"

#include "core/errors.hpp"

namespace tucana {

Worker::Worker(Messenger& messenger, std::string name, std::function<bool()> wants_to_stop)
    : Rank(messenger), name_(std::move(name)), wants_to_stop_(std::move(wants_to_stop)) {}

void Worker::serve(const std::function<void()>& work) {
  const auto report = [this](Note::Kind kind, const std::exception& error) {
    messenger_.post(0, {kind, fmt::format("{}: {}", name_, error.what())});
  };
  try {
    try {
      work();
    } catch (const InputError& error) {
      report(Note::refusal, error);
    } catch (const std::exception& error) {
      report(Note::failure, error);
    }
    wait_for(Awaited::notes, [] { return false; });
  } catch (const Dismissal&) {
    messenger_.post(0, {Note::farewell});
  }
}

void Worker::take_notes() {
  if (!has_asked_to_stop_ && wants_to_stop_()) {
    has_asked_to_stop_ = true;
    messenger_.post(0, {Note::stop_request});
  }
  while (std::optional<Note> note = messenger_.take_note()) {
    if (note->kind == Note::dismissal) throw Dismissal();
    orders_.push_back(std::move(note->bytes));
  }
}

std::string Worker::await_order() {
  wait_for(Awaited::notes, [this] { return !orders_.empty(); });
  std::string note = std::move(orders_.front());
  orders_.pop_front();
  return note;
}

void Worker::receive_broadcast(std::span<std::byte> data) {
  for_each_piece(data, piece_bytes, [this](std::span<std::byte> piece) {
    messenger_.receive(upstream(messenger_.rank), piece);
    wait_for(Awaited::transfers, [this] { return messenger_.has_received(); });
    pass_on(piece);
  });
  wait_for(Awaited::transfers, [this] { return messenger_.has_sent(); });
}

void Worker::reply(std::span<const std::span<const std::byte>> blocks) {
  for (const std::span<const std::byte> block : blocks) messenger_.send(0, block);
  wait_for(Awaited::transfers, [this] { return messenger_.has_sent(); });
}

}  // namespace tucana
