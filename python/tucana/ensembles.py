"""Many small systems, or many clusters, at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, overload

from astropy.table import QTable

from . import _core, _options
from ._errors import InputError, core_call
from ._progress import ProgressBar
from ._units import system_named, with_unit
from .run import Run
from .stars import PathLike, StarsLike, to_core, to_table

_OF_SYSTEMS = ["radius", "pn", "light_speed", "seed", "tolerance", "max_steps"]
_OF_ALL = {"device", "kernel_dir", "wall_limit"}
_OF_RUNS = {*_options.SIMULATION, *_options.MODEL, "input", "model", "until"} - {"out", "overwrite"} | _OF_ALL
_OF_LEGS = {"until", "max_error", "checkpoint_every", "stop_at"} | _OF_ALL


@contextmanager
def _with_progress(wanted: bool | None) -> Iterator[ProgressBar]:
    bar = ProgressBar(0, 1, wanted)
    try:
        with core_call():
            yield bar
    finally:
        bar.erase()


def ensemble(
    stars: StarsLike,
    until: Any = None,
    *,
    stop_at: Any = None,
    threads: int = 0,
    device: str | int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> QTable:
    """Run each system of the stars by itself, and return the table that `tucana ensemble` writes.

    The column `system` says which stars belong together. `stop_at` is "settled", "merger" or a list of both.
    A GPU joins a large job, unless `device` is "cpu" or names another device.
    The keywords are `units`, `radius`, `pn`, `light_speed`, `seed`, `tolerance` and `max_steps`.
    """
    _options.refuse_unknown(options, _OF_SYSTEMS + _options.READ)
    texts = {
        name.replace("_", "-"): _options.as_text(value, "\n" if name == "stop_at" else ",")
        for name, value in {**options, "until": until, "stop_at": stop_at}.items()
        if value is not None
    }
    given = to_core(stars, {name: texts.pop(name) for name in _options.READ if name in texts})
    with _with_progress(progress) as bar:
        columns, times = _core.run_systems(given, texts, threads, "" if device is None else str(device), bar)
    table = to_table(columns)
    del table.meta["time"]
    system = system_named(table.meta["units"])
    table["a"] = with_unit(table["a"], system.length)
    table.add_column(system.time(times), table.colnames.index("outcome"), "time")
    return table


class Runs(Sequence[Run]):
    """The folder of an ensemble, from `run_many` or `tucana run --seeds`. Its items are the members' runs."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        with core_call():
            self._members = _core.list_members(self.path)

    def __len__(self) -> int:
        return len(self._members)

    @overload
    def __getitem__(self, index: int) -> Run: ...
    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...
    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        if isinstance(index, slice):
            return [Run(self.path / name) for name, _ in self._members[index]]
        return Run(self.path / self._members[index][0])

    @property
    def summary(self) -> QTable:
        """The rows of summary.csv. Its numbers are in the units of each member."""
        return QTable.read(self.path / "summary.csv", format="ascii.csv")

    def resume(self, *, at_once: int = 0, progress: bool | None = None, **changes: Any) -> None:
        """Go on with all members, as `tucana resume` does, perhaps to a later `until`."""
        with _with_progress(progress) as bar:
            _core.resume_members(self.path, _options.as_options(changes, _OF_LEGS), at_once, bar)

    def __repr__(self) -> str:
        return f"<tucana.Runs: {len(self)} members in {self.path}>"


def run_many(
    members: Iterable[Mapping[str, Any]],
    *,
    out: PathLike,
    overwrite: bool = False,
    at_once: int = 0,
    progress: bool | None = None,
    **options: Any,
) -> Runs:
    """Run many clusters side by side, in the folders member-0, member-1 and so on within `out`.

    The keywords are the options of `tucana run`, with `input` for a file. Each member is a dict of those
    that are its own. A member that fails stops no other; see `Runs.summary`. After Ctrl-C,
    `Runs(out).resume()` goes on.
    """
    own = []
    for member in members:
        if shared := _OF_ALL.intersection(member):
            raise InputError(f"{min(shared)} cannot differ between members; give it as a keyword")
        own.append(_options.as_options(dict(member), _OF_RUNS))
    common = _options.as_options(options, _OF_RUNS) | {"out": str(out)}
    with _with_progress(progress) as bar:
        _core.run_members(common, own, overwrite, at_once, bar)
    return Runs(out)
