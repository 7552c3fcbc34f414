#include "io/table/astropy_header.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/text/cells.hpp"

namespace tucana::table {
namespace {

/// The text under a key; empty if there is none.
std::string text_at(const YAML::Node& map, const char* key) {
  const YAML::Node value = map.IsMap() ? map[key] : YAML::Node();
  return value && value.IsScalar() ? value.Scalar() : "";
}

/// The time is a number or an astropy Quantity. Other entries mean nothing to tucana.
void take_meta(const YAML::Node& map, Table& table) {
  if (!map.IsMap()) return;
  for (const auto& entry : map) {
    const std::string key = lower_case(entry.first.Scalar());
    const YAML::Node& value = entry.second;
    if (key == "units" && value.IsScalar()) table.units = value.Scalar();
    const auto time = text::to_number(value.IsScalar() ? value.Scalar() : text_at(value, "value"));
    if (key != "time" || !time) continue;
    table.time = *time;
    if (value.IsMap() && value["unit"])
      table.time_unit = text_at(value["unit"], "unit") + text_at(value, "unit");
  }
}

AstropyHeader from_yaml(const YAML::Node& root) {
  AstropyHeader header;
  if (!root.IsMap() || !root["datatype"] || !root["datatype"].IsSequence()) return header;
  for (const YAML::Node& column : root["datatype"]) {
    header.columns.push_back({text_at(column, "name"), text_at(column, "unit"), text_at(column, "datatype"),
                              text_at(column, "subtype")});
    if (header.columns.size() > limits::columns) break;
  }
  if (text_at(root, "delimiter") == ",") header.delimiter = ',';
  const YAML::Node meta = root["meta"];
  if (!meta) return header;
  take_meta(meta, header.meta);
  // An ordered map is a list of maps with one entry each.
  if (meta.IsSequence()) {
    for (const YAML::Node& entry : meta) take_meta(entry, header.meta);
  }
  return header;
}

}  // namespace

AstropyHeader parse_astropy_header(const Input& input, const std::string& yaml) {
  if (yaml.size() > limits::line_bytes)
    input.fail(fmt::format("its YAML header is longer than the limit of {} bytes", limits::line_bytes));
  try {
    AstropyHeader header = from_yaml(YAML::Load(yaml));
    if (header.columns.empty()) input.fail("its YAML header lists no columns under 'datatype'");
    return header;
  } catch (const YAML::Exception& error) {
    input.fail(fmt::format("line {} of its YAML header is not valid: {}", error.mark.line + 1,
                           text::excerpt(error.msg)));
  }
}

std::string to_yaml(const AstropyHeader& header) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap << "datatype" << YAML::BeginSeq;
  for (const AstropyColumn& column : header.columns) {
    // Without quotes, a name such as `y` or `1` would be read as a boolean or a number.
    yaml << YAML::Flow << YAML::BeginMap << "name" << YAML::DoubleQuoted << column.name;
    if (!column.unit.empty()) yaml << "unit" << YAML::DoubleQuoted << column.unit;
    yaml << "datatype" << column.datatype << YAML::EndMap;
  }
  // YAML 1.1 takes a number for a float only if it has a decimal point.
  yaml << YAML::EndSeq << "meta" << YAML::BeginMap << "time" << fmt::format("{:#}", header.meta.time);
  if (!header.meta.units.empty()) yaml << "units" << YAML::DoubleQuoted << header.meta.units;
  yaml << YAML::EndMap << YAML::EndMap;
  return yaml.c_str();
}

}  // namespace tucana::table
