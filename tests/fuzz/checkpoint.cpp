// Checkpoints, up to the making of an engine. The input is a list of edits to the records of a sound one,
// which then gets a fresh checksum. TUCANA_FUZZ_CHECKPOINT may name that checkpoint.

#include "output/checkpoint.hpp"

#include <sstream>

#include "engine/engine.hpp"
#include "fuzz.hpp"
#include "output/config.hpp"
#include "output/record_file.hpp"

namespace tucana::fuzz {
namespace {

struct Record {
  std::string name;
  char letter = 0;
  std::string values;
};

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::vector<Record> sound_records() {
  const char* const named = std::getenv("TUCANA_FUZZ_CHECKPOINT");
  std::ostringstream bytes;
  bytes << std::ifstream(named != nullptr ? named : TUCANA_SOURCE_DIR "/tests/app/format1/run/checkpoint")
               .rdbuf();
  std::vector<Record> records;
  for (Choices file(bytes.view().substr(0, bytes.view().size() - sizeof(std::uint64_t))); !file.at_end();) {
    Record& record = records.emplace_back();
    record.name = file.bytes(file.any<std::uint64_t>());
    record.letter = file.any<char>();
    record.values = file.bytes(file.any<std::uint64_t>());
  }
  return records;
}

void edit(Record& record, Choices& choices) {
  const std::size_t width = record.letter == '1' ? 1 : record.letter == '4' ? 4 : 8;
  const std::size_t at = choices.below(record.values.size() / width + 1) * width;
  switch (choices.below(8)) {
    case 0:
      return record.values.resize(at);
    case 1:
      record.name += '_';
      return;
    case 2:
      record.letter = choices.one_of({'d', '1', '4', '8'});
      return;
    case 3:
      record.values.insert(at, choices.bytes(choices.below(32)));
      return;
    default:
      const std::int64_t whole = choices.rarely() ? choices.any<std::int64_t>() : choices.any<std::int8_t>();
      record.values.replace(at, width, record.letter == 'd' ? bytes_of(choices.number()) : bytes_of(whole), 0,
                            width);
  }
}

Checkpoint read(const std::vector<Record>& records, std::string_view tail) {
  static const RunFolder folder = RunFolder::create(scratch(), false);
  std::string bytes;
  for (const Record& record : records) {
    bytes += bytes_of(record.name.size()) + record.name + record.letter;
    bytes += bytes_of(record.values.size()) + record.values;
  }
  records::Checksum checksum;
  checksum.add(bytes += tail);
  file_with("checkpoint", bytes + bytes_of(checksum.value()));
  return read_checkpoint(folder);
}

}  // namespace

// PoCL would take over the handler for a failed assertion, and it never frees its compiler.
extern "C" const char* __asan_default_options() { return "handle_abort=2:detect_leaks=0"; }

void try_input(Choices choices) {
  static const std::vector<Record> sound = sound_records();
  static const Checkpoint original = read(sound, "");
  // Never closed, since at exit the driver may be gone before them.
  static auto* const device = new Device;

  std::vector<Record> records = sound;
  while (!choices.at_end() && !choices.rarely()) edit(records[choices.below(records.size())], choices);
  Checkpoint run = read(records, choices.bytes());

  run.change_settings({});
  settings_file(run);
  Trajectory& trajectory = run.simulation.trajectory;
  select(*trajectory.now.stars, rows_by_id(*trajectory.now.stars));
  trajectory.guard.note_redo();
  if (!run.has_begun()) return;
  if (!run.is_at_end()) run.schedule.next_after(run.output.snapshot_time);
  make_engine(*device, *original.simulation.trajectory.first_stars, original.settings.engine(),
              trajectory.engine.get());
}

}  // namespace tucana::fuzz
