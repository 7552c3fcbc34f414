#include "io/particle_group.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/errors.hpp"
#include "io/binary/records.hpp"
#include "io/limits.hpp"
#include "io/table/table.hpp"

namespace tucana {
namespace {

using Shape = std::vector<std::size_t>;

bool is_property(const std::string& name) {
  return name == "Coordinates" || name == "Velocities" || name == "Masses" || name == "ParticleIDs" ||
         name == "Radii";
}

void write_vectors(const hdf5::Object& group, const std::string& name, const std::vector<Vec3>& vectors) {
  static_assert(sizeof(Vec3) == 3 * sizeof(double));
  group.write(name, std::span(reinterpret_cast<const double*>(vectors.data()), 3 * vectors.size()), 3);
}

std::vector<Vec3> read_vectors(const hdf5::Object& dataset, std::size_t n) {
  if (dataset.shape() != Shape{n, 3}) dataset.fail(fmt::format("expected {} rows of 3 numbers", n));
  return vectors_of(dataset.read<double>());
}

std::vector<std::uint64_t> read_ids(const hdf5::Object& dataset, std::size_t n) {
  const std::vector<double> rounded = read_numbers(dataset, n);
  if (std::ranges::any_of(rounded, [](double id) { return id < 0 || id != std::floor(id); })) return {};
  return dataset.read<std::uint64_t>();
}

std::optional<Column::Values> read_values(const hdf5::Object& dataset) {
  switch (dataset.kind()) {
    case hdf5::Kind::real:
      return dataset.read<double>();
    case hdf5::Kind::integer:
      return dataset.read<std::int64_t>();
    case hdf5::Kind::unsigned_integer:
      return unsigned_values(dataset.read<std::uint64_t>());
    case hdf5::Kind::text:
      return dataset.read<std::string>();
    default:
      return {};
  }
}

}  // namespace

void write_particle_group(const hdf5::Object& group, const StarTable& stars,
                          std::span<const double> potential) {
  write_vectors(group, "Coordinates", stars.position);
  write_vectors(group, "Velocities", stars.velocity);
  group.write("Masses", stars.mass);
  group.write("ParticleIDs", stars.id);
  for (const StarProperty& property : star_properties) {
    const std::vector<double>& values = stars.*property.values;
    if (values.empty()) continue;
    const std::string name(property.dataset);
    if (property.is_whole) {
      group.write(name, std::vector<std::int64_t>(values.begin(), values.end()));
    } else {
      group.write(name, values);
    }
  }
  if (!potential.empty()) group.write("Potential", potential);

  // Not every name can be a dataset's, so attributes keep each column's true name and place.
  std::int32_t place = 0;
  for (const Column& column : stars.extra) {
    if (column.name == "Potential" && !potential.empty()) continue;
    std::string name = column.name;
    std::ranges::replace(name, '/', '_');
    while (name.empty() || name == "." || is_property(name) || group.has(name)) name += '_';
    const hdf5::Object dataset =
        std::visit([&](const auto& values) { return group.write(name, values); }, column.values);
    dataset.set_attribute("ColumnName", column.name);
    dataset.set_attribute("ColumnIndex", place++);
  }
}

StarTable read_particle_group(const hdf5::Object& group, std::optional<double> common_mass,
                              std::vector<std::string>& left_out, bool is_snapshot) {
  StarTable stars;
  const hdf5::Object coordinates = group.open("Coordinates");
  const std::size_t n = count_rows(coordinates);
  stars.position = read_vectors(coordinates, n);
  stars.velocity = read_vectors(group.open("Velocities"), n);
  stars.mass = common_mass && !group.has("Masses") ? std::vector<double>(n, *common_mass)
                                                   : read_numbers(group.open("Masses"), n);
  if (group.has("ParticleIDs")) stars.id = read_ids(group.open("ParticleIDs"), n);
  if (group.has("Radii")) stars.radius = read_numbers(group.open("Radii"), n);

  std::multimap<std::int32_t, Column> by_place;
  for (const std::string& name : group.members()) {
    if (is_property(name)) continue;
    const hdf5::Object dataset = group.open(name);
    const bool ours = dataset.has_attribute("ColumnName");
    const auto* const property = std::ranges::find(star_properties, name, &StarProperty::dataset);
    if (is_snapshot && !ours && property != std::end(star_properties)) {
      stars.*property->values = read_numbers(dataset, n);
      continue;
    }
    const std::int32_t place =
        ours ? dataset.attribute<std::int32_t>("ColumnIndex") : std::numeric_limits<std::int32_t>::max();
    std::vector<Column> columns =
        read_columns(dataset, ours ? dataset.attribute<std::string>("ColumnName") : name, n);
    if (columns.empty()) left_out.push_back(name);
    for (Column& column : columns) by_place.emplace(place, std::move(column));
    if (by_place.size() > limits::columns) group.fail(fmt::format("more than {} columns", limits::columns));
  }
  for (auto& [place, column] : by_place) stars.extra.push_back(std::move(column));
  return stars;
}

std::size_t count_rows(const hdf5::Object& dataset) {
  const Shape shape = dataset.shape();
  if (shape.empty()) dataset.fail("expected one row for each star");
  if (shape[0] > limits::stars)
    dataset.fail(fmt::format("{} stars, but the limit is {}", shape[0], limits::stars));
  return shape[0];
}

std::vector<double> read_numbers(const hdf5::Object& dataset, std::size_t n) {
  const Shape shape = dataset.shape();
  if (shape != Shape{n} && shape != Shape{n, 1}) dataset.fail(fmt::format("expected {} numbers", n));
  return dataset.read<double>();
}

std::vector<Column> read_columns(const hdf5::Object& dataset, const std::string& name, std::size_t n) {
  if (dataset.kind() == hdf5::Kind::group || dataset.kind() == hdf5::Kind::other) return {};
  const Shape shape = dataset.shape();
  if (shape.empty() || shape.size() > 2 || shape[0] != n) return {};
  const std::size_t width = shape.size() == 2 ? shape[1] : 1;
  auto values = width <= limits::columns ? read_values(dataset) : std::nullopt;
  if (!values) return {};
  return table::split_components(name, std::move(*values), width);
}

}  // namespace tucana
