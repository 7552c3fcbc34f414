"""Writes the files in this folder, each with the program that astronomers would use.

Needs astropy, pandas, h5py and amuse-framework. The tests read the committed files, and do not run this.
Every file holds the same two stars, with the mass last wherever the format allows.
"""

import gzip
import os
from pathlib import Path

import astropy.units as u
import h5py
import numpy as np
import pandas as pd
from amuse.datamodel import Particles
from amuse.io import write_set_to_file
from amuse.units import nbody_system, units
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table

MASS = np.array([0.5, 1.5])
POSITION = np.array([[1, 2, 3], [-1, 0, 0.25]])
VELOCITY = np.array([[-4.0, 5, 6], [0, 1, 0]])


def with_astropy():
    table = Table({"name": ["47 Tuc", "007"]})
    table["x"], table["y"], table["z"] = (
        POSITION[:, 0] * u.pc,
        POSITION[:, 1] / 1000 * u.kpc,
        POSITION[:, 2] * u.pc,
    )
    table["vx"], table["vy"], table["vz"] = VELOCITY.T * u.km / u.s
    table["radius"] = [1.0, 2.0] * u.Rsun
    table["pm"] = MaskedColumn([1.5, 2], mask=[False, True], unit="mas/yr")
    table["mass"] = MASS * u.Msun
    table.write("table.ecsv")
    QTable(table).write("commas.ecsv", delimiter=",")
    Path("table.ecsv.gz").write_bytes(gzip.compress(Path("table.ecsv").read_bytes(), mtime=0))
    table.write("table.ipac", format="ascii.ipac")
    table.write("table.mrt", format="ascii.mrt")
    table.write("table.fits")
    table.write("table.h5", path="run/stars", serialize_meta=True)

    vectors = QTable({"pos": POSITION * u.pc, "vel": VELOCITY * u.km / u.s, "mass": MASS * u.Msun})
    vectors.write("vectors.fits")
    vectors.meta["time"] = 3 * u.Myr
    vectors.write("vectors.ecsv")
    vectors.write("vectors.h5", serialize_meta=True)

    names = ["x", "y", "z", "vx", "vy", "vz", "mass"]
    columns = zip(
        names, [*POSITION.T, *VELOCITY.T, MASS], ["pc"] * 3 + ["km/s"] * 3 + ["solMass"], strict=True
    )
    as_text = fits.TableHDU.from_columns(
        [fits.Column(n, "F8.3", unit, array=a) for n, a, unit in columns], name="stars"
    )
    other = fits.BinTableHDU(Table({"a": [1]}), name="log")
    fits.HDUList([fits.PrimaryHDU(), other, as_text]).writeto("two-tables.fits.gz")


def with_pandas_and_h5py():
    frame = pd.DataFrame(np.c_[MASS, POSITION, VELOCITY])
    frame.to_csv("numbered.csv", index=False)
    frame.to_csv("indexed.csv")
    with h5py.File("datasets.h5", "w") as file:
        for name, values, unit in (
            ("mass", MASS, "Msun"),
            ("position", POSITION, "pc"),
            ("velocity", VELOCITY, "km/s"),
        ):
            file.create_dataset(name, data=values).attrs["unit"] = unit


def amuse_stars(mass, length, speed):
    stars = Particles(keys=[1, 2])
    stars.mass, stars.position, stars.velocity = MASS | mass, POSITION | length, VELOCITY | speed
    return stars


def with_amuse():
    physical = amuse_stars(units.kg, units.m, units.m / units.s)
    write_set_to_file(physical, "si.amuse.txt", "txt")
    write_set_to_file(physical, "si.amuse.csv", "csv")
    write_set_to_file(physical, "si.amuse-txt", "amuse-txt", key_in_column=0)
    gas = amuse_stars(2 * units.kg, units.m, units.m / units.s)
    write_set_to_file([gas, physical], "hdf5-2.amuse", "amuse", names=["gas", "stars"])
    # h5py 3.16 writes what only HDF5 2 can read. This is the cure that tucana's message gives.
    with h5py.File("hdf5-2.amuse") as new, h5py.File("named.amuse", "w") as old:

        def copy(name, item):
            is_data = isinstance(item, h5py.Dataset)
            made = old.create_dataset(name, data=item[()]) if is_data else old.require_group(name)
            made.attrs.update(item.attrs)

        new.visititems(copy)

    nbody = amuse_stars(nbody_system.mass, nbody_system.length, nbody_system.speed)
    for form in "txt", "csv", "amuse-txt", "dyn", "tsf", "nemobin":
        write_set_to_file(nbody, f"nbody.amuse.{form}", form)
    none = Particles()
    write_set_to_file((none, none, none, none, nbody, none), "nbody.amuse.gadget", "gadget")


os.chdir(Path(__file__).parent)
for old in Path().iterdir():
    if old.suffix != ".py":
        old.unlink()
with_astropy()
with_pandas_and_h5py()
with_amuse()
