#include "core/moments.hpp"
#include "gravity/pair_sums.hpp"
#include "io/checks.hpp"
#include "io/options.hpp"
#include "io/write.hpp"
#include "library/conversions.hpp"
#include "models/model.hpp"
#include "models/options.hpp"

namespace tucana {
inline namespace v0 {
namespace {

using namespace library;

std::vector<Loss> losses_among(const std::vector<Event>& events) {
  std::vector<Loss> losses;
  for (const Event& event : events) {
    if (event.kind != Event::Kind::merger && event.kind != Event::Kind::escape) continue;
    losses.push_back({event.kind == Event::Kind::merger ? Loss::Kind::merger : Loss::Kind::escape, event.time,
                      event.ids(), event.body.mass, to_array(event.body.position),
                      to_array(event.body.velocity), event.energy});
  }
  return losses;
}

}  // namespace

struct Simulator::Parts {
  explicit Parts(std::shared_ptr<Device> opened) : device(std::move(opened)) {}

  const Notify& notify() const { return device->options().notify; }

  std::shared_ptr<Device> device;
  PairSums sums{*device};
  std::vector<Loss> losses;
};

Simulator::Simulator(const std::string& device, std::function<void(const std::string&)> tell)
    : parts_(std::make_unique<Parts>(open_device(device, std::move(tell)))) {}

Simulator::~Simulator() = default;

Cluster Simulator::read(const std::filesystem::path& file, const Settings& settings) {
  ReadOptions options;
  set_options(read_options(options), settings, "the settings");
  const Input input = read_particles(file, options);
  for (const std::string& note : input.notes)
    parts_->notify()(fmt::format("note: {}: {}", file.string(), note));
  if (const std::string physics = input.recorded_physics(); !physics.empty()) {
    parts_->notify()(
        fmt::format("note: the stars come from a run with {}, which a Cluster does not hold", physics));
  }
  const StarTable& stars = input.stars;
  refuse_doubtful_units(input, [&] { return potential_energy(stars, parts_->sums(stars, stars.size())); });
  return to_cluster(stars);
}

Cluster Simulator::make(const std::string& model, std::size_t stars, const Settings& settings) {
  ModelSettings chosen;
  set_options({profile_option(chosen)}, {{"model", model}}, "the arguments");
  set_options(model_options(chosen), settings, "the settings");
  set_options(model_options(chosen), {{"n", std::to_string(stars)}}, "the arguments");
  return to_cluster(make_model(chosen, std::ref(parts_->sums), parts_->notify()));
}

Report Simulator::advance(Cluster& cluster, double until, const Settings& settings) {
  const std::unique_ptr<Session> session = start(cluster, settings, parts_->device, until < cluster.time);
  session->evolve(until);
  cluster = to_sorted_cluster(session->present()->stars);
  parts_->losses = losses_among(session->final_events());
  std::ranges::copy(losses_among(session->simulation().pending_events()), std::back_inserter(parts_->losses));
  return report_of(session->simulation());
}

const std::vector<Loss>& Simulator::losses() const { return parts_->losses; }

void write(const std::filesystem::path& file, const Cluster& cluster) {
  check_output(file, true);
  write_particles(file, to_table(cluster));
}

}  // namespace v0
}  // namespace tucana
