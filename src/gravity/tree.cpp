#include "gravity/tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"

namespace tucana {
namespace {

using shared::cell_children;
using shared::divide_up;

/// With its tiers, and nothing else.
shared::TreeShape shape_for(int sources, const KernelShape& kernel) {
  const int twig_leaves = std::max<int>(shared::least_twig_leaves, kernel.tile / kernel.warp_size);
  shared::TreeShape shape{.sources = sources};
  for (int cells = sources; shape.tiers < 2 || cells > cell_children; shape.tiers += 1) {
    cells = divide_up(cells, shape.tiers == 1 ? twig_leaves : int{cell_children});
    shape.first_cell[shape.tiers + 1] =
        shape.first_cell[shape.tiers] + cell_children * divide_up(cells, cell_children);
  }
  return shape;
}

}  // namespace

Tree::Tree(Device& device, PairSum sum, const PassBuffers& buffers, std::size_t most_bodies)
    : kernel_shape_(device, sum, PassWidth::tree),
      buffers_{device, buffers},
      program_(device, "tree/walk.cl", kernel_shape_.defines()) {
  const int n = static_cast<int>(most_bodies);
  const std::size_t places = most_bodies + cell_children;
  const shared::TreeShape largest = shape_for(n, kernel_shape_);
  for (RawMirror* each :
       std::initializer_list<RawMirror*>{&buffers_.keys, &buffers_.next_keys, &buffers_.items,
                                         &buffers_.next_items, &buffers_.ranked_sources, &buffers_.ranks})
    each->resize(places);
  buffers_.digit_counts.resize(static_cast<std::size_t>(first_round(n).segments + 1) * shared::digit_values);
  buffers_.ranked.resize(kernel_shape_.source_bytes(places));
  buffers_.cells.resize(sum.scalar_bytes() * 4 * shared::quads_per_cell * largest.first_cell[largest.tiers]);
  if (sum.neighbours) buffers_.sorted_searches.resize(most_bodies);
}

double Tree::seconds_to_build(const KernelShape& shape, double sources) {
  return shape.vectors ? 5e-4 + 4e-8 * sources : 3e-4 + 5e-10 * sources;
}

double Tree::seconds_per_target(const KernelShape& shape, double sources, double opening_angle) {
  // A fit to walks through Plummer spheres, in pairs of a direct sum.
  const double pairs = 1e4 * std::pow(0.15 / opening_angle, 1.6) * std::pow(sources / 1e6, 0.3);
  return pairs * shape.seconds_per_pair();
}

Grid Tree::warps(int count) const {
  return kernel_shape_.grid(static_cast<std::size_t>(count) * kernel_shape_.warp_size);
}

shared::SortRound Tree::first_round(int keys) const {
  const int unit = kernel_shape_.warp_size, most_segments = kernel_shape_.vectors ? 16 : 4096;
  const int segments =
      std::min(unit * divide_up(keys, unit * (kernel_shape_.vectors ? 4096 : 256)), most_segments);
  return {.keys = keys, .segments = segments, .segment_length = unit * divide_up(keys, unit * segments)};
}

void Tree::sort(int keys, int bits) {
  for (shared::SortRound round = first_round(keys); round.shift < bits; round.shift += shared::digit_bits) {
    count_digits_(warps(round.segments), round, buffers_);
    add_up_digits_(warps(shared::digit_values), round, buffers_);
    move_keys_(warps(round.segments), round, buffers_);
    buffers_.rounds ^= 1;
  }
}

void Tree::build(const Setting& setting) {
  shape_ = shape_for(setting.sources, kernel_shape_);
  shape_.inverse_mass = 1 / setting.mass;
  shape_.opening_angle = setting.opening_angle;
  Random random = Random::of_stars(setting.seed, 0, 0);
  const Vec3 first = random.direction(), across = cross(first, random.direction());
  const Vec3 axes[] = {first, across / norm(across), cross(first, across) / norm(across)};
  shape_.size = setting.size > 0 ? setting.size : 1;
  shape_.energy_error = setting.energy_error;
  if (kernel_shape_.sum.neighbours && kernel_shape_.warps() > 1)
    shape_.heavy_groups = 2 * kernel_shape_.compute_units;
  for (int k = 0; k < 3; ++k) store_vec3(shape_.axes[k], axes[k] / shape_.size);
  store_vec3(shape_.centre, setting.centre);

  const Grid leaves = warps(divide_up(setting.sources, cell_children));
  key_sources_(leaves, shape_, buffers_);
  sort(setting.sources, shared::key_bits);
  rank_sources_(leaves, shape_, buffers_);
  for (int tier = 0; tier < shape_.tiers; ++tier)
    sum_cells_(warps(shape_.first_cell[tier + 1] - shape_.first_cell[tier]), shape_, tier, buffers_);
}

void Tree::sort_targets(int first, int targets) {
  const shared::BatchJob job{.pass = {.targets = targets, .first = first}};
  const Grid grid = warps(first_round(targets).segments * (kernel_shape_.vectors ? 1 : 4));
  key_targets_(grid, shape_, job, buffers_);
  sort(targets, static_cast<int>(std::bit_width(static_cast<unsigned>(1 + shape_.sources / cell_children))));
  gather_targets_(grid, job, buffers_);
  const Slice all{0, static_cast<std::size_t>(targets)};
  buffers_.pass.targets->copy_bytes(buffers_.rounds == 1 ? buffers_.items : buffers_.next_items, all, first);
  if (kernel_shape_.sum.neighbours) buffers_.pass.searches->copy_bytes(buffers_.sorted_searches, all, first);
}

void Tree::walk(const shared::BatchJob& job) {
  walk_tree_(warps(shape_.heavy_groups * kernel_shape_.warps() + job.pass.count), shape_, job, buffers_);
  program_.context.flush();
}

}  // namespace tucana
