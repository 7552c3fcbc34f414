// The tuning numbers of the block clock, in the engine's frame. They come from timing runs at equal energy
// error, and docs/methods.md explains the rules that use them. Those of subsystems are in
// subsystems/tolerances.cpp.
#pragma once

namespace tucana::tuning {

// These decide how accurately stars move, and are the same on every device. An energy is a share of that of
// all pairs of stars at a distance of 1. Where there are two values, a system blends them by its fineness.

struct ByFineness {
  double cluster, few;
};

/// The weight of a star's errors for each share of the system's energy that its orbit holds.
constexpr double energy_weight = 1000;
/// Among a few stars, steps on the clock are so much shorter, to keep up with the regularised ones.
constexpr double few_body_shortening = 4.6;
/// It gives a light body among a few stars about the weight of one of them.
constexpr double light_body_weight = 100;
/// The weight of an orbit about a body that holds all the mass, at sixth and at fourth order. Its axis then
/// keeps three or four digits over 1e5 periods.
constexpr double keplerian_weight_6 = 2e4, keplerian_weight_4 = 1e3;
/// A star is a neighbour of all others above this share of the mass and this multiple of the mean. At most 20
/// stars can be, so they never fill a list.
constexpr double dominant_share = 0.05, dominant_multiple = 16;

/// Times N^(-1/3), this is some times below a single star's usual step. Steps that are shorter count towards
/// an interrupt.
constexpr double short_step = 0.015;
/// A short step beside a bound partner counts so many times more in a block of a few stars.
constexpr int lone_step_weight = 4;
/// A pair leaves the clock only if its period is below so many short steps.
constexpr double short_steps_in_longest_period = 32;

/// A quadrupole is left out of the force below this energy.
constexpr double least_quadrupole_energy = 2e-9;
/// An isolated subsystem leaves out tides below this energy.
constexpr ByFineness negligible_energy{2e-8, 1e-12};
/// The greatest energy of an averaged orbit in a field's tide.
constexpr double field_energy = 2e-7;
/// The greatest energy of a soft perturbed pair in the tide of one body. The impulses err by a small share of
/// it.
constexpr ByFineness perturbed_energy{2e-5, 1e-12};
/// A perturbed pair gets four kicks in this many radians of its eccentric anomaly, and more where gamma
/// passes `kick_tide`.
constexpr double kick_arc = 1.5, kick_tide = 0.01;
/// Its step is at most this share of the time in which a perturber could reach its orbit.
constexpr double passage_step = 0.3;
/// A star asks for an interrupt once the rounding of its position costs this energy in a step.
constexpr ByFineness rounding_energy{1e-10, 1e-11};

/// A neighbour sphere counts as dense below this radius, times the cube root of its share of all stars.
constexpr double dense_radius = 0.5;

/// A changing Plummer field of at least this scale, such as a cluster's gas, is part of the far force.
constexpr double least_smooth_scale = 0.4;

/// The tree's opening angle among a million stars; see kernels/tree/build.cl. Fewer stars average out less of
/// the errors, so the angle goes as this power of their number.
constexpr double opening_angle = 0.185, opening_power = 0.15;

// These decide only what the work costs, and differ between a CPU and a GPU.

struct ByDevice {
  double cpu, gpu;

  constexpr double on(bool is_cpu) const { return is_cpu ? cpu : gpu; }
};

/// A list holds this factor times N to this power. A longer one makes far steps rarer and near steps dearer,
/// which a GPU hardly notices. It also lets more pairs be followed off the block clock.
constexpr ByDevice neighbour_factor{3, 0.45}, neighbour_power{0.25, 0.5};
constexpr double least_neighbours = 24, most_neighbours = 200;
/// The tree makes far steps cheap, and the lists are the largest part of a run's memory.
constexpr int most_neighbours_with_tree = 56, list_capacity_with_tree = 96;
/// From so many stars on, the tree makes a run faster.
constexpr ByDevice least_tree_sources{40'000, 60'000};
/// Nominal seconds of an empty block.
constexpr ByDevice block_seconds{5e-7, 5e-6};
/// A pair of neighbours costs so many pairs of a pass.
constexpr ByDevice near_pair_cost{4, 12};
/// A pass that takes longer than this gets a launch of its own, in which it runs at full speed.
constexpr double wide_pass_seconds = 20e-6;
/// On an NVIDIA card, a block of more stars than this gets a launch of its own, with warps and work-groups of
/// so many items. A run of fewer stars than the last number would gain too little to wait for that kernel.
constexpr int wide_block = 3000, wide_block_warp = 8, wide_block_group = 128,
              least_stars_for_wide_blocks = 50'000;
/// The work between two energy checks, in units of the cost of one.
constexpr double work_between_checks = 40;
/// The host's nominal seconds in a check. A field doubles the first.
constexpr double check_seconds_per_star = 1e-7, check_seconds_per_subsystem = 5e-7;
/// Escapers are found at checks, so those also come at set times. A cluster of more stars dissolves more
/// slowly.
constexpr unsigned stars_for_each_unit_between_checks = 2048;
constexpr double most_time_between_checks = 4;

}  // namespace tucana::tuning
