#include <fstream>
#include <unordered_map>

#include "gravity/at_points.hpp"
#include "io/atomic_file.hpp"
#include "library/conversions.hpp"
#include "output/checkpoint_file.hpp"

// It comes last, since it gives new meanings to Simulation, Event and Gravity.
#include "gravity/self_test.hpp"
#include "tucana/simulation.hpp"

namespace tucana {
inline namespace v0 {
namespace {

using namespace library;

Event to_public(const InnerEvent& event) {
  Event shown{std::string(name(event.kind)), event.time, event.ids(), event.masses, event.details};
  const auto& [mass, x, v] = event.body;
  if (event.a != 0) shown.values.insert({{"a", event.a}, {"e", event.e}});
  if (event.kind == InnerEvent::Kind::encounter)
    shown.values.insert({{"distance", event.distance}, {"speed", event.speed}});
  if (about(event.kind).has_body) {
    shown.values.insert({{"mass", mass},
                         {"x", x.x},
                         {"y", x.y},
                         {"z", x.z},
                         {"vx", v.x},
                         {"vy", v.y},
                         {"vz", v.z},
                         {"energy", event.energy}});
  }
  return shown;
}

std::shared_ptr<Device> open_device(const std::string& selector, Simulation::Tell tell) {
  return std::make_shared<Device>(
      with_tested_device({.selector = selector, .notify = tell ? std::move(tell) : ignore_message}));
}

/// Returns the place of each of the `ids` among the stars.
std::vector<std::size_t> places_of(const std::vector<std::uint64_t>& ids, const StarTable& stars) {
  std::unordered_map<std::uint64_t, std::size_t> known;
  for (std::size_t i = 0; i < stars.size(); ++i) known[stars.id[i]] = i;
  std::vector<std::size_t> places;
  for (const std::uint64_t id : ids) {
    if (!known.contains(id)) throw InputError("there is no star {} at t = {}", id, stars.time);
    places.push_back(known[id]);
  }
  return places;
}

}  // namespace

struct Simulation::Parts {
  Parts(std::shared_ptr<Device> opened, InnerSimulation made, std::vector<InnerEvent> events = {})
      : device(std::move(opened)), simulation(std::move(made)), listener(device->options().notify) {
    listener.events = std::move(events);
    simulation.observe(&listener);
  }

  std::shared_ptr<const Snapshot> present() {
    return with_advice([this] { return simulation.present(); });
  }

  void edit(const std::function<void(StarTable&)>& change) {
    present();
    simulation.edit([&](Changes& changes) {
      StarTable stars = changes.snapshot().stars;
      change(stars);
      if (stars != changes.snapshot().stars) changes.edit(edit_account, std::move(stars));
    });
  }

  void save(const records::Writer::Sink& sink) {
    State more;
    save_events(StateWriter(more, "events/"), listener.events);
    write_checkpoint_file(sink, simulation.settings().values(), simulation.save(), std::move(more));
  }

  static std::unique_ptr<Parts> load(std::istream& stream, const std::string& name,
                                     const std::string& selector, Tell tell) {
    CheckpointFile file = read_checkpoint_file(stream, name);
    SimulationSettings settings;
    const Options options = settings.options();
    // A run's checkpoint also has the options of its folder.
    std::erase_if(file.settings, [&](const auto& value) {
      return std::ranges::count(options, value.first, &Option::name) == 0;
    });
    settings.set(file.settings, name);
    settings.resolve(file.simulation.units());
    const std::shared_ptr<Device> device = open_device(selector, std::move(tell));
    return naming_checkpoint(name, [&] {
      return std::make_unique<Parts>(device, InnerSimulation(file.simulation, settings, engines_on(*device)),
                                     restore_events(StateReader(file.more, "events/")));
    });
  }

  std::shared_ptr<Device> device;
  InnerSimulation simulation;
  Listener listener;
  std::vector<Event> shown_events;  ///< the first of the listener's
  GravityAtPoints gravity{*device};
};

Simulation::Simulation(const Cluster& cluster, const Settings& settings, const std::string& device,
                       Tell tell) {
  const std::shared_ptr<Device> opened = open_device(device, std::move(tell));
  parts_ = std::make_unique<Parts>(opened, start(cluster, settings, *opened));
}

Simulation::Simulation(const Simulation& other) {
  Parts& parts = *other.parts_;
  parts_ = std::make_unique<Parts>(
      parts.device,
      InnerSimulation(parts.simulation.save(), parts.simulation.settings(), engines_on(*parts.device)),
      parts.listener.events);
}

Simulation::Simulation(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Simulation& Simulation::operator=(Simulation other) noexcept {
  parts_.swap(other.parts_);
  return *this;
}

std::optional<std::string> Simulation::evolve(double until) {
  with_advice([&] { parts_->simulation.evolve(until); });
  const std::string& cause = parts_->simulation.state().tally.stopped_at;
  return cause.empty() ? std::nullopt : std::optional(cause);
}

double Simulation::time() const { return parts_->simulation.time(); }

Cluster Simulation::cluster() { return to_sorted_cluster(parts_->present()->stars); }

Report Simulation::report() {
  parts_->present();
  return report_of(parts_->simulation);
}

std::map<std::string, double> Simulation::accounts() {
  parts_->present();
  std::map<std::string, double> energies;
  for (const auto& [name, taken] : parts_->simulation.state().tally.latest.accounts) {
    if (name != tide_account) energies[name] = taken.energy;
  }
  return energies;
}

std::vector<Gravity> Simulation::gravity_at(const std::vector<std::array<double, 3>>& points) {
  std::vector<Vec3> places(points.size());
  std::ranges::transform(points, places.begin(), to_vector);
  const EngineSettings settings = parts_->simulation.settings().engine();
  std::vector<Gravity> all;
  for (const auto& gravity :
       parts_->gravity(parts_->present()->stars, settings.softening, settings.field, places))
    all.push_back({gravity.potential, to_array(gravity.acceleration)});
  return all;
}

const std::vector<Event>& Simulation::events() const {
  for (const InnerEvent& event : std::span(parts_->listener.events).subspan(parts_->shown_events.size()))
    parts_->shown_events.push_back(to_public(event));
  return parts_->shown_events;
}

std::vector<Event> Simulation::pending_events() {
  parts_->present();
  std::vector<Event> events;
  for (const InnerEvent& event : parts_->simulation.pending_events()) events.push_back(to_public(event));
  return events;
}

void Simulation::add(const std::vector<Star>& stars) {
  StarTable more = to_table(stars);
  more.units = parts_->simulation.state().units();
  SimulationSettings settings = parts_->simulation.settings();
  if (more.radius.empty() && settings.physics.radii != PhysicsSettings::Radii::column)
    settings.physics.give_radii(more, settings.scheme, ignore_message);
  parts_->edit([&](StarTable& present) { append(present, more); });
}

void Simulation::update(const std::vector<Star>& stars) {
  const StarTable changed = to_table(stars);
  parts_->edit([&](StarTable& present) {
    const std::vector<std::size_t> places = places_of(changed.id, present);
    if (!changed.radius.empty()) present.radius.resize(present.size());
    for (std::size_t k = 0; k < places.size(); ++k) {
      present.mass[places[k]] = changed.mass[k];
      present.position[places[k]] = changed.position[k];
      present.velocity[places[k]] = changed.velocity[k];
      if (!present.radius.empty()) present.radius[places[k]] = stars[k].radius;
    }
  });
}

void Simulation::remove(const std::vector<std::uint64_t>& ids) {
  parts_->present();
  parts_->simulation.edit([&](Changes& changes) {
    std::vector<std::size_t> places = places_of(ids, changes.snapshot().stars);
    std::ranges::sort(places);
    changes.remove(edit_account, places);
  });
}

void Simulation::save(std::ostream& stream) const {
  parts_->save([&stream](std::string_view bytes) { stream.write(bytes.data(), std::ssize(bytes)); });
  if (!stream.flush()) throw Error("cannot write the simulation to the stream");
}

void Simulation::save(const std::filesystem::path& file) const {
  AtomicFile output(file);
  parts_->save([&output](std::string_view bytes) { output.write(bytes); });
  output.commit();
}

Simulation Simulation::load(std::istream& stream, const std::string& device, Tell tell) {
  return Simulation(Parts::load(stream, "the saved simulation", device, std::move(tell)));
}

Simulation Simulation::load(const std::filesystem::path& file, const std::string& device, Tell tell) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError("cannot read {}: {}", file.string(), system_failure());
  return Simulation(Parts::load(stream, file.string(), device, std::move(tell)));
}

}  // namespace v0
}  // namespace tucana
