#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/statements.hpp"
#include "expr/derivative.hpp"

namespace rootsweep {

/// Gaussian elimination written out for one pattern of zeros, from the steps in kernel/lu.hpp.
/// The order of rows and columns depends on the pattern alone, so no parameter's value changes the code.
class Elimination {
public:
    Elimination(int size, const std::vector<JacobianEntry>& entries);

    /// The multiply-adds of one solve.
    std::size_t operation_count() const { return operation_count_; }

    using Spelling = std::function<std::string(int position)>;
    /// Writes the solution to `step[]`. `entry` and `right_side` are asked for a row's values just before
    /// their use.
    void write(Statements& out, const Spelling& entry, const Spelling& right_side) const;

private:
    using Pattern = std::vector<bool>;

    /// One row meets the row that holds an earlier pivot. `columns` are those after the pivot that either
    /// fills.
    struct Meeting {
        int pivot;
        std::vector<int> columns;
    };

    void choose_order(std::vector<Pattern> filled);

    int size_;
    std::vector<std::vector<int>> entry_at_;  // By original row and column; -1 for a zero.
    std::vector<int> rows_;                   // The original position of each row and column, in pivot order.
    std::vector<int> columns_;
    std::vector<Pattern> filled_;  // These two are in pivot order.
    std::vector<std::vector<Meeting>> meetings_;
    std::size_t operation_count_ = 0;
};

}  // namespace rootsweep
