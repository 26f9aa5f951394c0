#include "roots/homotopy/start_system.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

#include "numeric/linear_solver.hpp"

namespace rootsweep {
namespace {

using Coefficient = std::complex<double>;

/// A polyhedral path starts where all terms but its cell's have decayed by e to this power.
constexpr double starting_decay = 12;
/// The time at which the coefficients are halfway from random ones to the system's is the inverse of this.
constexpr double polyhedral_saturation = 1;

kernel::ComplexNumber as_number(Coefficient z) {
    return {z.real(), z.imag()};
}

Coefficient on_unit_circle(Random& random) {
    return std::polar(1.0, 2 * std::numbers::pi * random.share());
}

/// Lays out terms for the kernel, with each monomial one product of earlier ones.
class TermWriter {
public:
    TermWriter(Homotopy& homotopy, std::size_t unknowns) : homotopy_(homotopy) {
        positions_[Exponents(unknowns)] = 0;
        for (std::size_t j = 0; j < unknowns; ++j) {
            Exponents unit(unknowns);
            unit[j] = 1;
            positions_[unit] = static_cast<int>(j + 1);
        }
    }

    void add(const PolynomialTerm& term, Coefficient change, double lift = 0) {
        for (int j = 0; j < std::ssize(term.exponents); ++j) {
            if (term.exponents[j] != 0)
                homotopy_.factors.push_back({j, static_cast<double>(term.exponents[j])});
        }
        homotopy_.terms.push_back({position_of(term.exponents), static_cast<int>(homotopy_.factors.size()),
                                   as_number(term.coefficient), as_number(change), lift});
    }

    void end_row() { homotopy_.row_ends.push_back(static_cast<int>(homotopy_.terms.size())); }

private:
    int position_of(const Exponents& exponents) {
        if (const auto known = positions_.find(exponents); known != positions_.end()) return known->second;
        const Exponents left = factor_of(exponents);
        Exponents right = exponents;
        for (std::size_t j = 0; j < right.size(); ++j) right[j] -= left[j];
        homotopy_.products.push_back({position_of(left), position_of(right)});
        const int position = static_cast<int>(positions_.size());
        return positions_[exponents] = position;
    }

    /// Best a known monomial that lacks one unknown. Otherwise half of a pure power, or the power of one
    /// unknown.
    Exponents factor_of(const Exponents& exponents) const {
        Exponents rest = exponents;
        for (int& exponent : rest) {
            if (exponent == 0) continue;
            --exponent;
            if (positions_.contains(rest)) return rest;
            ++exponent;
        }
        int& largest = *std::ranges::max_element(rest);
        largest = largest == degree_of(rest) ? largest / 2 : 0;
        return rest;
    }

    Homotopy& homotopy_;
    std::map<Exponents, int> positions_;
};

/// The sums of the adjugate's columns modulo the volume, which are as many as the volume.
std::vector<std::vector<std::int64_t>> phases_of(const MixedCell& cell) {
    const std::size_t n = cell.edges.size();
    std::vector<std::vector<std::int64_t>> phases{std::vector<std::int64_t>(n)};
    for (std::size_t j = 0; j < n && std::ssize(phases) < cell.volume; ++j) {
        const std::set<std::vector<std::int64_t>> group(phases.begin(), phases.end());
        // Each coset is the one before plus the column, until that is the group again.
        for (std::size_t k = 0;; ++k) {
            std::vector<std::int64_t> next = phases[k];
            for (std::size_t i = 0; i < n; ++i)
                next[i] = ((next[i] + cell.adjugate[j * n + i]) % cell.volume + cell.volume) % cell.volume;
            if (k % group.size() == 0 && group.contains(next)) break;
            phases.push_back(std::move(next));
        }
    }
    return phases;
}

/// All x for which x to the power of edge j is `sides[j]`.
void add_binomial_roots(const MixedCell& cell, const std::vector<Coefficient>& sides, Points& roots) {
    const std::size_t n = sides.size();
    const auto volume = static_cast<double>(cell.volume);
    std::vector<Coefficient> logarithms(n);
    for (std::size_t j = 0; j < n; ++j) {
        const Coefficient logarithm(std::log(std::norm(sides[j])) / 2, std::arg(sides[j]));
        for (std::size_t i = 0; i < n; ++i) logarithms[i] += logarithm * (cell.adjugate[j * n + i] / volume);
    }
    for (const std::vector<std::int64_t>& phase : phases_of(cell)) {
        for (std::size_t i = 0; i < n; ++i) {
            const double turn = 2 * std::numbers::pi * static_cast<double>(phase[i]) / volume;
            const Coefficient x = std::exp(logarithms[i] + Coefficient(0, turn));
            roots.insert(roots.end(), {x.real(), x.imag()});
        }
    }
}

}  // namespace

void add_constant_term(Polynomial& row, std::size_t unknowns) {
    if (row.empty() || degree_of(row.front().exponents) > 0)
        row.insert(row.begin(), {Exponents(unknowns), 0});
}

StartSystem total_degree_start(const std::vector<Polynomial>& rows, Random& random) {
    const std::size_t n = rows.size();
    StartSystem start{{.rules = {.linear = {1, 0}}}};
    TermWriter writer(start.homotopy, n);
    std::vector<std::vector<Coefficient>> roots(n);
    std::size_t count = 1;
    for (std::size_t i = 0; i < n; ++i) {
        const int degree = degree_of(rows[i]);
        const Coefficient factor = on_unit_circle(random);
        const Coefficient root = on_unit_circle(random);
        for (int k = 0; k < degree; ++k)
            roots[i].push_back(root * std::polar(1.0, 2 * std::numbers::pi * k / degree));
        count *= degree;
        Exponents power(n);
        power[i] = degree;
        if (std::ranges::count(rows[i], power, &PolynomialTerm::exponents) == 0)
            writer.add({power, 0}, factor);
        for (const PolynomialTerm& term : rows[i]) {
            const Coefficient at_start = term.exponents == power          ? factor
                                         : degree_of(term.exponents) == 0 ? -factor * std::pow(root, degree)
                                                                          : 0;
            writer.add(term, at_start - term.coefficient);
        }
        writer.end_row();
    }
    for (std::size_t path = 0; path < count; ++path) {
        for (std::size_t i = 0, rest = path; i < n; rest /= roots[i++].size()) {
            const Coefficient x = roots[i][rest % roots[i].size()];
            start.starts.insert(start.starts.end(), {x.real(), x.imag()});
        }
    }
    return start;
}

StartSystem polyhedral_start(const std::vector<Polynomial>& rows, const MixedSubdivision& subdivision,
                             Random& random) {
    const std::size_t n = rows.size();
    StartSystem start{{.rules = {.linear = {polyhedral_saturation, 0}, .saturation = polyhedral_saturation}}};
    TermWriter writer(start.homotopy, n);
    std::vector<std::vector<Coefficient>> changes(n);
    for (std::size_t i = 0; i < n; ++i) {
        for (std::size_t k = 0; k < rows[i].size(); ++k) {
            changes[i].push_back(on_unit_circle(random) - rows[i][k].coefficient);
            writer.add(rows[i][k], changes[i][k], subdivision.lifts[i][k]);
        }
        writer.end_row();
    }
    std::vector<Coefficient> sides(n);
    for (const MixedCell& cell : subdivision.cells) {
        const double time = starting_decay / cell.clearance;
        const double blend = polyhedral_saturation * time / (1 + polyhedral_saturation * time);
        for (std::size_t i = 0; i < n; ++i) {
            const auto at_start = [&](int k) { return rows[i][k].coefficient + blend * changes[i][k]; };
            sides[i] = -at_start(cell.edges[i].first) / at_start(cell.edges[i].second);
        }
        add_binomial_roots(cell, sides, start.starts);
        for (std::int64_t path = 0; path < cell.volume; ++path) {
            start.homotopy.cells.push_back(time);
            std::ranges::copy(cell.normal, std::back_inserter(start.homotopy.cells));
        }
    }
    return start;
}

Homotopy loop_of_right_sides(std::vector<Polynomial> rows, std::span<const std::complex<double>> centre) {
    // 8 t (1 - t) (1 + i w (2 t - 1)) is a drop from 0 to 2, and with this w as wide as the circle.
    constexpr double width = 1.3;
    Homotopy homotopy{
        .rules = {.linear = {8, -8 * width}, .quadratic = {-8, 24 * width}, .cubic = {0, -16 * width}}};
    if (rows.empty()) std::ranges::transform(centre, std::back_inserter(homotopy.shifts), as_number);
    TermWriter writer(homotopy, centre.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        add_constant_term(rows[i], rows.size());
        for (const PolynomialTerm& term : rows[i])
            writer.add(term, degree_of(term.exponents) == 0 ? -centre[i] : 0);
        writer.end_row();
    }
    return homotopy;
}

std::vector<double> balance(std::vector<Polynomial>& rows) {
    // Among units that do equally well, this picks the nearest to 1.
    constexpr double pull = 1e-3;
    const int n = static_cast<int>(rows.size());
    // The least squares of the coefficients' logarithms. The equations' factors follow the unknowns' units.
    LinearSolver normal(2 * n);
    normal.clear();
    std::vector<double> bits(2 * rows.size());
    for (int i = 0; i < n; ++i) {
        for (const PolynomialTerm& term : rows[i]) {
            if (term.coefficient == 0.0) continue;
            std::vector<std::pair<int, double>> slopes{{n + i, 1}};
            for (int j = 0; j < n; ++j) {
                if (term.exponents[j] != 0) slopes.emplace_back(j, term.exponents[j]);
            }
            for (const auto& [j, slope] : slopes) {
                bits[j] -= slope * std::log2(std::abs(term.coefficient));
                for (const auto& [k, other] : slopes) normal.at(j, k) += slope * other;
            }
        }
    }
    for (int j = 0; j < 2 * n; ++j) normal.at(j, j) += j < n ? pull : pull * pull;
    if (!normal.factor() || !normal.solve(bits)) std::ranges::fill(bits, 0);

    std::vector<double> units(n);
    for (int j = 0; j < n; ++j) units[j] = std::exp2(bits[j] = std::round(bits[j]));
    for (Polynomial& row : rows) {
        std::vector<double> shifts;
        double sum = 0;
        double count = 0;
        for (const PolynomialTerm& term : row) {
            shifts.push_back(
                std::inner_product(term.exponents.begin(), term.exponents.end(), bits.begin(), 0.0));
            if (term.coefficient == 0.0) continue;
            sum += shifts.back() + std::log2(std::abs(term.coefficient));
            ++count;
        }
        for (std::size_t k = 0; k < row.size(); ++k) {
            if (row[k].coefficient != 0.0)
                row[k].coefficient *= std::exp2(shifts[k] - std::round(sum / count));
        }
    }
    return units;
}

}  // namespace rootsweep
