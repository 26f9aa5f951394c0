#include "codegen/elimination.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace rootsweep {
namespace {

/// Solving again takes a dense copy, which a GPU reserves for every thread that it can hold.
constexpr int most_unknowns_solved_again = 24;

/// What is known of the matrix as elimination goes on, by original row and column.
class Sketch {
public:
    Sketch(const Lowered& lowered, int size)
        : values_(size, std::vector<double>(size)), is_constant_(size, true) {
        const int parts = lowered.unknowns / size;
        for (const JacobianEntry& entry : lowered.jacobian) {
            if (entry.column % parts != 0) continue;
            const bool is_imaginary = entry.row % parts != 0;
            const double value = is_imaginary ? NAN : lowered.graph.exact_value(entry.node).value_or(NAN);
            values_[entry.row / parts][entry.column / parts] += value;
            if (std::isnan(value)) is_constant_[entry.row / parts] = false;
        }
    }

    bool is_filled(int row, int column) const { return values_[row][column] != 0; }
    bool is_constant(int row) const { return is_constant_[row]; }
    double size_of(int row, int column) const { return std::abs(values_[row][column]); }

    void eliminate(int row, int pivot_row, int pivot_column) {
        if (!is_filled(row, pivot_column)) return;
        const double multiplier = values_[row][pivot_column] / values_[pivot_row][pivot_column];
        for (std::size_t column = 0; column < values_.size(); ++column) {
            if (values_[pivot_row][column] != 0)
                values_[row][column] -= multiplier * values_[pivot_row][column];
        }
        if (!is_constant_[pivot_row]) is_constant_[row] = false;
    }

private:
    std::vector<std::vector<double>> values_;  // NaN where it is known only at run time.
    std::vector<bool> is_constant_;
};

}  // namespace

Elimination::Elimination(const Lowered& lowered)
    : is_complex_(lowered.is_analytic),
      size_(lowered.unknowns / (is_complex_ ? 2 : 1)),
      exchanges_rows_(lowered.unknowns > most_unknowns_solved_again),
      entry_at_(lowered.unknowns, std::vector<int>(lowered.unknowns, -1)),
      filled_(size_, Pattern(size_)),
      meetings_(size_) {
    for (int position = 0; position < std::ssize(lowered.jacobian); ++position) {
        entry_at_[lowered.jacobian[position].row][lowered.jacobian[position].column] = position;
    }
    choose_order(lowered);
    find_fill();
}

/// Linear equations go first, each on its largest coefficient. After them comes Markowitz's rule (1957):
/// the next pivot is the entry that can cause the least fill, on the diagonal if there is a choice.
void Elimination::choose_order(const Lowered& lowered) {
    Sketch sketch(lowered, size_);
    rows_.resize(size_);
    std::iota(rows_.begin(), rows_.end(), 0);
    columns_ = rows_;
    for (int k = 0; k < size_; ++k) {
        const auto each_filled = [&](const auto& visit) {
            for (int i = k; i < size_; ++i) {
                for (int j = k; j < size_; ++j) {
                    if (sketch.is_filled(rows_[i], columns_[j])) visit(i, j);
                }
            }
        };
        std::vector<int> in_row(size_);
        std::vector<int> in_column(size_);
        each_filled([&](int i, int j) {
            ++in_row[i];
            ++in_column[j];
        });
        std::tuple best{true, HUGE_VAL, true, k, k};
        each_filled([&](int i, int j) {
            // In a large sparse system, a linear equation taken out of turn could fill the whole matrix.
            const bool goes_first = !exchanges_rows_ && sketch.is_constant(rows_[i]);
            const double cost =
                goes_first ? -sketch.size_of(rows_[i], columns_[j]) : (in_row[i] - 1) * (in_column[j] - 1);
            best = std::min(best, std::tuple{!goes_first, cost, rows_[i] != columns_[j], i, j});
        });
        if (!std::get<0>(best) && constant_rows_ == k) ++constant_rows_;
        std::swap(rows_[k], rows_[std::get<3>(best)]);
        std::swap(columns_[k], columns_[std::get<4>(best)]);
        for (int i = k + 1; i < size_; ++i) sketch.eliminate(rows_[i], rows_[k], columns_[k]);
    }
}

bool Elimination::has_entry(int row, int column) const {
    if (!is_complex_) return entry_at_[row][column] >= 0;
    return entry_at_[2 * row][2 * column] >= 0 || entry_at_[2 * row + 1][2 * column] >= 0;
}

std::string Elimination::spelled_entry(int row, int column, const Spelling& entry) const {
    const auto spelled = [&](int position) { return position < 0 ? "Real(0.0)" : entry(position); };
    if (!is_complex_) return spelled(entry_at_[row][column]);
    const std::string real = spelled(entry_at_[2 * row][2 * column]);
    return fmt::format("{{{}, {}}}", real, spelled(entry_at_[2 * row + 1][2 * column]));
}

void Elimination::find_fill() {
    for (int i = 0; i < size_; ++i) {
        for (int j = 0; j < size_; ++j) filled_[i][j] = i == j || has_entry(rows_[i], columns_[j]);
        for (int k = 0; k < i; ++k) {
            if (!filled_[i][k]) continue;
            Meeting& meeting = meetings_[i].emplace_back(Meeting{k, {}});
            for (int j = k + 1; j < size_; ++j) {
                // Rows that may be exchanged must each have room for the other's entries.
                if (!filled_[k][j] && !(exchanges_rows_ && filled_[i][j])) continue;
                filled_[i][j] = filled_[k][j] = true;
                meeting.columns.push_back(j);
            }
            operation_count_ += meeting.columns.size() + 2;
        }
    }
    for (int k = 0; k < size_; ++k)
        operation_count_ += std::count(filled_[k].begin() + k, filled_[k].end(), true);
}

void Elimination::write_meeting(Statements& out, int row, const Meeting& meeting) const {
    const int k = meeting.pivot;
    out.add(fmt::format("multiplier = a{0}_{1} * inverse{1};", row, k));
    if (exchanges_rows_) {
        out.add("if (needs_exchange(multiplier)) {");
        out.add(fmt::format("    const auto lanes = take_larger_pivot(a{0}_{1}, inverse{1}, multiplier);",
                            row, k));
        for (const int j : meeting.columns)
            out.add(fmt::format("    exchange(lanes, a{0}_{2}, a{1}_{2});", row, k, j));
        out.add(fmt::format("    exchange(lanes, b{}, b{});", row, k));
        out.add("}");
    } else if (k >= constant_rows_) {
        out.add("safe = safe & is_safe(multiplier);");
    }
    for (const int j : meeting.columns)
        out.add(fmt::format("a{0}_{2} = less_product(a{0}_{2}, multiplier, a{1}_{2});", row, k, j));
    out.add(fmt::format("b{0} = less_product(b{0}, multiplier, b{1});", row, k));
}

void Elimination::write(Statements& out, const Spelling& entry, const Spelling& right_side) const {
    const std::string_view number = is_complex_ ? "ComplexOf<Real>" : "Real";
    out.add("MaskOf<Real> safe = true;");
    if (std::any_of(meetings_.begin(), meetings_.end(), [](const auto& row) { return !row.empty(); }))
        out.add(fmt::format("{} multiplier;", number));
    for (int i = 0; i < size_; ++i) {
        out.add(fmt::format("// Equation {}, pivoting on unknown {}", rows_[i], columns_[i]));
        std::string right = right_side(is_complex_ ? 2 * rows_[i] : rows_[i]);
        if (is_complex_) right = fmt::format("{{{}, {}}}", right, right_side(2 * rows_[i] + 1));
        out.add(fmt::format("{} b{} = {};", number, i, right));
        for (int j = 0; j < size_; ++j) {
            if (filled_[i][j])
                out.add(fmt::format("{} a{}_{} = {};", number, i, j,
                                    spelled_entry(rows_[i], columns_[j], entry)));
        }
        for (const Meeting& meeting : meetings_[i]) write_meeting(out, i, meeting);
        out.add(i < constant_rows_ ? fmt::format("{1} inverse{0} = {1}(1.0) / a{0}_{0};", i, number)
                                   : fmt::format("{1} inverse{0} = reciprocal(a{0}_{0});", i, number));
    }
    for (int k = size_ - 1; k >= 0; --k) {
        for (int j = size_ - 1; j > k; --j) {
            if (filled_[k][j]) out.add(fmt::format("b{0} = less_product(b{0}, a{0}_{1}, b{1});", k, j));
        }
        out.add(fmt::format("b{0} = b{0} * inverse{0};", k));
        out.add(is_complex_ ? fmt::format("step[{1}] = b{0}.re, step[{2}] = b{0}.im;", k, 2 * columns_[k],
                                          2 * columns_[k] + 1)
                            : fmt::format("step[{1}] = b{0};", k, columns_[k]));
    }
    out.add("return safe;");
}

}  // namespace rootsweep
