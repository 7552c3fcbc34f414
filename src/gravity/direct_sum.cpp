#include "gravity/direct_sum.hpp"

#include <numeric>

namespace tucana {

DirectSum::DirectSum(Device& device, PairSum sum)
    : device_(device),
      shape_(device, sum),
      sum_pairs_(device, shape_),
      load_sources_(sum_pairs_.program, "load_sources"),
      add_partials_(sum_pairs_.program, "add_partials"),
      bodies_(device, "bodies"),
      sources_(device, "sources"),
      targets_(device, "targets"),
      partials_(device, "partial sums"),
      totals_(device, "sums"),
      shared_(device, shape_, buffers_) {}

void DirectSum::load(std::span<const shared::Body> bodies, std::size_t sources) {
  const std::size_t n = bodies.size();
  source_count_ = std::min(sources, n);
  if (n > 0) limits_ = shape_.limits(source_count_, n);
  // Many bodies come in slices, which saves the device's memory.
  constexpr std::size_t slice = 1 << 16;
  if (n != targets_.size()) {
    sources_.resize(shape_.source_bytes(n));
    totals_.resize(n * shape_.sum.terms());
    partials_.resize(shape_.sum.scalar_bytes() * shape_.sum.terms() * limits_.most_partials);
    bodies_.resize(std::min(n, slice));
    targets_.resize(n);
    list_bodies();
    tree_.reset();
  }
  for (std::size_t first = 0; first < n; first += slice) {
    const std::size_t count = std::min(slice, n - first);
    bodies_.write(bodies.subspan(first, count));
    const shared::Load load{.first = static_cast<int>(first),
                            .bodies = static_cast<int>(count),
                            .places = static_cast<int>(shape_.padded(count))};
    load_sources_(shape_.grid(load.places), load, bodies_, sources_);
  }
}

void DirectSum::list_bodies() {
  std::vector<int> every_body(targets_.size());
  std::iota(every_body.begin(), every_body.end(), 0);
  targets_.write(every_body);
}

void DirectSum::add_partials(const shared::Pass& batch) {
  add_partials_(shape_.grid(static_cast<std::size_t>(batch.count) * shape_.sum.terms()), batch, targets_,
                partials_, totals_);
}

void DirectSum::enqueue_by_tree(std::size_t targets, double softening, Tree::Setting setting) {
  summed_targets_ = std::min(targets, targets_.size());
  if (!tree_) tree_.emplace(device_, shape_.sum, buffers_, targets_.size());
  setting.sources = static_cast<int>(source_count_);
  tree_->build(setting);
  tree_->sort_targets(0, static_cast<int>(summed_targets_));
  const shared::PassLimits limits = tree_->limits(source_count_, targets_.size());
  shared::BatchJob job{.softening2 = softening * softening,
                       .pass = first_batch(static_cast<int>(summed_targets_), limits)};
  for (; job.pass.count > 0; job.pass = next_batch(job.pass, limits)) {
    tree_->walk(job);
    add_partials(job.pass);
  }
  list_bodies();
}

void DirectSum::enqueue(std::size_t targets, double softening) {
  summed_targets_ = std::min(targets, targets_.size());
  if (summed_targets_ == 0) return;
  shared::BatchJob job{.softening2 = softening * softening,
                       .pass = first_batch(static_cast<int>(summed_targets_), limits_)};
  const SharedPass::Setting setting{.limits = limits_, .softening2 = job.softening2};
  const bool is_shared = job.pass.targets >= shared_.least_targets(setting);
  if (is_shared) shared_.begin(job.pass, setting);
  for (shared::Pass& pass = job.pass; pass.count > 0; pass = next_batch(pass, limits_)) {
    is_shared ? shared_.sum(pass) : sum_pairs_.start(job, buffers_);
    add_partials(pass);
  }
}

std::vector<double> DirectSum::terms() { return totals_.read({0, summed_targets_ * shape_.sum.terms()}); }

std::vector<Gravity> DirectSum::results() {
  const PairSum& sum = shape_.sum;
  const std::vector<double> totals = terms();
  std::vector<Gravity> results(summed_targets_);
  const double* term = totals.data();
  const auto next_vector = [&term] { return Vec3{*term++, *term++, *term++}; };
  for (Gravity& result : results) {
    if (sum.order >= 2) result.acceleration = next_vector();
    if (sum.order >= 4) result.jerk = next_vector();
    if (sum.order >= 6) result.snap = next_vector();
    if (sum.potential) result.potential = *term++;
  }
  return results;
}

}  // namespace tucana
