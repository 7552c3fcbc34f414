// Follows a Plummer sphere whose stars lose a tenth of their mass after each unit of time.
#include <iostream>
#include <tucana/tucana.hpp>

int main() try {
  tucana::Simulator simulator;
  tucana::Cluster cluster = simulator.make("plummer", 200, {{"seed", "1"}});
  for (int time = 1; time <= 3; ++time) {
    const tucana::Report report = simulator.advance(cluster, time, {{"softening", "0.01"}});
    std::cout << "t = " << cluster.time << "  E = " << report.energy << "  error = " << report.energy_error
              << '\n';
    for (tucana::Star& star : cluster.stars) star.mass *= 0.9;
  }
  tucana::write("cluster.csv", cluster);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
