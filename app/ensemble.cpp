#include "commands.hpp"
#include "declare_options.hpp"
#include "ensemble/systems.hpp"
#include "io/options.hpp"
#include "io/text/writer.hpp"
#include "job.hpp"
#include "member_driver.hpp"

namespace tucana::app {
namespace {

struct Arguments {
  std::filesystem::path file;
  ReadOptions reading;
  SystemSettings settings;
  MemberDriver driver;
};

/// The kind of a report is its outcome, perhaps with a colon and a remark.
void print_result(const MemberCounts& counts, std::size_t systems, double seconds,
                  const MemberDriver& driver) {
  if (!driver.json) {
    fmt::print("{} systems in {:.3g} s, written to {}\n", systems, seconds, driver.out.string());
    for (const auto& [kind, count] : counts) fmt::print("{:>10} {}\n", count, kind);
    return;
  }
  MemberCounts outcomes;
  for (const auto& [kind, count] : counts) outcomes[kind.substr(0, kind.find(':'))] += count;
  std::vector<std::string> entries;
  for (const auto& [outcome, count] : outcomes) entries.push_back(fmt::format("\"{}\": {}", outcome, count));
  fmt::print("{{\"systems\": {}, \"seconds\": {}, \"ranks\": {}, \"outcomes\": {{{}}}}}\n", systems, seconds,
             rank_count(), join(entries, ", "));
}

Exit run_ensemble(const Arguments& given) {
  const Stopwatch clock;
  const MemberDriver& driver = given.driver;
  if (driver.out.empty()) throw InputError("-o is missing: name the table of results, like -o ends.csv");
  std::error_code ignored;
  if (std::filesystem::equivalent(given.file, driver.out, ignored))
    throw InputError("{} is the input itself; choose another name for the output", driver.out.string());

  Input input = read_particles(given.file, given.reading);
  tell_once(input.summary());
  for (const std::string& note : input.notes) {
    // Systems may well share IDs, and get them back.
    if (!note.starts_with("its IDs repeat"))
      tell_once(fmt::format("note: {}: {}", given.file.string(), note));
  }
  const bool units_assumed = input.units_from == Input::UnitsFrom::assumption;
  SystemTable systems(std::move(input.stars), given.settings, tell_once);

  const auto stars_of = [&systems](std::uint64_t system) { return systems.stars_of(system); };
  const auto report = [](std::uint64_t /*system*/, SystemEnd end) {
    return Report{end.remark.empty() ? end.outcome : end.outcome + ": " + end.remark,
                  text::csv_rows(with_own_ids(std::move(end.stars)))};
  };
  const auto counts = driver.run({systems.settings(), stars_of, report}, systems.fingerprint(),
                                 text::csv_header(systems.columns(), units_assumed),
                                 [&systems](const MemberCounts& /*so_far*/) { return systems.size(); });
  if (!counts) return Exit::stopped;
  print_result(*counts, systems.size(), clock.seconds(), driver);
  return Exit::done;
}

}  // namespace

void add_ensemble(CLI::App& program) {
  const auto given = std::make_shared<Arguments>();
  Command command(program, "ensemble",
                  "Run many small systems, each by itself, and write one table of their ends");
  command.argument("FILE", "A table of stars, whose column `system` says which belong together", true,
                   [given](const std::string& text) { given->file = text; });
  declare_options(command, read_options(given->reading));
  declare_options(command, given->settings.options());
  given->driver.declare(command, "The stars at the end, with each system's time, outcome and energy error");
  command.footer(
      "After a stop or a kill, the same command goes on.\n\n"
      "Examples:\n"
      "  tucana ensemble triples.csv --until 1e4 -o ends.csv\n"
      "  tucana ensemble holes.csv --units Msun,au,km/s --pn 1,2,2.5 --stop-at settled -o ends.csv");
  command.action([given] { return run_ensemble(*given); });
}

}  // namespace tucana::app
