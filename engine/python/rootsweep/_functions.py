"""Each makes a System, and calls its method once."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from ._library import library, texts
from ._record import Record
from ._results import Basins, Solution, Trace
from ._source import ByName, Equations
from ._spelling import axes_texts
from ._studies import Batch, Diagram, Map
from ._system import System
from ._tables import titles_of

# These decide what the text means, so they are needed to read it.
_OF_SYSTEM = ("box", "guess", "params", "fix", "free", "complex")


def _system(equations: Equations, options: dict[str, Any], varied: Iterable[str] = ()) -> System:
    return System(equations, _varied=varied, **{name: options.pop(name) for name in _OF_SYSTEM if name in options})


def solve(equations: Equations, **options: Any) -> Solution:
    """Every root in the box. It takes the arguments of `System` and of `System.solve`."""
    return _system(equations, options).solve(**options)


def basins(equations: Equations, axes: Any = None, **options: Any) -> Basins:
    """Starts at each pixel of a plane. It takes the arguments of `System` and of `System.basins`."""
    return _system(equations, options).basins(axes, **options)


def trace(equations: Equations, at: ByName | None = None, **options: Any) -> Trace:
    """Solves once, and keeps every iterate. It takes the arguments of `System` and of `System.trace`."""
    return _system(equations, options).trace(at, **options)


def scan(equations: Equations, *param: Any, **options: Any) -> Diagram | Map:
    """The roots along one parameter, or over two. It takes the arguments of `System` and of `System.scan`."""
    varied = [text.partition("=")[0] for axis in param for text in axes_texts(axis)]
    return _system(equations, options, varied).scan(*param, **options)


def batch(equations: Equations, table: Any = None, **options: Any) -> Batch:
    """The roots for each row of a table. It takes the arguments of `System` and of `System.batch`."""
    return _system(equations, options, titles_of(table) or ()).batch(table, **options)


def devices() -> list[Record]:
    """Each GPU and the CPU, with whether it is `usable`, and `advice` if it is not."""
    return [Record(device) for device in json.loads(texts(library.rootsweep_python_devices)[0])["devices"]]
