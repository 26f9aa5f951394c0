#include "numeric/balancing.hpp"

#include <btf.h>
#include <cmath>
#include <numeric>
#include <utility>

#include "numeric/sparse_solver.hpp"

namespace rootsweep {
namespace {

/// The places of a matrix's entries, by columns, as SuiteSparse takes them.
struct ColumnPattern {
    /// Of the block from `first` on.
    ColumnPattern(const SparseFlow& flow, int first) : size(flow.size - first), starts(size + 2) {
        const auto is_inside = [first](int row, int column) { return std::min(row, column) >= first; };
        for (const auto& [row, column, slope] : flow.entries) {
            if (is_inside(row, column)) ++starts[column - first + 2];
        }
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        rows.resize(starts.back() + 1);  // The library takes no empty array.
        for (const auto& [row, column, slope] : flow.entries) {
            if (is_inside(row, column)) rows[starts[column - first + 1]++] = row - first;
        }
    }

    int size;
    std::vector<int> starts;
    std::vector<int> rows;
    std::vector<int> work = std::vector<int>(5 * static_cast<std::size_t>(size) + 1);
};

/// Moves the algebraic equations so that their diagonal has no gap. They may be multiplied by anything, so
/// they are made as large there as the fastest rate.
bool match_algebraic_equations(SparseFlow& flow) {
    if (flow.rates == flow.size) return true;
    ColumnPattern pattern(flow, flow.rates);
    std::vector<int> match(pattern.size);
    double work = 0;
    if (btf_maxtrans(pattern.size, pattern.size, pattern.starts.data(), pattern.rows.data(), 0, &work,
                     match.data(), pattern.work.data()) < pattern.size)
        return false;
    std::vector<double> diagonal(flow.size);
    for (auto& [row, column, slope] : flow.entries) {
        if (row >= flow.rates) row = flow.rates + match[row - flow.rates];
        if (row == column) diagonal[row] = std::abs(slope);
    }
    const double fastest = largest_magnitude(std::span(diagonal).first(flow.rates));
    for (auto& [row, column, slope] : flow.entries) {
        if (row >= flow.rates) slope *= (fastest > 0 ? fastest : 1) / diagonal[row];
    }
    return true;
}

/// The units are given by their logarithms to the base 2, since they may be far beyond the range of doubles.
void change_units(SparseFlow& flow, const std::vector<double>& logs) {
    std::vector<double> fractions;
    fractions.reserve(logs.size());
    for (const double log : logs) fractions.push_back(std::exp2(log - std::floor(log)));
    for (auto& [row, column, slope] : flow.entries) {
        slope = std::ldexp(slope * (fractions[column] / fractions[row]),
                           static_cast<int>(std::floor(logs[column]) - std::floor(logs[row])));
    }
}

/// Minimises the sum of |a_ij| exp(d_j - d_i) off the diagonal, which is convex in the logarithms d of the
/// units. Osborne's iteration takes one unknown at a time, and along a chain of n it needs n^2 sweeps.
/// Newton's method needs a few steps, whose matrix is the Laplacian of the entries' graph.
class UnitSearch {
public:
    explicit UnitSearch(const SparseFlow& flow) : logs_(flow.size), solver_(flow.size) {
        for (const auto& [row, column, slope] : flow.entries) {
            if (row != column && slope != 0) links_.push_back({row, column, std::log(std::abs(slope))});
        }
    }

    std::vector<double> run() {
        constexpr int most_steps = 60;
        // Newton's method converges fast from here, so this step is the last that matters.
        constexpr double short_step = 0.05;
        for (int count = 0; count < most_steps; ++count) {
            const std::vector<double> step = newton_step();
            const double length = step.empty() ? 0 : length_along(step);
            if (length == 0) break;
            for (std::size_t i = 0; i < step.size(); ++i) logs_[i] += length * step[i];
            if (std::ranges::max(step) - std::ranges::min(step) < short_step) break;
        }
        for (double& log : logs_) log /= std::log(2.0);
        return logs_;
    }

private:
    struct Link {
        int row;
        int column;
        double log_size;
    };

    double log_size_of(const Link& link) const {
        return link.log_size + logs_[link.column] - logs_[link.row];
    }

    /// Empty where each row matches its column already.
    std::vector<double> newton_step() {
        // The Laplacian is singular, since a factor common to all units changes nothing.
        constexpr double damping = 1e-13;
        std::vector<double> step(logs_.size());
        std::vector<double> sums(logs_.size(), DBL_MIN);
        solver_.clear();
        for (const Link& link : links_) {
            const double size = std::exp(log_size_of(link));
            step[link.row] += size;
            step[link.column] -= size;
            sums[link.row] += size;
            sums[link.column] += size;
            solver_.add(link.row, link.column, -size);
            solver_.add(link.column, link.row, -size);
        }
        bool is_even = true;
        for (int i = 0; i < std::ssize(sums); ++i) {
            solver_.add(i, i, (1 + damping) * sums[i]);
            is_even = is_even && std::abs(step[i]) <= damping * sums[i];
        }
        return !is_even && solver_.factor() && solver_.solve(step) ? step : std::vector<double>();
    }

    /// A step changes an entry by a factor of e at most, so far from the minimum it is lengthened. Zero if
    /// none gains.
    double length_along(const std::vector<double>& step) const {
        constexpr double shortest = 1e-6;
        constexpr double longest = 64;
        constexpr double rounding = 1e-12;
        const auto sum_at = [&](double length) {
            double sum = 0;
            for (const Link& link : links_)
                sum += std::exp(log_size_of(link) + length * (step[link.column] - step[link.row]));
            return sum;
        };
        const double first = sum_at(0);
        double length = 1;
        double sum = sum_at(length);
        while (!(sum <= (1 + rounding) * first)) {
            if ((length /= 2) < shortest) return 0;
            sum = sum_at(length);
        }
        for (; length >= 1 && length < longest; length *= 2) {
            const double further = sum_at(2 * length);
            if (!(further < (1 - rounding) * std::exchange(sum, further))) break;
        }
        return length;
    }

    std::vector<Link> links_;
    std::vector<double> logs_;
    SparseSolver<double> solver_;
};

}  // namespace

std::vector<SparseFlow> irreducible_parts(const SparseFlow& flow) {
    SparseFlow whole = flow;
    std::erase_if(whole.entries, [](const SparseFlow::Entry& entry) { return entry.slope == 0; });
    if (!match_algebraic_equations(whole)) return {};
    ColumnPattern pattern(whole, 0);
    std::vector<int> order(whole.size);
    std::vector<int> firsts(whole.size + 1);
    std::vector<SparseFlow> parts(btf_strongcomp(whole.size, pattern.starts.data(), pattern.rows.data(),
                                                 nullptr, order.data(), firsts.data(), pattern.work.data()));
    std::vector<int> part_of(whole.size);
    for (int part = 0; part < std::ssize(parts); ++part) {
        for (int k = firsts[part]; k < firsts[part + 1]; ++k) part_of[order[k]] = part;
    }
    std::vector<int> places(whole.size);
    for (int i = 0; i < whole.size; ++i) {
        places[i] = parts[part_of[i]].size++;
        if (i < whole.rates) ++parts[part_of[i]].rates;
    }
    for (const auto& [row, column, slope] : whole.entries) {
        if (part_of[row] == part_of[column])
            parts[part_of[row]].entries.push_back({places[row], places[column], slope});
    }
    return parts;
}

void balance(SparseFlow& part) {
    if (part.size > 1) change_units(part, UnitSearch(part).run());
}

void balance_for(SparseFlow& part, const Mode& mode) {
    // An eigenvector may pass through zero, so each entry is taken together with its neighbours'.
    constexpr double floor = 1e-280;
    std::vector<double> right(part.size, floor);
    std::vector<double> left(part.size, floor);
    for (const auto& [row, column, slope] : part.entries) {
        right[row] += std::abs(slope * mode.right[column]);
        left[column] += std::abs(slope * mode.left[row]);
    }
    std::vector<double> logs(part.size);
    for (int i = 0; i < part.size; ++i) logs[i] = (std::log2(right[i]) - std::log2(left[i])) / 2;
    change_units(part, logs);
}

}  // namespace rootsweep
