"""Run folders."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, overload

from astropy.table import QTable

from . import _core, simulation
from ._errors import core_call
from ._units import System, system_named
from .stars import PathLike, read
from .tables import read_table


class Run(Sequence[QTable]):
    """The folder of a run, which may still be going on. Its items are the snapshots, read on demand."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self._snapshots()

    def _snapshots(self) -> list[Path]:
        with core_call():
            return _core.list_snapshots(self.path)

    def __len__(self) -> int:
        return len(self._snapshots())

    @overload
    def __getitem__(self, index: int) -> QTable: ...
    @overload
    def __getitem__(self, index: slice) -> list[QTable]: ...
    def __getitem__(self, index: int | slice) -> QTable | list[QTable]:
        files = self._snapshots()
        return [read(file) for file in files[index]] if isinstance(index, slice) else read(files[index])

    @property
    def options(self) -> dict[str, Any]:
        """The settings in run.toml."""
        values = tomllib.loads((self.path / "run.toml").read_text())
        return {name.replace("-", "_"): value for name, value in values.items()}

    @property
    def _system(self) -> System:
        return system_named(self.options["units"])

    @property
    def log(self) -> QTable:
        """The rows of log.csv."""
        return read_table((self.path / "log.csv").read_text(), self._system)

    @property
    def events(self) -> QTable:
        """The rows of events.csv."""
        return read_table((self.path / "events.csv").read_text(), self._system)

    def resume(self, **changes: Any) -> simulation.Simulation:
        """Return the simulation at the checkpoint. It goes on writing to this folder.

        The keywords `device`, `max_error`, `checkpoint_every` and `stop_at` replace the run's values.
        """
        return simulation.resume(self.path, changes)

    def __repr__(self) -> str:
        return f"<tucana.Run: {len(self)} snapshots in {self.path}>"


def open(path: PathLike) -> Run:
    """Return the run in a folder that Python or the command line has written."""
    return Run(path)
