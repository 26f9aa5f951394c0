"""Lists the engine's options in docstrings, so that `help` cannot fall behind them."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable
from typing import TypeVar

from ._library import library, texts

Documented = TypeVar("Documented")

_OF_TEXT = {
    "box": "Ranges of unknowns, as {name: (low, high)}, perhaps with 'log' or 'periodic' as a third item",
    "guess": "Guesses of unknowns, as {name: value}. For a function, this and box may be lists",
    "args": "A function's further arguments",
    "constraints": "Beside a function, conditions in the forms of scipy.optimize.minimize",
}
_OF_CALL = {
    "params": "Values of parameters, as {name: value}",
    "progress": "False, or a function of a text and the share that is done",
}


def lists_options(command: str, *, reads_text: bool = False) -> Callable[[Documented], Documented]:
    """Adds the command's options and the common ones. `reads_text` is for a function that makes its own System."""

    def add(documented: Documented) -> Documented:
        listed = texts(library.rootsweep_python_options, command.encode())
        options = {**(_OF_TEXT if reads_text else {}), **_OF_CALL, **dict(zip(listed[::2], listed[1::2]))}
        options["guess"] = (f"{_OF_TEXT['guess']}. " if reads_text else "") + "False leaves the text's out of a search"
        del options["set"]  # It is `params` here.
        lines = [
            textwrap.fill(f"{name.replace('-', '_')}: {about}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
            for name, about in options.items()
        ]
        documented.__doc__ = "\n".join([inspect.cleandoc(documented.__doc__ or ""), "", "Options:", *lines])
        return documented

    return add
