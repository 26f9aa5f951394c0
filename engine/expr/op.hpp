#pragma once

#include <cstdint>

namespace rootsweep {

/// Every primitive operation on real numbers. A result is undefined (NaN) when an argument is, the untaken
/// branch of `select` aside, and at poles such as 1/0 and log(0). Truth values are 1 and 0.
enum class Op : std::uint8_t {
    literal,    ///< The immediate indexes the literals.
    unknown,    ///< The immediate is the unknown's position.
    parameter,  ///< The immediate is the parameter's position.
    pi,
    add,
    subtract,
    multiply,
    divide,
    negate,
    integer_power,  ///< The immediate is the exponent. x^0 is 1 wherever x is defined.
    pow,            ///< A negative base needs an integer exponent.
    exp,
    log,
    log2,
    log10,
    expm1,
    log1p,
    sqrt,
    cbrt,
    hypot,
    abs,
    sign,
    min,
    max,
    sin,
    cos,
    tan,
    asin,
    acos,
    atan,
    atan2,  ///< atan2(y, x) in (-pi, pi]; undefined at the origin.
    sinh,
    cosh,
    tanh,
    asinh,
    acosh,
    atanh,
    erf,
    erfc,
    less,
    less_equal,
    equal,
    select,         ///< a != 0 ? b : c
    where_defined,  ///< a, but undefined where b is. Keeps a rewritten expression's domain.
};

inline constexpr int op_count = static_cast<int>(Op::where_defined) + 1;

}  // namespace rootsweep
