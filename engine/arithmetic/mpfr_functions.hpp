#pragma once

#include "arithmetic/real.hpp"
#include "expr/op.hpp"

namespace rootsweep {

using MpfrFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

/// MPFR's function for a row of RS_FUNCTIONS; null for any other operation.
MpfrFunction mpfr_function(Op op);

/// MPFR keeps constants such as pi for each thread, and does not free them by itself.
void free_mpfr_caches_at_thread_exit();

}  // namespace rootsweep
