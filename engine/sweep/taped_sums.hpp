#pragma once

#include <array>
#include <span>
#include <vector>

#include "codegen/tape_program.hpp"
#include "kernel/arguments.hpp"
#include "model/objective.hpp"

namespace rootsweep {

/// One of an objective's sums as tapes, for the built-in kernel. It holds no data and no parameter values.
class TapedSum {
public:
    TapedSum(const Problem& problem, Sum sum);

    /// Adds up the sum for the starts of one launch, on one thread. Its arguments must outlive it.
    class Worker {
    public:
        Worker(const TapedSum& sum, const kernel::Arguments<double>& arguments);

        void add_up(kernel::u32 fit, const double* x, double* sums);

    private:
        struct alignas(128) Lanes {
            std::array<double, 16> values;
        };

        const TapedSum& sum_;
        const kernel::Arguments<double>& arguments_;
        std::vector<std::vector<double>> uniforms_;  // Of each part.
        std::vector<const double*> columns_;
        std::vector<Lanes> workspace_;
    };

private:
    struct Part {
        int table;
        TapeProgram program;
        Tape uniforms;
        bool suits_lanes;
    };

    int unknowns_;
    std::vector<Part> parts_;
};

}  // namespace rootsweep
