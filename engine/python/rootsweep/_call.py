"""Runs the engine on a thread of its own, so that the caller's can show progress and hear Ctrl-C."""

from __future__ import annotations

import atexit
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable
from typing import Optional, TypeVar, Union

from ._library import STOPPED, Handle, ProgressReceiver, check, decoded, library

Progress = Union[bool, Callable[[str, Optional[float]], object]]
Made = TypeVar("Made")

POLL_SECONDS = 0.1
_running: set[_Call] = set()


class _ProgressLine:
    """Rewrites one line in a terminal or a notebook. A log gets a new line now and then."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self._began = time.monotonic()
        self._due = 0.5 if self._rewrites else 2.0
        self._width = 0

    def __call__(self, text: str, share: float | None) -> None:
        seconds = time.monotonic() - self._began
        if seconds < self._due:
            return
        line = f"{seconds:.0f} s: {text}" + ("" if share is None or "%" in text else f" ({share:.0%})")
        if self._rewrites:
            self._rewrite(line[: shutil.get_terminal_size().columns - 1], "")
        else:
            print(line, file=sys.stderr, flush=True)
            self._due = seconds + 10

    def clear(self) -> None:
        if self._width > 0:
            self._rewrite("", "\r")

    def _rewrite(self, line: str, end: str) -> None:
        print("\r" + line.ljust(self._width), end=end, file=sys.stderr, flush=True)
        self._width = len(line)


class _Call:
    def __init__(self, solver: Handle, work: Callable[[Handle, object], int]) -> None:
        # A copy of the solver has its own progress and its own cancelling.
        self._solver = Handle(library.rootsweep_free)
        check(library.rootsweep_copy(solver, self._solver.place))
        self._work = work
        self.result = Handle(library.rootsweep_result_free)
        self.status: int | None = None
        self.error: Exception | None = None
        self.latest: tuple[str, float | None] = ("working", None)
        self.done = threading.Event()

    def run(self) -> None:
        receiver = ProgressReceiver(self._hear)
        library.rootsweep_python_watch(self._solver, receiver)
        try:
            self.status = check(self._work(self._solver, self.result.place))
        except Exception as error:
            self.error = error
        _running.discard(self)
        self.done.set()

    def cancel(self) -> None:
        # A request that comes before the work has begun is not heard.
        while self in _running:
            library.rootsweep_cancel(self._solver)
            self.done.wait(POLL_SECONDS)

    def _hear(self, text: bytes, share: float) -> None:
        self.latest = (decoded(text), None if share < 0 else share)


def call(
    solver: Handle, work: Callable[[Handle, object], int], make: Callable[[Handle, bool], Made], progress: Progress
) -> Made:
    """Runs `work(solver, place of the result)`, and returns `make(result, finished)`.

    A KeyboardInterrupt, or what `progress` raises, stops the work and gains what was found, as its `result`.
    """
    one = _Call(solver, work)
    line = _ProgressLine()
    show = line if progress is True else progress
    thread = threading.Thread(target=one.run, name="rootsweep", daemon=True)
    try:
        _running.add(one)
        thread.start()
        while not one.done.wait(POLL_SECONDS):
            if callable(show):
                show(*one.latest)
    except BaseException as stop:
        if thread.ident is None:
            _running.discard(one)
        one.cancel()
        vars(stop)["result"] = None if one.status is None else make(one.result, one.status != STOPPED)
        raise
    finally:
        line.clear()
    if one.error is not None:
        raise one.error
    return make(one.result, one.status != STOPPED)


@atexit.register
def _finish() -> None:
    for one in list(_running):
        one.cancel()
    library.rootsweep_python_finish()


os.register_at_fork(after_in_child=_running.clear)
