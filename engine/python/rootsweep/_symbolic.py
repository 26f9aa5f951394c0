"""SymPy's expressions in the equation language. Only an argument from SymPy leads here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.str import StrPrinter

from ._names import name_of

# SymPy's other functions have the same names here, or are refused by the engine.
FUNCTIONS = {
    "Abs": "abs",
    "Ei": "expi",
    "LambertW": "special.lambertw",
    "Max": "max",
    "Min": "min",
    "Mod": "mod",
    "ceiling": "ceil",
    "conjugate": "conj",
}
FORMULAS = {
    ("Heaviside", 1): "heaviside({0})",
    ("Heaviside", 2): "(({0}) == 0 ? {1} : heaviside({0}))",
    ("acot", 1): "atan(1/({0}))",
    ("airyaiprime", 1): "special.airyai({0}, 1)",
    ("airybiprime", 1): "special.airybi({0}, 1)",
    ("coth", 1): "(1/tanh({0}))",
    ("csch", 1): "(1/sinh({0}))",
    ("elliptic_e", 1): "ellipe({0})",
    ("elliptic_k", 1): "ellipk({0})",
    ("factorial", 1): "math.gamma({0} + 1)",
    ("loggamma", 1): "where_defined(lgamma({0}), math.log({0}))",  # SymPy's is complex below zero.
    ("lowergamma", 2): "(special.gammainc({0}, {1})*math.gamma({0}))",
    ("sech", 1): "(1/cosh({0}))",
    ("sinc", 1): "(({0}) == 0 ? 1 : sin({0})/({0}))",
}
SIGNS = {"is_positive": "> 0", "is_negative": "< 0", "is_nonnegative": ">= 0", "is_nonpositive": "<= 0"}
# No condition can say these. A whole number is rational too.
OTHER_FACTS = ("integer", "rational", "irrational", "algebraic", "transcendental", "noninteger", "imaginary")


class _Printer(StrPrinter):  # type: ignore[misc]
    printmethod = "_rootsweep"

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__()
        self._names = set(names)  # These hide the language's own.

    def _print(self, expression: Any, **settings: Any) -> str:
        if getattr(expression, "is_symbol", False) or isinstance(expression, AppliedUndef):
            return name_of(expression)
        if isinstance(expression, (sympy.Function, sympy.Max, sympy.Min)) and not expression.is_Piecewise:
            return self._call(type(expression).__name__, [self._print(argument) for argument in expression.args])
        return str(super()._print(expression, **settings))

    def _call(self, name: str, arguments: list[str]) -> str:
        if (name, len(arguments)) in FORMULAS:
            return FORMULAS[name, len(arguments)].format(*arguments)
        name = FUNCTIONS.get(name, name)
        return f"{'math.' if name in self._names else ''}{name}({', '.join(arguments)})"

    def _print_Float(self, number: Any) -> str:
        return repr(float(number)) if number._prec <= 53 else str(number)

    def _print_Exp1(self, _: Any) -> str:
        return "exp(1)"

    def _print_Pi(self, _: Any) -> str:
        return "acos(-1)" if "pi" in self._names else "pi"

    def _print_GoldenRatio(self, _: Any) -> str:
        return "((1 + sqrt(5))/2)"

    def _print_EulerGamma(self, _: Any) -> str:
        return "(-digamma(1))"

    def _print_ImaginaryUnit(self, _: Any) -> str:
        return "sympy.I"

    def _print_Infinity(self, _: Any) -> str:
        return "inf"

    def _print_NegativeInfinity(self, _: Any) -> str:
        return "-inf"

    def _print_Relational(self, relation: Any) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)}"

    def _print_And(self, truth: Any) -> str:
        return " and ".join(f"({self._print(part)})" for part in truth.args)

    def _print_Or(self, truth: Any) -> str:
        return " or ".join(f"({self._print(part)})" for part in truth.args)

    def _print_Piecewise(self, pieces: Any) -> str:
        text = "1/0"  # Undefined where no condition holds.
        for value, condition in reversed(pieces.args):
            shown = self._print(value)
            text = shown if condition is sympy.true else f"({self._print(condition)}) ? {shown} : ({text})"
        return f"({text})"

    def _print_Derivative(self, derivative: Any) -> str:
        if isinstance(derivative.expr, AppliedUndef):
            return name_of(derivative)
        text = self._print(derivative.expr)
        for variable in derivative.variables:
            text = f"diff({text}, {name_of(variable)})"
        return text

    def _print_Integral(self, integral: Any) -> str:
        return self._loops(integral, "integral({} in [{}, {}], {})")

    def _print_Sum(self, total: Any) -> str:
        return self._loops(total, "sum({} in ({})..({}), {})")

    def _print_Product(self, product: Any) -> str:
        return self._loops(product, "prod({} in ({})..({}), {})")

    def _loops(self, loop: Any, form: str) -> str:
        text = self._print(loop.function)
        for limits in loop.limits:
            if len(limits) != 3:
                raise ValueError(f"{loop} needs both ends")
            text = form.format(*map(self._print, limits), text)
        return text

    def emptyPrinter(self, expression: Any) -> str:
        raise ValueError(f"SymPy's {expression} has no form in the equation language")

    # StrPrinter would write these as names, which would become unknowns.
    _print_Basic = _print_NaN = _print_ComplexInfinity = _print_Catalan = emptyPrinter
    _print_BooleanTrue = _print_BooleanFalse = emptyPrinter


def expression_text(expression: Any) -> str:
    return _Printer()._print(expression)


class Translation:
    """Equations, conditions and expressions that equal zero, with the symbols that they use."""

    def __init__(self, items: Iterable[Any]) -> None:
        expressions = []
        for item in items:
            expressions += list(item) if item.is_Matrix else [item]
        if any(expression in (sympy.true, sympy.false) for expression in expressions):
            raise ValueError("SymPy has already reduced an equation to True or False. Write its two sides' difference")
        states = set().union(*(expression.atoms(AppliedUndef) for expression in expressions))
        self._times = set().union(*(state.args for state in states))
        if len(self._times) > 1 or any(not time.is_Symbol for time in self._times):
            raise ValueError(f"{', '.join(sorted(map(str, states)))} must be functions of one symbol, the time")
        self.symbols = self._named(states, expressions)
        self._printer = _Printer(self.symbols)
        self.lines = [self._statement(expression) for expression in expressions]

    def _named(self, states: set[Any], expressions: list[Any]) -> dict[str, Any]:
        # A state stands in as a plain symbol, so that the time is free only where it is used by itself.
        hidden = {state: sympy.Dummy() for state in states}
        rates = {d: sympy.Dummy() for e in expressions for d in e.atoms(sympy.Derivative) if d.expr in states}
        free = set().union(*(e.xreplace({**hidden, **rates}).free_symbols for e in expressions))
        free -= {*hidden.values(), *rates.values(), *(symbol.base.label for symbol in free if symbol.is_Indexed)}
        self.time = next((name_of(time) for time in self._times & free), None)
        symbols: dict[str, Any] = {}
        for symbol in sympy.ordered((free - self._times) | states, keys=[name_of]):
            if symbols.setdefault(name_of(symbol), symbol) is not symbol:
                raise ValueError(f"two different symbols would both be called '{name_of(symbol)}'. Rename one")
        return symbols

    def _statement(self, expression: Any) -> str:
        if isinstance(expression, sympy.Eq):
            return f"{self._printer._print(expression.lhs)} = {self._printer._print(expression.rhs)}"
        return self._printer._print(expression)

    def condition(self, name: str) -> list[str]:
        """What an unknown's symbol assumes. It is refused unless that is a sign."""
        symbol = self.symbols[name]
        facts = [fact for fact in OTHER_FACTS if getattr(symbol, f"is_{fact}")]
        if facts or symbol.is_real is False:
            raise ValueError(
                f"'{name}' is assumed to be {(facts or ['not real'])[0]}, and an unknown cannot be kept so. Use a plain"
                f" symbol and choose among the roots, or for an imaginary one write I*{name} with a real {name}"
            )
        signs = [sign for fact, sign in SIGNS.items() if getattr(symbol, fact)] + ["!= 0"] * (symbol.is_zero is False)
        return [f"{name} {sign}" for sign in signs[:1]]
