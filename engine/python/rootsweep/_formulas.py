"""How the equation language spells NumPy's and SciPy's universal functions, by their names."""

_OPERATORS = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "true_divide": "/", "power": "^", "float_power": "^",
    "less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "==", "not_equal": "!=",
    "logical_and": "&&", "logical_or": "||",
}  # fmt: skip
_SAME_NAME = (
    "exp expm1 log log1p log2 log10 sqrt cbrt sign sin cos tan sinh cosh tanh floor ceil "
    "erf erfc erfcx erfinv erfcinv wofz gamma expi ellipk ellipe"
)
_OF_ONE = {
    "absolute": "abs", "fabs": "abs", "conjugate": "conj", "arcsin": "asin", "arccos": "acos", "arctan": "atan",
    "arcsinh": "asinh", "arccosh": "acosh", "arctanh": "atanh", "gammaln": "lgamma", "psi": "digamma",
    "ndtr": "normcdf", "ndtri": "norminv", "sindg": "sind", "cosdg": "cosd", "tandg": "tand",
}  # fmt: skip
_OF_TWO = {
    "arctan2": "atan2", "hypot": "hypot", "maximum": "max", "minimum": "min", "remainder": "mod", "beta": "beta",
    "jv": "besselj", "yv": "bessely", "yn": "bessely", "iv": "besseli", "kv": "besselk", "kn": "besselk",
    "hankel1": "hankel1", "hankel2": "hankel2", "gammainc": "special.gammainc", "kve": "besselk_scaled",
}  # fmt: skip

#: Each is a primary expression, so that it may stand anywhere.
FORMULAS = {
    **{name: f"({{0}} {sign} {{1}})" for name, sign in _OPERATORS.items()},
    **{name: f"{name}({{0}})" for name in _SAME_NAME.split()},
    **{name: f"{ours}({{0}})" for name, ours in _OF_ONE.items()},
    **{name: f"{ours}({{0}}, {{1}})" for name, ours in _OF_TWO.items()},
    **{f"{kind}{order}": f"bessel{kind}({order}, {{0}})" for kind in "jyik" for order in (0, 1)},
    "positive": "{0}",
    "negative": "(-{0})",
    "square": "({0}^2)",
    "reciprocal": "(1/{0})",
    "exp2": "(2^{0})",
    "exp10": "(10^{0})",
    "floor_divide": "floor({0}/{1})",
    "logical_not": "({0} ? 0 : 1)",
    "heaviside": "({0} < 0 ? 0 : {0} > 0 ? 1 : {1})",
    "deg2rad": "({0}*pi/180)",
    "radians": "({0}*pi/180)",
    "rad2deg": "({0}*180/pi)",
    "degrees": "({0}*180/pi)",
    "logaddexp": "(max({0}, {1}) + log1p(exp(-abs({0} - {1}))))",
    "expit": "(1/(1 + exp(-{0})))",
    "logit": "log({0}/(1 - {0}))",
    "xlogy": "({0} == 0 ? 0 : {0}*log({1}))",
    "gammaincc": "(1 - special.gammainc({0}, {1}))",
    "exp1": "where_defined(-expi(-{0}), log({0}))",
    "voigt_profile": "(re(wofz(({0} + 1j*{2})/({1}*sqrt(2))))/({1}*sqrt(2*pi)))",
}
