#include "gravity/direct_sum.hpp"

#include <numeric>

namespace tucana {

DirectSum::DirectSum(Device& device, PairSum sum)
    : shape_(device, sum),
      program_(device, "direct_sum.cl", shape_.defines()),
      load_sources_(program_, "load_sources"),
      sum_pairs_(program_, "sum_pairs"),
      add_partials_(program_, "add_partials"),
      bodies_(device, "bodies"),
      sources_(device, "sources"),
      targets_(device, "targets"),
      partials_(device, "partial sums"),
      totals_(device, "sums"),
      shared_(device, shape_, {&sources_, &targets_, &partials_}) {}

Grid DirectSum::one_item_each(std::size_t items) const {
  const auto group = static_cast<std::size_t>(shape_.group_size);
  return {(items + group - 1) / group, group};
}

void DirectSum::load(std::span<const shared::Body> bodies, std::size_t sources) {
  const std::size_t n = bodies.size();
  source_count_ = std::min(sources, n);
  if (n > 0) limits_ = shape_.limits(source_count_, n);
  if (n != bodies_.size()) {
    sources_.resize(shape_.source_bytes(n));
    totals_.resize(n * shape_.sum.terms());
    partials_.resize(shape_.sum.scalar_bytes() * shape_.sum.terms() * limits_.most_partials);
    std::vector<int> every_body(n);
    std::iota(every_body.begin(), every_body.end(), 0);
    targets_.resize(n);
    targets_.write(every_body);
    bodies_.resize(n);
  }
  if (n == 0) return;
  bodies_.write(bodies);
  const shared::SumJob job{.bodies = static_cast<int>(n),
                           .pass = {.tiles = static_cast<int>(shape_.padded(n)) / shape_.tile}};
  load_sources_(one_item_each(shape_.padded(n)), job, bodies_, sources_);
}

void DirectSum::enqueue(std::size_t targets, double softening) {
  summed_targets_ = std::min(targets, bodies_.size());
  if (summed_targets_ == 0) return;
  shared::SumJob job{.softening2 = softening * softening,
                     .bodies = static_cast<int>(bodies_.size()),
                     .pass = first_batch(static_cast<int>(summed_targets_), limits_)};
  const SharedPass::Setting setting{.limits = limits_, .softening2 = job.softening2};
  const bool is_shared = job.pass.targets >= shared_.least_targets(setting);
  if (is_shared) shared_.begin(job.pass, setting);
  for (shared::Pass& pass = job.pass; pass.count > 0; pass = next_batch(pass, limits_)) {
    if (is_shared) {
      shared_.sum(pass);
    } else {
      const auto jobs = static_cast<std::size_t>(pass.bundles) * pass.chunks;
      sum_pairs_(one_item_each(jobs * shape_.team_size), job, sources_, targets_, partials_);
      sum_pairs_.count_interactions(static_cast<double>(pass.count) * static_cast<double>(source_count_));
    }
    add_partials_(one_item_each(static_cast<std::size_t>(pass.count) * shape_.sum.terms()), job, partials_,
                  totals_);
  }
}

std::vector<Gravity> DirectSum::results() {
  const PairSum& sum = shape_.sum;
  const std::vector<double> totals = totals_.read({0, summed_targets_ * sum.terms()});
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
