"""The CSV tables that tucana writes, with their units."""

import re

import numpy as np
from astropy.table import QTable

from ._units import System

# The powers of mass, length and speed, by the names of the columns that have them.
_DIMENSIONS = {
    r"(bound_)?mass\d?|m\d": (1, 0, 0),
    r"[xyza]|r\d+(\.\d+)?|distance|centre_[xyz]|.*_radius": (0, 1, 0),
    r"v[xyz]|speed": (0, 0, 1),
    r"(.*_)?(energy|kinetic|potential)|kT": (1, 0, 2),
    r"core_density": (1, -3, 0),
}
_TIMES = ("time", "period", "shortest_step")


def read_table(text: str, system: System) -> QTable:
    """Return the table in `text`, without an unfinished last line. A quantity's empty cells are NaN."""
    table = QTable.read(text.splitlines()[: text.count("\n")], format="ascii.csv")
    for name in table.colnames:
        powers = next(
            (powers for pattern, powers in _DIMENSIONS.items() if re.fullmatch(pattern, name)), None
        )
        if system.length is None or (powers is None and name not in _TIMES):
            continue
        values = np.ma.filled(table[name].value.astype(float), np.nan)
        table[name] = values << system.unit(*powers) if powers else system.time(values)
    return table
