#include <numbers>

#include "commands.hpp"
#include "declare_options.hpp"
#include "ensemble/scattering.hpp"
#include "io/text/writer.hpp"
#include "member_driver.hpp"

namespace tucana::app {
namespace {

struct Result {
  const Scattering& scattering;
  std::vector<CrossSection> sections;
  std::uint64_t rings;
  double seconds;

  std::uint64_t encounters() const { return rings * scattering.settings().in_each_ring; }
  /// Of the first binary.
  double pi_a2() const { return std::numbers::pi * std::pow(scattering.settings().sizes[0].value, 2); }
};

/// Its words are the program's own, and need no escapes.
void print_json(const Result& result) {
  const Scattering& scattering = result.scattering;
  std::vector<std::string> entries;
  entries.reserve(result.sections.size());
  for (const CrossSection& section : result.sections) {
    entries.push_back(
        fmt::format(R"(    {{"outcome": "{}", "pieces": {}, "count": {}, "cross_section": {}, "error": {}}})",
                    section.outcome, section.pieces.empty() ? "null" : '"' + section.pieces + '"',
                    section.count, section.area, section.error));
  }
  fmt::print(R"({{
  "systems": {}, "seconds": {}, "units": "{}",
  "speed": {}, "critical_speed": {}, "rings": {}, "b_max": {},
  "cross_sections": [
{}
  ]
}}
)",
             result.encounters(), result.seconds, scattering.settings().units.name(), scattering.speed(),
             scattering.critical_speed(), result.rings, scattering.outer_radius(result.rings),
             join(entries, ",\n"));
}

void print_table(const Result& result) {
  const Scattering& scattering = result.scattering;
  const Units& units = scattering.settings().units;
  const std::string length = units.name(Dimension::length);
  fmt::print("{} encounters in {:.3g} s, at {:.4g}{} = {:.4g}vc, in {} rings out to b = {:.4g}{}\n\n",
             result.encounters(), result.seconds, scattering.speed(), units.name(Dimension::speed),
             scattering.speed() / scattering.critical_speed(), result.rings,
             scattering.outer_radius(result.rings), length);
  fmt::print("{:<18}{:>10}  {:<25}{}\n", "outcome", "count",
             length.empty() ? "cross section" : "cross section [" + length + "^2]", "over pi a^2");
  for (const CrossSection& section : result.sections) {
    const auto in = [&section](double unit) {
      return fmt::format("{:.4g} +- {:.2g}", section.area / unit, section.error / unit);
    };
    fmt::print("{:<18}{:>10}  {:<25}{}\n", section.pieces.empty() ? section.outcome : "  " + section.pieces,
               section.count, in(1), in(result.pi_a2()));
  }
  if (result.sections.empty()) fmt::print("nothing but flybys; a larger -n finds rarer outcomes\n");
}

Exit scatter(const ScatterSettings& settings, const MemberDriver& driver) {
  const Stopwatch clock;
  Scattering scattering(settings, tell_once);
  const auto draw = [&](std::uint64_t encounter) { return scattering.draw(encounter); };
  const auto report = [&](std::uint64_t encounter, const SystemEnd& end) {
    return scattering.report(encounter, end, !driver.out.empty());
  };
  const auto counts = driver.run(
      {scattering.settings().system, draw, report},
      scattering.fingerprint() + (driver.out.empty() ? "" : "rows"),
      text::csv_header(scattering.columns(), false),
      [&](const MemberCounts& so_far) { return scattering.rings_needed(so_far) * settings.in_each_ring; });
  if (!counts) return Exit::stopped;
  if (!scattering.is_complete(*counts))
    tell("warning: even the outermost rings had more than flybys, so the cross sections are lower limits");
  (driver.json ? print_json : print_table)(
      {scattering, scattering.cross_sections(*counts), scattering.rings_needed(*counts), clock.seconds()});
  return Exit::done;
}

}  // namespace

void add_scatter(CLI::App& program) {
  const auto settings = std::make_shared<ScatterSettings>();
  const auto driver = std::make_shared<MemberDriver>();
  Command command(program, "scatter",
                  "Find the cross sections of a binary's encounters with stars or binaries");
  declare_options(command, settings->options());
  driver->declare(command,
                  "Also write the end of every encounter; the same command then goes on after a kill");
  command.footer(
      "Examples:\n"
      "  tucana scatter --speed 0.5vc -e 0\n"
      "  tucana scatter --units Msun,au,km/s --masses 1,0.5,1.4 -a 0.2 --speed 10 --radius main-sequence");
  command.action([=] { return scatter(*settings, *driver); });
}

}  // namespace tucana::app
