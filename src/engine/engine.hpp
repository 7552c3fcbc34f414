#pragma once

#include <memory>
#include <vector>

#include "core/errors.hpp"
#include "core/event.hpp"
#include "core/star_table.hpp"
#include "core/state.hpp"
#include "device/device.hpp"
#include "engine/settings.hpp"

namespace tucana {

/// A step collapsed or a value stopped being finite. The message names the time and the stars.
class IntegrationError : public Error {
 public:
  using Error::Error;
};

/// The stars that are still there at one time, in the order, units and frame in which they were given.
struct Sample {
  std::vector<std::size_t> rows;  ///< among the stars that were given
  std::vector<double> mass;
  std::vector<double> radius;  ///< empty if the stars have none
  std::vector<Vec3> position, velocity;
  /// Of the stars on each other, from a full double-precision sum over `position`.
  std::vector<double> potential;
  /// About the centre of mass, with each subsystem as one body, from the engine's own coordinates: no
  /// digits are lost to a frame that is far away or fast.
  double internal_kinetic = 0, internal_potential = 0;
  /// What the subsystems add to those two.
  double subsystem_energy = 0;
  /// The work that an external field has done on those three since the start, with the opposite sign.
  double tidal_energy = 0;
  /// What mergers and post-Newtonian terms have taken from the stars' Newtonian sums since the start.
  double dissipated_energy = 0;
  Vec3 dissipated_angular_momentum;
  /// For each star, the row of the first star of its binary or hierarchy, or its own.
  std::vector<std::size_t> leader;
};

struct StepCounts {
  std::uint64_t steps = 0;      ///< particle steps
  std::uint64_t far_steps = 0;  ///< those that summed over all stars
  std::uint64_t blocks = 0;
};

struct StarStep {
  std::uint64_t id = 0;
  double step = 0;
};

/// Moves stars on a device. Times are in the stars' units. The trajectory depends only on the stars, the
/// settings, the device and the calls of `remove`, `set_step_factor` and `rewind`: never on where it was
/// paused, sampled, saved or restored.
class Engine {
 public:
  enum class Pause {
    reached,    ///< the next step would pass the time asked for, which can now be sampled
    check_due,  ///< all stars are at `time()`, and enough work was done to afford an energy check
    yield,      ///< a fraction of a second has passed
  };

  virtual ~Engine() = default;

  /// Steps towards `time`, and never beyond it. The first call sums the first forces. A check that falls
  /// at exactly `time` is reported before `reached`. Throws IntegrationError, after which only
  /// `shortest_steps` and `rewind` may be called.
  virtual Pause advance(double time) = 0;

  /// The stars at `time`, which is `time()` or the time that `advance` just reached. They are carried there
  /// by a corrected partial step on a copy.
  virtual Sample sample(double time) = 0;

  /// The stars near enough to `time()` for a picture, with no pair sum: the sample ends with the velocities,
  /// and they come from prediction. At any pause.
  virtual Sample predicted_stars() = 0;

  /// What has happened since the last call, in order of time.
  virtual std::vector<Event> take_events() = 0;

  /// Takes the stars at these rows away, for good. One star must stay, and the settings must have
  /// `frequent_checks`. Only at `check_due`, before `mark`. The samples before and after differ by what the
  /// stars took with them.
  virtual void remove(std::span<const std::size_t> rows) = 0;

  /// Keeps the present state as the one to rewind to. Only at `check_due`; at first it is the start.
  virtual void mark() = 0;
  /// Goes back to the marked state, and starts every star's step afresh. Counts go on rising.
  virtual void rewind() = 0;
  /// Multiplies eta, or the leapfrog's step, by `factor` (a power of two, at most 1) from here on. Only at
  /// `check_due` or just after `rewind`.
  virtual void set_step_factor(double factor) = 0;

  /// All that is needed to go on, the mark and the step factor included; valid at every pause and before
  /// the first `advance`.
  virtual State save() = 0;
  /// For an engine made from the same stars and settings, on any device.
  virtual void restore(const State& state) = 0;

  /// Of the latest step.
  virtual double time() const = 0;
  /// About the time in which a star crosses the system: 1 for a cluster in Hénon units.
  virtual double crossing_time() const = 0;
  virtual StepCounts counts() const = 0;
  /// The `count` stars that took the shortest steps since the mark, shortest first.
  virtual std::vector<StarStep> shortest_steps(std::size_t count) = 0;
  /// The settings in force, with every automatic choice made.
  virtual const EngineSettings& settings() const = 0;
};

/// One that is made for `restore` saves itself the search for the first subsystems, and is of no use before
/// it.
enum class Beginning { afresh, by_restore };

/// Builds the kernels and uploads the stars, of which there must be at least one; sums no force yet.
std::unique_ptr<Engine> make_engine(Device& device, const StarTable& stars, const EngineSettings& settings,
                                    Beginning beginning = Beginning::afresh);

}  // namespace tucana
