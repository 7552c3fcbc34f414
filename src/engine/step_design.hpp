#pragma once

#include "core/star_table.hpp"
#include "engine/settings.hpp"
#include "gravity/kernel_shape.hpp"
#include "shared/step_state.h"
#include "subsystems/subsystem.hpp"

namespace tucana {

/// The settings with every automatic choice made, for these stars on this device.
EngineSettings resolve(EngineSettings settings, const DeviceInfo& device, const StarTable& stars);

/// Whether a run with these resolved settings sums its far force by the tree. `sources` are its stars with
/// mass.
bool takes_tree(const EngineSettings& settings, bool on_cpu, std::size_t sources);

/// All that the step kernels are built and called with. `settings` are resolved, and they and `stars` are in
/// the engine's frame.
struct StepDesign {
  StepDesign(const Device& device, const StarTable& stars, const EngineSettings& settings, bool guided_frame);

  /// The parameters with steps shortened by `factor`.
  shared::Parameters parameters(double factor) const;

  SubsystemRules rules(double factor) const;
  /// Of the program with this shape.
  Defines defines(const KernelShape& program, bool tides) const;

  /// For as many sources as `p` has.
  void set_limits(shared::Parameters& p) const;
  bool has_tree() const { return parameters_.opening_angle > 0; }

  KernelShape shape, wide_shape, near_shape, tree_shape;
  int order;
  bool subsystems;
  bool tracers;   ///< whether any star has no mass
  bool contacts;  ///< whether the stars have radii
  /// Whether a subsystem is one source of the far force. That force is most of a CPU's work, but a GPU would
  /// lose more by indexing the sources anew at each interrupt.
  bool body_sources;
  bool indexed_sources;  ///< whether a source's place may not be its row: see kernels/hermite/step_buffers.cl
  bool relativity;       ///< whether there are post-Newtonian terms
  bool field, changing_field, guided;
  /// Far steps do not resolve the tide on a fast orbit, so a run with followed stars has its field in the
  /// near force.
  bool field_is_far;
  std::size_t table_slots;  ///< as in Field::table_slots()
  double first_longest_step;
  double source_mass = 0;  ///< if there is a tree
  int advance_groups;
  int near_groups;    ///< of wide_near_steps.cl; 0 if it is not used
  int spread_groups;  ///< 0 if no phase ever gets a launch of its own

 private:
  void describe_stars(const StarTable& stars);
  void choose_accuracy(const StarTable& stars, const EngineSettings& settings);
  void choose_far_steps(const StarTable& stars, const EngineSettings& settings, bool cpu);
  void lay_out_work(const Device& device, FarMethod method);

  shared::Parameters parameters_{};
  SubsystemRules rules_;
  std::vector<int> followed_;
};

}  // namespace tucana
