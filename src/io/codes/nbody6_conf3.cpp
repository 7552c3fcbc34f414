// NBODY6++GPU's `conf.3_*` and NBODY6's `OUT3`. A frame is two Fortran records: four counts, and then
// parameters and bodies in single precision and N-body units. The members of the KS pairs come first, and the
// pairs' centres of mass last.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/binary/records.hpp"
#include "io/readers.hpp"

namespace tucana {
namespace {

struct Conf3Counts {
  std::uint32_t bodies, model, run, parameters;
};

/// The places of the parameters that are used, which the codes call TTOT, NPAIRS, RBAR, ZMBAR, TIDAL(4) and
/// VSTAR.
enum Conf3Parameter { elapsed = 0, pairs = 1, parsecs = 2, solar_masses = 3, coriolis = 5, km_per_s = 11 };

/// Reads all bodies into `input`, and returns the parameters.
std::vector<double> read_bodies(Input& input, const Conf3Counts& counts, std::string_view record) {
  const std::size_t n = counts.bodies;
  check_star_count(input, n);
  // NBODY6 has eight numbers for a body. NBODY6++GPU adds a density, a neighbour radius and a potential.
  const bool is_long = record.size() == 4 * (counts.parameters + 11 * n);
  if (counts.parameters <= km_per_s || (!is_long && record.size() != 4 * (counts.parameters + 8 * n)))
    input.fail("it starts like a conf.3 file of NBODY6, but its second record has another length");
  ByteCursor cursor(input, record);
  const auto take = [&](std::size_t count) { return reals_of(cursor.take(4 * count), 4); };
  std::vector<double> parameters = take(counts.parameters);
  StarTable& bodies = input.stars;
  bodies.mass = take(n);
  if (is_long) take(2 * n);
  bodies.position = vectors_of(take(3 * n));
  bodies.velocity = vectors_of(take(3 * n));
  if (is_long) take(n);
  for (const std::int32_t name : values_of<std::int32_t>(cursor.take(4 * n)))
    bodies.id.push_back(std::max(name, 0));
  return parameters;
}

/// The rows that are stars. In a quadruple, a pair's member can stand for the centre of mass of another pair;
/// and where the code could not resolve a hierarchy, it leaves ghosts without mass.
std::vector<std::size_t> rows_of_stars(Input& input, std::size_t pair_count) {
  const StarTable& bodies = input.stars;
  const std::size_t n = bodies.size() - pair_count;
  const auto phase = [&](std::size_t i) {
    const Vec3 x = bodies.position[i], v = bodies.velocity[i];
    return std::array{x.x, x.y, x.z, v.x, v.y, v.z};
  };
  const auto is_finite = [](const auto& numbers) {
    return std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); });
  };
  std::vector<std::pair<std::array<double, 6>, std::size_t>> centres;
  for (std::size_t i = n; i < bodies.size(); ++i) {
    if (is_finite(phase(i))) centres.emplace_back(phase(i), i - n);
  }
  std::ranges::sort(centres);

  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < n; ++i) {
    const auto centre = std::ranges::lower_bound(centres, std::pair(phase(i), std::size_t{0}));
    const bool stands_for_pair =
        i < 2 * pair_count && centre != centres.end() && centre->first == phase(i) && centre->second != i / 2;
    if (bodies.mass[i] != 0 && !stands_for_pair) rows.push_back(i);
  }
  if (const auto ghosts =
          std::count(bodies.mass.begin(), bodies.mass.begin() + static_cast<std::ptrdiff_t>(n), 0.0))
    input.notes.push_back(fmt::format("left out {} ghosts, which have no mass", ghosts));
  return rows;
}

void note_blurred_pairs(Input& input, std::size_t pair_count) {
  const std::vector<Vec3>& x = input.stars.position;
  std::size_t blurred = 0;
  for (std::size_t k = 0; k < pair_count; ++k)
    blurred += norm(x[2 * k] - x[2 * k + 1]) < 100 * std::numeric_limits<float>::epsilon() * norm(x[2 * k]);
  if (blurred == 0) return;
  input.notes.push_back(
      fmt::format("its single precision may change the separations of {} of its {} pairs by over 1%; an "
                  "h5part snapshot has "
                  "their orbits",
                  blurred, pair_count));
}

}  // namespace

bool is_conf3(std::string_view start) { return starts_with_record(start, sizeof(Conf3Counts)); }

void read_conf3(Input& input, std::string_view bytes, const Request& request) {
  input.format = "nbody6";
  refuse_column_list(input, request);
  std::vector<std::pair<Conf3Counts, std::string_view>> frames;
  for (ByteCursor cursor(input, bytes); !cursor.at_end();) {
    const auto counts = ByteCursor(input, cursor.take_record()).take<Conf3Counts>();
    frames.emplace_back(counts, cursor.take_record());
  }
  const auto& [counts, record] = frames[chosen_frame(input, request.part, frames.size())];
  const std::vector<double> parameters = read_bodies(input, counts, record);
  if (!std::isfinite(parameters[pairs]) || parameters[pairs] < 0 || 3 * parameters[pairs] > counts.bodies)
    input.fail(fmt::format("it claims {} pairs among {} bodies", parameters[pairs], counts.bodies));
  const auto pair_count = static_cast<std::size_t>(parameters[pairs]);
  note_blurred_pairs(input, pair_count);
  input.stars = select(input.stars, rows_of_stars(input, pair_count));
  input.stars.time = parameters[elapsed];

  // The numbers stay as they are, in units in which G is 1.
  const auto scale = [&](Conf3Parameter parameter, std::string_view name, Dimension dimension) {
    return find_unit(fmt::format("{}{}", static_cast<float>(parameters[parameter]), name), dimension);
  };
  const auto mass = scale(solar_masses, "Msun", Dimension::mass);
  const auto length = scale(parsecs, "pc", Dimension::length);
  const auto speed = scale(km_per_s, "km/s", Dimension::speed);
  input.state_units(mass && length && speed ? Units(*mass, *length, *speed, 1) : Units());
  if (parameters[coriolis] != 0) input.notes.emplace_back(nbody6_rotating_frame_note);
}

}  // namespace tucana
