#include "ensemble/scattering.hpp"

#include <numbers>

#include "core/numbers.hpp"
#include "core/random.hpp"
#include "io/text/writer.hpp"
#include "simulation/option_rows.hpp"
#include "subsystems/pieces.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

using namespace option_rows;
using std::numbers::pi;

constexpr double thermal = -1;
constexpr std::string_view flyby = "preservation";

Option quantities_option(std::string name, std::string label, std::string help, Dimension dimension,
                         std::vector<Quantity>& target) {
  const auto set = [&target, dimension](Text text) {
    target.clear();
    for (const std::string_view part : split(text, ','))
      target.push_back(Quantity::parse_positive(part, dimension));
  };
  const auto get = [&target] {
    std::vector<std::string> parts;
    parts.reserve(target.size());
    for (const Quantity& part : target) parts.push_back(shown(part).value_or(""));
    return shown(join(parts, ","));
  };
  return {std::move(name), std::move(label), std::move(help), set, get};
}

double parse_eccentricity(std::string_view text) {
  if (lower_case(text) == "thermal") return thermal;
  const double e = parse_real(text);
  if (e < 0 || e >= 1) throw InputError("{} is not from 0 to below 1, nor thermal", text);
  return e;
}

/// Gives a list of one value for all, or of none, its `count` values.
template <class T>
void spread(std::vector<T>& values, std::size_t count, const T& usual, std::string_view flag) {
  if (values.size() <= 1) values.assign(count, values.empty() ? usual : T(values.front()));
  if (values.size() != count) throw InputError("{}: {} values are given for {}", flag, values.size(), count);
}

/// What the kind of a report holds.
struct Kind {
  std::uint64_t ring;
  std::string outcome, pieces;

  explicit Kind(const std::string& text) {
    const std::vector<std::string_view> parts = split(text, ',');
    ring = parse_count(parts.at(0));
    outcome = parts.at(1);
    pieces = parts.at(2);
  }
  bool is_decided() const { return outcome != "failed" && outcome != "overlong"; }
};

}  // namespace

Options ScatterSettings::options() {
  const auto set_speed = [this](Text text) {
    speed_is_in_critical = lower_case(text).ends_with("vc");
    speed = Quantity::parse_positive(text.substr(0, text.size() - (speed_is_in_critical ? 2 : 0)),
                                     Dimension::speed);
    if (speed_is_in_critical && speed->unit) throw InputError("'{}' has two units", text);
  };
  const auto set_eccentricities = [this](Text text) {
    eccentricities.clear();
    for (const std::string_view part : split(text, ',')) eccentricities.push_back(parse_eccentricity(part));
  };
  const auto get_eccentricities = [this] {
    std::vector<std::string> parts;
    parts.reserve(eccentricities.size());
    for (const double e : eccentricities) parts.push_back(e == thermal ? "thermal" : shown(e).value_or(""));
    return shown(join(parts, ","));
  };
  Options rows{
      quantities_option("masses", "M1,M2,M3[,M4]",
                        "The binary's two, then the star's or the other binary's (default 1,1,1)",
                        Dimension::mass, masses),
      quantities_option("a", "A[,A2]", "Semi-major axis of each binary (default 1)", Dimension::length,
                        sizes),
      {"e", "E[,E2]|thermal", "Eccentricity of each binary (default thermal)", set_eccentricities,
       get_eccentricities},
      {"speed", "V", "At infinity, like 10km/s, or like 0.5vc in the critical speed that can ionise all",
       set_speed, [this] { return shown(speed).value_or("") + (speed_is_in_critical ? "vc" : ""); }},
      {"n", "N", "Encounters in each ring of impact parameters (default 10000)",
       [this](Text text) {
         in_each_ring = parse_count(text);
         if (in_each_ring == 0 || in_each_ring > 1'000'000'000'000)
           throw InputError("{} is not from 1 to 1e12", text);
       },
       [this] { return std::to_string(in_each_ring); }},
      {"units", "U", "nbody (G = 1, the default), or mass,length,speed such as Msun,au,km/s",
       [this](Text text) { units = Units::parse(text); }, [this] { return units.name(); }},
      quantities_option("radii", "R1,R2,R3[,R4]", "The radius of each star, in place of --radius",
                        Dimension::length, radii)};
  for (Option& row : system.physics_options()) {
    if (row.name == "radius") row.label = "R|main-sequence", row.help = "Stars that touch merge";
    if (row.name == "seed") {
      row.help = "Seed of the encounters, and of recoils (default 1)";
      row.get = [this] { return std::to_string(system.physics().stellar.prescriptions.seed); };
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Scattering::Scattering(ScatterSettings settings, const Notify& notify) : settings_(std::move(settings)) {
  if (!settings_.speed)
    throw InputError("--speed is missing: give the speed at infinity, like --speed 0.5vc");
  Quantity given_speed = *settings_.speed;
  make_stars();
  settings_.system.resolve(stars_, settings_.radii.empty() ? notify : ignore_message);
  const std::size_t binaries = stars_.size() / 2;
  spread(settings_.sizes, binaries, Quantity{1}, "-a");
  spread(settings_.eccentricities, binaries, thermal, "-e");
  for (Quantity& size : settings_.sizes) convert(size, "-a", stars_.units);
  convert(given_speed, "--speed", stars_.units);

  for (std::size_t row = 0; row < stars_.size(); ++row) mass_ += star(row).mass;
  // The first ring ends at the pericentre within which tides or collisions break a binary.
  double binding = 0, pericentre = 0;
  for (std::size_t k = 0; k < binaries; ++k) {
    const Hierarchy pair = binary(k, 0);
    binding -= pair.total_energy();
    pericentre = std::max(pericentre, pair.orbit.a * std::cbrt(std::max(mass_ / pair.mass - 1, 1.0)));
  }
  for (const Hierarchy& one : {star(0), star(1)}) {
    for (const Hierarchy& other : {star(2), star(stars_.size() - 1)}) {
      pericentre = std::max(pericentre, contact_distance(one.mass, one.radius, other.mass, other.radius,
                                                         settings_.system.physics().relativity));
    }
  }
  const double target = star(0).mass + star(1).mass;
  critical_speed_ = std::sqrt(2 * binding * mass_ / (target * (mass_ - target)));
  speed_ = given_speed.value * (settings_.speed_is_in_critical ? critical_speed_ : 1);
  first_ring_ = std::sqrt(pericentre * (pericentre + 2 * mass_ / (speed_ * speed_)));
  if (!std::isnormal(first_ring_ * first_ring_ * binding * speed_))
    throw InputError("these masses, sizes and this speed are beyond the range of numbers");

  for (std::size_t k = 0; k < binaries; ++k) {
    // A thermal distribution keeps at least its roundest hundredth.
    const double e = settings_.eccentricities[k];
    if (!lasts(binary(k, e == thermal ? 0.1 : e)))
      throw InputError("-a: binary {} would merge by itself before an encounter is over", k + 1);
  }
}

void Scattering::make_stars() {
  if (settings_.masses.empty()) settings_.masses.assign(3, {1, Dimension::mass});
  const std::size_t count = settings_.masses.size();
  if (count != 3 && count != 4) throw InputError("--masses: give three or four, not {}", count);
  stars_.units = settings_.units;
  for (Quantity& mass : settings_.masses) {
    convert(mass, "--masses", stars_.units);
    stars_.add(mass.value, {}, {});
  }
  if (settings_.radii.empty()) return;
  if (settings_.system.physics().radii != PhysicsSettings::Radii::unset)
    throw InputError("give --radius or --radii, not both");
  spread(settings_.radii, count, {}, "--radii");
  for (Quantity& radius : settings_.radii) {
    convert(radius, "--radii", stars_.units);
    stars_.radius.push_back(radius.value);
  }
}

Hierarchy Scattering::star(std::size_t row) const { return star_of(stars_, row, !stars_.radius.empty()); }

/// In the x-y plane.
Hierarchy Scattering::binary(std::size_t which, double e) const {
  const Hierarchy one = star(2 * which), other = star(2 * which + 1);
  const double mass = one.mass + other.mass, a = settings_.sizes[which].value;
  return {.star = one.star,
          .mass = mass,
          .specific_energy = -mass / (2 * a),
          .orbit = {.mass = mass,
                    .a = a,
                    .ellipse = {{e, 0, 0}, {0, 0, std::sqrt(1 - e * e)}},
                    .axis = {1, 0, 0}},
          .parts = {one, other}};
}

/// Whether it would outlive the approach and the departure many times over.
bool Scattering::lasts(const Hierarchy& pair) const {
  const Relativity& relativity = settings_.system.physics().relativity;
  const double d = tidal_reach(pair, mass_ - pair.mass, settled_tide);
  return pair.orbit.pericentre() > 1.01 * contact_distance(pair, relativity) &&
         lifetime(pair, relativity) > 100 * d / std::sqrt(speed_ * speed_ + 2 * mass_ / d);
}

double Scattering::outer_radius(std::uint64_t rings) const {
  return first_ring_ * std::sqrt(static_cast<double>(rings));
}

StarTable Scattering::draw(std::uint64_t encounter) const {
  const std::uint64_t ring = encounter / settings_.in_each_ring;
  Random random = Random::of_stars(settings_.system.physics().stellar.prescriptions.seed, ring,
                                   encounter % settings_.in_each_ring);
  const auto draw_binary = [&](std::size_t which) {
    const double given = settings_.eccentricities[which];
    Hierarchy pair;
    do pair = binary(which, given == thermal ? std::sqrt(random.uniform()) : given);
    while (!lasts(pair));
    const Vec3 normal = random.direction(), across = cross(normal, random.direction());
    Orbit& orbit = pair.orbit;
    orbit.axis = across / norm(across);
    orbit.ellipse = {orbit.ellipse.e.x * orbit.axis, orbit.ellipse.j.z * normal};
    orbit.anomaly = random.angle() - pi;
    return pair;
  };
  const Hierarchy target = draw_binary(0), intruder = stars_.size() == 3 ? star(2) : draw_binary(1);

  // They start on their hyperbola, where the tides are as weak as at the end.
  const double b = first_ring_ * std::sqrt(static_cast<double>(ring) + random.uniform()), h = b * speed_;
  const double pericentre = h * h / (mass_ + std::hypot(mass_, h * speed_));
  const double d = std::max({tidal_reach(target, intruder.mass, settled_tide),
                             tidal_reach(intruder, target.mass, settled_tide), 10 * pericentre});
  const Vec3 r{d, 0, 0};
  const double potential = -mutual_energy(target, intruder, r) * mass_ / (target.mass * intruder.mass);
  const Vec3 v{-std::sqrt(speed_ * speed_ + 2 * potential - h * h / (d * d)), h / d, 0};
  const std::array both{Placed{&target, -intruder.mass / mass_ * r, -intruder.mass / mass_ * v},
                        Placed{&intruder, target.mass / mass_ * r, target.mass / mass_ * v}};

  StarTable stars = stars_;
  const auto place = [&](const Placed& body) {
    const auto row = static_cast<std::size_t>(body.hierarchy->star);
    stars.id[row] = encounter * stars.size() + row + 1;
    stars.position[row] = body.position;
    stars.velocity[row] = body.velocity;
  };
  for (std::size_t side = 0; side < 2; ++side) {
    if (both[side].hierarchy->is_star()) {
      place(both[side]);
    } else {
      for (const Part& part : split(both[side], std::span(&both[1 - side], 1))) place(part.placed());
    }
  }
  const std::size_t n = stars.size();
  const double area = pi * first_ring_ * first_ring_ / static_cast<double>(settings_.in_each_ring);
  stars.extra = {{"system", std::vector(n, static_cast<std::int64_t>(encounter + 1))},
                 {"impact_parameter", std::vector(n, b)},
                 {"area", std::vector(n, area)}};
  return stars;
}

Report Scattering::report(std::uint64_t encounter, const SystemEnd& end, bool with_rows) const {
  return {fmt::format("{},{},{}", encounter / settings_.in_each_ring, end.outcome, end.pieces),
          with_rows ? text::csv_rows(end.stars) : ""};
}

StarTable Scattering::columns() const { return with_result_columns(draw(0)); }

std::uint64_t Scattering::rings_needed(const MemberCounts& counts) const {
  std::uint64_t eventful = 0;
  for (const auto& [text, count] : counts) {
    if (const Kind kind(text); kind.is_decided() && kind.outcome != flyby)
      eventful = std::max(eventful, kind.ring + 1);
  }
  // The outer third of the area must be empty.
  return std::clamp<std::uint64_t>((3 * eventful + 1) / 2, 3, most_rings);
}

std::vector<CrossSection> Scattering::cross_sections(const MemberCounts& counts) const {
  std::map<std::pair<std::string, std::string>, std::map<std::uint64_t, std::uint64_t>> in_rings;
  for (const auto& [text, count] : counts) {
    const Kind kind(text);
    if (kind.outcome == flyby) continue;
    in_rings[{kind.outcome, ""}][kind.ring] += count;
    if (kind.is_decided()) in_rings[{kind.outcome, kind.pieces}][kind.ring] += count;
  }
  const auto n = static_cast<double>(settings_.in_each_ring);
  const double area_of_each = pi * first_ring_ * first_ring_ / n;
  std::vector<CrossSection> sections;
  for (const auto& [names, rings] : in_rings) {
    std::uint64_t all = 0;
    double variance = 0;  // the count of each ring is binomial
    for (const auto& [ring, count] : rings) {
      all += count;
      variance += static_cast<double>(count) * (1 - static_cast<double>(count) / (n + 1));
    }
    sections.push_back({names.first, names.second, all, area_of_each * static_cast<double>(all),
                        area_of_each * std::sqrt(variance)});
  }
  return sections;
}

}  // namespace tucana
