#pragma once

// One row for each method: its name, its class and header in this folder, and what it asks of the equations
// (codegen/methods.hpp). The methods that follow starts to their attractors have no row, and `KernelChoice`
// picks among them.
#define RS_METHODS(ROW)                                       \
    ROW(newton, Newton, "newton", newton_step)                \
    ROW(damped, Damped, "damped", minimum_norm)               \
    ROW(hybrid, Hybrid, "hybrid", elimination)                \
    ROW(lm, LevenbergMarquardt, "levenberg_marquardt", dense) \
    ROW(halley, Formula, "formula", formula)                  \
    ROW(custom, Formula, "formula", formula)
