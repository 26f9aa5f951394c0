"""The record of what a function computed from symbolic values, which becomes a text or is run again on numbers."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np

from ._library import Array
from ._spelling import number_text

#: A longer expression gets a `let` line, which also keeps the nesting within the language's limit.
LONGEST_INLINE = 200
MOST_STEPS = 500_000


class Untraceable(ValueError):
    """The function did something that no text can say. The message has the way out."""


@dataclass(frozen=True)
class Step:
    formula: str
    arguments: tuple[int, ...] = ()
    #: It takes the arguments' values. An input has none.
    compute: Callable[..., Any] | None = None


def constant_text(value: complex) -> str:
    """The double that is nearest to a simple multiple of pi stands for that multiple, so that angles repeat."""
    if isinstance(value, complex) or not math.isfinite(value):
        return number_text(value)
    turns = Fraction(value / math.pi).limit_denominator(12)
    if 0 < abs(turns) <= 12 and value == turns.numerator * math.pi / turns.denominator:
        return "pi" if turns == 1 else f"({turns.numerator}*pi/{turns.denominator})".replace("/1)", ")")
    text = str(int(value)) if value.is_integer() and abs(value) < 1e15 else repr(value)
    return f"({text})" if value < 0 else text


class Tape:
    """Equal steps are kept once. With `rows`, an array of that length is a column of data."""

    def __init__(self, rows: int | None = None) -> None:
        self.rows = rows
        self.columns: dict[str, Array] = {}
        #: The latest. NumPy turns some errors into its own.
        self.refusal: Untraceable | None = None
        self._steps: list[Step] = []
        self._places: dict[tuple[str, tuple[int, ...]], int] = {}
        self._inputs: set[str] = set()

    def refuse(self, message: str) -> NoReturn:
        self.refusal = Untraceable(message)
        raise self.refusal

    def add(self, formula: str, arguments: tuple[int, ...], compute: Callable[..., Any] | None) -> int:
        place = self._places.setdefault((formula, arguments), len(self._steps))
        if place == MOST_STEPS:
            self.refuse(f"the function takes more than {MOST_STEPS:,} operations")
        if place == len(self._steps):
            self._steps.append(Step(formula, arguments, compute))
        return place

    def input(self, name: str) -> int:
        self._inputs.add(name.partition("[")[0])
        return self.add(name, (), None)

    def constant(self, value: complex) -> int:
        if not np.isfinite(value):
            self.refuse(f"the function computes with {value}. Only np.where and np.clip may hold such a value")
        return self.add(constant_text(value), (), lambda: value)

    def column(self, values: Array, name: str = "column") -> int:
        """Where it is not finite it must be in a branch that is not taken, as the check will show."""
        values = np.nan_to_num(values * 1.0, posinf=1e300, neginf=-1e300)
        known = next((title for title, other in self.columns.items() if np.array_equal(other, values)), None)
        title = known or self.free_name(name)
        self.columns[title] = values
        return self.input(title)

    def free_name(self, stem: str) -> str:
        name, number = stem, 1
        while name in self._inputs:
            number += 1
            name = f"{stem}_{number}"
        self._inputs.add(name)
        return name

    def _needed(self, outputs: Sequence[int]) -> Counter[int]:
        """How often each step is written out."""
        uses = Counter(outputs)
        for place in reversed(range(len(self._steps))):
            step = self._steps[place]
            for position, argument in enumerate(step.arguments if place in uses else ()):
                uses[argument] += step.formula.count(f"{{{position}}}")
        return uses

    def inputs_of(self, outputs: Sequence[int]) -> set[str]:
        return {self._steps[place].formula for place in self._needed(outputs) if self._steps[place].compute is None}

    def lines(self, outputs: Sequence[int]) -> tuple[list[str], list[str]]:
        """The `let` lines that the outputs need, and each one's expression."""
        stem = "v"
        while any(re.fullmatch(rf"{stem}\d+", name) for name in self._inputs):
            stem += "v"
        texts: dict[int, str] = {}
        lines: list[str] = []
        for place, count in sorted(self._needed(outputs).items()):
            step = self._steps[place]
            formula = step.formula if step.compute is None else self._unhidden(step.formula)
            text = formula.format(*(texts[argument] for argument in step.arguments))
            if step.arguments and (count > 1 or len(text) > LONGEST_INLINE):
                lines.append(f"let {stem}{len(lines) + 1} = {_bare(text)}")
                text = f"{stem}{len(lines)}"
            texts[place] = text
        return lines, [_bare(texts[place]) for place in outputs]

    def _unhidden(self, formula: str) -> str:
        """A name of the caller's, such as gamma, hides the built-in one unless that has a prefix."""
        return re.sub(r"(?<![\w.])[a-z]\w*", lambda word: "np." * (word[0] in self._inputs) + word[0], formula)

    def run(self, outputs: Sequence[int], inputs: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
        """The outputs, and for each the sum of the sizes of its terms, which its rounding errors follow."""
        values: dict[int, Any] = {}
        sizes: dict[int, Any] = {}
        for place in sorted(self._needed(outputs)):
            step = self._steps[place]
            arguments = [values[argument] for argument in step.arguments]
            value = inputs[step.formula] if step.compute is None else step.compute(*arguments)
            values[place] = np.asarray(value) * 1.0
            is_sum = step.compute in (np.add, np.subtract)
            sizes[place] = sum(sizes[argument] for argument in step.arguments) if is_sum else abs(values[place])
        return [values[place] for place in outputs], [sizes[place] for place in outputs]


def _bare(text: str) -> str:
    """Without the brackets around the whole, which a comparison keeps: it would be read as a condition."""
    depths = np.cumsum([(char == "(") - (char == ")") for char in text[:-1]])
    return text[1:-1] if text.startswith("(") and depths.all() and not re.search(r"[<>=?&|]", text) else text
