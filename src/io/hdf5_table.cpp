// Tables in HDF5: a dataset of records, with astropy's YAML beside it, or a group with a dataset for each
// column.

#include <fmt/core.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/foreign_formats.hpp"
#include "io/limits.hpp"
#include "io/particle_group.hpp"
#include "io/readers.hpp"
#include "io/table/astropy_header.hpp"
#include "io/text/cells.hpp"

namespace tucana {
namespace {

using hdf5::Kind;
using hdf5::Object;

/// A table's place: a dataset of records in a group or, if `dataset` is empty, the group itself.
struct TablePlace {
  Object group;
  std::string dataset;
  std::string path;
};

bool is_mass(const std::string& name) { return table::parse_heading(name).role == table::Role::m; }

/// Looks a few levels down, and at a bounded number of objects, since links may form loops.
void find_tables(const Input& input, const Object& group, const std::string& path, std::size_t& objects_left,
                 std::vector<TablePlace>& found) {
  constexpr std::ptrdiff_t deepest = 3;
  if (group.has_attribute("pandas_type")) refuse_pandas_store(input);
  bool has_mass = false;
  for (const std::string& name : group.members()) {
    if (objects_left == 0) return;
    --objects_left;
    const Object member = group.open(name);
    const Kind kind = member.kind();
    const std::string inner_path = fmt::format("{}/{}", path, name);
    if (kind == Kind::records) found.push_back({group, name, inner_path});
    if (kind == Kind::group && std::ranges::count(path, '/') < deepest)
      find_tables(input, member, inner_path, objects_left, found);
    has_mass = has_mass || (kind != Kind::group && kind != Kind::records && is_mass(name));
  }
  if (has_mass) found.push_back({group, "", path.empty() ? "/" : path});
}

const TablePlace& choose_table(const Input& input, const std::vector<TablePlace>& tables,
                               const std::string& part) {
  if (tables.empty())
    refuse_layout(input, "it is HDF5, but has neither /Header nor AMUSE's groups nor a table");
  const auto named = std::ranges::find(tables, part.starts_with('/') ? part : '/' + part, &TablePlace::path);
  if (!part.empty() && named != tables.end()) return *named;
  if (part.empty() && tables.size() == 1) return tables.front();
  std::vector<std::string> paths;
  paths.reserve(tables.size());
  for (const TablePlace& place : tables) paths.push_back(text::excerpt(place.path));
  input.fail(fmt::format("it holds the tables {}; choose one, as in --format table:{}", join(paths, ", "),
                         paths.front()));
}

std::string text_attribute(const Object& object, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (object.has_text_attribute(name)) return object.attribute<std::string>(name);
  }
  return "";
}

/// Adds a dataset or a field as one column or several, or else adds its name to `left_out`.
void add_columns(table::Table& table, const Object& values, const std::string& name, std::size_t n,
                 std::string_view unit, std::vector<std::string>& left_out) {
  std::vector<Column> columns = read_columns(values, name, n);
  if (columns.empty()) left_out.push_back(name);
  table.add(std::move(columns), unit);
  if (table.headings.size() > limits::columns)
    values.fail(fmt::format("more than {} columns", limits::columns));
}

table::Table read_records(const Input& input, const TablePlace& place, std::vector<std::string>& left_out) {
  const Object records = place.group.open(place.dataset);
  table::AstropyHeader header;
  if (const std::string meta = place.dataset + ".__table_column_meta__"; place.group.has(meta))
    header = table::parse_astropy_header(input, join(place.group.open(meta).read<std::string>(), "\n"));
  table::Table table = header.meta;
  const std::size_t n = count_rows(records);
  for (const std::string& name : records.fields()) {
    const auto described = std::ranges::find(header.columns, name, &table::AstropyColumn::name);
    add_columns(table, records.field(name), name, n, described == header.columns.end() ? "" : described->unit,
                left_out);
  }
  return table;
}

table::Table read_datasets(const Object& group, std::vector<std::string>& left_out) {
  const std::vector<std::string> names = group.members();
  const std::size_t n = count_rows(group.open(*std::ranges::find_if(names, is_mass)));
  table::Table table;
  for (const std::string& name : names) {
    const Object dataset = group.open(name);
    add_columns(table, dataset, name, n, text_attribute(dataset, {"unit", "units"}), left_out);
  }
  return table;
}

}  // namespace

void read_hdf5_table(Input& input, const Object& root, const Request& request) {
  input.format = "table";
  std::vector<TablePlace> tables;
  std::size_t objects_left = 10 * limits::columns;
  find_tables(input, root, "", objects_left, tables);
  const TablePlace& place = choose_table(input, tables, request.part);
  input.details.push_back("HDF5, at " + text::excerpt(place.path));

  std::vector<std::string> left_out;
  table::Table table =
      place.dataset.empty() ? read_datasets(place.group, left_out) : read_records(input, place, left_out);
  note_left_out(input, left_out);
  const Object owner = place.dataset.empty() ? place.group : place.group.open(place.dataset);
  if (table.units.empty()) table.units = text_attribute(owner, {"units"});
  if (table.time == 0 && owner.has_attribute("time") && !owner.has_text_attribute("time"))
    table.time = owner.attribute<double>("time");
  read_table(input, std::move(table), request);
}

}  // namespace tucana
