#include "pictures/view/labels.hpp"

#include <cctype>

#include "pictures/view/palette.hpp"

namespace tucana::view {
namespace {

constexpr Ink bright{0.93, 0.95, 1.0};
constexpr Ink quiet{0.62, 0.67, 0.78};
constexpr Ink faint{0.62, 0.67, 0.78, 0.3};

// In points.
constexpr double margin = 26;
constexpr double small_type = 13;
constexpr double timeline_width = 380, timeline_inset = 12;

constexpr std::array<std::pair<const char*, const char*>, 14> controls{{
    {"drag", "orbit"},
    {"right-drag, Shift-drag", "pan"},
    {"wheel, + −", "zoom"},
    {"Space", "pause or play"},
    {"← →, Home, End", "step, or jump to an end"},
    {"drag the timeline", "scrub"},
    {"↑ ↓", "play faster or slower"},
    {"C", "change what the colours show"},
    {"[ ]", "dimmer or brighter"},
    {"F", "follow the centre, or hold still"},
    {"R", "reset the camera"},
    {"L", "hide or show the labels"},
    {"S", "save a screenshot"},
    {"Q, Esc", "close the window"},
}};

std::string with_unit(const std::string& number, const Units& units, Dimension dimension) {
  if (units.is_nbody()) return number;
  const std::string unit = units.name(dimension);
  return fmt::format("{} {}{}", number, std::isdigit(unit.front()) != 0 ? "× " : "", unit);
}

std::string grouped(std::size_t count) {
  return count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

/// The largest of 1, 2 and 5 times a power of ten that fits.
double round_length(double longest) {
  const double power = std::pow(10, std::floor(std::log10(longest)));
  return power * (longest >= 5 * power ? 5 : longest >= 2 * power ? 2 : 1);
}

}  // namespace

std::string time_label(const StarTable& stars) {
  if (stars.units.is_nbody()) return fmt::format("t = {:.6g}", stars.time);
  const double years_per_unit = stars.units.si(Dimension::time) / si::year;
  const double years = stars.time * years_per_unit;
  if (std::max(std::abs(years), years_per_unit) >= 1e5) return fmt::format("t = {:.6g} Myr", years / 1e6);
  return fmt::format("t = {:.6g} yr", years);
}

Labels::Labels(Size picture)
    : picture_(picture), pixels_per_point_(std::min(picture.width / 960.0, picture.height / 720.0)) {}

Panel Labels::panel(double width, double height, Point place) const {
  const auto pixels = [this](double points) {
    return static_cast<int>(std::ceil(points * pixels_per_point_));
  };
  const Size size{pixels(width), pixels(height)};
  return {.corner = {place.x * (picture_.width - size.width), place.y * (picture_.height - size.height)},
          .size = size,
          .pixels_per_point = pixels_per_point_};
}

std::vector<Panel> Labels::facts(const Sky& sky, const Camera& camera) const {
  return {heading(*sky.moment), ruler(camera, sky.moment->stars.units), colour_key(sky)};
}

Panel Labels::heading(const Moment& moment) const {
  std::string details = "N = " + grouped(moment.stars.size());
  if (moment.energy_error) details += fmt::format("   ·   energy error {:.1e}", *moment.energy_error);
  Panel heading = panel(420, 80, {0, 0});
  heading.texts = {{time_label(moment.stars), {margin, 44}, 24, bright},
                   {details, {margin, 68}, small_type, quiet}};
  return heading;
}

Panel Labels::ruler(const Camera& camera, const Units& units) const {
  Panel ruler = panel(290, 90, {0, 1});
  const Point origin{margin + 22, 46};
  const Camera::Axes axes = camera.axes();
  for (const auto& [name, axis] : {std::pair{"x", &Vec3::x}, {"y", &Vec3::y}, {"z", &Vec3::z}}) {
    const Point seen{axes.right.*axis, -(axes.up.*axis)};
    const double length = std::hypot(seen.x, seen.y);
    const auto along = [&](double points) {
      return Point{origin.x + points * seen.x, origin.y + points * seen.y};
    };
    ruler.lines.push_back({origin, along(22), 1.2, {quiet}});
    if (length < 0.3) continue;
    const Point tip = along(22 + 9 / length);
    ruler.texts.push_back({name, {tip.x, tip.y + 3}, 11, quiet, 0.5});
  }

  const double points_per_length =
      std::min(picture_.width, picture_.height) / pixels_per_point_ / camera.span();
  const double length = round_length(170 / points_per_length);
  const double left = 108, right = left + length * points_per_length, y = 60;
  ruler.lines.push_back({{left, y}, {right, y}, 1.4, {bright}});
  for (const double x : {left, right}) ruler.lines.push_back({{x, y - 4}, {x, y + 4}, 1.4, {bright}});
  ruler.texts.push_back({with_unit(fmt::format("{:g}", length), units, Dimension::length),
                         {(left + right) / 2, y - 10},
                         small_type,
                         bright,
                         0.5});
  return ruler;
}

Panel Labels::colour_key(const Sky& sky) const {
  constexpr double width = 260, left = 46, right = width - margin, y = 60;
  Panel key = panel(width, 90, {1, 1});
  const StarTable& stars = sky.moment->stars;
  const auto entry = [&](double height, Ink ink, const std::string& words) {
    key.lines.push_back({{right - 4, height - 4}, {right - 4, height - 4}, 8, {ink}});
    key.texts.push_back({words, {right - 16, height}, small_type, quiet, 1});
  };
  const auto number = [&](double value) {
    return sky.colouring == Colouring::temperature ? fmt::format("{:g}", value)
                                                   : fmt::format("{:.3g}", value);
  };
  const auto bar = [&](const std::string& name, const Palette& palette, double low, double high) {
    key.lines.push_back({{left + 2, y}, {right - 2, y}, 4, palette});
    key.texts = {{name, {(left + right) / 2, y - 10}, small_type, quiet, 0.5},
                 {number(low), {left, y + 17}, 11, quiet},
                 {number(high), {right, y + 17}, 11, quiet, 1}};
  };
  const Scales& scales = sky.scales;
  if (sky.colouring == Colouring::binary) {
    entry(y - 14, binary_ink, grouped(sky.paired_stars) + " in binaries");
    entry(y + 6, single_ink, grouped(stars.size() - sky.paired_stars) + " single");
  } else if (sky.colouring == Colouring::speed) {
    bar(with_unit(stars.units.is_nbody() ? "speed" : "speed in", stars.units, Dimension::speed),
        speed_palette, 0, scales.top_speed);
  } else if (sky.colouring == Colouring::temperature) {
    bar("temperature in K", temperature_palette, coolest_temperature, hottest_temperature);
  } else if (scales.greatest_mass > scales.least_mass) {
    bar(with_unit(stars.units.is_nbody() ? "mass" : "mass in", stars.units, Dimension::mass), mass_palette,
        scales.least_mass, scales.greatest_mass);
  } else {
    entry(y + 6, mass_palette[mass_palette.size() / 2],
          with_unit(fmt::format("mass {:.3g}", scales.greatest_mass), stars.units, Dimension::mass));
  }
  return key;
}

Panel Labels::status(const std::string& words) const {
  Panel status = panel(520, 52, {1, 0});
  status.texts = {{words, {520 - margin, 40}, small_type, quiet, 1}};
  return status;
}

Panel Labels::help() const {
  constexpr double line_height = 24, top = 84, divide = 200;
  Panel help = panel(480, top + line_height * controls.size() + 6, {0.5, 0.5});
  help.backdrop = {0.05, 0.06, 0.10, 0.92};
  help.texts = {{"tucana", {240, 44}, 22, bright, 0.5}};
  double y = top;
  for (const auto& [control, effect] : controls) {
    help.texts.push_back({control, {divide - 10, y}, 14, {1.0, 0.82, 0.55}, 1});
    help.texts.push_back({effect, {divide + 10, y}, 14, bright});
    y += line_height;
  }
  return help;
}

Panel Labels::timeline(double share) const {
  Panel timeline = panel(timeline_width, 50, {0.5, 1});
  const Point start{timeline_inset, 20}, end{timeline_width - timeline_inset, 20};
  const Point knob{std::lerp(start.x, end.x, share), 20};
  timeline.lines = {{start, end, 3, {faint}}, {start, knob, 3, {quiet}}, {knob, knob, 11, {bright}}};
  return timeline;
}

bool Labels::is_on_timeline(Point pixel) const {
  const Panel area = timeline(0);
  return pixel.y >= area.corner.y && pixel.x >= area.corner.x && pixel.x <= area.corner.x + area.size.width;
}

double Labels::share_of_timeline(Point pixel) const {
  const double points = (pixel.x - timeline(0).corner.x) / pixels_per_point_;
  return std::clamp((points - timeline_inset) / (timeline_width - 2 * timeline_inset), 0.0, 1.0);
}

}  // namespace tucana::view
