#pragma once

#include <vector>

#include "codegen/lowering.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep {

/// The equations as data for the large layout.
struct TapeProgram {
    struct Routine {
        std::vector<kernel::Instruction> instructions;
        std::vector<double> immediates;
        std::vector<int> level_ends;
    };

    kernel::WorkspaceMap map{};
    Routine residuals;
    Routine main;
    Routine start;
    Routine allowed;
    std::vector<double> constants;
};

/// A GPU keeps its matrices by columns, and the CPU by rows.
enum class MatrixOrder { by_rows, by_columns };

TapeProgram make_tape_program(const Lowered& lowered, Method method, MatrixOrder order);

}  // namespace rootsweep
