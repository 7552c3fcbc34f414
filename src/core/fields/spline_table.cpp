#include "core/fields/spline_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>
#include <span>

#include "core/numbers.hpp"
#include "core/option.hpp"
#include "core/quadrature.hpp"

namespace tucana {
namespace {

using shared::spline_width, shared::TableShape;

std::vector<double> numbers_of(const FieldParameters& given, const std::string& key) {
  std::vector<double> numbers;
  naming_option(key + " of table", [&] {
    for (const std::string_view word : split(given.text(key), ' ')) numbers.push_back(parse_real(word));
  });
  return numbers;
}

int count_of(const FieldParameters& given, const std::string& key) {
  const double count = given.value(key, Measure::number);
  if (count != std::round(count) || count < int{spline_width} || count > SplineTable::most_coefficients)
    given.refuse(key, "it must be a whole number from 6 up");
  return static_cast<int>(count);
}

/// Measures the potential over the sphere of radius r, which lies just within the table. The exponent is that
/// of the rms slope, so a bar without mass has one too. Neither a cusp nor a halo is steeper than allowed
/// here.
shared::TableEdge measure_edge(const TableShape& shape, double r, double least_exponent) {
  constexpr int latitudes = 16, longitudes = 7;
  shared::TableEdge edge{};
  double slope2 = 0, slope_times_bend = 0;
  for (int j = 0; j < latitudes; ++j) {
    const auto [place, weight] = gauss_legendre(j, latitudes);
    const double mu = 2 * place - 1, S = std::sqrt(1 - mu * mu), share = weight / longitudes;
    for (int k = 0; k < longitudes; ++k) {
      const double phi = 2 * std::numbers::pi * k / longitudes;
      // Along the path x e^t, derivatives by time are those by u.
      const Vec3 x = r * Vec3{S * std::cos(phi), S * std::sin(phi), mu};
      const auto [value, slope, bend] = shared::table_jets(&shape, shared::jet_vector(x, x, x)).potential;
      edge.mean += share * value;
      edge.slope += share * slope;
      slope2 += share * slope * slope;
      slope_times_bend += share * slope * bend;
    }
  }
  edge.exponent = slope2 > 0 ? std::clamp(slope_times_bend / slope2, least_exponent, 2.0) : -1;
  // A flat rotation curve has no bottom and no top, on whichever side of 0 rounding has put it.
  if (std::abs(edge.exponent) < 1e-6) edge.exponent = std::copysign(1e-12, std::log(r) - shape.first_u - 0.1);
  return edge;
}

}  // namespace

std::vector<std::string> SplineTable::keys() {
  return {"inner", "outer", "unit", "mirrored", "radii", "angles", "orders", "coefficients"};
}

SplineTable SplineTable::parse(const FieldParameters& given) {
  SplineTable table{.inner = given.value("inner", Measure::length),
                    .outer = given.value("outer", Measure::length),
                    .radii = count_of(given, "radii"),
                    .angles = count_of(given, "angles"),
                    .is_mirrored = given.says_yes("mirrored"),
                    .coefficients = numbers_of(given, "coefficients")};
  if (table.outer < 1.99 * table.inner) given.refuse("outer", "it must be at least twice inner");
  for (const double order : numbers_of(given, "orders")) {
    const bool follows = table.orders.empty() ? order == 0
                                              : std::abs(order) > std::abs(table.orders.back()) ||
                                                    (order < 0 && order == -table.orders.back());
    if (!follows || order != std::round(order) || std::abs(order) > int{shared::highest_table_order})
      given.refuse("orders", "they must be whole numbers in the order 0 1 -1 2 -2, up to 32");
    table.orders.push_back(static_cast<int>(order));
  }
  const std::size_t expected = table.orders.size() * table.radii * table.angles;
  if (table.coefficients.size() != expected) {
    given.refuse("coefficients",
                 fmt::format("there are {}, but the table needs {}", table.coefficients.size(), expected));
  }
  const double unit = given.value("unit", Measure::speed_squared);
  for (double& c : table.coefficients) {
    c *= unit;
    if (std::abs(c) > 1e100) given.refuse("coefficients", "one is out of range");
  }
  return table;
}

std::vector<double> SplineTable::force_scales() const {
  const double intervals_per_u = grid().intervals_per_u;
  std::vector<double> scales(radii, std::numeric_limits<double>::min());
  for (std::size_t term = 0; term < orders.size(); ++term) {
    for (int i = 0; i < radii; ++i) {
      for (int j = 0; j < angles; ++j) {
        const double c = coefficient(term, i, j), next = coefficient(term, i == 0 ? 1 : i - 1, j);
        const double least = (term == 0 ? 1e-4 : 1) * std::abs(c);
        scales[i] = std::max({scales[i], intervals_per_u * std::abs(next - c), least});
      }
    }
  }
  // Where a bar has faded to nothing, only rounding is left.
  const double middle = std::ranges::min(std::span(scales).first(radii / 2));
  for (double& scale : scales) scale = std::max(scale, 1e-6 * middle);
  return scales;
}

std::string SplineTable::line(std::string_view length_unit, std::string_view potential_unit) const {
  std::string text = fmt::format(
      "table:inner={}{},outer={}{},unit=1{},mirrored={},radii={},angles={},orders={},coefficients=", inner,
      length_unit, outer, length_unit, potential_unit, is_mirrored ? "yes" : "no", radii, angles,
      fmt::join(orders, " "));
  const std::vector<double> scales = force_scales();
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    const double digits = std::ceil(std::log10(std::abs(coefficients[k]) / scales[k / angles % radii])) + 13;
    text += digits < 1 ? "0 " : fmt::format("{:.{}g} ", coefficients[k], static_cast<int>(digits));
  }
  text.pop_back();
  return text;
}

TableShape SplineTable::grid() const {
  const double last_w = shared::value_of(shared::polar_coordinate(shared::constant_jet(1)).value);
  TableShape shape{};
  shape.coefficients = coefficients.data();
  shape.first_u = std::log(inner);
  shape.intervals_per_u = (radii - spline_width + 1) / std::log(outer / inner);
  shape.first_w = is_mirrored ? 0 : -last_w;
  shape.intervals_per_w = (angles - spline_width + 1) / (last_w - shape.first_w);
  shape.radii = radii;
  shape.angles = angles;
  shape.is_mirrored = is_mirrored ? 1 : 0;
  shape.terms = static_cast<int>(orders.size());
  std::ranges::copy(orders, shape.order);
  return shape;
}

TableShape SplineTable::shape() const {
  TableShape shape = grid();
  shape.edge[0] = measure_edge(shape, inner * (1 + 1e-9), -1);
  shape.edge[1] = measure_edge(shape, outer * (1 - 1e-9), -4);
  return shape;
}

}  // namespace tucana
