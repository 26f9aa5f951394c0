#pragma once

#include <functional>
#include <string>
#include <vector>

#include "codegen/lowering.hpp"
#include "codegen/statements.hpp"

namespace rootsweep {

/// Gaussian elimination written out for one Jacobian's zeros, in an order that no parameter's value changes.
/// It takes one row at a time, so only the upper triangle is ever held. See kernel/lu.hpp for its safeguards.
/// An analytic system is eliminated in complex numbers, which takes half the operations and registers.
class Elimination {
public:
    explicit Elimination(const Lowered& lowered);

    /// The multiply-adds of one solve.
    std::size_t operation_count() const { return (is_complex_ ? 4 : 1) * operation_count_; }
    /// Whether the code exchanges rows itself. If not, it reports the lanes that must be solved again with
    /// pivoting.
    bool exchanges_rows() const { return exchanges_rows_; }

    using Spelling = std::function<std::string(int position)>;
    /// Writes the solution to `step[]`, and returns the lanes where it can be trusted.
    /// `entry` and `right_side` are asked for a row's values just before their use.
    void write(Statements& out, const Spelling& entry, const Spelling& right_side) const;

private:
    using Pattern = std::vector<bool>;

    /// One row meets the row that holds an earlier pivot, which changes `columns`.
    struct Meeting {
        int pivot;
        std::vector<int> columns;
    };

    void choose_order(const Lowered& lowered);
    void find_fill();
    bool has_entry(int row, int column) const;
    std::string spelled_entry(int row, int column, const Spelling& entry) const;
    void write_meeting(Statements& out, int row, const Meeting& meeting) const;

    bool is_complex_;
    int size_;
    bool exchanges_rows_;
    std::vector<std::vector<int>> entry_at_;  // By row and column of the real Jacobian; -1 for a zero.
    std::vector<int> rows_;                   // The original position of each row and column, in pivot order.
    std::vector<int> columns_;
    int constant_rows_ = 0;        // The first rows, of linear equations, which the compiler eliminates.
    std::vector<Pattern> filled_;  // These two are in pivot order.
    std::vector<std::vector<Meeting>> meetings_;
    std::size_t operation_count_ = 0;
};

}  // namespace rootsweep
