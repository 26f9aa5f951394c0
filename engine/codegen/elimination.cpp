#include "codegen/elimination.hpp"

#include <fmt/core.h>

#include <numeric>
#include <tuple>

namespace rootsweep {

Elimination::Elimination(int size, const std::vector<JacobianEntry>& entries)
    : size_(size),
      entry_at_(size, std::vector<int>(size, -1)),
      filled_(size, Pattern(size)),
      meetings_(size) {
    for (int position = 0; position < std::ssize(entries); ++position) {
        entry_at_[entries[position].row][entries[position].column] = position;
        filled_[entries[position].row][entries[position].column] = true;
    }
    choose_order(filled_);

    for (int i = 0; i < size; ++i) {
        for (int j = 0; j < size; ++j) filled_[i][j] = i == j || entry_at_[rows_[i]][columns_[j]] >= 0;
        for (int k = 0; k < i; ++k) {
            if (!filled_[i][k]) continue;
            // The two rows may be exchanged, so each must have room for the other's entries.
            Meeting& meeting = meetings_[i].emplace_back(Meeting{k, {}});
            for (int j = k + 1; j < size; ++j) {
                if (!filled_[i][j] && !filled_[k][j]) continue;
                filled_[i][j] = filled_[k][j] = true;
                meeting.columns.push_back(j);
            }
            operation_count_ += meeting.columns.size() + 2;
        }
    }
    for (int k = 0; k < size; ++k)
        operation_count_ += std::count(filled_[k].begin() + k, filled_[k].end(), true);
}

/// Markowitz's rule (1957): the next pivot is the entry that can cause the least fill.
void Elimination::choose_order(std::vector<Pattern> filled) {
    rows_.resize(size_);
    std::iota(rows_.begin(), rows_.end(), 0);
    columns_ = rows_;
    for (int k = 0; k < size_; ++k) {
        std::vector<int> in_row(size_);
        std::vector<int> in_column(size_);
        const auto each_filled = [&](const auto& visit) {
            for (int i = k; i < size_; ++i) {
                for (int j = k; j < size_; ++j) {
                    if (filled[rows_[i]][columns_[j]]) visit(i, j);
                }
            }
        };
        each_filled([&](int i, int j) {
            ++in_row[i];
            ++in_column[j];
        });
        std::tuple best{size_ * size_, true, k, k};
        each_filled([&](int i, int j) {
            best = std::min(best,
                            std::tuple{(in_row[i] - 1) * (in_column[j] - 1), rows_[i] != columns_[j], i, j});
        });
        std::swap(rows_[k], rows_[std::get<2>(best)]);
        std::swap(columns_[k], columns_[std::get<3>(best)]);
        const Pattern pivot_row = filled[rows_[k]];
        for (int i = k + 1; i < size_; ++i) {
            Pattern& row = filled[rows_[i]];
            if (!row[columns_[k]]) continue;
            for (int j = 0; j < size_; ++j) row[j] = row[j] || pivot_row[j];
        }
    }
}

void Elimination::write(Statements& out, const Spelling& entry, const Spelling& right_side) const {
    for (int i = 0; i < size_; ++i) {
        out.add(fmt::format("// Equation {}, pivoting on unknown {}", rows_[i], columns_[i]));
        out.add(fmt::format("Real b{} = {};", i, right_side(rows_[i])));
        for (int j = 0; j < size_; ++j) {
            const int position = entry_at_[rows_[i]][columns_[j]];
            if (filled_[i][j])
                out.add(fmt::format("Real a{}_{} = {};", i, j, position < 0 ? "Real(0.0)" : entry(position)));
        }
        for (const Meeting& meeting : meetings_[i]) {
            const int k = meeting.pivot;
            out.add(fmt::format("Real l{0}_{1} = a{0}_{1} * inverse{1};", i, k));
            out.add(fmt::format("if (needs_exchange(l{}_{})) {{", i, k));
            out.add(fmt::format("    const auto lanes = take_larger_pivot(a{0}_{1}, inverse{1}, l{0}_{1});",
                                i, k));
            for (const int j : meeting.columns)
                out.add(fmt::format("    exchange(lanes, a{0}_{2}, a{1}_{2});", i, k, j));
            out.add(fmt::format("    exchange(lanes, b{}, b{});", i, k));
            out.add("}");
            for (const int j : meeting.columns)
                out.add(fmt::format("a{0}_{2} = a{0}_{2} - l{0}_{1} * a{1}_{2};", i, k, j));
            out.add(fmt::format("b{0} = b{0} - l{0}_{1} * b{1};", i, k));
        }
        out.add(fmt::format("Real inverse{0} = reciprocal(a{0}_{0});", i));
    }
    for (int k = size_ - 1; k >= 0; --k) {
        std::string rest = fmt::format("b{}", k);
        for (int j = size_ - 1; j > k; --j) {
            if (filled_[k][j]) rest += fmt::format(" - a{}_{} * step[{}]", k, j, columns_[j]);
        }
        out.add(fmt::format("step[{}] = ({}) * inverse{};", columns_[k], rest, k));
    }
}

}  // namespace rootsweep
