"""The names of unknowns, parameters and columns, as the engine spells them."""

from __future__ import annotations

import re
from typing import Any


def is_symbolic(value: object) -> bool:
    """Without importing SymPy."""
    return any(str(kind.__module__).startswith("sympy.") for kind in type(value).__mro__)


def name_of(name: object) -> str:
    """A text as it is. For SymPy, \\alpha is alpha, x_{1} and x[1] are x_1, x(t) is x, and its derivative is x'."""
    if isinstance(name, str):
        return name
    if not is_symbolic(name):
        raise TypeError(f"a name is a text or a SymPy symbol, not {name!r}")
    symbol: Any = name
    if symbol.is_Derivative:
        return name_of(symbol.expr) + "'" * int(symbol.derivative_count)
    written = str(symbol.func if symbol.is_Function else symbol.name if symbol.is_Symbol else symbol)
    plain = re.sub(r"\W+", "_", re.sub(r"[\\{}\]]", "", written))
    if not plain.isidentifier() or not (symbol.is_symbol or symbol.is_Function):
        raise ValueError(f"'{written}' cannot be a name. Begin a symbol's name with a letter")
    return plain


def unknowns_among(coordinates: list[str]) -> list[str]:
    """A complex unknown is the two coordinates re(z) and im(z)."""
    return [name[3:-1] if name.startswith("re(") else name for name in coordinates if not name.startswith("im(")]
