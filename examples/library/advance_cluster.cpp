// Follows a Plummer sphere whose stars lose a tenth of their mass after each unit of time.
#include <iostream>
#include <tucana/simulation.hpp>

int main() try {
  const tucana::Cluster start = tucana::Simulator().make("plummer", 200, {{"seed", "1"}});
  tucana::Simulation simulation(start, {{"softening", "0.01"}});
  for (int time = 1; time <= 3; ++time) {
    simulation.evolve(time);
    const tucana::Report report = simulation.report();
    std::cout << "t = " << time << "  E = " << report.energy << "  error = " << report.energy_error << '\n';
    std::vector<tucana::Star> stars = simulation.cluster().stars;
    for (tucana::Star& star : stars) star.mass *= 0.9;
    simulation.update(stars);
  }
  tucana::write("cluster.csv", simulation.cluster());
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
