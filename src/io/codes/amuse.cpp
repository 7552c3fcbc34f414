// AMUSE's HDF5. A group at the top holds a numbered group for each set of particles that was saved under its
// name: `data` in version 2, `particles` in version 1, or a name that the user chose.

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "core/unit_expression.hpp"
#include "io/particle_group.hpp"
#include "io/readers.hpp"
#include "io/table/table.hpp"
#include "io/text/cells.hpp"

namespace tucana {
namespace {

constexpr const char* first_set = "0000000001";

std::vector<std::string> containers_of(const hdf5::Object& root) {
  std::vector<std::string> names = root.members();
  std::erase_if(names, [&](const std::string& name) {
    const hdf5::Object member = root.open(name);
    // Version 2 keeps the sets that others only link to apart.
    return member.kind() != hdf5::Kind::group || !member.has(first_set) || name == "referenced";
  });
  return names;
}

/// Gas, grids and tables of binaries are not stars.
bool may_hold_stars(const hdf5::Object& root, const std::string& name) {
  const hdf5::Object set = root.open(name).open(first_set);
  if (!set.has("keys") || !set.has("attributes")) return false;
  const hdf5::Object attributes = set.open("attributes");
  return attributes.has("mass") && attributes.has("vx") && !attributes.has("u") &&
         !attributes.has("h_smooth") && lower_case(name).find("gas") == std::string::npos;
}

/// The container that `part` starts with, which is then removed from it; else the only one that may hold
/// stars.
std::string choose_container(Input& input, const hdf5::Object& root, std::string_view& part) {
  std::vector<std::string> names = containers_of(root);
  if (names.empty()) input.fail("there are no stars in it");
  const std::string_view wanted = part.substr(0, part.find(':'));
  if (std::ranges::count(names, wanted) > 0) {
    part.remove_prefix(std::min(wanted.size() + 1, part.size()));
    return std::string(wanted);
  }
  if (names.size() == 1) return names.front();
  std::vector<std::string> shown(names.size());
  std::ranges::transform(names, shown.begin(), text::excerpt);
  const std::string all = join(shown, ", ");
  std::erase_if(names, [&](const std::string& name) { return !may_hold_stars(root, name); });
  if (names.size() != 1 || (!part.empty() && !text::to_whole_number(part))) {
    input.fail(fmt::format("it holds the sets {}; choose one, as in --format amuse:{}", all,
                           names.empty() ? shown.front() : text::excerpt(names.back())));
  }
  input.notes.push_back(fmt::format("of its sets {}, read only {}; --format amuse:NAME would read another",
                                    all, text::excerpt(names.front())));
  return names.front();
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

std::string unit_in(const hdf5::Object& object, const std::string& attribute) {
  return object.has_attribute(attribute) ? object.attribute<std::string>(attribute) : "";
}

/// Only AMUSE's own names have a role. A star's `time` or `id` is one more attribute, and its key is its ID.
table::Role role_of_attribute(const std::string& name) {
  constexpr std::array<std::string_view, 8> names{"mass", "x", "y", "z", "vx", "vy", "vz", "radius"};
  const auto* const found = std::ranges::find(names, name);
  return found == names.end() ? table::Role::extra : static_cast<table::Role>(found - names.begin());
}

void read_set(Input& input, const hdf5::Object& set, const Request& request) {
  input.stars.id = keys_of(set);
  const std::size_t n = input.stars.id.size();
  if (n == 0) return;
  const hdf5::Object attributes = set.open("attributes");
  if (!attributes.has("x") && attributes.has("eccentricity"))
    input.fail("it holds orbital elements, but tucana needs positions and velocities");

  table::Table table;
  std::vector<std::string> left_out;
  for (const std::string& name : attributes.members()) {
    const hdf5::Object dataset = attributes.open(name);
    std::vector<Column> columns = read_columns(dataset, name, n);
    if (columns.empty()) left_out.push_back(name);
    for (Column& column : columns) {
      table.headings.push_back({column.name, role_of_attribute(column.name)});
      // The "unit" of text is UNICODE.
      const std::string unit = unit_in(dataset, "units");
      if (table.headings.back().is_known() || parse_unit_expression(unit))
        table.headings.back().state_unit(unit);
      table.values.push_back(std::move(column.values));
    }
  }
  note_left_out(input, left_out);
  if (set.has_attribute("timestamp")) {
    table.time = set.attribute<double>("timestamp");
    table.time_unit = unit_in(set, "timestamp_unit");
  }
  choose_roles(input, table, request);
  make_stars(input, std::move(table), request);
  std::vector<double>& radii = input.stars.radius;
  if (std::ranges::all_of(radii, [](double radius) { return radius == 0; })) radii.clear();
}

}  // namespace

bool is_amuse(const hdf5::Object& root) {
  return root.has("AMUSE_INF") || (!root.has("Header") && !containers_of(root).empty());
}

void read_amuse(Input& input, const hdf5::Object& root, const Request& request) {
  input.format = "amuse";
  refuse_column_list(input, request);
  std::string_view part = request.part;
  const std::string place = choose_container(input, root, part);
  const hdf5::Object container = root.open(place);
  const std::vector<std::string> sets = container.members();
  if (part.empty()) refuse_different_sets(input, container, sets);
  const std::string& name = sets[part.empty() ? chosen_frame(input, part, sets.size())
                                              : chosen_part(input, part, sets.size(), "sets")];
  input.details.push_back(fmt::format("the group /{}/{}", text::excerpt(place), text::excerpt(name)));
  read_set(input, container.open(name), request);
}

}  // namespace tucana
