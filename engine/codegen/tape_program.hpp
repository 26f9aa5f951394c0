#pragma once

#include <vector>

#include "codegen/kernel_text.hpp"
#include "kernel/tape_format.hpp"

namespace rootsweep {

/// The equations as data for the large layout.
struct TapeProgram {
    struct Routine {
        std::vector<kernel::Instruction> instructions;
        std::vector<double> immediates;
        std::vector<int> level_ends;
        std::vector<double> weights;
        std::vector<kernel::u32> sources;
        int entry_terms = 0;

        /// Makes the term for a place in the workspace copy what is there.
        void leave_alone(int place) {
            weights[place] = 1;
            sources[place] = place;
        }
    };

    kernel::WorkspaceMap map{};
    Routine residuals;
    Routine main;
    Routine start;
    Routine allowed;
    Routine time_to_switch;
    Routine fires;
    Routine jump;
    std::vector<double> constants;
};

/// The built-in kernel keeps its matrices by rows, and all others by columns. A sparse one is `listed`: it
/// has only its entries, in their order.
enum class MatrixOrder { by_rows, by_columns, listed };

/// `group` matters only if it does not store the Jacobian.
TapeProgram make_tape_program(const Lowered& lowered, Method method, MatrixOrder order,
                              const Group& group = {});

/// With only the routine of the residuals, and no room for a method.
TapeProgram make_tape_program(const Lowered& lowered);

}  // namespace rootsweep
