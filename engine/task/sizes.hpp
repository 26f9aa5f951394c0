#pragma once

#include "task/request.hpp"

namespace rootsweep {

/// No kernel runs a large system or a boundary-value problem, so only some work is offered for them. Throws
/// InputError for the rest, naming it, before any time is spent.
void refuse_what_needs_kernels(const Request& request, const Task& task);

}  // namespace rootsweep
