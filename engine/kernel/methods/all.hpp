#pragma once

// The methods that have a row, for the kernels that are built into the program.

#include "kernel/methods/damped.hpp"
#include "kernel/methods/formula.hpp"
#include "kernel/methods/hybrid.hpp"
#include "kernel/methods/levenberg_marquardt.hpp"
#include "kernel/methods/newton.hpp"
#include "kernel/methods/rows.hpp"
