// The C++ interface of tucana: see library.md in the manual. Every failure is a std::exception, whose message
// names the cause.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace tucana {
inline namespace v0 {

struct Star {
  std::uint64_t id = 0;
  double mass = 0;
  std::array<double, 3> position{}, velocity{};
  double radius = 0;
};

struct Cluster {
  std::vector<Star> stars;  ///< with distinct IDs
  double time = 0;
  std::string units = "nbody";  ///< G = 1; or of mass, length and speed, like "Msun,pc,km/s"
};

/// Options of the command line without their dashes, like {{"softening", "0.01"}}.
using Settings = std::map<std::string, std::string>;

/// Of one call of `advance`. The errors are defined as in a run's log.
struct Report {
  double energy = 0;  ///< at the end
  double energy_error = 0, cluster_energy_error = 0;
  std::uint64_t steps = 0;
};

/// A merger, or the escape of a star, a pair or a multiple.
struct Loss {
  enum class Kind { escape, merger };

  Kind kind = Kind::escape;
  double time = 0;
  std::vector<std::uint64_t> ids;  ///< of a merger, the first stays
  double mass = 0;                 ///< of what escapes, or of what the merger leaves
  std::array<double, 3> position{}, velocity{};
  double energy = 0;  ///< taken from the total
};

/// An open device, for one thread at a time.
class Simulator {
 public:
  /// `device` is as for --device; empty for the best. `tell` hears what the program would say.
  explicit Simulator(const std::string& device = {}, std::function<void(const std::string&)> tell = {});
  ~Simulator();

  /// Any file that `tucana run` reads. The settings are units, format and columns.
  Cluster read(const std::filesystem::path& file, const Settings& settings = {});
  /// A model of `tucana make`, with its options.
  Cluster make(const std::string& model, std::size_t stars, const Settings& settings = {});
  /// Moves the stars on to the time `until` as `tucana run` does, with its options and its checks of the
  /// error. They come back in order of ID. If it throws, the cluster is unchanged.
  Report advance(Cluster& cluster, double until, const Settings& settings = {});
  /// The escapes and mergers in the last `advance` that returned, in order of time.
  const std::vector<Loss>& losses() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Writes .txt, .csv or .hdf5, by the extension, and replaces any file of that name.
void write(const std::filesystem::path& file, const Cluster& cluster);

}  // namespace v0
}  // namespace tucana
