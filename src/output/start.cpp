#include "output/start.hpp"

#include "core/moments.hpp"
#include "engine/room.hpp"
#include "gravity/pair_sums.hpp"
#include "io/checks.hpp"
#include "models/model.hpp"

namespace tucana {

Input prepare_run(RunSettings& settings, const Notify& notify) {
  Input input{.stars = {.units = settings.model.units()}};
  if (!settings.input.empty()) {
    input = read_particles(settings.input, settings.reading);
    notify(input.summary());
    for (const std::string& note : input.notes)
      notify(fmt::format("note: {}: {}", input.file.string(), note));
  }
  settings.continue_physics_of(input, notify);
  settings.resolve(input.stars);
  check_input(input, settings);
  return input;
}

std::size_t rough_star_count(const RunSettings& settings) {
  constexpr double usual_mass = 0.5;
  constexpr std::size_t bytes_of_a_star = 64;
  if (settings.input.empty()) {
    const ModelSettings& model = settings.model;
    return model.n > 0 ? model.n
                       : static_cast<std::size_t>(std::min(model.mass.value_or(0) / usual_mass, 1e9));
  }
  std::error_code absent;
  const std::size_t bytes = std::filesystem::file_size(settings.input, absent);
  return absent ? 0 : bytes / bytes_of_a_star;
}

Simulation start_run(RunSettings& settings, Input input, Device& device, const Notify& notify) {
  PairSums sums(device);
  StarTable& stars = input.stars;
  check_room(device.info(), settings.input.empty() ? settings.model.n : stars.size(), settings.engine());
  if (settings.input.empty()) {
    stars = make_model(settings.model, std::ref(sums), notify);
  } else {
    sums.method = FarMethod::automatic;
    refuse_doubtful_units(input, [&] { return potential_energy(stars, sums(stars, stars.size())); });
  }
  return start_simulation(settings, std::move(stars), engines_on(device), notify);
}

}  // namespace tucana
