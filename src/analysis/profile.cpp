#include "analysis/profile.hpp"

#include <algorithm>
#include <numbers>

namespace tucana {
namespace {

constexpr std::size_t least_per_bin = 10;

/// A body whose position is its offset from the centre.
struct PlacedBody : Body {
  double radius = 0;
};

/// Returns edges that are evenly spaced in ln(bodies inside / bodies outside), which is close to even in ln r
/// at both ends.
std::vector<double> adaptive_edges(std::span<const PlacedBody> sorted, std::size_t bins) {
  const std::size_t n = sorted.size();
  std::vector<double> edges{0};
  const double span = std::log(std::max(1.0, static_cast<double>(n) / least_per_bin - 1));
  for (std::size_t edge = 1, before = 0; edge < bins; ++edge) {
    const double place =
        bins == 2 ? 0 : 2 * static_cast<double>(edge - 1) / static_cast<double>(bins - 2) - 1;
    const auto inside =
        static_cast<std::size_t>(std::round(static_cast<double>(n) / (1 + std::exp(-span * place))));
    if (inside < before + least_per_bin || inside + least_per_bin > n) continue;
    const double radius = (sorted[inside - 1].radius + sorted[inside].radius) / 2;
    if (radius == edges.back()) continue;
    edges.push_back(radius);
    before = inside;
  }
  if (n > 0 && sorted.back().radius > edges.back()) edges.push_back(sorted.back().radius);
  return edges;
}

Motions motions_of(std::span<const PlacedBody> bodies, double mass, std::optional<Vec3> line_of_sight) {
  Vec3 frame;
  for (const Body& body : bodies) frame += body.mass / mass * body.velocity;
  double v_r = 0, v_r2 = 0, v_t2 = 0, v_los2 = 0, weight2 = 0;
  for (const PlacedBody& body : bodies) {
    const double weight = body.mass / mass;
    const Vec3 v = body.velocity - frame;
    const double radial = body.radius > 0 ? dot(v, body.position) / body.radius : 0;
    const double along_sight = dot(v, line_of_sight.value_or(Vec3{}));
    v_r += weight * radial;
    v_r2 += weight * radial * radial;
    v_t2 += weight * (dot(v, v) - radial * radial - along_sight * along_sight);
    v_los2 += weight * along_sight * along_sight;
    weight2 += weight * weight;
  }
  // Bessel's correction, since the frame comes from the same bodies.
  const auto sigma = [&](double variance) { return std::sqrt(std::max(0.0, variance) / (1 - weight2)); };
  return {.mean_radial = v_r,
          .sigma_radial = sigma(v_r2 - v_r * v_r),
          .sigma_tangential = sigma(line_of_sight ? v_t2 : v_t2 / 2),
          .sigma_line_of_sight = sigma(v_los2)};
}

}  // namespace

std::vector<Bin> radial_profile(std::span<const Body> bodies, Vec3 centre, const ProfileSettings& settings) {
  std::vector<PlacedBody> sorted;
  sorted.reserve(bodies.size());
  for (const Body& body : bodies) {
    const Vec3 r = settings.offset(body.position, centre);
    sorted.push_back({{body.mass, r, body.velocity}, norm(r)});
  }
  std::ranges::sort(sorted, {}, &PlacedBody::radius);
  const auto size_within = [&](double r) {
    return std::numbers::pi * r * r * (settings.line_of_sight ? 1 : 4 * r / 3);
  };

  const std::vector<double> edges =
      settings.edges.empty() ? adaptive_edges(sorted, settings.bins) : settings.edges;
  double enclosed = 0;
  auto next = sorted.begin();
  for (; next != sorted.end() && edges.front() > 0 && next->radius <= edges.front(); ++next)
    enclosed += next->mass;
  std::vector<Bin> bins;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    const auto first = next;
    Bin bin{.inner = edges[k - 1], .outer = edges[k]};
    double moment = 0, mass2 = 0;
    for (; next != sorted.end() && next->radius <= bin.outer; ++next) {
      bin.mass += next->mass;
      mass2 += next->mass * next->mass;
      moment += next->mass * next->radius;
    }
    bin.count = next - first;
    bin.radius = bin.count > 0 ? moment / bin.mass : (bin.inner + bin.outer) / 2;
    bin.enclosed_mass = enclosed += bin.mass;
    const double size = size_within(bin.outer) - size_within(bin.inner);
    bin.density = bin.mass / size;
    bin.density_error = std::sqrt(mass2) / size;
    if (bin.count > 1) bin.motions = motions_of({first, next}, bin.mass, settings.line_of_sight);
    bins.push_back(bin);
  }
  return bins;
}

}  // namespace tucana
