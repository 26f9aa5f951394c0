from __future__ import annotations

import itertools
import json
import os
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ._call import Progress, call
from ._callables import Model, is_function, text_of
from ._data import Data
from ._fits import FitArrays, Fits
from ._help import lists_options
from ._library import Handle, check, decoded, encoded, library, texts
from ._names import unknowns_among
from ._result import Result
from ._results import Basins, Solution, Trace
from ._source import ByName, Equations, Roles, by_name, edits_of, path_of, whole_text
from ._spelling import axes_texts, request
from ._studies import Batch, Diagram, Map
from ._tables import aligned, named_columns, rows_of, titles_of
from ._warnings import warn_of

Kind = TypeVar("Kind", bound=Result)


@lists_options("")
class System:
    """Equations that are read once, and whose compiled kernels are kept. Threads may share one.

    `equations` is a text in the equation language, the name of a model's file, SymPy expressions, or a Python
    function. For a function, `box` and `guess` may be lists, and `args` and `constraints` are as in SciPy.
    `box` gives unknowns their ranges, as {x: (low, high)}, and `guess` their guesses, in place of the text's.
    `params` gives parameters their values. Each method takes `params` and the options too, which hold for that call
    alone, and `progress`: False, or a function of a text and a share.
    """

    def __init__(
        self,
        equations: Equations,
        *,
        box: Any = None,
        guess: Any = None,
        params: ByName | None = None,
        args: Any = (),
        constraints: Any = (),
        _roles: Roles | None = None,
        **options: Any,
    ) -> None:
        self._path = path_of(equations)
        self._edits: dict[str, dict[str, Any]] = {}
        if is_function(equations):
            roles, args = _roles or Roles(), args if isinstance(args, tuple) else (args,)
            model = Model.of(equations, box, guess, by_name(params), args, list(roles.varied))
            is_flow = roles.goal == "roots" and (model.time or options.get("method") == "flow")
            equations = text_of(equations, model, "rates" if is_flow else roles.goal, constraints, roles.span)
            box, guess, params, _roles = model.box, model.guess, model.params, None
            self._edits = {name: {} for name in model.unknowns}
        elif args != () or constraints != ():
            raise ValueError("args and constraints are for a function. A text has 'param' lines and conditions")
        elif not all(given is None or hasattr(given, "items") for given in (box, guess)):
            raise TypeError("for a text, box and guess go by names, as in box={'x': (0, 1)}")
        self._edits.update(edits_of(box, guess))
        #: What the engine reads, before `box` and `guess` change its own declarations; None for a file.
        self.text: str | None = None
        if not self._path:
            self.text, self._edits = whole_text(equations, self._edits, params, _roles or Roles())
        values = by_name(params)
        self._read({"set": {name: value for name, value in values.items() if np.ndim(value) == 0}, **options})
        if any(np.ndim(value) > 0 for value in values.values()):
            self._read({"set": self._changes(values), **options})

    def _read(self, options: dict[str, Any]) -> None:
        self._options = options
        self._solver = Handle(library.rootsweep_free)
        text = None if self.text is None else encoded(self.text)
        path = None if self._path is None else os.fsencode(self._path)
        edits = json.dumps(self._edits).encode()
        check(library.rootsweep_python_read(text, path, edits, request("check", options), self._solver.place))
        self._coordinates = self._names(library.rootsweep_unknown_name)
        self._parameters = self._names(library.rootsweep_parameter_name)
        self._grouped, *columns = texts(library.rootsweep_python_data_columns, self._solver)
        self._titles = {**dict(zip(columns[1::2], columns[::2])), **{name: name for name in columns[::2]}}

    def _names(self, name_at: Callable[[Handle, int], bytes | None]) -> list[str]:
        names = (name_at(self._solver, position) or b"" for position in itertools.count())
        return [decoded(name) for name in itertools.takewhile(bool, names)]

    @property
    def unknowns(self) -> list[str]:
        return unknowns_among(self._coordinates)

    @property
    def parameters(self) -> list[str]:
        return unknowns_among(self._parameters)

    @lists_options("solve")
    def solve(
        self,
        *,
        data: Any = None,
        by: Any = None,
        params: ByName | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> Solution | Fits:
        """Every root in the box. prove=True also tries to prove that there is no other.

        For a fit, `data` is a data frame or {name: array}. Arrays with a row for each fit, or a column `by` that
        tells the fits apart, make many.
        """
        if by is None and self._grouped and data is not None and not _has_many_fits(data):
            by = self._grouped
        given = None if data is None else Data(data, self._titles, self._coordinates, by)
        if given is None and by is not None:
            raise ValueError("'by' names a column of 'data'. For a file, write it in the text's data line")
        room = FitArrays(given.fits, len(self._coordinates)) if given and given.fits else None

        def make(handle: Handle, finished: bool) -> Solution | Fits:
            if room or self._grouped:
                return Fits(handle, finished, room, given.keys if given else None)
            return Solution(handle, finished)

        return self._run(make, "solve", params, progress, options, given, room)

    @lists_options("basins")
    def basins(
        self,
        axes: Any = None,
        *,
        data: Any = None,
        params: ByName | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> Basins:
        """Starts at each pixel of a plane. `axes` is two names, or {name: (low, high)}; size=(width, height)."""
        given = None if data is None else Data(data, self._titles, self._coordinates)
        return self._run(Basins, "basins", params, progress, {"axes": axes, **options}, given)

    @lists_options("trace")
    def trace(
        self, at: Any = None, *, params: ByName | None = None, progress: Progress = True, **options: Any
    ) -> Trace:
        """Solves once, from the guess or from `at`, and keeps every iterate. `at` goes by names, or in their order."""
        if at is not None and not hasattr(at, "items"):
            if np.size(at) != len(self.unknowns):
                raise ValueError(f"the start has {np.size(at)} values for {len(self.unknowns)} unknowns")
            at = dict(zip(self.unknowns, np.ravel(at)))
        if not isinstance(options.get("times", ""), str):
            options["times"] = ",".join(repr(float(time)) for time in np.ravel(options["times"]))
        return self._run(Trace, "trace", params, progress, {"at": at, **options})

    @lists_options("scan")
    def scan(
        self, *param: Any, params: ByName | None = None, progress: Progress = True, **options: Any
    ) -> Diagram | Map:
        """The roots along one parameter, or over two. Each is a name, "r=0:2" or {"r": (0, 2)}."""
        axes = [text for axis in param for text in axes_texts(axis)]
        return self._run(scan_result, "scan", params, progress, {"param": axes or None, **options})

    @lists_options("")
    def batch(
        self,
        table: Any = None,
        *,
        guesses: Any = None,
        from_guess: bool = False,
        params: ByName | None = None,
        progress: Progress = True,
        **options: Any,
    ) -> Batch:
        """All the roots for each row of parameter values; or with `guesses` or `from_guess`, one solve a row.

        `table` is a data frame, {name: column}, or an array with a column for each parameter. `guesses` is the same
        for the unknowns. With `from_guess`, a frame's columns that are named after unknowns are guesses too.
        """
        if isinstance(table, (str, os.PathLike)):
            raise TypeError("the table is a data frame or arrays. Read a file first, as with pandas.read_csv")
        from_guess = from_guess or guesses is not None
        named = self._parameters + (self._coordinates if from_guess and hasattr(table, "keys") else [])
        columns = {} if table is None else named_columns(table, named, "parameter values", self._coordinates)
        if guesses is not None:
            guesses = aligned("guesses", guesses, table)
            columns.update(named_columns(guesses, self._coordinates, "guesses", self._parameters))
        rows = rows_of(columns)
        asked = request("batch", {"set": self._changes(params), **options})

        def make(handle: Handle, finished: bool) -> Batch:
            result = Batch(handle, finished)
            result._frame = table.copy(deep=False) if hasattr(table, "iloc") and len(table) == rows.count else None
            return result

        def work(solver: Handle, place: object) -> int:
            return int(library.rootsweep_python_batch(solver, asked, rows, from_guess, place))

        return warn_of(call(self._solver, work, make, progress), is_fit=False)

    def check(self) -> Result:
        """How the text was read."""
        return self._run(Result, "check", None, False, {})

    @lists_options("export")
    def export(self, cuda: str | os.PathLike[str], **options: Any) -> None:
        """Writes a standalone CUDA solver."""
        self._run(Result, "export", None, False, {"cuda": cuda, **options})

    def __repr__(self) -> str:
        return self.check().text

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("text", "_path", "_edits", "_options")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._read(self._options)

    def _changes(self, params: ByName | None) -> dict[str, Any]:
        """An array sets the elements of its name, in their order."""
        changes = {}
        for name, value in by_name(params).items():
            if np.ndim(value) == 0:
                changes[name] = value
                continue
            elements = [element for element in self.parameters if element.startswith(f"{name}[")]
            if len(elements) != np.size(value):
                raise ValueError(f"'{name}' has {len(elements)} elements that are parameters, not {np.size(value)}")
            changes.update(zip(elements, np.ravel(value)))
        return changes

    def _run(
        self,
        make: Callable[[Handle, bool], Kind],
        command: str,
        params: ByName | None,
        progress: Progress,
        options: dict[str, Any],
        data: Data | None = None,
        room: FitArrays | None = None,
    ) -> Kind:
        asked = request(command, {"set": self._changes(params), **options})

        def work(solver: Handle, place: object) -> int:
            if data is None:
                return int(library.rootsweep_run(solver, asked, place))
            starts = None if data.starts is None else data.starts.ctypes.data
            return int(library.rootsweep_python_fit(solver, data.arrays, len(data.arrays), starts, asked, room, place))

        return warn_of(call(self._solver, work, make, progress), is_fit=command == "solve" and bool(self._titles))


def _has_many_fits(data: Any) -> bool:
    """Whether some array has a row for each fit already."""
    return any(np.shape(data[key])[1:] not in ((), (1,)) for key in (titles_of(data) or {}).values())


def scan_result(handle: Handle, finished: bool) -> Diagram | Map:
    is_map = library.rootsweep_grid(handle, b"roots", None, None) is not None
    return Map(handle, finished) if is_map else Diagram(handle, finished)
