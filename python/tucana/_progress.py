"""The line that shows how far `integrate` has come."""

import sys
import time


class ProgressBar:
    """Appears on standard error once the call has lasted a second."""

    def __init__(self, start: float, end: float, wanted: bool | None) -> None:
        self._start, self._end = start, end
        self._began = self._shown = time.monotonic()
        self._wanted = (sys.stderr.isatty() or "ipykernel" in sys.modules) if wanted is None else wanted

    def __call__(self, now: float) -> None:
        wall = time.monotonic()
        if (
            not self._wanted
            or wall < max(self._began + 1, self._shown + 0.2)
            or self._start in (now, self._end)
        ):
            return
        self._shown = wall
        share = min(max((now - self._start) / (self._end - self._start), 1e-9), 1)
        left = (wall - self._began) * (1 - share) / share
        print(
            f"\r[{'#' * int(30 * share):<30}] {share:4.0%}, {left:.0f} s left ",
            end="",
            file=sys.stderr,
            flush=True,
        )

    def erase(self) -> None:
        if self._shown > self._began:
            print("\r" + " " * 60 + "\r", end="", file=sys.stderr, flush=True)
