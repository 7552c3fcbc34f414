#include "run/simulation.hpp"

#include <limits>
#include <optional>

#include "run/config.hpp"
#include "run/escapers.hpp"
#include "run/outputs.hpp"
#include "run/pacer.hpp"
#include "run/rows.hpp"
#include "run/setback.hpp"

namespace tucana {
namespace {

using Pause = Engine::Pause;
using Verdict = Guard::Verdict;

/// Checks get a row in the log if they are this share of the run so far apart. The log then grows only
/// with the logarithm of the time, and does not depend on where the run ends.
constexpr double log_spacing = 1e-3;
constexpr std::uint64_t redos_to_announce = 5;

class Simulation {
 public:
  Simulation(Checkpoint run, Engine& integrator, const RunFolder& folder, const Monitor& monitor)
      : run_(std::move(run)),
        trajectory_(run_.trajectory),
        physics_(run_.settings.physics),
        integrator_(integrator),
        folder_(folder),
        monitor_(monitor),
        limits_(jump_limits(integrator.settings(), run_.settings.max_error)),
        outputs_(folder, run_, monitor.notify) {}

  Checkpoint carry_on() {
    prepare();
    Pacer pacer(now(), run_.stars->size(), run_.settings.checkpoint_every, run_.settings.wall_limit);
    clock_origin_ = now() - run_.tally.seconds;
    while (!finished() && !monitor_.stop_requested() && !pacer.out_of_time(now())) {
      if (!before_end_ && pacer.checkpoint_due(now())) {
        const Stopwatch saving;
        write_checkpoint(present());
        pacer.note_checkpoint(now(), saving.seconds());
      }
      advance();
      outputs_.throw_if_failed();
      pacer.note_writing(outputs_.checkpoint_seconds());
      pacer.note_pause(now());
      monitor_.progress(run_);
    }
    if (!before_end_) {
      write_checkpoint(present());
    } else if (finished()) {
      write_checkpoint(*before_end_);
    }
    outputs_.finish();
    run_.output = outputs_.position();
    return run_;
  }

 private:
  double now() const { return monitor_.wall_clock.seconds(); }
  bool finished() const { return outputs_.position().snapshot_time == run_.schedule.end(); }

  void prepare() {
    outputs_.write_settings(settings_file(run_));
    if (run_.has_begun()) {
      write_checkpoint(trajectory_);  // keeps a new --until, even if the run is killed at once
      trajectory_.integrator = nullptr;
      return;
    }
    const double start = run_.schedule.start;
    Sample sample = integrator_.sample(start);
    // The first snapshot is the input to the last digit, which a change of frame and back would round.
    sample.position = run_.stars->position;
    sample.velocity = run_.stars->velocity;
    take_note(sample, start);
    run_.ledger = Ledger::open(*run_.stars, physics_.field, run_.tally.latest);
    output(std::move(sample));
    outputs_.note_logged_check(start);
    keep_as_marked();
  }

  /// Up to the integrator's next pause, and whatever is due there.
  void advance() {
    const double target = run_.schedule.next_after(outputs_.position().snapshot_time);
    try {
      const double stop = monitor_.watch ? std::min(target, monitor_.watch(run_, integrator_)) : target;
      Pause pause = integrator_.advance(stop);
      if (pause == Pause::reached && stop < target) pause = Pause::yield;
      run_.tally.seconds = now() - clock_origin_;
      run_.tally.counts = integrator_.counts();
      record_events();
      run_.tally.time = std::max(integrator_.time(), outputs_.position().snapshot_time);
      if (pause == Pause::check_due) {
        check(target);
      } else if (pause == Pause::reached && target == run_.schedule.end()) {
        check_last_stretch();
      } else if (pause == Pause::reached) {
        output(look(target));
      }
    } catch (const IntegrationError& error) {
      set_back(std::numeric_limits<double>::infinity(), error.what());
    }
  }

  void record_events() {
    for (const Event& event : integrator_.take_events())
      outputs_.add_row(event_table, event_row(event, physics_));
  }

  void take_note(const Sample& sample, double time) {
    run_.tally.time = time;
    run_.tally.latest = take_reading(*run_.stars, physics_.field, sample, time, trajectory_.marked);
    if (!run_.tally.latest.is_finite()) throw IntegrationError("the energy is not finite at t = {}", time);
  }

  Sample look(double time) {
    Sample sample = integrator_.sample(time);
    take_note(sample, time);
    return sample;
  }

  /// For the interval from the mark to the latest reading.
  JumpLimits present_limits() const {
    const double unit = integrator_.crossing_time(), time = run_.tally.latest.time;
    return keeping_the_rate(limits_, {.elapsed = (time - run_.schedule.start) / unit,
                                      .interval = (time - trajectory_.marked.time) / unit,
                                      .error = run_.ledger.errors(trajectory_.marked).cluster_energy,
                                      .halvings = trajectory_.guard.halvings});
  }

  /// The jump from the mark to the latest reading; nothing if the run was set back because of it.
  std::optional<double> judge() {
    const double jump = run_.ledger.jump(trajectory_.marked, run_.tally.latest);
    if (trajectory_.guard.judge(jump, present_limits()) == Verdict::keep) return jump;
    set_back(jump, fmt::format("the cluster's energy error jumped by {:.1e} between t = {:.8g} and {:.8g}",
                               jump, trajectory_.marked.time, run_.tally.latest.time));
    return {};
  }

  void check(double next_snapshot) {
    const double time = integrator_.time();
    Sample sample = look(time);
    const std::optional<double> jump = judge();
    if (!jump) return;
    remove_escapers(sample);

    const bool worth_a_row =
        time - outputs_.position().logged_check_time >= log_spacing * (time - run_.schedule.start);
    if (worth_a_row) outputs_.note_logged_check(time);
    if (time == next_snapshot) {
      output(std::move(sample));
    } else if (worth_a_row) {
      const std::size_t bytes = bytes_of(sample);
      log(std::make_shared<const Sample>(std::move(sample)), bytes);
    }

    const double factor = trajectory_.guard.step_factor();
    trajectory_.guard.note_kept(*jump, present_limits());
    if (trajectory_.guard.step_factor() != factor)
      integrator_.set_step_factor(trajectory_.guard.step_factor());
    integrator_.set_rollback_point();
    keep_as_marked();
  }

  /// At a check that was passed. `sample` and the latest reading become those of the stars that stay.
  void remove_escapers(Sample& sample) {
    std::vector<Escaper> escapers =
        find_escapers(*run_.stars, sample, physics_, integrator_.settings().softening);
    if (escapers.empty()) return;
    std::vector<std::size_t> rows;
    for (const Escaper& escaper : escapers) rows.insert(rows.end(), escaper.rows.begin(), escaper.rows.end());
    std::ranges::sort(rows);
    const Reading before = run_.tally.latest;
    integrator_.remove(rows);
    sample = look(before.time);
    run_.tally.latest.book_escape(before);

    share_energy(escapers, run_.tally.latest.escaped.energy - before.escaped.energy);
    for (const Escaper& escaper : escapers)
      outputs_.add_row(event_table, escape_row(escaper, before.time, *run_.stars));
    record_events();
  }

  /// A longer run has no check here, so what follows from this one must not reach the checkpoint.
  void check_last_stretch() {
    if (!before_end_) before_end_ = present();
    Sample sample = look(run_.schedule.end());
    if (judge()) output(std::move(sample));
  }

  void keep_as_marked() {
    trajectory_.marked = run_.tally.latest;
    trajectory_.marked_output = outputs_.position();
  }

  /// Goes back to the mark, to try shorter steps or to give up.
  void set_back(double jump, const std::string& cause) {
    const Setback setback{.cause = cause, .jump = jump, .shortest = integrator_.shortest_steps(3)};
    if (before_end_ && !std::exchange(redoing_end_, true)) write_checkpoint(*before_end_);
    integrator_.roll_back();
    outputs_.go_back(trajectory_.marked_output);
    run_.tally.latest = trajectory_.marked;
    run_.tally.time = trajectory_.marked.time;
    if (trajectory_.guard.judge(jump, limits_) == Verdict::give_up) give_up(setback);

    trajectory_.guard.note_redo();
    const double factor = trajectory_.guard.step_factor();
    integrator_.set_step_factor(factor);
    outputs_.add_row(redo_table, setback.row(run_.tally.time, factor));
    keep_as_marked();
    if (++run_.tally.redos <= redos_to_announce)
      monitor_.notify(setback.redo_note(integrator_.settings(), factor));
    if (run_.tally.redos == redos_to_announce) {
      monitor_.notify(fmt::format("further redos are only listed in {}", folder_.table(redo_table).string()));
    }
  }

  [[noreturn]] void give_up(const Setback& setback) {
    write_checkpoint(present());
    outputs_.write_last_good(integrator_.sample(run_.tally.time), run_.tally.time);
    outputs_.finish();
    throw AccuracyError("{}",
                        setback.give_up_note(integrator_.settings(), limits_, run_.tally.time, folder_));
  }

  /// Of the latest reading.
  void output(Sample sample) {
    const auto shared = std::make_shared<const Sample>(std::move(sample));
    outputs_.add_snapshot(shared, run_.tally.latest.time);
    log(shared, 0);
  }

  /// `bytes` is the sample's memory, unless a snapshot accounts for it.
  void log(std::shared_ptr<const Sample> sample, std::size_t bytes) {
    outputs_.add_row(log_table, bytes, log_row(run_, std::move(sample)));
  }

  Trajectory present() {
    Trajectory trajectory = trajectory_;
    trajectory.integrator = std::make_shared<const State>(integrator_.save());
    return trajectory;
  }

  void write_checkpoint(const Trajectory& trajectory) {
    Checkpoint checkpoint = run_;
    checkpoint.trajectory = trajectory;
    outputs_.write_checkpoint(std::move(checkpoint));
  }

  Checkpoint run_;
  Trajectory& trajectory_;          ///< of `run_`; the integrator's part is in `integrator_`
  const PhysicsSettings& physics_;  ///< of `run_`
  Engine& integrator_;
  const RunFolder& folder_;
  const Monitor& monitor_;
  JumpLimits limits_;
  Outputs outputs_;
  double clock_origin_ = 0;
  /// As it was on first reaching the end. While the last stretch is redone, the checkpoint stays there.
  std::optional<Trajectory> before_end_;
  bool redoing_end_ = false;
};

}  // namespace

std::unique_ptr<Engine> prepare_run(Device& device, RunSettings& settings, Input& input,
                                    const Notify& notify) {
  settings.prepare(input, notify);
  auto integrator = make_engine(device, input.stars, settings.integrator());
  settings.adopt(integrator->settings());
  return integrator;
}

Checkpoint simulate(Checkpoint run, Engine& integrator, const RunFolder& folder, const Monitor& monitor) {
  return Simulation(std::move(run), integrator, folder, monitor).carry_on();
}

}  // namespace tucana
