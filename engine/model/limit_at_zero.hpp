#pragma once

#include "expr/term.hpp"

namespace rootsweep {

/// The same formula, which at a cell of zero takes its limit from above, where a part of it grows without
/// bound and the whole does not. So a control's dose suits `1/(1 + (K/dose)^h)`, `10^(c - log10(dose))` in a
/// divisor, and `exp(-K/dose)`. The columns are the unknowns from `first_column` on.
Term with_limits_at_zero(Term formula, int first_column);

}  // namespace rootsweep
