#include <algorithm>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "io/particle_group.hpp"
#include "io/readers.hpp"

namespace tucana {
namespace {

/// A factor times powers of kg, m and s, or of the N-body units if it is `generic`.
struct AmuseUnit {
  double factor = 1;
  std::array<double, 3> powers{};  ///< of mass, length and time
  bool generic = false;
};

constexpr std::array<std::string_view, 3> base_names{"mass", "length", "time"};

/// Reads Python such as `((1000.0 * system.get('S.I.').base('length')) *
/// (system.get('S.I.').base('time')**-1))`.
class UnitParser {
 public:
  explicit UnitParser(std::string_view text) : rest_(text) {}

  std::optional<AmuseUnit> parse() {
    constexpr std::size_t longest = 2000;  // which also bounds the recursion
    if (rest_.size() > longest) return {};
    const AmuseUnit unit = product();
    return understood_ && rest_.empty() ? std::optional(unit) : std::nullopt;
  }

 private:
  bool accept(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  double number() {
    accept("");
    const auto [value, rest] = leading_number(rest_);
    understood_ = understood_ && value;
    rest_ = rest;
    return value.value_or(0);
  }

  AmuseUnit product() {
    AmuseUnit unit;
    for (bool divide = false, more = true; more && understood_;
         divide = accept("/"), more = divide || accept("*")) {
      const AmuseUnit next = term();
      const double power = (accept("**") ? number() : 1) * (divide ? -1 : 1);
      unit.factor = power < 0 ? unit.factor / std::pow(next.factor, -power)
                              : unit.factor * std::pow(next.factor, power);
      for (std::size_t k = 0; k < unit.powers.size(); ++k) unit.powers[k] += power * next.powers[k];
      unit.generic = unit.generic || next.generic;
    }
    return unit;
  }

  AmuseUnit term() {
    AmuseUnit unit;
    if (accept("(")) {
      unit = product();
      understood_ = understood_ && accept(")");
    } else if (accept("system.get(")) {
      unit.generic = accept("'generic'");
      understood_ = understood_ && (unit.generic || accept("'S.I.'")) && accept(").base('");
      for (std::size_t k = 0; k < base_names.size(); ++k) unit.powers[k] = accept(base_names[k]) ? 1 : 0;
      understood_ = understood_ && accept("')");
    } else if (!accept("none")) {
      unit.factor = number();
    }
    return unit;
  }

  std::string_view rest_;
  bool understood_ = true;
};

std::optional<AmuseUnit> unit_in(const hdf5::Object& object, const std::string& attribute) {
  if (!object.has_attribute(attribute)) return {};
  return UnitParser(object.attribute<std::string>(attribute)).parse();
}

AmuseUnit unit_of(const hdf5::Object& object, const std::string& attribute, Dimension dimension) {
  constexpr std::array<double, 3> powers[] = {{1, 0, 0}, {0, 1, 0}, {0, 1, -1}, {0, 0, 1}};
  const auto unit = unit_in(object, attribute);
  if (!unit || unit->powers != powers[static_cast<int>(dimension)] || !std::isnormal(unit->factor) ||
      unit->factor < 0) {
    object.fail(fmt::format("its attribute '{}' is not a unit of the right kind", attribute));
  }
  return *unit;
}

/// What takes numbers in the unit that `attribute` names to `units`.
double scale_to(const Units& units, const hdf5::Object& object, const std::string& attribute,
                Dimension dimension) {
  const AmuseUnit unit = unit_of(object, attribute, dimension);
  if (unit.generic != units.is_nbody()) object.fail("physical and N-body units are mixed");
  return unit.generic ? unit.factor : Quantity{1, dimension, unit_of_size(unit.factor, dimension)}.in(units);
}

Units units_of(const hdf5::Object& attributes) {
  if (unit_of(attributes.open("mass"), "units", Dimension::mass).generic) return {};
  const auto base = [&](const std::string& name, Dimension dimension) {
    return unit_of_size(unit_of(attributes.open(name), "units", dimension).factor, dimension);
  };
  return {base("mass", Dimension::mass), base("x", Dimension::length), base("vx", Dimension::speed)};
}

/// " [1000 kg m^-3]", for the name of an extra column; empty if it has no physical unit.
std::string unit_label(const hdf5::Object& dataset) {
  const auto unit = unit_in(dataset, "units");
  if (!unit || unit->generic) return "";
  constexpr std::array<std::string_view, 3> symbols{"kg", "m", "s"};
  std::string label = unit->factor == 1 ? "" : fmt::format(" {}", unit->factor);
  for (std::size_t k = 0; k < symbols.size(); ++k) {
    if (unit->powers[k] != 0) label += fmt::format(" {}", symbols[k]);
    if (unit->powers[k] != 0 && unit->powers[k] != 1) label += fmt::format("^{}", unit->powers[k]);
  }
  return label.empty() ? "" : " [" + label.substr(1) + "]";
}

std::vector<std::uint64_t> keys_of(const hdf5::Object& set) {
  const hdf5::Object keys = set.open("keys");
  if (keys.shape() != std::vector{count_rows(keys)}) keys.fail("expected one key for each star");
  return keys.read<std::uint64_t>();
}

/// Sets that share keys are frames of the same stars.
void refuse_different_sets(const Input& input, const hdf5::Object& container,
                           const std::vector<std::string>& sets) {
  std::vector<std::uint64_t> later = keys_of(container.open(sets.back()));
  for (std::size_t k = sets.size() - 1; k-- > 0;) {
    std::vector<std::uint64_t> keys = keys_of(container.open(sets[k]));
    std::ranges::sort(later);
    if (std::ranges::none_of(keys,
                             [&](std::uint64_t key) { return std::ranges::binary_search(later, key); })) {
      input.fail(fmt::format(
          "it holds different sets of particles, such as gas and stars: {} in set {} and {} in set "
          "{}; choose one, as in --format amuse:{}",
          keys.size(), k + 1, later.size(), k + 2, k + 2));
    }
    later = std::move(keys);
  }
}

void read_set(Input& input, const hdf5::Object& set) {
  StarTable& stars = input.stars;
  stars.id = keys_of(set);
  const std::size_t n = stars.id.size();
  if (n == 0) return;
  const hdf5::Object attributes = set.open("attributes");
  if (!attributes.has("x") && attributes.has("eccentricity")) {
    input.fail("it holds orbital elements, but tucana needs positions and velocities");
  }
  input.state_units(units_of(attributes));

  std::vector<std::string> unread = attributes.members();
  const auto quantity = [&](const std::string& name, Dimension dimension) {
    const hdf5::Object dataset = attributes.open(name);
    const double scale = scale_to(stars.units, dataset, "units", dimension);
    std::vector<double> values = read_numbers(dataset, n);
    for (double& value : values) value *= scale;
    std::erase(unread, name);
    return values;
  };
  const auto vectors = [&](const std::string& prefix, Dimension dimension) {
    const auto x = quantity(prefix + "x", dimension);
    const auto y = quantity(prefix + "y", dimension);
    const auto z = quantity(prefix + "z", dimension);
    std::vector<Vec3> list(n);
    for (std::size_t i = 0; i < n; ++i) list[i] = {x[i], y[i], z[i]};
    return list;
  };
  stars.mass = quantity("mass", Dimension::mass);
  stars.position = vectors("", Dimension::length);
  stars.velocity = vectors("v", Dimension::speed);
  if (attributes.has("radius")) stars.radius = quantity("radius", Dimension::length);
  if (std::ranges::all_of(stars.radius, [](double radius) { return radius == 0; })) stars.radius.clear();

  std::vector<std::string> left_out;
  for (const std::string& name : unread) {
    const hdf5::Object dataset = attributes.open(name);
    std::vector<Column> columns = read_columns(dataset, name, n);
    if (columns.empty()) left_out.push_back(name);
    for (Column& column : columns)
      stars.extra.push_back({column.name + unit_label(dataset), std::move(column.values)});
  }
  note_left_out(input, left_out);

  if (!set.has_attribute("timestamp")) return;
  stars.time = set.attribute<double>("timestamp");
  if (stars.time != 0) stars.time *= scale_to(stars.units, set, "timestamp_unit", Dimension::time);
}

}  // namespace

bool is_amuse(const hdf5::Object& root) { return root.has("AMUSE_INF") || root.has("particles"); }

void read_amuse(Input& input, const hdf5::Object& root, std::optional<std::size_t> set) {
  input.format = "amuse";
  const std::string place = root.has("AMUSE_INF") ? "data" : "particles";
  const hdf5::Object container = root.open(place);
  const std::vector<std::string> sets = container.members();
  if (sets.empty()) return;
  if (set && (*set < 1 || *set > sets.size()))
    input.fail(fmt::format("it has sets 1 to {}, and no set {}", sets.size(), *set));
  if (!set && sets.size() > 1) {
    refuse_different_sets(input, container, sets);
    input.notes.push_back(
        fmt::format("read the last of its {} frames; --format amuse:1 would read the first", sets.size()));
  }
  const std::string& name = sets[set.value_or(sets.size()) - 1];
  input.details.push_back(fmt::format("the group /{}/{}", place, name));
  read_set(input, container.open(name));
}

}  // namespace tucana
