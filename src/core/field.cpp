#include "core/field.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numbers>

#include "core/errors.hpp"
#include "core/fields/timeline.hpp"
#include "core/parallel_for.hpp"
#include "shared/field_tide.h"

namespace tucana {
namespace {

using shared::FieldComponent;

constexpr double infinity = std::numeric_limits<double>::infinity();

void scale_profile(shared::FieldProfile& profile, double length_unit, double time_unit) {
  const double speed_unit = length_unit / time_unit;
  profile.mass /= speed_unit * speed_unit;
  profile.scale /= length_unit;
  if (profile.kind == shared::logarithmic_field) return;
  profile.mass /= length_unit;
  profile.vertical /= length_unit;
}

/// Gives the component the piece of its timeline that serves at `time` on the caller's clock. Returns the
/// times between which it does. They are compared on that clock, so that rounding leaves no gap.
std::pair<double, double> load_piece(FieldComponent& c, const FieldTimeline& timeline, double time) {
  const int onward = c.time_unit > 0 ? 1 : -1;
  const auto times_of = [&](std::ptrdiff_t piece) {
    const auto [start, end] = timeline.span(piece);
    const double one = (start - c.time_start) / c.time_unit, other = (end - c.time_start) / c.time_unit;
    return std::pair(std::min(one, other), std::max(one, other));
  };
  std::ptrdiff_t piece = timeline.piece_at(shared::user_time(&c, time));
  while (times_of(piece).first >= time) piece -= onward;
  while (times_of(piece).second < time) piece += onward;
  timeline.load(piece, c);
  return times_of(piece);
}

/// The largest eigenvalue of the symmetric matrix with these rows, by the trigonometric solution of its
/// cubic.
double largest_eigenvalue(Vec3 a, Vec3 b, Vec3 c) {
  const double mean = (a.x + b.y + c.z) / 3;
  a.x -= mean;
  b.y -= mean;
  c.z -= mean;
  const double spread = std::sqrt((dot(a, a) + dot(b, b) + dot(c, c)) / 6);
  if (spread == 0) return mean;
  const double half_determinant = dot(a / spread, cross(b / spread, c / spread)) / 2;
  return mean + 2 * spread * std::cos(std::acos(std::clamp(half_determinant, -1.0, 1.0)) / 3);
}

std::span<const double> coefficients_in(const FieldComponent& c) {
  if (!is_spline_table(c)) return {};
  const shared::TableShape& table = c.shape.table;
  return {table.coefficients, static_cast<std::size_t>(table.terms) * table.radii * table.angles};
}

std::size_t slots_for(const FieldComponent& c) {
  return (coefficients_in(c).size_bytes() + sizeof(FieldComponent) - 1) / sizeof(FieldComponent);
}

}  // namespace

bool has_axis(const FieldComponent& component) {
  return component.profile.kind < shared::profile_count ||
         (is_spline_table(component) && component.shape.table.terms == 1);
}

bool is_centred(const FieldComponent& component) {
  return component.moves == 0 && load_vec3(component.path.coefficient[0]) == Vec3{};
}

const std::string& Field::description() const {
  static const std::string none;
  return text_ ? text_->description : none;
}

const std::vector<std::string>& Field::lines() const {
  static const std::vector<std::string> none;
  return text_ ? text_->lines : none;
}

bool Field::is_plain() const { return std::ranges::all_of(components_, &FieldComponent::is_plain); }

bool Field::is_axisymmetric() const {
  return std::ranges::all_of(components_,
                             [](const FieldComponent& c) { return is_centred(c) && has_axis(c); });
}

bool Field::is_spherical() const {
  return is_axisymmetric() && std::ranges::none_of(components_, [](const FieldComponent& component) {
           const shared::FieldProfile& c = component.profile;
           if (is_spline_table(component)) return true;
           return c.kind == shared::disc_field ? c.scale > 0
                                               : c.kind == shared::logarithmic_field && c.vertical != 1;
         });
}

void Field::check_covers(double start, double end) const {
  for (const FieldComponent& c : components_) {
    if (!is_tensor_table(c)) continue;
    const double first = c.shape.tensor.first_time, last = c.shape.tensor.last_time;
    const double rounding = 1e-12 * (std::abs(first) + std::abs(last));
    for (const double time : {shared::user_time(&c, start), shared::user_time(&c, end)}) {
      if (time < first - rounding || time > last + rounding) {
        throw InputError(
            "the table of tidal tensors covers the times from {:.9g} to {:.9g}, and so not {:.9g}", first,
            last, time);
      }
    }
  }
}

Field Field::scaled(double length_unit, double time_unit, double start) const {
  Field field = *this;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    FieldComponent& c = field.components_[k];
    if (c.is_plain != 0) {
      scale_profile(c.profile, length_unit, time_unit);
      continue;
    }
    c.time_start = shared::user_time(&c, start);
    c.time_unit *= time_unit;
    c.length_unit *= length_unit;
    if (timelines_[k]) load_piece(c, *timelines_[k], 0);
  }
  return field;
}

Field Field::only(const Choice& is_chosen) const {
  Field field;
  field.tables_ = tables_;
  for (std::size_t k = 0; k < components_.size(); ++k) {
    if (!is_chosen(components_[k])) continue;
    field.components_.push_back(components_[k]);
    field.timelines_.push_back(timelines_[k]);
  }
  return field;
}

Field::Stretch Field::stretch_at(double time) const {
  Stretch stretch{components_, -infinity, infinity};
  for (std::size_t k = 0; k < components_.size(); ++k) {
    if (!timelines_[k]) continue;
    const auto [start, end] = load_piece(stretch.components[k], *timelines_[k], time);
    stretch.start = std::max(stretch.start, start);
    stretch.end = std::min(stretch.end, end);
  }
  stretch.components.resize(components_.size() + table_slots());
  FieldComponent* room = stretch.components.data() + components_.size();
  for (std::size_t k = 0; k < components_.size(); ++k) {
    const std::span<const double> coefficients = coefficients_in(components_[k]);
    if (coefficients.empty()) continue;
    std::memcpy(room, coefficients.data(), coefficients.size_bytes());
    shared::TableShape& table = stretch.components[k].shape.table;
    table.doubles_ahead = reinterpret_cast<double*>(room) - reinterpret_cast<double*>(&table);
    room += slots_for(components_[k]);
  }
  return stretch;
}

std::size_t Field::table_slots() const {
  std::size_t slots = 0;
  for (const FieldComponent& c : components_) slots += slots_for(c);
  return slots;
}

Vec3 Field::acceleration(Vec3 x) const {
  return shared::field_sum(components_.data(), count(), 0, x, {}, {}, 2).acceleration;
}

shared::FieldForce Field::force(Vec3 x, Vec3 v, Vec3 a) const {
  return shared::field_sum(components_.data(), count(), 0, x, v, a, 6);
}

Vec3 Field::tide(Vec3 x, Vec3 offset) const {
  return shared::field_gradient(components_.data(), count(), 0, x, offset);
}

double Field::pull(Vec3 x, double size) const {
  return shared::field_pull(components_.data(), count(), 0, x, size);
}

double Field::density(Vec3 x) const {
  return -(tide(x, {1, 0, 0}).x + tide(x, {0, 1, 0}).y + tide(x, {0, 0, 1}).z) / (4 * std::numbers::pi);
}

double Field::rounding(Vec3 x) const {
  double sum = 0, roughness = 0;
  for (const FieldComponent& c : components_) {
    if (c.is_plain != 0) continue;
    if (is_spline_table(c))
      roughness += 1e-11 * norm(shared::component_force(&c, 0, x, {}, {}, 2).acceleration);
    sum += std::abs(c.time_start / c.time_unit) * norm(shared::component_force(&c, 0, x, {}, {}, 4).jerk) +
           norm(shared::field_gradient(&c, 1, 0, x, x));
  }
  return 4 * std::numeric_limits<double>::epsilon() * sum + roughness;
}

// Inlined whole, the jets lose the derivatives that nobody asks for.
[[gnu::flatten]] double Field::potential(Vec3 x) const {
  double sum = 0;
  for (const FieldComponent& c : components_) sum += shared::component_potential(&c, 0, x);
  return sum;
}

double Field::depth(Vec3 x) const {
  double at_infinity = 0;
  for (const FieldComponent& c : components_) {
    if (c.profile.kind == shared::logarithmic_field) return infinity;
    if (!is_spline_table(c)) continue;
    const double amplitude = shared::value_of(shared::amplitude_at(&c, c.time_start));
    if (amplitude > 0)
      at_infinity +=
          amplitude * shared::table_limit(&c.shape.table, 1) * std::pow(c.time_unit / c.length_unit, 2);
  }
  return at_infinity - potential(x);
}

double Field::energy(std::span<const double> mass, std::span<const Vec3> position) const {
  if (empty()) return 0;
  return parallel_sum(mass.size(),
                      [&](std::size_t i) { return mass[i] > 0 ? mass[i] * potential(position[i]) : 0; });
}

double Field::tidal_radius(const Body& cluster) const {
  const Vec3 x = cluster.position;
  double stretch = 0;
  if (std::ranges::any_of(components_, is_tensor_table)) {
    stretch = largest_eigenvalue(tide(x, {1, 0, 0}), tide(x, {0, 1, 0}), tide(x, {0, 0, 1}));
  } else if (const double r = norm(x); r > 0 && !empty()) {
    const Vec3 outward = x / r, spin = cross(outward, cluster.velocity) / r;
    stretch = dot(spin, spin) + dot(outward, tide(x, outward));
  }
  return stretch > 0 ? std::cbrt(cluster.mass / stretch) : infinity;
}

}  // namespace tucana
