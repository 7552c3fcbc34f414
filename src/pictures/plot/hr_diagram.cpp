#include "pictures/plot/hr_diagram.hpp"

#include <set>

#include "physics/stellar/type.hpp"

namespace tucana {

Panel hr_diagram(const StarTable& stars) {
  using enum Series::Colour;
  Panel panel{.x = {.quantity = "temperature", .unit = "K", .logarithmic = true, .reversed = true},
              .y = {.quantity = "luminosity", .unit = "L#d⊙#u", .logarithmic = true}};
  if (stars.type.empty() || stars.luminosity.empty() || stars.temperature.empty()) return panel;
  Series dwarfs{.colour = blue}, evolved{.colour = orange}, white_dwarfs{.colour = pale_blue};
  // Of stars whose dots would hide each other, only one is drawn.
  std::set<std::pair<long, long>> taken;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double T = stars.temperature[i], L = stars.luminosity[i];
    if (T == 0 || L == 0 || stars.type[i] >= number(stellar::Type::neutron_star)) continue;
    if (!taken.emplace(std::lround(200 * std::log10(T)), std::lround(30 * std::log10(L))).second) continue;
    const auto type = static_cast<stellar::Type>(stars.type[i]);
    Series& series = is_main_sequence(type) ? dwarfs : is_white_dwarf(type) ? white_dwarfs : evolved;
    series.x.push_back(T);
    series.y.push_back(L);
  }
  for (Series* series : {&dwarfs, &white_dwarfs, &evolved}) {
    series->is_scattered = true;
    if (!series->x.empty()) panel.series.push_back(std::move(*series));
  }
  return panel;
}

}  // namespace tucana
