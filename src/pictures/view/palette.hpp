#pragma once

#include <vector>

#include "pictures/view/picture.hpp"

namespace tucana::view {

/// Inks at even steps from the lowest value to the highest.
using Palette = std::vector<Ink>;

/// Like the main sequence: from red dwarfs to blue giants.
inline const Palette mass_palette{
    {1.00, 0.50, 0.30}, {1.00, 0.76, 0.50}, {1.00, 0.96, 0.88}, {0.62, 0.76, 1.00}, {0.40, 0.56, 1.00}};
inline const Palette speed_palette{
    {0.32, 0.36, 1.00}, {0.34, 0.60, 1.00}, {0.92, 0.86, 0.80}, {1.00, 0.66, 0.28}, {1.00, 0.36, 0.20}};
/// The colours of black bodies, at even steps in the logarithm from the coolest to the hottest.
inline const Palette temperature_palette{
    {1.00, 0.63, 0.28}, {1.00, 0.89, 0.81}, {0.80, 0.85, 1.00}, {0.67, 0.76, 1.00}, {0.62, 0.72, 1.00}};
constexpr double coolest_temperature = 2500, hottest_temperature = 40'000;
constexpr Ink dark_ink{0.35, 0.35, 0.35};
constexpr Ink single_ink{0.42, 0.55, 0.90};
constexpr Ink binary_ink{1.00, 0.72, 0.28};

}  // namespace tucana::view
