#include "gravity/potential.hpp"

#include <algorithm>
#include <numeric>

#include "core/find_rows.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"
#include "gravity/direct_sum.hpp"

namespace tucana {
namespace {

/// All rows, with the tracers last; and how many come before them.
std::pair<std::vector<std::size_t>, std::size_t> sources_first(const StarTable& stars) {
  std::vector<std::size_t> rows(stars.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto has_mass = [&stars](std::size_t i) { return stars.mass[i] > 0; };
  const std::size_t sources = std::stable_partition(rows.begin(), rows.end(), has_mass) - rows.begin();
  return {std::move(rows), sources};
}

/// The tree's total energy then errs by a few times the limit for a cell.
constexpr double opening_angle = 0.1, energy_error_of_a_cell = 1e-8;

double direct_seconds(const Device& device, double sources, double targets) {
  return sources * targets * KernelShape(device, {.order = 0}).seconds_per_pair();
}

double tree_seconds(const Device& device, double sources, double targets) {
  const KernelShape shape(device, {.order = 0});
  // A fit to Plummer spheres. On a GPU, the direct sum makes better use of each source that it loads.
  const double pairs = (shape.vectors ? 1 : 1.5) * 9e4 * std::pow(sources / 1e5, 0.4);
  return Tree::seconds_to_build(shape, sources) + targets * pairs * shape.seconds_per_pair();
}

bool takes_tree(const Device& device, FarMethod method, double sources, double targets) {
  // An exact sum is worth a wait of this length, or half as long again as the tree's.
  constexpr double short_wait = 0.01;
  return method != FarMethod::direct && sources > 0 &&
         direct_seconds(device, sources, targets) >
             std::max(short_wait, 1.5 * tree_seconds(device, sources, targets));
}

}  // namespace

Potentials::Potentials(Device& device, FarMethod method)
    : sum_(std::make_unique<DirectSum>(device, PairSum{.order = 0})), device_(device), method_(method) {}

double Potentials::seconds(const Device& device, FarMethod method, double sources, double targets) {
  return (takes_tree(device, method, sources, targets) ? tree_seconds : direct_seconds)(device, sources,
                                                                                        targets);
}

Potentials::~Potentials() = default;

std::vector<double> Potentials::operator()(const StarTable& stars, double softening, std::size_t targets) {
  const double G = stars.units.gravitational_constant();
  const auto [rows, sources] = sources_first(stars);
  std::vector<shared::Body> bodies;
  bodies.reserve(rows.size());
  for (const std::size_t i : rows) {
    const Vec3 x = stars.position[i];
    bodies.push_back({.mass = G * stars.mass[i], .x = {x.x, x.y, x.z}});
  }
  sum_->load(bodies, sources);
  const std::size_t summed = sources == rows.size() ? std::min(targets, sources) : rows.size();
  if (takes_tree(device_, method_, static_cast<double>(sources), static_cast<double>(summed))) {
    std::vector<Vec3> sample;
    for (std::size_t k = 0; k < sources; k += 1 + sources / 1000) sample.push_back(stars.position[rows[k]]);
    const Vec3 centre = median(sample);
    sum_->enqueue_by_tree(summed, softening,
                          {.mass = G * std::reduce(stars.mass.begin(), stars.mass.end()),
                           .centre = centre,
                           .size = median_distance(sample, centre),
                           .opening_angle = opening_angle,
                           .energy_error = energy_error_of_a_cell});
  } else {
    sum_->enqueue(summed, softening);
  }
  const std::vector<double> results = sum_->terms();
  std::vector<double> potential(std::min(targets, rows.size()));
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (rows[k] < targets) potential[rows[k]] = results[k];
  }
  return potential;
}

std::vector<double> Potentials::after_change(const StarTable& before, std::span<const double> known,
                                             const StarTable& stars, double softening) {
  const std::size_t n = stars.size();
  std::vector<double> potential(n);
  std::vector<std::size_t> changed, unchanged;
  std::vector<bool> stays(before.size());
  const std::vector<std::optional<std::size_t>> former = find_rows(before, stars.id);
  for (std::size_t i = 0; i < n; ++i) {
    const std::optional<std::size_t> k = former[i];
    if (k && before.mass[*k] == stars.mass[i] && before.position[*k] == stars.position[i]) {
      stays[*k] = true;
      potential[i] = known[*k];
      unchanged.push_back(i);
    } else {
      changed.push_back(i);
    }
  }
  const std::size_t sources = changed.size() + before.size() - unchanged.size();
  if (sources == 0) return potential;
  const auto targets = static_cast<double>(n);
  const double second_trip = 1e-4 + 5e-8 * targets;
  if (seconds(device_, method_, static_cast<double>(count_sources(stars)), targets) <
      direct_seconds(device_, static_cast<double>(sources + changed.size()), targets) + second_trip)
    return (*this)(stars, softening, n);

  // The changed stars feel all stars.
  std::vector<shared::Body> bodies;
  const auto add = [&, G = stars.units.gravitational_constant()](double mass, Vec3 x) {
    bodies.push_back({.mass = G * mass, .x = {x.x, x.y, x.z}});
  };
  for (const std::size_t i : changed) add(stars.mass[i], stars.position[i]);
  for (const std::size_t i : unchanged) add(stars.mass[i], stars.position[i]);
  sum_->load(bodies);
  sum_->enqueue(changed.size(), softening);
  std::vector<double> results = sum_->terms();
  for (std::size_t k = 0; k < changed.size(); ++k) potential[changed[k]] = results[k];

  // The others gain the potential of the changed stars as they are, and lose that of them as they were.
  bodies.resize(changed.size());
  for (std::size_t k = 0; k < before.size(); ++k) {
    if (!stays[k]) add(-before.mass[k], before.position[k]);
  }
  for (const std::size_t i : unchanged) add(0, stars.position[i]);
  sum_->load(bodies, sources);
  sum_->enqueue(bodies.size(), softening);
  results = sum_->terms();
  for (std::size_t k = 0; k < unchanged.size(); ++k) potential[unchanged[k]] += results[sources + k];
  return potential;
}

std::vector<double> potentials_on_host(const StarTable& stars, double softening) {
  const double G = stars.units.gravitational_constant();
  std::vector<double> potential(stars.size());
  const auto [rows, sources] = sources_first(stars);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::size_t i = rows[place];
    for (const std::size_t k : std::span(rows).first(std::min(place, sources))) {
      const Vec3 r = stars.position[k] - stars.position[i];
      const double per_mass = G / std::sqrt(dot(r, r) + softening * softening);
      potential[i] -= stars.mass[k] * per_mass;
      if (place < sources) potential[k] -= stars.mass[i] * per_mass;
    }
  }
  return potential;
}

}  // namespace tucana
