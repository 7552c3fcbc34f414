#!/usr/bin/env python3
"""Compares stable triples among bystanders with REBOUND's IAS15, which follows each on its own.

Draws triples of any inclination and mass ratio, and follows each for six time scales of its
Kozai-Lidov cycles. Prints the share that collide, and how well the greatest eccentricities agree.
Needs numpy, h5py and rebound. Arguments after `--` go to `tucana run`, as in `-- --device cpu`.
"""

import argparse
import csv
import math
import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import rebound
from numpy.typing import NDArray

Array = NDArray[np.float64]

DURATION = 1000.0  # every triple is scaled so that this is TIME_SCALES of its cycles
TIME_SCALES = 6
LOOKS = 200
CONTACT = 0.02  # the sum of the inner stars' radii, in their semi-major axis
TRIPLES_IN_A_RUN = 32


@dataclass
class Triple:
    rows: Array  # mass, position, velocity and radius; the inner pair comes first
    octupole: float


@dataclass
class Outcome:
    collided: bool
    greatest_e: float


def draw(seed: int) -> Triple:
    """A triple that is stable by the criterion of Mardling & Aarseth (2001)."""
    rng = np.random.default_rng(seed)
    while True:
        second, third = 10 ** rng.uniform(-2, 0), 10 ** rng.uniform(-0.5, 0.5)
        e_inner, e_outer = rng.uniform(0, 0.7), rng.uniform(0, 0.6)
        inclination = math.acos(rng.uniform(-1, 1))
        pericentre = 4 * 5 ** rng.uniform()
        inner_mass = 1 + second
        limit = 2.8 * ((1 + third / inner_mass) * (1 + e_outer) / math.sqrt(1 - e_outer)) ** 0.4
        if pericentre > limit:
            break
    ratio = pericentre / (1 - e_outer)
    radians = TIME_SCALES * inner_mass / third * (ratio * math.sqrt(1 - e_outer**2)) ** 3
    a = (inner_mass * (DURATION / radians) ** 2) ** (1 / 3)
    angles = rng.uniform(0, 2 * math.pi, 5)
    sim = rebound.Simulation()
    sim.add(m=1)
    sim.add(m=second, a=a, e=e_inner, inc=inclination, Omega=angles[0], omega=angles[1], M=angles[2])
    sim.add(m=third, a=ratio * a, e=e_outer, omega=angles[3], M=angles[4])
    sim.move_to_com()
    rows = np.array([[p.m, *p.xyz, *p.vxyz, CONTACT * a / 2] for p in sim.particles])
    return Triple(rows, (1 - second) / inner_mass * e_outer / (ratio * (1 - e_outer**2)))


def eccentricity(mass: float, r: Array, v: Array) -> float:
    return float(np.linalg.norm(np.cross(v, np.cross(r, v)) / mass - r / np.linalg.norm(r)))


def with_rebound(triple: Triple) -> Outcome:
    sim = rebound.Simulation()
    for m, x, y, z, vx, vy, vz, radius in triple.rows:
        sim.add(m=m, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz, r=radius)
    sim.collision = "direct"
    sim.collision_resolve = "halt"
    greatest = 0.0
    try:
        for look in range(LOOKS + 1):
            sim.integrate(DURATION * look / LOOKS)
            greatest = max(greatest, sim.particles[1].e)
    except rebound.Collision:
        return Outcome(True, greatest)
    return Outcome(False, greatest)


def with_tucana(command: list[str], triples: list[Triple]) -> list[Outcome]:
    """One run, in which the triples lie far apart and are each other's bystanders."""
    rows = np.concatenate([triple.rows for triple in triples])
    places = np.random.default_rng(0).uniform(-1e5, 1e5, (len(triples), 3))
    rows[:, 1:4] += np.repeat(places, 3, axis=0)
    greatest = [0.0] * len(triples)
    with tempfile.TemporaryDirectory() as scratch:
        stars, out = Path(scratch, "stars.csv"), Path(scratch, "run")
        np.savetxt(stars, rows, "%.17g", ",", header="mass,x,y,z,vx,vy,vz,radius", comments="")
        times = ["--until", str(DURATION), "--every", str(DURATION / LOOKS), "--radius", "column"]
        arguments = [command[0], "run", str(stars), *times, "-o", str(out), *command[1:]]
        subprocess.run(arguments, check=True, capture_output=True)
        with (out / "events.csv").open() as file:
            mergers = [row for row in csv.DictReader(file) if row["kind"] == "merger"]
        collided = {(int(row["id1"]) - 1) // 3 for row in mergers}
        for path in sorted(out.glob("snap_*.hdf5")):
            with h5py.File(path) as snapshot:
                names = ("ParticleIDs", "Masses", "Coordinates", "Velocities")
                ids, m, x, v = (snapshot["PartType4"][name][:] for name in names)
            for k in set(range(len(triples))) - collided:
                i = int(np.searchsorted(ids, 3 * k + 1))
                e = eccentricity(m[i] + m[i + 1], x[i + 1] - x[i], v[i + 1] - v[i])
                greatest[k] = max(greatest[k], e)
    return [Outcome(k in collided, e) for k, e in enumerate(greatest)]


def report(triples: list[Triple], ours: list[Outcome], theirs: list[Outcome]) -> None:
    n = len(triples)
    for name, outcomes in (("tucana", ours), ("REBOUND", theirs)):
        share = sum(outcome.collided for outcome in outcomes) / n
        print(f"{name}: {share:.1%} collide, +- {math.sqrt(share * (1 - share) / n):.1%}")
    differ = sum(a.collided != b.collided for a, b in zip(ours, theirs, strict=True))
    print(f"{differ} of {n} collide in only one of the two")
    # A triple is regular if its cycles stay clear of the orbits that the octupole flips.
    errors = np.array(
        [
            abs((1 - a.greatest_e) / (1 - b.greatest_e) - 1)
            for triple, a, b in zip(triples, ours, theirs, strict=True)
            if not a.collided and not b.collided and 1 - b.greatest_e**2 > 4 * triple.octupole
        ]
    )
    print(f"{len(errors)} regular: {np.mean(errors < 0.05):.1%} agree within 5% in 1 - e")
    print(f"median {np.median(errors):.2%}, nine in ten {np.quantile(errors, 0.9):.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tucana", default="tucana", help="the program")
    parser.add_argument("--triples", type=int, default=1024)
    parser.add_argument("run_options", nargs="*")
    arguments = parser.parse_args()
    os.environ.setdefault("POCL_MAX_PTHREAD_COUNT", "1")
    triples = [draw(seed) for seed in range(arguments.triples)]
    runs = [triples[k : k + TRIPLES_IN_A_RUN] for k in range(0, len(triples), TRIPLES_IN_A_RUN)]
    with ProcessPoolExecutor() as pool:
        ours = pool.map(partial(with_tucana, [arguments.tucana, *arguments.run_options]), runs)
        theirs = list(pool.map(with_rebound, triples))
        report(triples, [outcome for run in ours for outcome in run], theirs)


if __name__ == "__main__":
    main()
