#include "row_printer.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/descriptor.hpp"
#include "core/errors.hpp"

namespace tucana::app {
namespace {

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string result = "\"";
  for (const char letter : text) result.append(letter == '"' ? 2 : 1, letter);
  return result + '"';
}

std::string csv_name(const Cell& cell) { return csv_field(cell.name); }

std::string csv_text(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return csv_field(*text);
  const double* number = std::get_if<double>(&cell.value);
  if (number != nullptr && !std::isfinite(*number)) return "";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, cell.value);
}

std::string csv_line(const Row& row, std::string (*text)(const Cell&)) {
  std::string line;
  for (const Cell& cell : row) line += text(cell) + ',';
  line.back() = '\n';
  return line;
}

std::string json_object(const Row& row) {
  nlohmann::ordered_json object;
  for (const Cell& cell : row) std::visit([&](const auto& value) { object[cell.name] = value; }, cell.value);
  return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

void write(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot write the results: {}", system_failure());
  }
}

}  // namespace

RowPrinter::RowPrinter(bool json, const Row& example)
    : json_(json), header_(json ? "[" : csv_line(example, csv_name)) {}

void RowPrinter::print(const std::vector<Row>& rows) {
  if (rows.empty()) return;
  if (!json_) {
    const std::string header = csv_line(rows.front(), csv_name);
    if (has_rows_ && header != header_)
      throw InputError("these files have different columns, which one CSV table cannot hold; use --json");
    header_ = header;
  }
  std::string text = has_rows_ ? "" : header_;
  for (const Row& row : rows) {
    text += json_ ? (has_rows_ ? ",\n  " : "\n  ") + json_object(row) : csv_line(row, csv_text);
    has_rows_ = true;
  }
  write(text);
}

void RowPrinter::finish() {
  if (!has_rows_) write(header_);
  if (json_) write(has_rows_ ? "\n]\n" : "]\n");
}

}  // namespace tucana::app
