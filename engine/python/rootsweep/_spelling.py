"""Python's numbers and options, as the engine spells them."""

from __future__ import annotations

import json
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._names import is_symbolic, name_of


def number_text(value: object) -> str:
    """A float stands for its shortest decimal, so 0.1 is a tenth. A text is a formula, such as "pi/4"."""
    if is_symbolic(value):
        from ._symbolic import expression_text

        return expression_text(value)
    if isinstance(value, str):
        if re.search(r"[;#\r\n]", value):
            raise ValueError(f"{value!r} is not a number")
        return value
    if isinstance(value, numbers.Rational):
        return str(int(value.numerator)) if value.denominator == 1 else f"{value.numerator}/{value.denominator}"
    number: Any = value
    if not np.isfinite(complex(number)):
        raise ValueError(f"{value} is not a finite number")
    if np.iscomplexobj(number):
        return f"({float(number.real)!r} + {float(number.imag)!r}j)"
    return repr(float(number))


def pair_of(name: str, span: Any) -> tuple[Any, Any, str]:
    """(low, high), or (low, high, "log") and the like."""
    parts = list(span) if isinstance(span, Iterable) and not isinstance(span, str) else []
    if len(parts) not in (2, 3) or (len(parts) == 3 and parts[2] not in ("log", "periodic")):
        raise ValueError(f"the range of '{name}' is (low, high), perhaps with 'log' or 'periodic', not {span!r}")
    return parts[0], parts[1], parts[2] if len(parts) == 3 else ""


def axes_texts(axes: Any) -> list[str]:
    """From a name, several, or {name: (low, high)}."""
    if not isinstance(axes, Mapping):
        return [name_of(axis) for axis in (axes if isinstance(axes, (list, tuple)) else [axes])]
    texts = []
    for name, span in axes.items():
        low, high, spacing = pair_of(name_of(name), span)
        texts.append(f"{name_of(name)}={number_text(low)}:{number_text(high)}" + (f":{spacing}" if spacing else ""))
    return texts


def _option(name: str, value: Any) -> Any:
    if name in ("axes", "param", "free"):
        return axes_texts(value)
    if name == "size" and not isinstance(value, str) and np.ndim(value) == 1:
        return "x".join(map(number_text, value))
    if isinstance(value, Mapping):
        return {name_of(key): number_text(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_option("", item) for item in value]
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    return os.fspath(value) if isinstance(value, (str, os.PathLike)) else number_text(value)


def request(command: str, options: Mapping[str, Any]) -> bytes:
    """For rootsweep_run. An option that is None is left out."""
    given = {name: _option(name, value) for name, value in options.items() if value is not None}
    return json.dumps({**given, "command": command}).encode()
