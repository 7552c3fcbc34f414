#include "grape/card.hpp"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "grape/calculator.hpp"

namespace tucana::grape {

void check_count(int count, const char* what) {
  if (count < 0 || count > capacity) {
    throw InputError("the number of {} is {}, but must be between 0 and {}", what, count, capacity);
  }
}

Card::Card(int order) : order_(order), table_(order) {}

Card::~Card() = default;

void Card::attach(Device& device, Precision precision) {
  if (is_attached() && &calculator_->device() == &device) return;
  calculator_ = std::make_unique<Calculator>(device, PairSum{.order = order_, .precision = precision});
  table_.change_all();
  targets_ = 0;
  is_uncollected_ = false;
}

void Card::clear() {
  table_.clear();
  targets_ = 0;
  is_uncollected_ = false;
}

void Card::set_time(double time) {
  time_ = time;
  last_predicted_ = std::numeric_limits<double>::infinity();
}

void Card::predict_now(double time) {
  time_ = time;
  last_predicted_ = table_.last_serial();
}

void Card::stop_predicting() { last_predicted_ = 0; }

std::array<Vec3, 3> Card::predicted(int address) {
  return calculator_->predicted(table_.at(address), {time_, last_predicted_});
}

void Card::start(int sources, const Targets& targets) {
  targets_ = 0;
  is_uncollected_ = false;
  check_count(sources, "sources");
  check_count(targets.count, "targets");
  if (targets.count > 0) calculator_->start(table_, sources, {time_, last_predicted_}, targets);
  targets_ = targets.count;
  is_uncollected_ = true;
}

void Card::collect(const Results& results) {
  if (results.count > targets_) {
    throw InputError("{} results are asked for, but the last force call had {} targets", results.count,
                     targets_);
  }
  is_uncollected_ = false;
  if (targets_ > 0) calculator_->collect(results);
}

std::vector<NeighbourList> Card::neighbours(std::span<const double> radii2) {
  if (targets_ == 0) return {};
  std::vector<NeighbourList> lists = calculator_->list_neighbours(radii2.first(targets_));
  for (NeighbourList& list : lists) {
    for (int& member : list.members) member = static_cast<int>(table_[member][shared::source_id]);
    std::ranges::sort(list.members);
  }
  return lists;
}

}  // namespace tucana::grape
