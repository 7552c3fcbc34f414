// FITS tables, through CFITSIO. It works on memory alone, so it never sees a file's name, in which it would
// look for URLs and filters.

#include "io/fits.hpp"

#include <fitsio.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/limits.hpp"
#include "io/readers.hpp"
#include "io/table/output_columns.hpp"
#include "io/table/table.hpp"
#include "io/text/cells.hpp"

namespace tucana {
namespace {

constexpr std::size_t block_bytes = 2880;

/// An open FITS file in memory. CFITSIO keeps the addresses of `memory` and `size`.
struct FitsMemory {
  FitsMemory() = default;
  FitsMemory(const FitsMemory&) = delete;
  ~FitsMemory() {
    int ignored = 0;
    if (file != nullptr) fits_close_file(file, &ignored);
    if (owns_memory) std::free(memory);
    fits_clear_errmsg();
  }

  /// Calls a function of CFITSIO that takes the file first and the status last. After a failure, CFITSIO does
  /// nothing until the status is cleared.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    function(file, arguments..., &status);
  }

  std::string failure() const {
    char text[FLEN_STATUS] = {};
    fits_get_errstatus(status, text);
    return text;
  }

  fitsfile* file = nullptr;
  int status = 0;
  void* memory = nullptr;
  std::size_t size = 0;
  bool owns_memory = false;
};

class FitsReader {
 public:
  FitsReader(Input& input, std::string& bytes) : input_(input), stored_bytes_(bytes.size()) {
    // CFITSIO reads whole blocks, but some writers do not fill the last one.
    bytes.resize((bytes.size() + block_bytes - 1) / block_bytes * block_bytes);
    fits_.memory = bytes.data();
    fits_.size = bytes.size();
    fits_open_memfile(&fits_.file, "table", READONLY, &fits_.memory, &fits_.size, 0, nullptr, &fits_.status);
    check();
  }

  table::Table read(const std::string& part) {
    go_to_table(part);
    LONGLONG rows = 0, header_start = 0, data_start = 0, data_end = 0;
    int columns = 0;
    fits_.call(fits_get_num_rowsll, &rows);
    fits_.call(fits_get_num_cols, &columns);
    fits_.call(fits_get_hduaddrll, &header_start, &data_start, &data_end);
    check();
    check_star_count(input_, rows_ = rows);
    if (static_cast<double>(data_start) + number("NAXIS1", 0) * static_cast<double>(rows) >
        static_cast<double>(stored_bytes_))
      input_.fail("it is cut short");
    if (rows == 0) input_.fail("there are no stars in it");

    table::Table table{
        .units = keyword("UNITS"), .time = number("TIME", 0), .time_unit = keyword("TIMEUNIT")};
    std::vector<std::string> left_out;
    for (int column = 1; column <= columns && table.headings.size() <= limits::columns; ++column) {
      const std::string name = keyword(fmt::format("TTYPE{}", column));
      if (!add_column(table, column, name)) left_out.push_back(name);
    }
    note_left_out(input_, left_out);
    return table;
  }

 private:
  void check() const {
    if (fits_.status != 0) input_.fail(fmt::format("damaged or unreadable FITS ({})", fits_.failure()));
  }

  /// The value as text; empty if the header has none.
  std::string keyword(const std::string& name) const {
    char* value = nullptr;
    int absent = 0;
    fits_read_key_longstr(fits_.file, name.c_str(), &value, nullptr, &absent);
    const std::unique_ptr<char, void (*)(void*)> owner(value, std::free);
    return absent == 0 && value != nullptr ? value : "";
  }

  double number(const std::string& name, double otherwise) const {
    return text::to_number(keyword(name)).value_or(otherwise);
  }

  /// `part` is an extension's number or name. Without it there must be only one table.
  void go_to_table(const std::string& part) {
    std::vector<int> matches;
    std::vector<std::string> shown;
    for (int unit = 2, type = 0, at_end = 0; fits_movabs_hdu(fits_.file, unit, &type, &at_end) == 0; ++unit) {
      if (type == IMAGE_HDU) continue;
      const std::string number = std::to_string(unit - 1), name = keyword("EXTNAME");
      shown.push_back(name.empty() ? number : fmt::format("{} ({})", number, text::excerpt(name)));
      if (part.empty() || part == number || lower_case(part) == lower_case(name)) matches.push_back(unit);
    }
    if (shown.empty()) input_.fail("it is FITS, but has no table that can be read");
    if (matches.size() != 1) {
      input_.fail(fmt::format("its tables are the extensions {}; choose one, as in --format fits:{}",
                              join(shown, ", "), split(shown.front(), ' ').front()));
    }
    fits_.call(fits_movabs_hdu, matches.front(), nullptr);
    input_.details.push_back(fmt::format("extension {}", matches.front() - 1));
  }

  /// Returns false if the column holds bits, complex numbers, or arrays of text or of varying length.
  bool add_column(table::Table& table, int column, const std::string& name) {
    int type = 0, stored_type = 0;
    LONGLONG repeat = 0, width = 0;
    fits_.call(fits_get_eqcoltypell, column, &type, &repeat, &width);
    fits_.call(fits_get_coltypell, column, &stored_type, &repeat, &width);
    check();
    std::string unit = keyword(fmt::format("TUNIT{}", column));
    if (type == TSTRING && (repeat == width || repeat == 1)) {
      table.add({{name, read_texts(column, width)}}, unit);
      return true;
    }
    if (type <= TBIT || type == TSTRING || type == TCOMPLEX || type == TDBLCOMPLEX || repeat < 1 ||
        std::cmp_greater(repeat, limits::columns))
      return false;

    const std::size_t count = rows_ * repeat;
    // The scale of a column of reals becomes part of its unit, so that its numbers keep every bit.
    const double scale = number(fmt::format("TSCAL{}", column), 1);
    if (stored_type == TDOUBLE && scale != 1 && number(fmt::format("TZERO{}", column), 0) == 0 &&
        parse_unit_expression(fmt::format("{} {}", scale, unit)) && !unit.empty()) {
      fits_.call(fits_set_tscale, column, 1.0, 0.0);
      unit = fmt::format("{} {}", scale, unit);
    }
    std::vector<char> nulls(count);
    Column::Values values;
    if (type == TFLOAT || type == TDOUBLE) {
      values = read_reals(column, count, stored_type, nulls);
    } else if (type == TLOGICAL) {
      const std::vector<char> flags = read_values<char>(TLOGICAL, column, count, nulls.data());
      values = std::vector<std::int64_t>(flags.begin(), flags.end());
    } else if (type == TULONGLONG) {
      values = unsigned_values(read_values<std::uint64_t>(TULONGLONG, column, count, nulls.data()));
    } else {
      values = read_values<std::int64_t>(TLONGLONG, column, count, nulls.data());
    }
    table::blank_out(values, std::vector<bool>(nulls.begin(), nulls.end()));
    table.add(table::split_components(name, std::move(values), repeat), unit);
    return true;
  }

  /// CFITSIO's search for nulls would turn infinities into NaN and the smallest numbers into 0, so stored
  /// reals are read without it.
  std::vector<double> read_reals(int column, std::size_t count, int stored_type, std::vector<char>& nulls) {
    int kind = 0;
    fits_.call(fits_get_hdu_type, &kind);
    const bool has_own_nan = kind == BINARY_TBL && (stored_type == TFLOAT || stored_type == TDOUBLE);
    return read_values<double>(TDOUBLE, column, count, has_own_nan ? nullptr : nulls.data());
  }

  template <class T>
  std::vector<T> read_values(int type, int column, std::size_t count, char* nulls) {
    std::vector<T> values(count);
    int any_null = 0;
    if (nulls == nullptr) {
      fits_.call(fits_read_col, type, column, 1, 1, count, nullptr, values.data(), &any_null);
    } else {
      fits_.call(fits_read_colnull, type, column, 1, 1, count, values.data(), nulls, &any_null);
    }
    check();
    return values;
  }

  std::vector<std::string> read_texts(int column, std::size_t width) {
    std::vector<std::string> texts(rows_);
    std::string cell(width + 2, '\0');
    char* start = cell.data();
    for (std::size_t row = 0; row < rows_ && width > 0; ++row) {
      int any_null = 0;
      fits_.call(fits_read_col, TSTRING, column, row + 1, 1, 1, nullptr, &start, &any_null);
      check();
      if (std::string_view(start) != " ") texts[row] = start;
    }
    return texts;
  }

  Input& input_;
  std::size_t stored_bytes_;
  FitsMemory fits_;
  std::size_t rows_ = 0;
};

/// The FITS code of a column's type: 64-bit reals or integers, or text as wide as its longest cell.
std::string form_of(const table::OutputColumn& column, std::size_t rows) {
  if (const auto* reals = std::get_if<table::OutputColumn::Reals>(&column.values))
    return reals->is_whole ? "K" : "D";
  if (column.needs_unsigned(rows)) return "W";
  std::size_t width = 1;
  const auto* texts = std::get_if<const std::string*>(&column.values);
  for (std::size_t i = 0; texts != nullptr && i < rows; ++i) width = std::max(width, (*texts)[i].size());
  return texts == nullptr ? "K" : fmt::format("{}A", width);
}

/// CFITSIO swaps the bytes of what it writes in place, so it gets copies.
void write_cells(FitsMemory& fits, int number, const table::OutputColumn& column, std::size_t first,
                 std::size_t count) {
  const auto write = [&]<class T>(int type, const auto& cell) {
    std::vector<T> copy(count);
    for (std::size_t i = 0; i < count; ++i) copy[i] = cell(first + i);
    fits.call(fits_write_col, type, number, first + 1, 1, count, copy.data());
  };
  const auto write_as = [&]<class Values>(const Values& values) {
    const auto cell = [&](std::size_t row) { return values[row]; };
    if constexpr (std::is_same_v<Values, const std::string*>) {
      write.template operator()<const char*>(TSTRING, [&](std::size_t row) { return values[row].c_str(); });
    } else {
      using T = decltype(cell(0));
      write.template operator()<T>(std::is_floating_point_v<T> ? TDOUBLE
                                   : std::is_signed_v<T>       ? TLONGLONG
                                                               : TULONGLONG,
                                   cell);
    }
  };
  std::visit(write_as, column.values);
}

}  // namespace

bool is_fits(std::string_view start) { return start.starts_with("SIMPLE  ="); }

void read_fits(Input& input, std::string bytes, const Request& request) {
  input.format = "fits";
  table::Table table = FitsReader(input, bytes).read(request.part);
  std::string().swap(bytes);
  read_table(input, std::move(table), request);
}

void write_fits(const std::filesystem::path& file, const StarTable& stars, bool units_assumed) {
  constexpr int all_digits = -17;
  constexpr std::size_t growth = 1024 * block_bytes;
  const std::vector<table::OutputColumn> columns = table::output_columns_with_units(stars);
  FitsMemory fits;
  fits.owns_memory = true;
  fits_create_memfile(&fits.file, &fits.memory, &fits.size, growth, std::realloc, &fits.status);
  fits.call(fits_create_tbl, BINARY_TBL, 0, 0, nullptr, nullptr, nullptr, "STARS");
  int number = 0;
  for (const table::OutputColumn& column : columns) {
    std::string name = column.name, form = form_of(column, stars.size());
    fits.call(fits_insert_col, ++number, name.data(), form.data());
    // FITS has no unit such as 1.989e30 kg, but a column may have a scale.
    auto [factor, symbols] = table::standard_unit(column.unit);
    if (form != "D" && factor != 1) symbols = column.unit;
    if (!symbols.empty())
      fits.call(fits_write_key_str, fmt::format("TUNIT{}", number).c_str(), symbols.c_str(), nullptr);
    if (form == "D" && factor != 1)
      fits.call(fits_write_key_dbl, fmt::format("TSCAL{}", number).c_str(), factor, all_digits, nullptr);
  }
  fits.call(fits_write_key_dbl, "TIME", stars.time, all_digits, "in the unit of length over that of speed");
  if (!units_assumed) fits.call(fits_write_key_longstr, "UNITS", stars.units.name().c_str(), nullptr);
  fits.call(fits_set_hdustruc);
  for (int k = 1; k <= number; ++k) {
    if (std::holds_alternative<table::OutputColumn::Reals>(columns[k - 1].values))
      fits.call(fits_set_tscale, k, 1.0, 0.0);
  }

  long rows_at_once = 1;
  fits.call(fits_get_rowsize, &rows_at_once);
  for (std::size_t first = 0; first < stars.size(); first += rows_at_once) {
    for (int k = 1; k <= number; ++k)
      write_cells(fits, k, columns[k - 1], first, std::min<std::size_t>(rows_at_once, stars.size() - first));
  }
  LONGLONG header_start = 0, data_start = 0, end = 0;
  fits.call(fits_flush_file);
  fits.call(fits_get_hduaddrll, &header_start, &data_start, &end);
  if (fits.status != 0) throw Error("cannot write {}: {}", file.string(), fits.failure());
  write_atomically(file, {static_cast<const char*>(fits.memory), static_cast<std::size_t>(end)});
}

}  // namespace tucana
