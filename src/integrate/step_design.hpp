#pragma once

#include "core/particles.hpp"
#include "gravity/kernel_shape.hpp"
#include "integrate/groups/group.hpp"
#include "integrate/settings.hpp"
#include "step_state.h"

namespace tucana {

/// The settings with every automatic choice made, for these stars on this device.
IntegratorSettings resolve(IntegratorSettings settings, const DeviceInfo& device, const Particles& stars);

/// All that the step kernels are built and called with. `settings` are resolved, and they and `stars` are in
/// the integrator's frame.
struct StepDesign {
  StepDesign(const Device& device, const Particles& stars, const IntegratorSettings& settings,
             bool guided_frame);

  /// The parameters with steps shortened by `factor`.
  shared::Parameters parameters(double factor) const;

  GroupRules rules(double factor) const;
  /// Of the program with this shape.
  Defines defines(const KernelShape& program) const;

  KernelShape shape, wide_shape;
  int order;
  bool tight_groups;
  bool tracers;   ///< whether any star has no mass
  bool contacts;  ///< whether the stars have radii
  bool places;    ///< whether there are tracers, or stars may go: see kernels/stage.cl
  bool field, guided;
  double first_era;
  int advance_groups;
  int spread_groups;  ///< 0 if no phase ever gets a launch of its own

 private:
  void describe_stars(const Particles& stars);
  void choose_accuracy(const Particles& stars, const IntegratorSettings& settings, bool cpu);
  void lay_out_work(const Device& device);

  shared::Parameters parameters_{};
  GroupRules rules_;
};

}  // namespace tucana
