#!/usr/bin/env python3
"""Shows whether the neighbour scheme changes how a cluster evolves.

Runs Plummer models with Kroupa masses with and without it, and compares their Lagrangian radii
and their mass segregation with the scatter between seeds. Needs numpy and h5py.
Arguments after `--` go to `tucana run`, as in `-- --mass-range 0.08,20`.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

INTERVALS = 16
LATE_SNAPSHOTS = 4  # radii are averaged over so many
HEAVY_SHARE = 0.05  # by number
FRACTIONS = (0.1, 0.5, 0.9)


def relaxation_time(n: int) -> float:
    """Spitzer's half-mass time of a Plummer sphere in Hénon units, for equal masses."""
    return 0.138 * n * math.pow(0.7686, 1.5) / math.log(0.11 * n)


def centre(positions: Array) -> Array:
    """By shrinking spheres. Stars count alike, so that no heavy one drags it along."""
    inner = positions
    while len(inner) > len(positions) // 4:
        distances = np.linalg.norm(inner - np.median(inner, axis=0), axis=1)
        inner = inner[np.argsort(distances)[: len(inner) * 9 // 10]]
    return np.array(inner.mean(axis=0))


def lagrangian_radius(radii: Array, masses: Array, fraction: float) -> float:
    outwards = np.argsort(radii)
    enclosed = np.cumsum(masses[outwards])
    return float(np.interp(fraction * enclosed[-1], enclosed, radii[outwards]))


def snapshot_radii(path: Path) -> list[float]:
    """The Lagrangian radii, then the half-mass radius of the heavy stars."""
    with h5py.File(path) as snapshot:
        positions = snapshot["PartType4/Coordinates"][:]
        masses = snapshot["PartType4/Masses"][:]
    radii = np.linalg.norm(positions - centre(positions), axis=1)
    heavy = masses >= np.quantile(masses, 1 - HEAVY_SHARE)
    of_all = [lagrangian_radius(radii, masses, fraction) for fraction in FRACTIONS]
    return [*of_all, lagrangian_radius(radii[heavy], masses[heavy], 0.5)]


def measure(options: argparse.Namespace, seed: int, neighbours: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [options.tucana, "run", "--model", "plummer", "--imf", "kroupa", "--json", "-o", folder]
        command += ["-n", str(options.n), "--seed", str(seed), "--neighbours", neighbours]
        command += ["--until", str(options.until), "--every", str(options.until / INTERVALS)]
        command += ["--device", options.device] if options.device else []
        run = subprocess.run(command + options.more, capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"seed {seed}, neighbours {neighbours}:\n{run.stderr}")
        radii = np.array([snapshot_radii(path) for path in sorted(Path(folder).glob("snap_*.hdf5"))])

    report = json.loads(run.stdout)
    print(
        f"seed {seed}, neighbours {neighbours}: {report['seconds']:.3g} s on {report['device']}, "
        f"energy error {report['energy_error']:.1e}",
        file=sys.stderr,
    )
    times = np.linspace(0, options.until / relaxation_time(options.n), len(radii))
    names = [f"{fraction:.0%} radius" for fraction in FRACTIONS] + ["heavy stars' 50% radius"]
    figures = dict(zip(names, radii[-LATE_SNAPSHOTS:].mean(axis=0), strict=True))
    figures["segregation rate"] = -np.polyfit(times, np.log(radii[:, -1]), 1)[0]
    return figures


def print_table(split: list[dict[str, float]], direct: list[dict[str, float]]) -> None:
    print(f"{'':<24}{'with the split':>20}{'all pairs':>20}{'difference':>20}{'over scatter':>14}")
    for name in split[0]:
        on, off = (np.array([run[name] for run in runs]) for runs in (split, direct))
        difference = on - off
        columns = [
            (on.mean(), on.std(ddof=1)),
            (off.mean(), off.std(ddof=1)),
            (difference.mean(), difference.std(ddof=1) / math.sqrt(len(on))),
        ]
        cells = "".join(f"{f'{mean:.3f} +- {spread:.3f}':>20}" for mean, spread in columns)
        print(f"{name:<24}{cells}{abs(difference.mean()) / off.std(ddof=1):>14.2f}")
    print(
        "\nMean +- scatter between seeds; for the difference, +- its standard error.\n"
        f"Radii are means of the last {LATE_SNAPSHOTS} of {INTERVALS + 1} snapshots. The rate is "
        f"-d ln r / d(t / t_rh),\nfor the half-mass radius r of the heaviest {HEAVY_SHARE:.0%} of the stars."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("-n", type=int, default=2048, help="stars (default 2048)")
    parser.add_argument("--until", type=float, help="duration (default: half a relaxation time)")
    parser.add_argument("--seeds", type=int, default=8, help="how many (default 8)")
    parser.add_argument("--device", help="as for tucana run")
    parser.add_argument("--tucana", default=Path(__file__).parent / "../build/tucana", help="the program")
    parser.add_argument("more", nargs="*", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.n < 100 or options.seeds < 2:
        parser.error("a comparison needs at least 100 stars and 2 seeds")
    if not Path(options.tucana).is_file():
        parser.error(f"there is no program {options.tucana}; build it, or name it with --tucana")
    if options.until is None:
        options.until = float(round(relaxation_time(options.n) / 2))

    seeds = range(1, options.seeds + 1)
    split, direct = ([measure(options, seed, mode) for seed in seeds] for mode in ("on", "off"))
    print(
        f"N = {options.n}, Kroupa masses, {options.seeds} seeds, to t = {options.until:g} "
        f"({options.until / relaxation_time(options.n):.2f} t_rh)\n"
    )
    print_table(split, direct)


if __name__ == "__main__":
    main()
