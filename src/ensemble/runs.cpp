#include "ensemble/runs.hpp"

#include <H5public.h>

#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "gravity/self_test.hpp"
#include "io/atomic_file.hpp"
#include "io/text/writer.hpp"
#include "output/start.hpp"
#include "physics/escape.hpp"

namespace tucana {
namespace {

constexpr const char* summary_header =
    "member,seed,status,stopped_at,time,n,escaped,merged,energy_error,cluster_energy_error,seconds,remark\n";

std::string summary_cells(const Checkpoint& run) {
  const Tally& tally = run.tally();
  const Errors errors = run.simulation.errors();
  return fmt::format(
      "{},{},{},{},{},{},{}", tally.stopped_at, tally.time, run.simulation.stars_left(),
      tally.latest.account(escape_account).stars, tally.latest.account(dissipation_account).stars,
      run.has_errors() ? fmt::format("{},{}", errors.energy, errors.cluster_energy) : ",", run.seconds);
}

/// A large cluster keeps a device busy by itself, and takes its memory.
int runs_at_once(const DeviceInfo& device, int cores, std::size_t stars) {
  const std::size_t room = (device.is_cpu() ? 1 << 20 : 1 << 17) / std::max<std::size_t>(stars, 1);
  return static_cast<int>(std::clamp<std::size_t>(room, 1, device.is_cpu() ? cores : most_queues));
}

}  // namespace

SideBySide::SideBySide(const Roster& roster, const Machine& machine, Notify notify)
    : roster_(roster), machine_(machine), notify_(std::move(notify)) {
  ask_for_most_queues();
  const RunSettings settings = roster.settings_of(roster.members.front());
  const auto choose = [&](std::span<const DeviceInfo> devices) {
    return machine.ranks > 1
               ? std::vector{choose_device_in_turn(devices, settings.devices, machine.local_rank)}
               : choose_devices(devices, settings.devices);
  };
  const std::vector<int> chosen = choose_tested_devices(choose, notify_);
  const std::size_t places = chosen.size() * machine.ranks;
  const auto even_share = static_cast<int>((roster.members.size() + places - 1) / places);
  for (const int index : chosen) {
    Device whole({.selector = std::to_string(index), .kernel_dir = settings.kernel_dir, .notify = notify_});
    const int wanted = machine.at_once > 0
                           ? machine.at_once
                           : runs_at_once(whole.info(), machine.cores, rough_star_count(settings));
    const int sharers = std::min(wanted, even_share);
    for (int k = 0; k < sharers; ++k) free_devices_.push_back(&devices_.emplace_back(whole, sharers));
  }
  if (hbool_t is_safe = false; H5is_library_threadsafe(&is_safe) < 0 || !is_safe) {
    notify_(
        "note: this HDF5 library is not thread-safe, so one member runs at a time; under mpirun, one on each "
        "rank");
    free_devices_.resize(1);
  }
}

SideBySide::~SideBySide() = default;

std::shared_ptr<Device> SideBySide::borrow_device() {
  const std::lock_guard lock(mutex_);
  Device* const device = free_devices_.back();
  free_devices_.pop_back();
  return {device, [this](Device* returned) {
            const std::lock_guard again(mutex_);
            free_devices_.push_back(returned);
          }};
}

/// Returns nothing if it has not begun, and is not to begin now.
std::optional<Checkpoint> SideBySide::carry_member_on(const Roster::Member& member,
                                                      const std::stop_token& stop) {
  const std::filesystem::path path = roster_.folder_of(member);
  const Monitor monitor{.notify = [&](const std::string& message) { notify_(member.name + ": " + message); },
                        .stop_requested = [&stop] { return stop.stop_requested(); },
                        .wall_clock = machine_.wall_clock};
  const bool may_run = !stop.stop_requested() && !is_out_of_time_;
  const std::shared_ptr<Device> device = borrow_device();
  const auto go_on = [&](Checkpoint run, Simulation& simulation, const RunFolder& folder) {
    run.note_machine(device->info());
    run = carry_on(std::move(run), simulation, folder, monitor);
    if (!run.is_finished()) is_out_of_time_ = true;
    return run;
  };

  if (!RunFolder::has_checkpoint(path)) {
    if (!may_run) return std::nullopt;
    RunSettings settings = roster_.settings_of(member);
    // What there is to say of the start is much the same for all.
    const Notify& notify = &member == &roster_.members.front() ? notify_ : ignore_message;
    Simulation simulation = start_run(settings, prepare_run(settings, ignore_message), *device, notify);
    const RunFolder folder = RunFolder::create(path, false, monitor.notify);
    return go_on(Checkpoint::at_start(std::move(settings), simulation.state()), simulation, folder);
  }

  const RunFolder folder = RunFolder::open(path, monitor.notify);
  Checkpoint run = read_checkpoint(folder, monitor.notify);
  const StopSettings former_stop = run.settings.stop;
  run.settings.out = path;
  run.change_settings(roster_.changes);
  // A member that has stopped at its event has ended, unless it is given others to stop at.
  if (run.settings.stop != former_stop && !run.is_at_end()) run.simulation.tally.stopped_at.clear();
  if (run.is_finished() || !may_run) return run;
  Simulation simulation(std::move(run.simulation), run.settings, engines_on(*device));
  run.simulation = simulation.state();
  return go_on(std::move(run), simulation, folder);
}

Report SideBySide::run_member(const Roster::Member& member, const std::stop_token& stop) {
  std::string status = "waiting", cells = ",,,,,,,", remark;
  try {
    if (const std::optional<Checkpoint> run = carry_member_on(member, stop)) {
      status = run->is_finished() ? "finished" : "stopped";
      cells = summary_cells(*run);
    }
  } catch (const std::exception& error) {
    status = "failed";
    notify_(fmt::format("warning: {} failed: {}", member.name, error.what()));
    remark = text::csv_cell(std::string(split(error.what(), '\n').front()));
  }
  const auto seed = member.options.find("seed");
  return {status, fmt::format("{},{},{},{},{}\n", member.name,
                              seed == member.options.end() ? "" : seed->second, status, cells, remark)};
}

Members SideBySide::members() {
  return {.run = [this](std::uint64_t k,
                        const std::stop_token& stop) { return run_member(roster_.members.at(k), stop); },
          .fingerprint = roster_.fingerprint(),
          .threads = static_cast<int>(free_devices_.size())};
}

MemberCounts SideBySide::run(const std::function<bool(std::size_t)>& goes_on, Partners* partners) {
  MemberCounts counts;
  std::string summary = summary_header;
  std::size_t ended = 0;
  const auto take = [&](const Report& report) {
    ++ended;
    ++counts[report.kind];
    summary += report.rows;
  };
  deal(members(),
       {.end = [this] { return roster_.members.size(); },
        .take = take,
        .goes_on = [&] { return goes_on(ended); },
        .are_runs = true},
       partners);
  write_atomically(roster_.folder / summary_file, summary);
  return counts;
}

}  // namespace tucana
