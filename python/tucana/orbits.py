"""Kepler orbits of few-body systems. The conversions themselves are the core's."""

from typing import Any

import astropy.units as u
import numpy as np
from astropy.table import QTable
from numpy.typing import NDArray

from . import _core
from ._errors import InputError, core_call
from ._units import System, in_unit, with_unit

#: The last three are the longitude of the node, the argument of pericentre and the true anomaly.
ELEMENTS = ("a", "e", "inc", "Omega", "omega", "f")
STATE = ("x", "y", "z", "vx", "vy", "vz")


def _centre_of(stars: QTable) -> tuple[float, NDArray[np.float64]]:
    mass = np.asarray(stars["mass"].value)
    states = np.column_stack([stars[name].value for name in STATE])
    return float(mass.sum()), np.average(states, axis=0, weights=mass if mass.any() else None)


def primary_of(stars: QTable, ids: Any) -> QTable:
    """Return the stars with these IDs, or all of them for None."""
    if ids is None:
        if len(stars) == 0:
            raise InputError("an orbit needs a primary, and there is no star yet")
        return stars
    missing = np.setdiff1d(ids, stars["id"])
    if len(missing) > 0:
        raise InputError(f"primary: there is no star {missing[0]}")
    return stars[np.isin(stars["id"], ids)]


def state_on_orbit(
    primary: QTable, mass: float, elements: dict[str, Any], system: System
) -> dict[str, float]:
    """Return the position and velocity of a star on an orbit about the centre of mass of `primary`."""
    if "a" not in elements:
        raise InputError("an orbit needs its semi-major axis, a")
    units = (system.length, None, u.rad, u.rad, u.rad, u.rad)
    numbers = [
        float(in_unit(elements.get(name, 0), unit, name)) for name, unit in zip(ELEMENTS, units, strict=True)
    ]
    primary_mass, centre = _centre_of(primary)
    with core_call():
        relative = _core.from_elements(numbers, system.G * (primary_mass + mass))
    return dict(zip(STATE, centre + relative, strict=True))


def orbits_of(stars: QTable, primary: Any, system: System) -> QTable:
    """Return each star's orbit about `primary` or, for None, about all stars in the rows before it."""
    mass = np.asarray(stars["mass"].value)
    states = np.column_stack([stars[name].value for name in STATE])
    if primary is None:
        rows = np.arange(1, len(stars))
        inner_mass = np.cumsum(mass)[:-1]
        centres = np.cumsum(mass[:, None] * states, axis=0)[:-1] / inner_mass[:, None]
    else:
        rows = np.flatnonzero(~np.isin(stars["id"], primary))
        inner_mass, centres = _centre_of(primary_of(stars, primary))  # type: ignore[assignment]
    mu = system.G * (inner_mass + mass[rows])
    relative = (states[rows] - centres).tolist()
    a, e, *angles = np.reshape(
        [_core.to_elements(*each) for each in zip(relative, mu, strict=True)], (-1, 6)
    ).T
    table = QTable({"id": stars["id"][rows], "a": with_unit(a, system.length), "e": e})
    for name, angle in zip(ELEMENTS[2:], angles, strict=True):
        table[name] = (angle << u.rad).to(u.deg)
    table["period"] = system.time(2 * np.pi * np.sqrt(np.where(a > 0, a**3, np.inf) / mu))
    return table
