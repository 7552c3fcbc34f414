#include "ensembles.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "devices.hpp"
#include "ensemble/runs.hpp"
#include "ensemble/system_runner.hpp"
#include "ensemble/systems.hpp"
#include "tables.hpp"

namespace tucana::python {
namespace {

/// It is told the share of the members that have ended.
using Progress = std::function<void(double)>;

/// Lets Python see the progress, and Ctrl-C, while members run without its lock.
class Watcher {
 public:
  Watcher(const Progress& progress, std::size_t members) : progress_(progress), members_(members) {}

  bool goes_on(std::size_t ended) {
    constexpr double seconds_between_reports = 0.05;
    if (since_report_.seconds() < seconds_between_reports) return true;
    since_report_ = {};
    const nb::gil_scoped_acquire acquire;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      progress_(static_cast<double>(ended) / static_cast<double>(members_));
    } catch (...) {
      interruption_ = std::current_exception();
    }
    return !interruption_;
  }

  void pass_on_interruption() const {
    if (interruption_) std::rethrow_exception(interruption_);
  }

 private:
  const Progress& progress_;
  std::size_t members_;
  Stopwatch since_report_;
  std::exception_ptr interruption_;
};

/// Returns the columns of the stars at the end, and the time of each.
nb::tuple run_systems(const Input& input, const OptionValues& options, int threads, std::string device,
                      const Progress& progress) {
  SystemSettings settings;
  set_options(settings.options(), options, "ensemble");
  const SystemTable systems(input.stars, std::move(settings), tell);

  std::mutex mutex;
  std::map<std::uint64_t, StarTable> early;
  const auto stars_of = [&systems](std::uint64_t system) { return systems.stars_of(system); };
  const auto keep = [&](std::uint64_t system, SystemEnd end) {
    StarTable stars = with_own_ids(std::move(end.stars));
    const std::lock_guard lock(mutex);
    early.emplace(system, std::move(stars));
    return Report();
  };
  StarTable all{.time = input.stars.time, .units = input.stars.units};
  std::vector<double> times;
  std::uint64_t taken = 0;
  const auto take = [&](const Report& /*report*/) {
    std::unique_lock lock(mutex);
    const StarTable stars = std::move(early.extract(taken++).mapped());
    lock.unlock();
    append(all, stars);
    times.resize(all.size(), stars.time);
  };
  Watcher watcher(progress, systems.size());
  // A forked worker can still use the cores.
  if (device.empty() && is_forked_child()) device = "cpu";
  {
    const nb::gil_scoped_release release;
    SystemRunner runner({systems.settings(), stars_of, keep}, {.selector = device, .notify = tell}, 0,
                        note_use_of_devices);
    deal({.threads = threads > 0 ? threads : usable_cores(),
          .work = [&runner](const Desk& desk) { runner.work(desk); }},
         {.end = [&] { return systems.size(); },
          .take = take,
          .goes_on = [&] { return watcher.goes_on(taken); }},
         nullptr);
  }
  watcher.pass_on_interruption();
  return nb::make_tuple(to_python(all), to_array(times));
}

/// `prepare` is called once the devices are open.
void carry_on(const Roster& roster, int at_once, const Progress& progress,
              const std::function<void()>& prepare) {
  note_use_of_devices();
  Watcher watcher(progress, roster.members.size());
  {
    const nb::gil_scoped_release release;
    SideBySide runs(roster, {.at_once = at_once}, tell);
    prepare();
    runs.run([&watcher](std::size_t ended) { return watcher.goes_on(ended); }, nullptr);
  }
  watcher.pass_on_interruption();
}

void run_members(const OptionValues& options, const std::vector<OptionValues>& own_options, bool overwrite,
                 int at_once, const Progress& progress) {
  if (own_options.empty()) throw InputError("an ensemble needs a member");
  std::vector<Roster::Member> members;
  members.reserve(own_options.size());
  for (const OptionValues& own : own_options)
    members.push_back({fmt::format("member-{}", members.size()), own});
  const Roster roster = Roster::of(options, {}, std::move(members));
  carry_on(roster, at_once, progress, [&] { roster.create(overwrite, tell); });
}

void resume_members(const std::filesystem::path& folder, const OptionValues& changes, int at_once,
                    const Progress& progress) {
  Roster roster = Roster::read(folder);
  roster.change(changes);
  carry_on(roster, at_once, progress, [&roster] { roster.save(); });
}

/// Returns the name and the own options of each.
nb::list list_members(const std::filesystem::path& folder) {
  nb::list members;
  for (const Roster::Member& member : Roster::read(folder).members)
    members.append(nb::make_tuple(member.name, member.options));
  return members;
}

}  // namespace

void add_ensembles(nb::module_& module) {
  module.def("run_systems", run_systems);
  module.def("run_members", run_members);
  module.def("resume_members", resume_members);
  module.def("list_members", list_members);
}

}  // namespace tucana::python
