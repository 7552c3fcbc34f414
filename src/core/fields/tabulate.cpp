#include "core/fields/tabulate.hpp"

#include <algorithm>
#include <numbers>

#include "core/errors.hpp"

namespace tucana {
namespace {

using shared::constant_jet, shared::spline_width, shared::value_of;
using std::numbers::pi;

std::vector<double> finite_values(const PotentialAtPoints& potential, std::span<const Vec3> points) {
  std::vector<double> values = potential(points);
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (std::isfinite(values.at(k))) continue;
    throw InputError(
        "the potential is {} at ({:.6g}, {:.6g}, {:.6g}); choose inner and outer so that it is finite "
        "between them",
        values[k], points[k].x, points[k].y, points[k].z);
  }
  return values;
}

Vec3 point_at(double u, double mu, double phi) {
  const double S = std::sqrt(1 - mu * mu);
  return std::exp(u) * Vec3{S * std::cos(phi), S * std::sin(phi), mu};
}

/// The changes that leave a potential as it is. Each saves samples and coefficients.
struct Symmetries {
  bool any_turn, half_turn, flip_y, flip_z;

  Symmetries(const PotentialAtPoints& potential, double inner, double outer) {
    constexpr int probes = 64;
    std::vector<Vec3> points;
    for (int k = 0; k < probes; ++k) {
      // Multiples of irrational numbers spread the probes evenly.
      const double u = std::lerp(std::log(inner), std::log(outer), (k + 0.5) / probes);
      const double mu = cube(std::fmod((k + 1) * std::numbers::phi, 1.0)),
                   phi = (k + 1) * std::numbers::sqrt2;
      points.insert(points.end(), {point_at(u, mu, phi), point_at(u, mu, phi + 1), point_at(u, mu, phi + pi),
                                   point_at(u, mu, -phi), point_at(u, -mu, phi)});
    }
    const std::vector<double> values = finite_values(potential, points);
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    const auto holds = [&](int image) {
      for (int k = 0; k < 5 * probes; k += 5) {
        if (std::abs(values[k + image] - values[k]) > 1e-10 * std::abs(values[k]) + 1e-15 * largest)
          return false;
      }
      return true;
    };
    any_turn = holds(1);
    half_turn = holds(2);
    flip_y = holds(3);
    flip_z = holds(4);
  }
};

/// Interpolation by a uniform quintic spline with `count` coefficients. Its nodes are the knots, and two more
/// near each end, where a spline is least accurate. They are given as shares of the whole length.
class Interpolation {
 public:
  enum class End { plain, pole, mirror };  ///< a pole is not sampled, and at a mirror the slope is 0

  Interpolation(int count, End start, End end)
      : count_(count), is_flat_(start == End::mirror), matrix_(count, std::vector<double>(count)) {
    const int intervals = count - spline_width + 1;
    std::vector<double> places{start == End::pole ? 0.1 : 0, 0.5, 1};
    if (!is_flat_) places.push_back(1.5);
    for (int knot = 2; knot <= intervals - 2; ++knot) places.push_back(knot);
    for (const double short_of_end : {1.5, 1.0, 0.5, end == End::pole ? 0.1 : 0.0})
      places.push_back(intervals - short_of_end);

    for (const double place : places) nodes_.push_back(place / intervals);
    if (is_flat_) places.insert(places.begin(), 0);
    for (int row = 0; row < count; ++row) {
      const shared::SplineWeights b = shared::spline_weights(places[row], 1, count);
      for (int k = 0; k < spline_width; ++k)
        matrix_[row][b.first + k] = b.weight[k].f[is_flat_ && row == 0 ? 1 : 0];
    }
    // A matrix of B-splines is totally positive, so its LU decomposition needs no pivoting (de Boor & Pinkus
    // 1977).
    for (int k = 0; k < count; ++k) {
      for (int row = k + 1; row < band_end(k); ++row) {
        const double factor = matrix_[row][k] /= matrix_[k][k];
        for (int column = k + 1; column < band_end(k); ++column)
          matrix_[row][column] -= factor * matrix_[k][column];
      }
    }
  }

  const std::vector<double>& nodes() const { return nodes_; }

  /// Returns the coefficients for the values at the nodes.
  std::vector<double> solve(std::vector<double> c) const {
    // A deep potential would cost digits, and the B-splines sum to 1.
    const double level = std::ranges::min(c, {}, [](double value) { return std::abs(value); });
    for (double& value : c) value -= level;
    if (is_flat_) c.insert(c.begin(), 0);
    for (int k = 0; k < count_; ++k) {
      for (int row = k + 1; row < band_end(k); ++row) c[row] -= matrix_[row][k] * c[k];
    }
    for (int k = count_ - 1; k >= 0; --k) {
      for (int column = k + 1; column < band_end(k); ++column) c[k] -= matrix_[k][column] * c[column];
      c[k] /= matrix_[k][k];
    }
    for (double& value : c) value += level;
    return c;
  }

 private:
  int band_end(int k) const { return std::min(count_, k + spline_width); }

  int count_;
  bool is_flat_;
  std::vector<double> nodes_;
  std::vector<std::vector<double>> matrix_;
};

/// Inverts shared::polar_coordinate() by bisection.
double mu_at(double w) {
  double low = w < 0 ? -1 : 0, high = low + 1;
  for (int round = 0; round < 64; ++round) {
    const double middle = (low + high) / 2;
    (value_of(shared::polar_coordinate(constant_jet(middle)).value) < w ? low : high) = middle;
  }
  return low;
}

/// The Fourier series in the azimuth up to the order `highest`, by the midpoint rule over as little of the
/// circle as the symmetries allow.
struct AzimuthalSeries {
  std::vector<int> orders{0};
  std::vector<double> azimuths;

  AzimuthalSeries(const Symmetries& has, int highest) {
    const int step = has.half_turn ? 2 : 1;
    for (int m = step; m <= highest; m += step) {
      orders.push_back(m);
      if (!has.flip_y) orders.push_back(-m);
    }
    const double span = 2 * pi / (step * (has.flip_y ? 2 : 1));
    for (std::size_t k = 0; k < orders.size(); ++k)
      azimuths.push_back(span * (static_cast<double>(k) + 0.5) / static_cast<double>(orders.size()));
  }

  /// Returns g_m from the potential at the azimuths on one ring.
  double amplitude(int order, double mu, std::span<const double> ring) const {
    double sum = 0;
    for (std::size_t k = 0; k < ring.size(); ++k)
      sum +=
          (ring[k] - ring[0]) * (order < 0 ? std::sin(-order * azimuths[k]) : std::cos(order * azimuths[k]));
    const double mean = sum / static_cast<double>(ring.size()), S2 = 1 - mu * mu;
    return order == 0 ? ring[0] + mean : 2 * mean / (order % 2 == 0 ? S2 : std::sqrt(S2));
  }
};

/// Samples the potential on the table's grid, and fills in its orders and coefficients.
void fit(SplineTable& table, const PotentialAtPoints& potential, const AzimuthalSeries& series) {
  using enum Interpolation::End;
  const Interpolation radial(table.radii, plain, plain),
      polar(table.angles, table.is_mirrored ? mirror : pole, pole);
  const double first_w = table.grid().first_w,
               last_w = value_of(shared::polar_coordinate(constant_jet(1)).value);
  std::vector<double> mus;
  for (const double share : polar.nodes()) mus.push_back(mu_at(std::lerp(first_w, last_w, share)));
  std::vector<Vec3> points;
  for (const double share : radial.nodes()) {
    const double u = std::lerp(std::log(table.inner), std::log(table.outer), share);
    for (const double mu : mus) {
      for (const double phi : series.azimuths) points.push_back(point_at(u, mu, phi));
    }
  }
  const std::vector<double> values = finite_values(potential, points);

  table.orders = series.orders;
  table.coefficients.clear();
  const std::size_t ring = series.azimuths.size();
  for (const int order : table.orders) {
    std::vector<std::vector<double>> columns(table.angles);
    for (std::size_t i = 0; i < radial.nodes().size(); ++i) {
      std::vector<double> row(mus.size());
      for (std::size_t j = 0; j < mus.size(); ++j)
        row[j] =
            series.amplitude(order, mus[j], std::span(values).subspan((i * mus.size() + j) * ring, ring));
      row = polar.solve(std::move(row));
      for (int j = 0; j < table.angles; ++j) columns[j].push_back(row[j]);
    }
    for (std::vector<double>& column : columns) column = radial.solve(std::move(column));
    for (int i = 0; i < table.radii; ++i) {
      for (const std::vector<double>& column : columns) table.coefficients.push_back(column[i]);
    }
  }
}

/// The error that nine cells in ten keep, or a hundredth of the largest, whichever is more.
double typical_of(std::vector<double> errors) {
  const auto ninth = errors.begin() + std::ssize(errors) * 9 / 10;
  std::ranges::nth_element(errors, ninth);
  return std::max(*ninth, 1e-2 * std::ranges::max(errors));
}

/// Estimates of typical errors, as shares of the force.
struct TableErrors {
  double radial = 0, polar = 0;
  std::vector<double> without_term;

  /// The slope of a quintic spline errs by about 2e-4 of the coefficients' sixth difference in each interval.
  explicit TableErrors(const SplineTable& table) {
    constexpr std::array sixth{1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0};
    const shared::TableShape grid = table.grid();
    const std::vector<double> scales = table.force_scales();
    std::vector<double> intervals_per_mu(table.angles);
    for (int j = 0; j < table.angles; ++j) {
      const double mu = mu_at(grid.first_w + (j + 1) / grid.intervals_per_w);
      intervals_per_mu[j] = grid.intervals_per_w * value_of(shared::polar_coordinate(constant_jet(mu)).slope);
    }
    const auto cells = static_cast<std::size_t>(table.radii) * table.angles;
    std::vector<double> in_u(cells), in_w(cells), of_term(cells);
    for (std::size_t term = 0; term < table.orders.size(); ++term) {
      for (int i = 0; i < table.radii; ++i) {
        for (int j = 0; j < table.angles; ++j) {
          const int first_i = std::clamp(i - 3, 0, table.radii - 7), first_j = std::min(j, table.angles - 7);
          double along_u = 0, along_w = 0;
          for (int k = 0; k <= spline_width; ++k) {
            along_u += sixth[k] * table.coefficient(term, first_i + k, j);
            along_w += sixth[k] * table.coefficient(term, i, first_j + k);
          }
          const int cell = i * table.angles + j;
          in_u[cell] = std::hypot(in_u[cell], 2e-4 * along_u * grid.intervals_per_u / scales[i]);
          in_w[cell] = std::hypot(in_w[cell], 2e-4 * along_w * intervals_per_mu[first_j] / scales[i]);
          of_term[cell] = std::abs(table.orders[term] * table.coefficient(term, i, j) / scales[i]);
        }
      }
      without_term.push_back(typical_of(of_term));
    }
    radial = typical_of(std::move(in_u));
    polar = typical_of(std::move(in_w));
  }
};

void drop_weak_terms(SplineTable& table, const TableErrors& errors, double aim) {
  const std::ptrdiff_t size = std::ptrdiff_t{table.radii} * table.angles;
  for (std::ptrdiff_t term = std::ssize(table.orders) - 1; term > 0; --term) {
    if (errors.without_term[term] > aim / 4) continue;
    table.orders.erase(table.orders.begin() + term);
    table.coefficients.erase(table.coefficients.begin() + term * size,
                             table.coefficients.begin() + (term + 1) * size);
  }
}

}  // namespace

SplineTable tabulate(const PotentialAtPoints& potential, double inner, double outer, double aim) {
  if (!(inner > 0 && outer >= 2 * inner && outer <= 1e12 * inner))
    throw InputError("inner must be above 0, and outer from 2 to 1e12 times as large");
  const Symmetries has(potential, inner, outer);
  const double e_folds = std::log(outer / inner), halves = has.flip_z ? 1 : 2;
  const auto count = [](double intervals) { return static_cast<int>(intervals) + spline_width - 1; };

  // These hold the number of intervals in u, that in w, and the highest order.
  std::array<double, 3> size{std::max(8.0, 4 * e_folds), 12 * halves, has.any_turn ? 0.0 : 6.0};
  // Some potentials take milliseconds at each point, and have kinks that no grid resolves.
  const double finest = std::clamp(std::pow(1e-7 / aim, 0.2), 1.0, 2.0);
  const std::array<double, 3> most{finest * std::max(220.0, 16 * e_folds), finest * 64 * halves,
                                   has.any_turn ? 0.0 : double{shared::highest_table_order}};
  while (true) {
    SplineTable table{inner, outer, count(size[0]), count(size[1]), has.flip_z};
    fit(table, potential, AzimuthalSeries(has, static_cast<int>(size[2])));
    const TableErrors errors(table);
    const auto last_terms =
        std::span(errors.without_term).last(std::min<std::size_t>(table.orders.size(), has.flip_y ? 2 : 4));
    const std::array error{errors.radial, errors.polar, std::ranges::max(last_terms) / 10};

    // The errors fall with the fifth power of the spacing. A small gain is not worth sampling again.
    std::array<double, 3> growth{};
    for (std::size_t k = 0; k < 3; ++k)
      growth[k] = error[k] <= aim ? 1
                                  : std::min({1.3 * std::pow(error[k] / aim, 0.2), k == 2 ? 2.0 : 4.0,
                                              most[k] / std::max(size[k], 1.0)});
    for (double& factor : growth) factor = std::max(factor, 1.0);
    const double room =
        static_cast<double>(SplineTable::most_coefficients) / static_cast<double>(table.coefficients.size());
    const double restraint =
        std::min(1.0, std::log(0.9 * room) / std::log(growth[0] * growth[1] * growth[2] + 1e-9));
    if (std::pow(std::ranges::max(growth), restraint) < 1.45) {
      drop_weak_terms(table, errors, aim);
      return table;
    }
    for (std::size_t k = 0; k < 3; ++k) size[k] *= std::pow(growth[k], restraint);
  }
}

}  // namespace tucana
