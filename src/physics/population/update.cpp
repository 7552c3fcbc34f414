#include "physics/population/update.hpp"

#include <tuple>

#include "core/parallel_for.hpp"
#include "physics/population/columns.hpp"
#include "physics/population/schedule.hpp"
#include "physics/population/systems.hpp"

namespace tucana::population {
namespace {

using namespace stellar;

/// Updates one system. It writes only that system's rows, and reads places and speeds from before the update.
class SystemUpdate {
 public:
  SystemUpdate(StarTable& stars, std::vector<Vec3>& kicks, const Systems& systems, double since_last_update,
               const Prescriptions& prescriptions, History& history)
      : stars_(stars),
        kicks_(kicks),
        systems_(systems),
        scale_(stars.units),
        since_last_update_(since_last_update * scale_.years),
        prescriptions_(prescriptions),
        history_(history) {}

  /// Returns the mass that the node has lost slowly, in the table's units.
  double evolve(std::size_t index) {
    const Systems::Node& node = systems_[index];
    const double loss = node.parts ? evolve_parts(index, *node.parts) : evolve_single(index);
    for (const std::size_t row : node.satellites) {
      evolve_single(row);
      if (loss != 0) move(row, widening(node.body, systems_[row].body, loss));
    }
    return loss;
  }

 private:
  double age(std::size_t row) const { return stars_.age[row] * scale_.years; }
  double lag(std::size_t row) const { return (stars_.age[row] - stars_.evolved_age[row]) * scale_.years; }
  bool is_due(std::size_t row) const { return stars_.due_age[row] <= stars_.age[row] * (1 + 1e-13); }
  void set_due(std::size_t row, double years) {
    stars_.due_age[row] = stars_.age[row] + years / scale_.years;
  }

  /// Moves a node with all that it holds.
  void move(std::size_t index, const Motion& by) {
    const Systems::Node& node = systems_[index];
    for (const std::size_t row : node.satellites) move(row, by);
    if (node.parts) {
      for (const std::size_t part : *node.parts) move(part, by);
    } else {
      stars_.position[index] += by.r;
      stars_.velocity[index] += by.v;
    }
  }

  /// The change in the motion of `other` about `one` if the two slowly lose this mass: a M and e stay.
  static Motion widening(const Body& one, const Body& other, double loss) {
    const double M = one.mass + other.mass, kept = M - loss;
    return {loss / kept * (other.position - one.position), -loss / M * (other.velocity - one.velocity)};
  }

  /// Widens the orbit of two nodes that have slowly lost these masses, and keeps their centre of mass.
  void widen(const std::array<std::size_t, 2>& parts, const std::array<double, 2>& losses) {
    if (losses[0] == 0 && losses[1] == 0) return;
    const Body &one = systems_[parts[0]].body, &other = systems_[parts[1]].body;
    const double M = one.mass + other.mass, loss = losses[0] + losses[1];
    const Motion was{other.position - one.position, other.velocity - one.velocity},
        gain = widening(one, other, loss);
    const double old_share = other.mass / M, share = (other.mass - losses[1]) / (M - loss);
    const Motion of_one{(old_share - share) * was.r - share * gain.r,
                        (old_share - share) * was.v - share * gain.v};
    move(parts[0], of_one);
    move(parts[1], {of_one.r + gain.r, of_one.v + gain.v});
  }

  void kick(std::size_t row, Vec3 velocity) {
    stars_.velocity[row] += velocity / scale_.speed;
    kicks_[row] += velocity / scale_.speed;
  }

  double evolve_single(std::size_t row) {
    if (!is_due(row)) return 0;
    Single single{.star = read_star(stars_, row, scale_), .time = -lag(row)};
    const double mass = single.star.mass();
    single.evolve_to(0, prescriptions_, history_);
    write_star(stars_, row, single.star, single.star.radius(), scale_);
    set_due(row, years_until_due(single.star, age(row), prescriptions_));
    kick(row, single.kick);
    return (mass - single.star.mass() - single.sudden_loss) / scale_.Msun;
  }

  double evolve_parts(std::size_t index, const std::array<std::size_t, 2>& parts) {
    if (!systems_[parts[0]].parts && !systems_[parts[1]].parts) {
      if (const std::optional<double> loss = evolve_binary(index, parts)) return *loss;
    }
    const std::array losses{evolve(parts[0]), evolve(parts[1])};
    widen(parts, losses);
    return losses[0] + losses[1];
  }

  std::optional<KeplerOrbit> orbit_of(const std::array<std::size_t, 2>& parts) const {
    const Body &one = systems_[parts[0]].body, &other = systems_[parts[1]].body;
    return KeplerOrbit::through(scale_.relative_motion(one, other), (one.mass + other.mass) * scale_.Msun);
  }

  /// The pericentre that a pair's stars remember, in the table's units: 0 unless their future depends on it.
  double close_pericentre(const std::array<std::size_t, 2>& rows, const KeplerOrbit& orbit) const {
    const auto [i, k] = rows;
    const bool matters = is_close(orbit, stars_.mass[i] * scale_.Msun, stars_.mass[k] * scale_.Msun,
                                  (stars_.radius[i] + stars_.radius[k]) * scale_.Rsun);
    return matters ? orbit.pericentre() / scale_.Rsun : 0;
  }

  /// Returns nothing if the two stars have to evolve one by one.
  std::optional<double> evolve_binary(std::size_t index, const std::array<std::size_t, 2>& rows) {
    std::optional<KeplerOrbit> orbit = orbit_of(rows);
    if (!orbit) return {};
    const double pericentre = close_pericentre(rows, *orbit);
    const bool is_disturbed = pericentre > 0 && std::ranges::any_of(rows, [&](std::size_t row) {
                                return abs(stars_.close_pericentre[row] - pericentre) > 0.02 * pericentre;
                              });
    if (!is_disturbed && !is_due(rows[0]) && !is_due(rows[1])) return {};

    // Each star first catches up alone with the time from which the two have had this orbit.
    double span = min(lag(rows[0]), lag(rows[1]));
    if (is_disturbed) span = min(span, since_last_update_);
    std::array<Single, 2> alone{Single{read_star(stars_, rows[0], scale_), -lag(rows[0])},
                                Single{read_star(stars_, rows[1], scale_), -lag(rows[1])}};
    const double first_mass = alone[0].star.mass() + alone[1].star.mass();
    History meanwhile;
    for (Single& single : alone) single.evolve_to(-span, prescriptions_, meanwhile);
    if (!meanwhile.empty()) {
      for (const std::size_t row : rows) set_due(row, 0);
      return {};
    }
    orbit->a *= first_mass / (alone[0].star.mass() + alone[1].star.mass());

    Binary binary(alone[0].star, alone[1].star, *orbit, -span);
    const std::size_t first_episode = history_.size();
    binary.evolve_to(0, prescriptions_, history_);
    for (const int i : {0, 1}) write_member(index, rows[i], binary, i, first_episode);
    schedule(index, rows, binary);
    return (first_mass - binary.star(0).mass() - binary.star(1).mass() - binary.sudden_loss()) / scale_.Msun;
  }

  void write_member(std::size_t pair, std::size_t row, const Binary& binary, int i,
                    std::size_t first_episode) {
    const Body &centre = systems_[pair].body, &was = systems_[row].body;
    write_star(stars_, row, binary.star(i), binary.reach(i), scale_);
    Vec3 kicked;
    double exploded = 0;
    for (const Episode& episode : std::span(history_).subspan(first_episode)) {
      if (episode.star.id != stars_.id[row]) continue;
      kicked += episode.kick;
      if (episode.kind == Episode::Kind::supernova) exploded += episode.star.mass - episode.outcome.mass;
      if (episode.kind == Episode::Kind::merger) {
        const auto rows = systems_[pair].parts.value_or(std::array{row, row});
        stars_.initial_mass[row] = stars_.initial_mass[rows[0]] + stars_.initial_mass[rows[1]];
      }
    }
    const Motion now = binary.motion(i);
    move(row, {now.r / scale_.Rsun - (was.position - centre.position),
               (now.v - kicked) / scale_.speed - (was.velocity - centre.velocity)});
    kick(row, kicked);
    const double loss = was.mass - stars_.mass[row] - exploded / scale_.Msun;
    for (const std::size_t satellite : systems_[row].satellites) {
      evolve_single(satellite);
      if (stars_.mass[row] > 0) move(satellite, widening(was, systems_[satellite].body, loss));
    }
  }

  void schedule(std::size_t index, const std::array<std::size_t, 2>& rows, const Binary& binary) {
    const std::optional<KeplerOrbit>& orbit = binary.orbit();
    if (!orbit) {
      for (const int i : {0, 1})
        set_due(rows[i], years_until_due(binary.star(i), age(rows[i]), prescriptions_));
      return;
    }
    const std::optional<std::size_t> parent = systems_[index].parent;
    const auto triple = parent ? systems_[*parent].parts : std::nullopt;
    const std::optional<KeplerOrbit> outer = triple ? orbit_of(*triple) : std::nullopt;
    const double third_mass =
        parent ? (systems_[*parent].body.mass - systems_[index].body.mass) * scale_.Msun : 0;
    const double youngest = min(age(rows[0]), age(rows[1]));
    const double years = outer ? years_until_due(binary, *outer, third_mass, youngest, prescriptions_)
                               : years_until_due(binary, youngest, prescriptions_);
    const double pericentre = close_pericentre(rows, *orbit);
    for (const std::size_t row : rows) {
      set_due(row, years);
      stars_.close_pericentre[row] = pericentre;
    }
  }

  StarTable& stars_;
  std::vector<Vec3>& kicks_;
  const Systems& systems_;
  SolarScale scale_;
  double since_last_update_;  ///< in years
  const Prescriptions& prescriptions_;
  History& history_;
};

}  // namespace

Update update(StarTable& stars, double since_last_update, const Prescriptions& prescriptions,
              double softening) {
  const Systems systems(stars, softening);
  const std::size_t count = systems.roots().size();
  Update done{.kicks = std::vector<Vec3>(stars.size())};
  std::vector<History> histories(count);
  parallel_for(count, [&](std::size_t k) {
    SystemUpdate(stars, done.kicks, systems, since_last_update, prescriptions, histories[k])
        .evolve(systems.roots()[k]);
  });
  for (const History& history : histories)
    done.history.insert(done.history.end(), history.begin(), history.end());
  std::ranges::stable_sort(done.history, {}, &Episode::time);
  return done;
}

void update_surfaces(StarTable& stars) {
  const SolarScale scale(stars.units);
  parallel_for(stars.size(), [&](std::size_t row) {
    if (stars.is_donor[row] != 0 || stars.age[row] <= stars.evolved_age[row]) return;
    Single single{read_star(stars, row, scale)};
    History history;
    single.evolve_to((stars.age[row] - stars.evolved_age[row]) * scale.years, {}, history);
    if (has_type(stars, row, single.star.type()))
      write_surface(stars, row, single.star, single.star.radius(), scale);
  });
}

}  // namespace tucana::population
