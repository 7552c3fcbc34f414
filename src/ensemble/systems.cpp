#include "ensemble/systems.hpp"

#include <numeric>
#include <unordered_map>

#include "io/read.hpp"

namespace tucana {
namespace {

/// For each row, the number of its system.
std::vector<std::size_t> number_systems(const StarTable& stars) {
  const auto column =
      std::ranges::find(stars.extra, "system", [](const Column& c) { return lower_case(c.name); });
  if (column == stars.extra.end())
    throw InputError("the stars have no column 'system', which says which of them belong together");
  const auto number = []<class Label>(const std::vector<Label>& labels) {
    std::unordered_map<Label, std::size_t> known;
    std::vector<std::size_t> numbers;
    numbers.reserve(labels.size());
    for (const Label& label : labels) {
      if constexpr (std::is_same_v<Label, double>) {
        if (std::isnan(label)) throw InputError("the star in row {} has no system", numbers.size() + 1);
      }
      numbers.push_back(known.try_emplace(label, known.size()).first->second);
    }
    return numbers;
  };
  return std::visit(number, column->values);
}

template <class T>
std::size_t digest(const std::vector<T>& values) {
  if constexpr (std::is_same_v<T, std::string>) {
    return std::hash<std::string>()(join(values, "\n"));
  } else {
    return std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }
}

}  // namespace

StarTable with_own_ids(StarTable stars) {
  const auto column = std::ranges::find(stars.extra, replaced_id_column, &Column::name);
  if (column == stars.extra.end()) return stars;
  const auto* const ids = std::get_if<std::vector<std::int64_t>>(&column->values);
  if (ids == nullptr) return stars;
  stars.id.assign(ids->begin(), ids->end());
  stars.extra.erase(column);
  return stars;
}

SystemTable::SystemTable(StarTable stars, SystemSettings settings, const Notify& notify)
    : stars_(std::move(stars)), settings_(std::move(settings)), rows_(stars_.size()) {
  const std::vector<std::size_t> system = number_systems(stars_);
  std::iota(rows_.begin(), rows_.end(), 0);
  std::ranges::stable_sort(rows_, {}, [&system](std::size_t row) { return system[row]; });
  for (std::size_t k = 0; k < rows_.size(); ++k) {
    if (system[rows_[k]] == starts_.size()) starts_.push_back(k);
  }
  starts_.push_back(rows_.size());

  // The input may have columns like those of the results, as the result of an earlier ensemble has.
  for (Column& column : stars_.extra) {
    const auto is_taken = [this](const std::string& name) {
      return is_result_column(name) || std::ranges::count(stars_.extra, name, &Column::name) > 0;
    };
    if (!is_result_column(column.name)) continue;
    std::string name = column.name;
    while (is_taken(name)) name.insert(0, "input_");
    column.name = name;
  }
  settings_.resolve(stars_, notify);
}

StarTable SystemTable::stars_of(std::size_t system) const {
  return select(stars_, std::span(rows_).subspan(starts_[system], starts_[system + 1] - starts_[system]));
}

StarTable SystemTable::columns() const {
  return with_result_columns(with_own_ids(select(stars_, std::span(rows_).first(1))));
}

std::string SystemTable::fingerprint() {
  std::string text = fmt::format("{} {} {} {} {} {}", stars_.units.name(), stars_.time, digest(stars_.id),
                                 digest(stars_.mass), digest(stars_.position), digest(stars_.velocity));
  for (const StarProperty& property : star_properties)
    text += fmt::format(" {}", digest(stars_.*property.values));
  for (const Column& column : stars_.extra)
    text += fmt::format(" {} {}", column.name,
                        std::visit([](const auto& all) { return digest(all); }, column.values));
  return text + '\n' + values_text(settings_.options());
}

}  // namespace tucana
