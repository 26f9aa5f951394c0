"""A Python function as a text: which of its arguments are unknowns, parameters, the time and data."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ._library import Array
from ._names import is_symbolic, name_of
from ._spelling import number_text
from ._tape import Tape, constant_text
from ._tracing import check_translation, trace_function, vector_of

if TYPE_CHECKING:
    from typing_extensions import TypeGuard

POINTS_CHECKED = 4
_TIMES = ("t", "time")


def is_function(equations: object) -> TypeGuard[Callable[..., Any]]:
    return callable(equations) and not is_symbolic(equations)


def _arguments_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        arguments = inspect.signature(function).parameters.values()
    except ValueError:  # As for np.sin.
        return [inspect.Parameter("x", inspect.Parameter.POSITIONAL_ONLY)]
    return [argument for argument in arguments if argument.kind != argument.VAR_KEYWORD]


def takes_time(function: Callable[..., Any], others: Collection[str] = ()) -> bool:
    """As f(t, y) for solve_ivp and f(y, t) for odeint do. Such a function gives rates."""
    names = [argument.name for argument in _arguments_of(function)]
    return len(names) > 1 and any(name in _TIMES and name not in others for name in names[:2])


def _is_one_range(box: Any) -> bool:
    return len(box) in (2, 3) and all(np.ndim(end) == 0 for end in box)


def _ranges(box: Any) -> list[Any] | None:
    """In the order of the unknowns. It may be SciPy's Bounds."""
    if hasattr(box, "lb"):
        return list(zip(*np.broadcast_arrays(np.atleast_1d(box.lb), box.ub)))
    return None if box is None or isinstance(box, Mapping) else [box] if _is_one_range(box) else list(box)


@dataclass
class Model:
    """A function's arguments, with what is known of each. The keys of `box` and `guess` are the unknowns' names."""

    unknowns: list[str] = field(default_factory=list)
    box: dict[str, Any] = field(default_factory=dict)
    guess: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Any] = field(default_factory=dict)
    time: str | None = None
    #: From ranges with one end.
    conditions: list[str] = field(default_factory=list)
    #: For each argument, the name of its number or a list of them; or else its plain value.
    _names: dict[str, str | list[str]] = field(default_factory=dict)
    _plain: dict[str, Any] = field(default_factory=dict)
    _signature: list[inspect.Parameter] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        box: Any,
        guess: Any,
        params: Mapping[str, Any],
        args: Sequence[Any] = (),
        varied: Collection[str] = (),
        data: Any = None,
    ) -> Model:
        """`args` fill the arguments after the first unknown, as in SciPy. `data` is a fit's first argument."""
        model = cls(_signature=_arguments_of(function))
        named = [name_of(name) for given in (box, guess) if isinstance(given, Mapping) for name in given]
        rest = list(model._signature)
        if data is not None and rest:
            model._plain[rest.pop(0).name] = data
        elif takes_time(function, [*named, *params, *varied]):
            model.time = next(argument.name for argument in rest if argument.name in _TIMES)
            model._names[model.time] = model.time
            rest = [argument for argument in rest if argument.name != model.time]
        if strangers := set(params) - {argument.name for argument in rest}:
            raise ValueError(f"the function has no argument '{min(strangers)}'")
        sought = model._take_values(rest, params, args, varied, named, is_fit=data is not None)
        model._take_unknowns(sought, _ranges(box), guess)
        for given, own in (box, model.box), (guess, model.guess):
            for name, value in given.items() if isinstance(given, Mapping) else ():
                if name_of(name) not in model.unknowns:
                    raise ValueError(f"'{name}' is none of the function's unknowns: {', '.join(model.unknowns[:8])}")
                own[name_of(name)] = value
        model._open_ranges()
        return model

    def _take_values(
        self,
        arguments: list[inspect.Parameter],
        params: Mapping[str, Any],
        args: Sequence[Any],
        varied: Collection[str],
        named: list[str],
        *,
        is_fit: bool,
    ) -> list[inspect.Parameter]:
        """Returns the arguments that are left for the unknowns."""
        values = dict(params)
        for position, argument in enumerate(arguments[1 : len(args) + 1]):
            values[argument.name] = args[position:] if argument.kind == argument.VAR_POSITIONAL else args[position]
        if len(args) >= len(arguments) and args and arguments[-1].kind != inspect.Parameter.VAR_POSITIONAL:
            raise ValueError(f"the function takes {len(arguments) - 1} arguments after its unknowns, not {len(args)}")
        sought = []
        for argument in arguments:
            name = argument.name
            # As for curve_fit, a default is a guess.
            has_default = argument.default is not argument.empty and name not in named
            if name not in values and has_default and (not is_fit or argument.kind == argument.KEYWORD_ONLY):
                values[name] = argument.default
            if name in varied and name not in named or name in values and _is_number(values[name]) and name in params:
                self._names[name], self.params[name] = name, values.get(name, 1)
            elif name in values:
                self._plain[name] = values[name]
            else:
                sought.append(argument)
        if not sought:
            raise ValueError("the function has no argument that is left for an unknown")
        return sought

    def _take_unknowns(self, sought: list[inspect.Parameter], ranges: list[Any] | None, guess: Any) -> None:
        guesses = None if guess is None or isinstance(guess, Mapping) else list(np.ravel(guess))
        counts = {len(given) for given in (ranges, guesses) if given is not None}
        if len(counts) > 1:
            raise ValueError(f"there are {len(ranges or ())} ranges, but {len(guesses or ())} guesses")
        count = min(counts, default=len(sought))
        last = sought[-1]
        is_vector = last.kind == last.VAR_POSITIONAL or len(sought) == 1 and (count > 1 or np.ndim(guess) == 1)
        if count < len(sought) or count > len(sought) and not is_vector:
            names = ", ".join(argument.name for argument in sought)
            raise ValueError(
                f"the function's unknowns are {names}, but {count} ranges or guesses are given. "
                "Give the other arguments their values, with args=(...) or params={...}"
            )
        for argument in sought:
            self._names[argument.name] = argument.name
            if argument is last and is_vector:
                self._names[last.name] = [f"{last.name}[{k}]" for k in range(count - len(sought) + 1)]
            elif argument.default is not argument.empty and _is_number(argument.default):
                self.guess[argument.name] = argument.default
            self.unknowns += [str(name) for name in np.atleast_1d(self._names[argument.name])]
        self.box.update(zip(self.unknowns, ranges or ()))
        self.guess.update(zip(self.unknowns, guesses or ()))

    def _open_ranges(self) -> None:
        """An end that is None or infinite leaves a condition in place of the range."""
        for name, span in list(self.box.items()):
            is_open = [end is None or _is_number(end) and np.isinf(end) for end in span[:2]]
            if not any(is_open):
                self.box[name] = (*(_end_text(end) for end in span[:2]), *span[2:])
                continue
            del self.box[name]
            signs = zip((">=", "<="), span, is_open)
            self.conditions += [f"{name} {sign} {number_text(end)}" for sign, end, skipped in signs if not skipped]

    def as_vector(self) -> bool:
        """Gives a single unknown to the function as an array. False if that is no change."""
        changes = len(self.unknowns) == 1 and self._names.get(self.unknowns[0]) == self.unknowns[0]
        if changes:
            self._names[self.unknowns[0]] = list(self.unknowns)
        return changes

    def unknown_argument(self, number: Callable[[str], Any]) -> Any:
        return vector_of(map(number, self.unknowns))

    def call(self, function: Callable[..., Any], number: Callable[[str], Any]) -> Any:
        by_place, by_name = [], {}
        for argument in self._signature:
            names = self._names.get(argument.name)
            value: Any = self._plain.get(argument.name)
            if names is not None:
                value = number(names) if isinstance(names, str) else vector_of(map(number, names))
            if argument.kind == argument.KEYWORD_ONLY:
                by_name[argument.name] = value
            else:
                by_place += list(value) if argument.kind == argument.VAR_POSITIONAL else [value]
        return function(*by_place, **by_name)

    def points(self) -> Iterator[dict[str, Any]]:
        """In the box, or else around the guess."""
        random = np.random.default_rng(0)
        for _ in range(POINTS_CHECKED):
            point: dict[str, Any] = {name: np.asarray(value)[()] * 1.0 for name, value in self.params.items()}
            for name in self.unknowns + [self.time] if self.time else self.unknowns:
                centre = self.guess.get(name)
                point[name] = np.float64(random.uniform(0.5, 1.5)) * (centre if _is_number(centre) and centre else 1)
                if name in self.box and all(map(_is_number, self.box[name][:2])):
                    low, high = self.box[name][:2]
                    point[name] = np.asarray(low + random.random() * (high - low))[()]
            yield point


def _is_number(value: object) -> bool:
    return isinstance(value, (int, float, complex, np.number)) and not isinstance(value, bool)


def _end_text(end: Any) -> Any:
    """A multiple of pi is named, so that a range can be one period."""
    return constant_text(float(end)) if isinstance(end, float) and "pi" in constant_text(float(end)) else end


def _outputs(function: Callable[..., Any], model: Model, tape: Tape) -> list[int]:
    try:
        outputs = trace_function(function, model.call, tape)
    except ValueError as error:
        if not isinstance(error.__cause__, TypeError) or tape.refusal or not model.as_vector():
            raise
        try:
            outputs = trace_function(function, model.call, tape)
        except ValueError as second:
            hint = "If the function takes several unknowns in an array, give box or guess an item for each"
            raise ValueError(f"{second}\n{hint}") from second.__cause__
    check_translation(function, model.call, tape, outputs, model.points())
    return outputs


def _constraint_lines(constraints: Any, model: Model, tape: Tape) -> tuple[list[int], list[str]]:
    """SciPy's dictionaries and constraint objects, as places and what follows each in its line."""
    places, endings = [], []
    for given in constraints if isinstance(constraints, (list, tuple)) else [constraints]:
        if isinstance(given, Mapping):
            if given.get("type") not in ("eq", "ineq"):
                raise ValueError("a constraint's type is 'eq' or 'ineq'")
            function, args, ends = given["fun"], given.get("args", ()), (0, 0 if given["type"] == "eq" else np.inf)
        else:
            function, args, ends = getattr(given, "fun", lambda x, c=given: c.A @ x), (), (given.lb, given.ub)

        def call(version: Callable[..., Any], number: Callable[[str], Any], args: Any = args) -> Any:
            return version(model.unknown_argument(number), *args)

        outputs = trace_function(function, call, tape)
        check_translation(function, call, tape, outputs, model.points())
        for place, low, high in np.broadcast(outputs, *ends):
            for sign, end in [("=", low)] if low == high else [(">=", low), ("<=", high)]:
                places += [int(place)] if np.isfinite(end) else []
                endings += [f" {sign} {number_text(end)}"] if np.isfinite(end) else []
    return places, endings


def text_of(
    function: Callable[..., Any], model: Model, goal: str, constraints: Any = (), span: Sequence[float] | None = None
) -> str:
    """`goal` is "roots", "rates", "minimize" or "maximize". The unknowns are left to be declared."""
    tape = Tape()
    outputs = _outputs(function, model, tape)
    if goal == "rates" and len(outputs) != len(model.unknowns):
        raise ValueError(f"the function gives {len(outputs)} rates for {len(model.unknowns)} unknowns")
    if goal not in ("roots", "rates") and len(outputs) != 1:
        raise ValueError(f"a function to {goal} gives one number, not {len(outputs)}")
    forms = {"roots": ["{} = 0"] * len(outputs), "rates": [f"{name}' = {{}}" for name in model.unknowns]}
    places, endings = _constraint_lines(constraints, model, tape)
    lines, texts = tape.lines(outputs + places)
    all_forms = forms.get(goal, [f"{goal} {{}}"]) + [f"{{}}{ending}" for ending in endings]
    lines += [form.format(f"({text})" if text.startswith("-") else text) for form, text in zip(all_forms, texts)]
    if span:
        lines += [f"time {model.time or 'time_'} in [{number_text(span[0])}, {number_text(span[1])}]"]
    elif model.time in tape.inputs_of(outputs):
        lines += [f"time {model.time}"]
    return "\n".join(lines + _declarations(model))


def _declarations(model: Model) -> list[str]:
    return model.conditions + [f"param {name} = {number_text(value)}" for name, value in model.params.items()]


@dataclass
class TracedFit:
    lines: list[str]
    #: The expression of the model.
    right: str
    columns: dict[str, Array]
    free_name: Callable[[str], str]


def traced_fit(function: Callable[..., Any], model: Model, x: Array) -> TracedFit:
    """The function gets the data themselves, so whatever it computes from them alone becomes a column."""
    tape = Tape(rows=x.shape[-1])
    name = _arguments_of(function)[0].name
    for other in [*model.unknowns, *model.params]:
        tape.input(other)
    for column in np.atleast_2d(x):
        tape.column(column, name)
    outputs = _outputs(function, model, tape)
    if len(outputs) != 1:
        raise ValueError("the model must give one value for each row of the data, by operations on whole arrays")
    lines, [right] = tape.lines(outputs)
    used = tape.inputs_of(outputs)
    columns = {title: values for title, values in tape.columns.items() if title in used}
    return TracedFit(lines + _declarations(model), right, columns, tape.free_name)
