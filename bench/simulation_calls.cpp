// Times one unit of time of a Plummer sphere through the C++ library: in one call, and in 128.
//
//   simulation_calls [STARS [DEVICE]]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <tucana/simulation.hpp>

namespace {

using Between = std::function<void(tucana::Simulation&)>;

/// Returns the least seconds of a few tries, each of which ends with a look at the stars.
double time_calls(const tucana::Simulation& start, int calls, const Between& between) {
  double least = 1e300;
  for (int attempt = 0; attempt < 3; ++attempt) {
    tucana::Simulation simulation = start;
    const auto began = std::chrono::steady_clock::now();
    for (int call = 1; call <= calls; ++call) {
      simulation.evolve(static_cast<double>(call) / calls);
      between(simulation);
    }
    simulation.cluster();
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
  }
  return least;
}

void kick_all(tucana::Simulation& simulation) {
  std::vector<tucana::Star> stars = simulation.cluster().stars;
  for (tucana::Star& star : stars) star.velocity[0] -= 1e-4 * star.position[0];
  simulation.update(stars);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string device = argc > 2 ? argv[2] : "";
  const std::size_t n = argc > 1 ? std::stoul(argv[1]) : 2000;
  tucana::Simulation start(tucana::Simulator(device).make("plummer", n, {{"seed", "1"}}), {}, device);
  start.cluster();
  const Between nothing = [](tucana::Simulation& /*simulation*/) {};
  const double one = time_calls(start, 1, nothing);
  std::printf("one call                        %8.4f s\n", one);
  const std::pair<const char*, Between> cases[] = {
      {"128 calls", nothing},
      {"128 calls, looking after each", [](tucana::Simulation& simulation) { simulation.cluster(); }},
      {"128 calls, kicking every star", kick_all}};
  for (const auto& [name, between] : cases) {
    const double seconds = time_calls(start, 128, between);
    std::printf("%-31s %8.4f s, %.2f times that\n", name, seconds, seconds / one);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
