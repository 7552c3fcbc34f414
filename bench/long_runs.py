#!/usr/bin/env python3
"""Runs clusters through core collapse and with many binaries, with default settings, and reports on them.

    long_runs.py run FOLDER [--parts ...] [--device D] [--jobs J]
    long_runs.py report FOLDER... [--chart radii.png]

`run` makes a run folder in FOLDER for each cluster, resumes those that stopped, and keeps those that
finished. `report` prints a Markdown table from their CSV files. Only the chart needs a package: matplotlib.
"""

import argparse
import csv
import statistics
import subprocess
import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

PARTS = ("small", "large", "kroupa", "pairs")
STOPPED_EARLY = 3  # an exit status of tucana

# Spans of time are shares of the time so far, so that they suit any number of stars.
SMOOTHING = 0.02
LASTING = 0.1
COLLAPSED_CORE = 0.15  # of the first core radius
HARD = 10  # in kT
FIRST_TIME_UNITS = 10

RADII = {"r90": "90%", "r50": "50%", "r25": "25%", "r10": "10%", "r05": "5%", "r01": "1%"}


@dataclass(frozen=True)
class Job:
    name: str
    stars: list[str]  # the arguments that give them
    until: str


def jobs_of(options: argparse.Namespace) -> list[Job]:
    def plummer(n: int, seed: int = 1) -> list[str]:
        return ["--model", "plummer", "-n", str(n), "--seed", str(seed)]

    parts = {
        "small": [Job(f"plummer-1024-{s}", plummer(1024, s), "1000") for s in range(1, options.seeds + 1)],
        "large": [Job("plummer-16384", plummer(16384), options.large_until)],
        "kroupa": [
            Job("kroupa-4096", [*plummer(4096), "--imf", "kroupa", "--binary-fraction", "0.2"], "200")
        ],
        "pairs": [Job("pairs", [str(options.pairs), "--units", "Msun,pc,km/s"], "100Myr")],
    }
    return [job for part in PARTS if part in options.parts for job in parts[part]]


def carry_out(job: Job, options: argparse.Namespace) -> int:
    """Returns the program's exit status. Its messages go to a file beside the run folder."""
    folder = options.folder / job.name
    start = ["resume", folder] if any(folder.glob("checkpoint*")) else ["run", *job.stars, "--out", folder]
    command = [options.tucana, *start, "--until", job.until]
    command += ["--device", options.device] if options.device else []
    command += ["--wall-limit", options.wall_limit] if options.wall_limit else []
    messages = folder.with_suffix(".txt")
    with messages.open("a") as file:
        status = subprocess.run(command, stdout=file, stderr=file, check=False).returncode
    outcomes = {0: "finished", STOPPED_EARLY: "stopped; repeat this command to go on"}
    print(f"{job.name}: {outcomes.get(status, f'failed with status {status}; see {messages}')}", flush=True)
    return status


def run(options: argparse.Namespace) -> int:
    if not options.tucana.is_file():
        sys.exit(f"there is no program {options.tucana}; build it, or name it with --tucana")
    if options.parts is None:
        options.parts = [part for part in PARTS if part != "pairs" or options.pairs]
    if "pairs" in options.parts and not options.pairs:
        sys.exit("the part 'pairs' needs its stars: name them with --pairs FILE")
    options.folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
        statuses = set(pool.map(lambda job: carry_out(job, options), jobs_of(options)))
    return 1 if statuses - {0, STOPPED_EARLY} else max(statuses, default=0)


def read_rows(file: Path) -> list[dict[str, str]]:
    """Without a last line that is still being written."""
    return list(csv.DictReader(file.read_text().split("\n")[:-1]))


class Run:
    def __init__(self, folder: Path) -> None:
        self.name = folder.resolve().name
        self.log = read_rows(folder / "log.csv")
        self.redos = len(read_rows(folder / "redos.csv"))
        self.events = Counter(row["kind"] for row in read_rows(folder / "events.csv"))
        self.times = self.column("time")

    def column(self, name: str) -> list[float]:
        return [float(row[name]) for row in self.log]

    def rows_between(self, start: float, end: float) -> slice:
        return slice(bisect_left(self.times, start), bisect_right(self.times, end))

    def smoothed(self, name: str) -> list[float]:
        values = self.column(name)
        spans = (self.rows_between((1 - SMOOTHING) * t, (1 + SMOOTHING) * t) for t in self.times)
        return [statistics.median(values[span]) for span in spans]

    def lasting_spans(self) -> list[slice]:
        """From each row on, for as long as a state must last. Near the end of the run there are none."""
        ends = ((t, (1 + LASTING) * t) for t in self.times)
        return [self.rows_between(start, end) for start, end in ends if end <= self.times[-1]]

    def core_minimum(self) -> float | None:
        """The first time at which the smoothed core radius is small, and gets no smaller for a while."""
        radii = self.smoothed("core_radius")
        for span in self.lasting_spans():
            if min(radii[span]) == radii[span.start] < COLLAPSED_CORE * radii[0]:
                return self.times[span][0]
        return None

    def first_hard_binary(self) -> float | None:
        """From when on nearly every row has a hard binary. A run that starts with one has no such time."""
        hard = [hardness > HARD for hardness in self.column("hardest_binary")]
        if hard[0]:
            return None
        spans = (span for span in self.lasting_spans() if hard[span.start])
        return next((self.times[span.start] for span in spans if statistics.mean(hard[span]) > 0.9), None)

    def cost(self, start: float, end: float) -> float:
        """The wall time of a time unit, between the first rows at or after these times."""
        first, last = (min(bisect_left(self.times, time), len(self.times) - 1) for time in (start, end))
        wall = self.column("wall_time")
        return (wall[last] - wall[first]) / (self.times[last] - self.times[first])


def figure(value: float | None, style: str = ".0f") -> str:
    return "-" if value is None else format(value, style)


def table_row(run: Run) -> dict[str, str]:
    def final_and_worst(name: str) -> str:
        errors = [abs(error) for error in run.column(name)]
        return f"{errors[-1]:.1e} / {max(errors):.1e}"

    core, binary = run.core_minimum(), run.first_hard_binary()
    collapse = core or binary
    slowdown = run.cost(collapse, run.times[-1]) / run.cost(0, FIRST_TIME_UNITS) if collapse else None
    return {
        "run": run.name.replace("|", r"\|"),
        "end": f"{run.times[-1]:.5g}",
        "least core": figure(core),
        f"binary over {HARD} kT": figure(binary),
        "energy error, final / worst": final_and_worst("energy_error"),
        "cluster energy error": final_and_worst("cluster_energy_error"),
        "redos": str(run.redos),
        "formed / exchanged / broken": " / ".join(
            str(run.events[kind]) for kind in ("formation", "exchange", "break")
        ),
        "wall time (s)": figure(run.column("wall_time")[-1], ".1f"),
        "cost after collapse": figure(slowdown, ".2f"),
    }


def print_table(runs: list[Run]) -> None:
    rows = [table_row(run) for run in runs]
    for cells in [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]:
        print(f"| {' | '.join(cells)} |")
    print(
        f"\nTimes are in each run's units. The cost after collapse is the mean wall time of a time unit from "
        f"then on,\nover that of the first {FIRST_TIME_UNITS}."
    )


def print_means(runs: list[Run]) -> None:
    """Over runs whose names differ only in a last part, the seed."""
    for family in sorted({run.name.rpartition("-")[0] for run in runs}):
        seeds = [run for run in runs if run.name.rpartition("-")[0] == family]
        for name, measure in (("least core", Run.core_minimum), ("hard binary", Run.first_hard_binary)):
            times = [time for time in map(measure, seeds) if time is not None]
            if len(times) > 1:
                mean, scatter = statistics.mean(times), statistics.stdev(times)
                print(f"- {family or 'All'}, {name}: t = {mean:.0f} ± {scatter:.0f} ({len(times)} runs)")


def draw_chart(runs: list[Run], file: Path) -> None:
    from matplotlib.figure import Figure

    chart = Figure(figsize=(1 + 4.5 * len(runs), 4), layout="constrained")
    for run, axes in zip(runs, chart.subplots(1, len(runs), sharey=True, squeeze=False)[0], strict=True):
        for name, label in {**RADII, "core_radius": "core"}.items():
            colour = "tab:orange" if label == "core" else "tab:blue"
            axes.semilogy(run.times, run.column(name), color=colour, linewidth=0.6)
            end = (run.times[-1], run.smoothed(name)[-1])
            offset = (24 if label == "core" else 3, 0)
            axes.annotate(label, end, offset, textcoords="offset points", va="center", color=colour, size=8)
        if collapse := run.core_minimum():
            axes.axvline(collapse, color="grey", linewidth=0.8, linestyle="--")
        axes.set(xlabel="time", xlim=(0, run.times[-1]))
        axes.set_title(run.name, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    chart.axes[0].set_ylabel("Lagrangian radius")
    chart.savefig(file, dpi=90)


def report(options: argparse.Namespace) -> int:
    logs = [log for folder in options.folders for log in sorted(folder.glob("**/log.csv"))]
    runs = [run for run in (Run(log.parent) for log in logs) if len(run.times) > 1]
    if not runs:
        sys.exit("these folders hold no run that has got beyond its start")
    drawn = [run for run in runs if run.name in options.draw] if options.draw else runs[:1]
    if unknown := set(options.draw) - {run.name for run in drawn}:
        sys.exit(f"there is no run {', '.join(sorted(unknown))} to draw")
    print_table(runs)
    print_means(runs)
    if options.chart:
        draw_chart(drawn, options.chart)
    return 0


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)

    runner = commands.add_parser("run", help="start or resume the runs")
    runner.set_defaults(action=run)
    runner.add_argument("folder", type=Path, help="for the run folders")
    runner.add_argument(
        "--parts",
        nargs="+",
        choices=PARTS,
        help="small: 1,024 equal stars to t = 1,000; large: 16,384 through core collapse; kroupa: 4,096 "
        "with 20%% binaries to t = 200; pairs: the file of --pairs for 100 Myr (default: all)",
    )
    runner.add_argument("--seeds", type=int, default=8, help="of the small part (default 8)")
    runner.add_argument(
        "--large-until", default="4400", metavar="T", help="end of the large part (default 4400)"
    )
    runner.add_argument("--pairs", type=Path, metavar="FILE", help="paired stars in Msun,pc,km/s")
    runner.add_argument("--jobs", type=int, default=1, help="runs at once, which slow each other (default 1)")
    runner.add_argument("--device", help="as for tucana run")
    runner.add_argument("--wall-limit", metavar="D", help="of each run, as for tucana run")
    runner.add_argument("--tucana", type=Path, default=Path(__file__).parent / "../build/tucana")

    reporter = commands.add_parser("report", help="print the table and draw the chart")
    reporter.set_defaults(action=report)
    reporter.add_argument("folders", type=Path, nargs="+", help="run folders, or folders that hold them")
    reporter.add_argument("--chart", type=Path, metavar="FILE", help="draw Lagrangian radii there")
    reporter.add_argument("--draw", nargs="+", default=[], metavar="RUN", help="which (default: the first)")

    options = parser.parse_args()
    sys.exit(options.action(options))


if __name__ == "__main__":
    main()
