#include "grape/calculator.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <numeric>
#include <tuple>
#include <utility>

namespace tucana::grape {
namespace {

using namespace shared;

template <class T>
void grow(Mirror<T>& buffer, std::size_t size) {
  if (size > buffer.size()) buffer.resize(size + size / 4);
}

/// The power of 16 that brings `extent` just below 2 to the power `exponent`. Such coarse steps seldom
/// change.
double scale_for(double extent, int exponent) {
  return std::isnormal(extent) ? std::ldexp(1.0, exponent - 4 * ((std::ilogb(extent) >> 2) + 1)) : 1;
}

/// Floats then have room for 1/r^3 both across the whole system and at the least distance that they resolve.
Scales scales_for(Extents extents) {
  const double orbital_speed = extents.length > 0 ? std::sqrt(extents.mass / extents.length) : 0;
  return {.length = scale_for(extents.length, 20),
          .speed = scale_for(std::max(extents.speed, orbital_speed), 0),
          .mass = scale_for(extents.mass, 0)};
}

bool same(const Scene& a, const Scene& b) {
  const auto fields = [](const Scene& s) {
    return std::tie(s.time, s.first_serial, s.last_predicted, s.scales.length, s.scales.speed, s.scales.mass,
                    s.sources);
  };
  return fields(a) == fields(b);
}

/// Writes the targets' part of a message, and widens the extents to cover them.
void write_targets(const Targets& targets, int order, double* rows, Extents& extents) {
  const int numbers = target_numbers(order);
  double length = extents.length, speed = extents.speed, greatest_softening2 = 0;
  for (int i = 0; i < targets.count; ++i) {
    double* target = rows + row_index(i, 0, numbers);
    const auto put = [target](std::size_t number, double value) { target[number * row_length] = value; };
    const auto put_vector = [&](int derivative) {
      const double* v = targets.motion[derivative][i];
      for (int k = 0; k < 3; ++k) put(target_vectors + 3 * derivative + k, v[k]);
      return greatest_component(load_vec3(v));
    };
    const double softening2 =
        targets.own_softening2 != nullptr ? targets.own_softening2[i] : targets.softening2;
    greatest_softening2 = std::max(greatest_softening2, softening2);
    put(target_softening2, softening2);
    put(target_id, targets.ids != nullptr ? targets.ids[i] : 0);
    length = std::max(length, put_vector(0));
    if (order >= 4) speed = std::max(speed, put_vector(1));
    if (order >= 6) put_vector(2);
  }
  extents.length = std::max(length, std::sqrt(greatest_softening2));
  extents.speed = speed;
}

int id_of(float number) { return std::bit_cast<int>(number); }
int id_of(double number) { return static_cast<int>(number); }

/// Reads a reply, and returns to the caller's units.
template <class Scalar>
void read_results(const Scalar* number, int order, Scales scales, const Results& results) {
  const double potential_unit = scales.length / scales.mass, rate_unit = scales.length / scales.speed;
  for (int i = 0; i < results.count; ++i) {
    double unit = potential_unit * scales.length;
    for (int k = 0; k < order / 2; ++k, number += 3, unit *= rate_unit) {
      store_vec3(results.force[k][i], unit * Vec3{number[0], number[1], number[2]});
    }
    results.potential[i] = potential_unit * *number++;
    if (order < 4) continue;
    if (results.nearest_id != nullptr) results.nearest_id[i] = id_of(*number);
    ++number;
    if (order < 6) continue;
    results.nearest_distance2[i] = std::min(*number++ / (scales.length * scales.length), DBL_MAX);
  }
}

/// On a CPU a group is one item, whose thread needs a fair amount of work to be worth waking.
int prepare_size(const KernelShape& shape) { return shape.vectors ? 1 : shape.nvidia ? 512 : 128; }
int prepare_grain(const KernelShape& shape) { return shape.vectors ? 2048 : prepare_size(shape); }

/// Up to this many targets, a GPU is kept busier by the smaller jobs of a narrow pass.
constexpr int few_targets = 1024;

KernelShape shape_for_few(const Device& device, const KernelShape& wide) {
  if (!wide.nvidia) return wide;
  KernelShape narrow(device, wide.sum, PassWidth::narrow);
  narrow.group_size = 128;
  return narrow;
}

Defines defines(const KernelShape& shape) {
  Defines all = shape.defines();
  all["PREPARE_SIZE"] = prepare_size(shape);
  return all;
}

}  // namespace

Calculator::Summer::Summer(Device& device, const KernelShape& kernel_shape)
    : shape(kernel_shape), kernel(Program(device, "grape/grape.cl", defines(shape)), "sum_probes") {}

Calculator::Calculator(Device& device, PairSum sum)
    : device_(device),
      shape_(device, sum),
      program_(device, "grape/grape.cl", defines(shape_)),
      prepare_(program_, "prepare"),
      for_few_(device, shape_for_few(device, shape_)),
      for_many_(device, shape_),
      report_(program_, "report"),
      list_within_(program_, "list_within"),
      look_up_(program_, "look_up"),
      kept_(device, "stored sources"),
      sources_(device, "predicted sources"),
      places_(device, "places of the targets"),
      probes_(device, "targets"),
      partials_(device, "partial sums"),
      nearest_(device, "nearest sources"),
      radii2_(device, "neighbour radii"),
      counts_(device, "neighbour counts"),
      members_(device, "neighbour lists"),
      message_(device, shape_, "force call"),
      reply_(device, shape_, "forces") {}

void Calculator::plan(const Summer& summer, int sources, int targets) {
  limits_ = shape_.limits(std::max(sources, 1));
  const PassLimits own = summer.shape.limits(std::max(sources, 1));
  limits_.bundle = own.bundle;
  limits_.tiles_per_turn = own.tiles_per_turn;
  if (targets <= sources) return;
  // A simulation has no more targets than sources, but a call may.
  const PassLimits roomy = shape_.limits(targets);
  limits_.most_targets = roomy.most_targets;
  limits_.most_partials = roomy.most_partials;
}

void Calculator::reserve(int addresses, int targets) {
  const auto places = static_cast<std::size_t>(limits_.tiles) * shape_.tile + targets;
  grow(kept_, numbers_in_rows(addresses, source_numbers(shape_.sum.order)));
  grow(sources_, shape_.source_bytes(places));
  grow(places_, targets);
  grow(probes_, targets);
  grow(partials_, shape_.sum.scalar_bytes() * shape_.sum.terms() * limits_.most_partials);
  grow(nearest_, limits_.most_partials);
}

/// Sorts the changed sources by section, and notes where each section's begin.
void Calculator::write_changes(const SourceTable& table, std::span<const int> addresses, Call& call,
                               std::span<double> starts, std::span<double> changes) const {
  std::array<int, most_sections + 1> next{};
  for (const int address : addresses) {
    const int section = address / call.section_size;
    ++next[section + 1];
    call.changed_sections[section / 32] |= 1U << section % 32;
  }
  std::partial_sum(next.begin(), next.begin() + call.sections + 1, next.begin());
  std::copy_n(next.begin(), starts.size(), starts.begin());
  for (const int address : addresses) {
    const std::span<const double> source = table[address];
    std::ranges::copy(source, changes.data() + next[address / call.section_size]++ * source.size());
  }
}

void Calculator::start(SourceTable& table, std::span<const int> changes, int sources, Prediction prediction,
                       const Targets& all_targets, Share share) {
  if (is_running_) device_.context().finish();
  const int order = shape_.sum.order;
  const Targets targets = all_targets.part(share);
  Summer& summer = all_targets.count <= few_targets ? for_few_ : for_many_;
  plan(summer, sources, all_targets.count);
  const int addresses = std::max(table.size(), limits_.tiles * shape_.tile);
  reserve(addresses, targets.count);

  const int grain = prepare_grain(shape_);
  const SourceTable::Bounds& bounds = table.bounds(sources);
  Call call{.least_offset = bounds.least_offset,
            .greatest_offset = bounds.greatest_offset,
            .section_size = grain * divide_up(addresses, grain * most_sections),
            .targets = targets.count,
            .targets_per_group = grain};
  call.sections = divide_up(addresses, call.section_size);

  const std::size_t starts = call.sections + 1;
  const std::size_t of_targets = numbers_in_rows(targets.count, target_numbers(order));
  const std::span<double> message =
      message_.compose<double>(starts + of_targets + changes.size() * source_numbers(order));
  Extents extents = bounds.extents;
  write_targets(targets, order, message.data() + starts, extents);
  write_changes(table, changes, call, message.first(starts), message.subspan(starts + of_targets));
  call.scene = {prediction.time, table.first_serial(), prediction.last_serial, scales_for(extents),
                sources,         limits_.tiles};
  call.is_new_scene = !same(call.scene, scene_);

  is_running_ = true;
  message_.send();
  const std::size_t groups = call.sections + divide_up(targets.count, grain);
  prepare_(Grid{groups, static_cast<std::size_t>(prepare_size(shape_))}, call, Message{message_.buffer()},
           kept_, sources_, places_, probes_);
  scene_ = call.scene;
  targets_ = targets.count;
  all_targets_ = all_targets.count;
  // The chunks are those of the whole call.
  Pass pass_of_share = first_batch(all_targets_, limits_);
  pass_of_share.targets = targets_;
  pass_of_share.count = 0;
  first_batch_ = next_batch(pass_of_share, limits_);

  reply_.expect(shape_.sum.scalar_bytes() * targets_ * result_numbers(order));
  for (Pass pass = first_batch_; pass.count > 0; pass = next_batch(pass, limits_)) {
    const auto team = static_cast<std::size_t>(shape_.warp_size);
    summer.kernel(summer.shape.grid(team * pass.bundles * pass.chunks), pass, sources_, places_, probes_,
                  partials_, nearest_);
    report_(shape_.grid(team * pass.count), pass, sources_, partials_, nearest_, Reply{reply_.buffer()});
  }
  reply_.request();
  // PoCL compiles at the first launch, and crashes if the process ends meanwhile.
  if (!std::exchange(has_run_, true)) device_.context().finish();
}

void Calculator::collect(const Results& results) {
  if (shape_.sum.scalar_bytes() == sizeof(float)) {
    read_results(reply_.receive<float>(), shape_.sum.order, scene_.scales, results);
  } else {
    read_results(reply_.receive<double>(), shape_.sum.order, scene_.scales, results);
  }
  is_running_ = false;
}

std::vector<NeighbourList> Calculator::list_neighbours(std::span<const double> radii2) {
  constexpr int most_members = 1 << 26;
  const auto targets = static_cast<std::size_t>(targets_);
  std::vector<double> scaled(radii2.begin(), radii2.end());
  for (double& radius2 : scaled) radius2 *= scene_.scales.length * scene_.scales.length;
  grow(radii2_, targets);
  grow(counts_, targets);
  radii2_.write(scaled);

  // Returns the counts.
  const auto search = [&](int room) {
    grow(members_, targets * room);
    counts_.zero();
    for (Pass pass = first_batch_; pass.count > 0; pass = next_batch(pass, limits_)) {
      const std::size_t warps =
          static_cast<std::size_t>(pass.count) * divide_up(pass.tiles, tiles_per_search);
      list_within_(shape_.grid(warps * shape_.warp_size), pass, room, sources_, radii2_, counts_, members_);
    }
    return counts_.read({0, targets});
  };
  const int most_room = most_members / all_targets_;
  int room = std::min(64, most_room);
  const std::vector<Count> counts = search(room);
  if (const int longest = static_cast<int>(std::ranges::max(counts)); longest > room) {
    room = std::min(longest, most_room);
    search(room);
  }

  const std::vector<int> members = members_.read({0, targets * room});
  std::vector<NeighbourList> lists(targets);
  for (std::size_t i = 0; i < targets; ++i) {
    const int* first = members.data() + i * room;
    lists[i].count = static_cast<int>(counts[i]);
    if (lists[i].count <= room) lists[i].members.assign(first, first + lists[i].count);
  }
  return lists;
}

std::array<Vec3, 3> Calculator::predicted(std::span<const double> source, Prediction prediction) {
  Mirror<double> alone(device_, "one source", source.size());
  alone.write(source);
  Mirror<double> reply(device_, "its prediction", 9);
  const Scene scene{.time = prediction.time, .last_predicted = prediction.last_serial};
  look_up_(shape_.grid(1), scene, alone, Reply{reply.buffer()()});
  const std::vector<double> motion = reply.read();
  return {load_vec3(&motion[0]), load_vec3(&motion[3]), load_vec3(&motion[6])};
}

}  // namespace tucana::grape
