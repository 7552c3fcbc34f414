// The bodies of a small system move as one regularised chain. A body is a star, or a pair that coasts: one so
// far from the rest that it keeps its Kepler orbit. So a long excursion of a third star costs few steps.
#include "ensemble/small_system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/kepler.hpp"
#include "core/star_properties.hpp"
#include "core/stellar_radius.hpp"
#include "physics/black_holes.hpp"
#include "shared/contact.h"
#include "subsystems/pieces.hpp"
#include "subsystems/relativity.hpp"

namespace tucana {
namespace {

/// A pair begins to coast at this multiple of the distance at which it must stop.
constexpr double coasting_margin = 1.25;
/// It coasts only if it has so many orbits ahead. Post-Newtonian terms are then averaged, at the cost of its
/// phase.
constexpr double least_orbits = 8, least_averaged_orbits = 1000;

constexpr std::array result_columns{"outcome", "pieces", "a", "e", "energy_error", "remark"};

class CoastingSystem final : public SmallSystem {
 public:
  CoastingSystem(StarTable stars, const SystemSettings& settings)
      : settings_(settings),
        relativity_(settings.physics().relativity),
        stars_(std::move(stars)),
        direction_(settings.until && settings.until->value < stars_.time ? -1 : 1),
        duration_(settings.until ? std::abs(settings.until->value - stars_.time) : INFINITY),
        bodies_(bodies_of(stars_, can_merge(), direction_)) {
    for (std::size_t row = 0; row < stars_.size(); ++row) ancestors_.push_back({row + 1});
    if (const std::string fault = find_fault(); !fault.empty()) {
      end({}, "failed", fault);
      return;
    }
    first_ = pieces();
    measure_start(first_);
    plan_stint();
  }

  RegularisedSystem& chain() override { return *chain_; }

  void look() override {
    if (stint.has_stalled != 0) return end(pieces(), "failed", chain_->stall().what());
    steps_ += stint.steps;
    const std::vector<Member> members = chain_->stars();
    for (std::size_t k = 0; k < members.size(); ++k) {
      bodies_[k].position = members[k].position;
      bodies_[k].velocity = members[k].velocity;
    }
    expected_energy_ -= chain_->lost_energy() - before_stint_.lost_energy;
    pass_time(chain_->has_reached(stint.end) ? before_stint_.longest : chain_->time() - before_stint_.time);
    plan_stint();
  }

 private:
  bool can_merge() const { return settings_.physics().mergers() != Mergers::none; }

  std::string find_fault() const {
    if (bodies_.size() > RegularisedSystem::most_stars)
      return fmt::format("it has more than {} stars", RegularisedSystem::most_stars);
    if (std::ranges::all_of(stars_.mass, [](double mass) { return mass == 0; })) return "it has no mass";
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      for (std::size_t i = 0; i < k; ++i) {
        if (bodies_[i].position == bodies_[k].position && stars_.mass[i] + stars_.mass[k] > 0)
          return "two stars are at one place";
      }
    }
    return std::isfinite(energy()) ? "" : "its energy is beyond the range of numbers";
  }

  std::vector<Part> pieces() const { return find_pieces(bodies_); }

  bool has_stopped() const {
    return (settings_.stops_at_merger && mergers_ > 0) ||
           (settings_.stops_once_settled && have_settled(pieces(), relativity_));
  }

  std::vector<Placed> all_but(std::size_t one, std::size_t other) const {
    std::vector<Placed> others;
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      if (k != one && k != other) others.push_back(bodies_[k].placed());
    }
    return others;
  }

  Body centre_of_bodies() const {
    std::vector<Body> all;
    all.reserve(bodies_.size());
    for (const Part& body : bodies_) all.push_back(body.placed().body());
    return centre_of_mass(all);
  }

  // The books.

  /// Newtonian, about the centre of mass, and times G.
  double energy() const {
    const Vec3 drift = centre_of_bodies().velocity;
    double sum = 0;
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      const auto& [hierarchy, position, velocity] = bodies_[k];
      sum += hierarchy.total_energy() + hierarchy.mass * dot(velocity - drift, velocity - drift) / 2;
      for (std::size_t i = 0; i < k; ++i)
        sum += mutual_energy(bodies_[i].hierarchy, hierarchy, position - bodies_[i].position);
    }
    return sum;
  }

  /// An encounter at the critical speed has no energy, so errors are measured against that of its orbits too.
  void measure_start(std::span<const Part> first) {
    double binding = 0;
    for (const Part& piece : first) binding -= piece.hierarchy.total_energy();
    expected_energy_ = energy();
    energy_scale_ = std::max(std::abs(expected_energy_), binding);
  }

  double error_against(double scale) const { return scale > 0 ? (energy() - expected_energy_) / scale : 0; }

  // Coasting.

  /// How near `other` may come to a pair that coasts.
  double clearance(const Hierarchy& pair, const Hierarchy& other) const {
    return std::max(tidal_reach(pair, other.mass, settings_.ignored_tide()),
                    2 * (pair.orbit.apocentre() + pair.radius + other.radius));
  }

  bool is_alone(const Placed& pair, std::span<const Placed> others, double margin) const {
    // A tide that is ignored in passing would still add up over the many orbits of a wide triple.
    const bool has_ignored_enough = ignored_turn_ > 100 * std::sqrt(settings_.ignored_tide());
    return std::ranges::all_of(others, [&](const Placed& other) {
      return !has_ignored_enough &&
             norm(other.position - pair.position) > margin * clearance(*pair.hierarchy, *other.hierarchy);
    });
  }

  /// Makes two stars a pair that coasts, if they can be. Returns true if it did.
  bool try_to_coast(std::size_t i, std::size_t k) {
    const Placed one = bodies_[i].placed(), other = bodies_[k].placed();
    if (!one.hierarchy->is_star() || !other.hierarchy->is_star()) return false;
    const double r = norm(other.position - one.position), mass = one.hierarchy->mass + other.hierarchy->mass;
    const double a = semi_major_axis(r, other.velocity - one.velocity, mass);
    // The elements are taken in the outer half of the orbit, where they keep their digits.
    if (!(a > 0 && r > 0.99 * a)) return false;
    const double least_distance = a * std::cbrt(1 / settings_.ignored_tide());
    const auto is_near = [&](const Part& body) {
      return norm(body.position - one.position) < least_distance;
    };
    if (std::ranges::count_if(bodies_, is_near) > 2) return false;

    const std::vector<Placed> others = all_but(i, k);
    std::optional<Hierarchy> pair = i == first_of(i, k) ? join(one, other, others) : join(other, one, others);
    const Body centre = centre_of_mass(std::array{one.body(), other.body()});
    if (!pair || pair->orbit.pericentre() < 1.01 * contact_distance(*pair, relativity_) ||
        !is_alone({&*pair, centre.position, centre.velocity}, others, coasting_margin))
      return false;
    const double orbits = std::min(duration_ - time_, lifetime(*pair, relativity_)) / pair->orbit.period();
    if (orbits < (relativity_.any() ? least_averaged_orbits : least_orbits)) return false;
    bodies_[i] = {std::move(*pair), centre.position, centre.velocity};
    remove_body(k);
    return true;
  }

  std::size_t first_of(std::size_t i, std::size_t k) const {
    return bodies_[i].hierarchy.star < bodies_[k].hierarchy.star ? i : k;
  }

  /// Its stars become the bodies `k` and the last.
  void stop_coasting(std::size_t k) {
    std::array<Part, 2> stars = split(bodies_[k].placed(), all_but(k, k));
    bodies_[k] = std::move(stars[0]);
    bodies_.push_back(std::move(stars[1]));
    chain_.reset();
  }

  void remove_body(std::size_t k) {
    bodies_.erase(bodies_.begin() + static_cast<std::ptrdiff_t>(k));
    chain_.reset();
  }

  void regroup() {
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      Hierarchy& pair = bodies_[k].hierarchy;
      if (pair.is_star() || is_alone(bodies_[k].placed(), all_but(k, k), 1.02)) continue;
      // Mean elements are those of the post-Newtonian orbit only far from its pericentre.
      if (relativity_.any())
        pair.orbit.anomaly = std::copysign(std::max(std::abs(pair.orbit.anomaly), 1.0), pair.orbit.anomaly);
      stop_coasting(k);
    }
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      for (std::size_t k = i + 1; k < bodies_.size(); ++k) {
        if (try_to_coast(i, k)) break;
      }
    }
  }

  /// A time in which no pair that coasts merges, and no body comes too near one.
  double coasting_time() const {
    double time = INFINITY;
    for (const Part& pair : bodies_) {
      if (pair.hierarchy.is_star()) continue;
      time = std::min(time, lifetime(pair.hierarchy, relativity_));
      for (const Part& other : bodies_) {
        if (&other == &pair) continue;
        time = std::min(
            time, shared::time_before_contact(other.position - pair.position, other.velocity - pair.velocity,
                                              centre_.mass, clearance(pair.hierarchy, other.hierarchy)));
      }
    }
    return time;
  }

  void coast(Part& body, double duration) {
    Hierarchy& pair = body.hierarchy;
    const double before = pair.total_energy();
    advance_orbit(pair, duration, relativity_);
    expected_energy_ += pair.total_energy() - before;
    for (const Part& other : bodies_) {
      if (&other == &body) continue;
      ignored_turn_ += other.hierarchy.mass / cube(norm(other.position - body.position)) * duration /
                       pair.orbit.mean_motion();
    }
  }

  // Motion.

  /// Also puts the bodies about their centre of mass, as the chain gives them back.
  void make_chain() {
    const Body centre = centre_of_bodies();
    centre_ = {centre.mass, centre_.position + centre.position, centre_.velocity + centre.velocity};
    std::vector<Member> members;
    for (Part& body : bodies_) {
      members.push_back({body.placed().body(), body.hierarchy.star, body.hierarchy.radius});
      body.position -= centre.position;
      body.velocity -= centre.velocity;
    }
    if (members.size() > 1) chain_.emplace(members, 0, settings_.tolerance, relativity_);
  }

  /// Goes on until the chain must take steps, or the system ends.
  void plan_stint() {
    while (time_ < duration_ && !has_stopped()) {
      if (steps_ >= settings_.most_steps)
        return end(pieces(), "overlong", fmt::format("it needs more than {} steps", settings_.most_steps));
      regroup();
      if (!chain_) make_chain();
      const double longest = std::min(duration_ - time_, coasting_time());
      if (chain_) {
        before_stint_ = {chain_->time(), chain_->lost_energy(), longest};
        // The steps of single stars that part grow without end, and would pass far beyond their settling.
        stint = {.end = chain_->time() + longest, .enough = time_ / 4};
        return;
      }
      pass_time(longest);
    }
    const std::vector<Part> last = pieces();
    if (mergers_ > 0) return end(last, "merger");
    end(last, have_settled(last, relativity_) ? name_change(first_, last) : "unsettled");
  }

  /// Brings all but the chain up to date, and merges stars that have come to touch.
  void pass_time(double elapsed) {
    ++steps_;
    time_ = elapsed == duration_ - time_ ? duration_ : time_ + elapsed;
    centre_.position += elapsed * centre_.velocity;
    for (Part& body : bodies_) {
      if (!body.hierarchy.is_star()) coast(body, elapsed);
    }

    if (const auto contact = chain_ ? chain_->next_contact() : shared::ChainContact{INFINITY};
        contact.time == 0)
      return merge(contact.stars[0], contact.stars[1]);
    for (std::size_t k = 0; k < bodies_.size() && relativity_.radiation; ++k) {
      const Hierarchy& pair = bodies_[k].hierarchy;
      if (pair.is_star() || pair.orbit.pericentre() > 1.0001 * contact_distance(pair, relativity_)) continue;
      stop_coasting(k);
      return merge(k, bodies_.size() - 1);
    }
  }

  /// As in a cluster, the heavier star stays, and two black holes radiate mass and recoil.
  void merge(std::size_t i, std::size_t k) {
    const auto rank = [this](std::size_t body) {
      return std::pair(bodies_[body].hierarchy.mass, -bodies_[body].hierarchy.star);
    };
    if (rank(i) < rank(k)) std::swap(i, k);
    const Part one = bodies_[i], other = bodies_[k];
    // So deep a potential holds the energy only to the tolerance of its own size.
    const double depth = -mutual_energy(one.hierarchy, other.hierarchy, other.position - one.position);
    earlier_error_ += error_against(std::max(energy_scale_, depth));

    const std::array<std::size_t, 2> rows{store(one), store(other)};
    const StarTable parents = select(stars_, rows);
    const std::size_t row = rows[0];
    for (const StarProperty& property : star_properties) {
      if (!(parents.*property.values).empty())
        (stars_.*property.values)[row] =
            merged_value(property.at_merger, parents.*property.values, parents.mass);
    }
    const Body centre = centre_of_mass(parents.bodies());
    stars_.mass[row] = centre.mass;
    stars_.velocity[row] = centre.velocity;
    const PhysicsSettings& physics = settings_.physics();
    if (can_merge()) {
      stars_.radius[row] = physics.mergers() == Mergers::on_main_sequence
                               ? main_sequence_radius(centre.mass, stars_.units)
                               : std::cbrt(cube(one.hierarchy.radius) + cube(other.hierarchy.radius));
    }
    if (Event unused; physics.draws_random_numbers())
      BlackHoleMergers(relativity_, physics.stellar.prescriptions.seed).finish(stars_, row, parents, unused);

    bodies_[i] = {star_of(stars_, row, can_merge()), centre.position, stars_.velocity[row]};
    remove_body(k);
    ancestors_[row].merge(ancestors_[rows[1]]);
    expected_energy_ = energy();
    ++mergers_;
  }

  /// Puts a star's motion into the table, and returns its row.
  std::size_t store(const Part& star) {
    const auto row = static_cast<std::size_t>(star.hierarchy.star);
    stars_.position[row] = star.position;
    stars_.velocity[row] = star.velocity;
    return row;
  }

  void end(std::span<const Part> last, std::string outcome, std::string remark = "") {
    std::vector<std::string> names;
    names.reserve(ancestors_.size());
    for (const auto& numbers : ancestors_) names.push_back(fmt::to_string(fmt::join(numbers, "+")));
    SystemEnd ended{.outcome = std::move(outcome),
                    .pieces = describe(last, names),
                    .remark = std::move(remark),
                    .energy_error = earlier_error_ + error_against(energy_scale_)};
    std::vector<double> a(stars_.size(), NAN), e = a;
    for (const Part& piece : last) {
      piece.hierarchy.for_each_orbit([&](const Hierarchy& pair) {
        for (const Hierarchy& part : pair.parts)
          std::tie(a[part.star], e[part.star]) = std::pair(pair.orbit.a, pair.orbit.eccentricity());
      });
    }
    std::vector<std::size_t> rows;
    for (std::size_t k = 0; k < bodies_.size(); ++k) {
      if (!bodies_[k].hierarchy.is_star()) stop_coasting(k);
      Part& star = bodies_[k];
      rows.push_back(store({star.hierarchy, centre_.position + star.position,
                            direction_ * (centre_.velocity + star.velocity)}));
    }
    std::ranges::sort(rows);

    const std::size_t n = stars_.size();
    const auto same = [n](const auto& value) { return Column::Values(std::vector(n, value)); };
    std::array<Column::Values, result_columns.size()> values{
        same(ended.outcome), same(ended.pieces),       std::move(a),
        std::move(e),        same(ended.energy_error), same(ended.remark)};
    for (std::size_t k = 0; k < values.size(); ++k)
      stars_.extra.push_back({result_columns[k], std::move(values[k])});
    stars_.time =
        time_ == duration_ ? settings_.until.value_or(Quantity()).value : stars_.time + direction_ * time_;
    ended.stars = rows.size() == n ? std::move(stars_) : select(stars_, rows);
    result = std::move(ended);
  }

  const SystemSettings& settings_;
  const Relativity& relativity_;
  StarTable stars_;                               ///< its motions are out of date
  std::vector<std::set<std::size_t>> ancestors_;  ///< of each row, by their places in the system from 1
  double direction_;  ///< -1 if time runs backwards, which turns all velocities round
  double duration_, time_ = 0;

  std::vector<Part> first_;  ///< the pieces at the start
  std::vector<Part> bodies_;
  Body centre_;                             ///< from which the bodies are measured
  std::optional<RegularisedSystem> chain_;  ///< of the bodies, until they change
  struct {
    double time = 0, lost_energy = 0;  ///< of the chain
    double longest = 0;                ///< how long the stint may last
  } before_stint_;
  std::uint64_t steps_ = 0;
  int mergers_ = 0;
  double ignored_turn_ = 0;  ///< about how far tides would have turned the pairs that coast, in radians
  double expected_energy_ = 0, energy_scale_ = 0;
  double earlier_error_ = 0;  ///< up to the last merger
};

}  // namespace

bool is_result_column(std::string_view name) { return std::ranges::count(result_columns, name) > 0; }

StarTable with_result_columns(StarTable stars) {
  for (const char* name : result_columns) stars.extra.push_back({name});
  return stars;
}

std::unique_ptr<SmallSystem> SmallSystem::start(StarTable stars, const SystemSettings& settings) {
  return std::make_unique<CoastingSystem>(std::move(stars), settings);
}

}  // namespace tucana
