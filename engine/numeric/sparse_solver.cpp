#include "numeric/sparse_solver.hpp"

#include <fmt/core.h>
#include <klu.h>
#include <Eigen/Core>
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"
#include "base/interruption.hpp"

namespace rootsweep {
namespace {

/// About half a minute's work, which no stop can interrupt.
constexpr double most_operations = 4e10;
/// Old pivots are given up when the entries grow this much more under them than they did at first.
constexpr double most_further_growth = 1e3;
/// A larger residual, against the terms that make it, is worth a step of iterative refinement.
constexpr double good_residual = 1e-13;

int sign_of_permutation(const int* order, int size) {
    std::vector<bool> is_seen(size);
    int sign = 1;
    for (int first = 0; first < size; ++first) {
        for (int at = order[first]; !is_seen[first] && at != first; at = order[at]) {
            is_seen[at] = true;
            sign = -sign;
        }
    }
    return sign;
}

double size_of(double value) {
    return std::abs(value);
}

double size_of(std::complex<double> value) {
    return std::abs(value.real()) + std::abs(value.imag());
}

}  // namespace

/// KLU sees the matrix with its rows scaled, and moved so that the diagonal has no gap.
template <class T>
struct SparseSolver<T>::State {
    static constexpr bool is_real = std::is_same_v<T, double>;
    using Vector = Eigen::VectorX<T>;

    State(int count, bool border) : size(count), has_border(border), row_scales(count) {
        klu_defaults(&common);
        common.btf = 0;     // One block keeps the factors plain enough to be bounded.
        common.scale = -1;  // The rows come scaled.
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        drop_factors();
        klu_free_symbolic(&symbolic, &common);
    }

    double* raw(T* data) const { return reinterpret_cast<double*>(data); }

    void drop_factors() {
        is_real ? klu_free_numeric(&numeric, &common) : klu_z_free_numeric(&numeric, &common);
        is_factored = false;
    }

    double growth() {
        (is_real ? klu_rgrowth : klu_z_rgrowth)(starts.data(), rows.data(), raw(values.data()), symbolic,
                                                numeric, &common);
        return 1 / common.rgrowth;
    }

    bool refactor() {
        return numeric != nullptr &&
               (is_real ? klu_refactor : klu_z_refactor)(starts.data(), rows.data(), raw(values.data()),
                                                         symbolic, numeric, &common) != 0 &&
               common.status == KLU_OK && growth() <= most_further_growth * first_growth;
    }

    bool factor_afresh() {
        drop_factors();
        numeric = (is_real ? klu_factor : klu_z_factor)(starts.data(), rows.data(), raw(values.data()),
                                                        symbolic, &common);
        if (common.status < KLU_OK)
            throw MachineError("the sparse factors of the Jacobian do not fit into memory");
        if (numeric != nullptr) first_growth = std::min(growth(), most_further_growth);
        return numeric != nullptr;
    }

    /// Gives each column a row, its largest where it can.
    std::vector<int> matched_rows(const std::vector<std::pair<int, int>>& places,
                                  const std::vector<T>& entries) {
        std::vector<int> match(size, -1);
        std::vector<double> largest(size, DBL_MIN);
        std::vector<double> sizes;
        for (const auto& [row, column] : places) {
            const double own = size_of(entries[sizes.size()]);
            largest[row] = std::max(largest[row], sizes.emplace_back(std::isfinite(own) ? own : 1));
            if (row == column) match[row] = row;
        }
        if (std::ranges::count(match, -1) == 0) return match;
        std::vector<int> sorted(places.size());
        std::iota(sorted.begin(), sorted.end(), 0);
        std::ranges::stable_sort(sorted, {}, [&](int k) {
            const auto [row, column] = places[k];
            return std::pair(column, has_border && row == size - 1 ? 1 : -sizes[k] / largest[row]);
        });
        std::vector<int> firsts(size + 1);
        for (int& entry : sorted) {
            ++firsts[places[entry].second + 1];
            entry = places[entry].first;
        }
        std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
        std::vector<int> work(5 * static_cast<std::size_t>(size));
        double done = 0;
        sorted.push_back(0);  // The library takes no empty array.
        if (btf_maxtrans(size, size, firsts.data(), sorted.data(), 0, &done, match.data(), work.data()) <
            size)
            match.clear();
        return match;
    }

    void load(const std::vector<T>& entries, std::vector<T>& into) const {
        into.assign(rows.size(), T(0));
        for (std::size_t k = 0; k < entries.size(); ++k) into[slots[k]] += entries[k];
    }

    void scale_rows(std::vector<T>& matrix) const {
        for (std::size_t k = 0; k < matrix.size(); ++k) matrix[k] *= row_scales[rows[k]];
    }

    bool choose_row_scales(std::span<const double> scales) {
        std::ranges::fill(row_scales, 0);
        const int border = has_border ? place_of_row.back() : -1;
        double sum = 0;
        for (int column = 0; column < size; ++column) {
            for (int k = starts[column]; k < starts[column + 1]; ++k) {
                const double own = size_of(values[k]) * (scales.empty() ? 1 : scales[column]);
                double& largest = row_scales[rows[k]];
                largest = rows[k] == border ? largest + own : std::max(largest, own);
                sum += own;
            }
        }
        for (double& scale : row_scales) {
            if (!std::isnormal(scale)) return false;
            scale = std::ldexp(1.0, -std::ilogb(scale));
        }
        return std::isfinite(sum);
    }

    void apply_factors(Vector& vector, bool is_transposed) {
        double* const data = raw(vector.data());
        if (!is_transposed) {
            (is_real ? klu_solve : klu_z_solve)(symbolic, numeric, size, 1, data, &common);
        } else if (is_real) {
            klu_tsolve(symbolic, numeric, size, 1, data, &common);
        } else {
            klu_z_tsolve(symbolic, numeric, size, 1, data, 0, &common);
        }
    }

    /// Returns the largest term.
    double subtract_product(const std::vector<T>& matrix, const Vector& x, bool is_transposed,
                            Vector& from) const {
        double largest = 0;
        for (int column = 0; column < size; ++column) {
            for (int k = starts[column]; k < starts[column + 1]; ++k) {
                const T term = matrix[k] * x[is_transposed ? rows[k] : column];
                from[is_transposed ? column : rows[k]] -= term;
                largest = std::max(largest, size_of(term));
            }
        }
        return largest;
    }

    void take_right_side(std::span<const T> vector) {
        right.resize(size);
        for (int row = 0; row < size; ++row)
            right[place_of_row[row]] = vector[row] * row_scales[place_of_row[row]];
    }

    int size;
    bool has_border;
    klu_common common{};
    klu_symbolic* symbolic = nullptr;  // Null for a pattern that is singular whatever its entries.
    klu_numeric* numeric = nullptr;
    bool is_factored = false;
    double first_growth = 1;
    std::vector<int> place_of_row;
    std::vector<double> row_scales;  // By the place.
    std::vector<int> starts;
    std::vector<int> rows;
    std::vector<int> slots;  // Where each added entry goes.
    std::vector<T> values;   // Of the matrix that was factored.
    std::vector<T> newer_values;
    Vector right;
    Vector solution;
    Vector residual;
};

template <class T>
SparseSolver<T>::SparseSolver(int size, bool has_border)
    : state_(std::make_unique<State>(size, has_border)) {}

template <class T>
SparseSolver<T>::~SparseSolver() = default;

template <class T>
void SparseSolver<T>::order() {
    if (std::exchange(is_ordered_, true)) return;
    State& s = *state_;
    std::vector<std::pair<int, int>> places = std::move(places_);
    s.place_of_row = s.matched_rows(places, entries_);
    if (s.place_of_row.empty()) return;
    for (auto& [row, column] : places) row = s.place_of_row[row];
    std::vector<int> sorted(places.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(sorted, {}, [&](int k) { return std::pair(places[k].second, places[k].first); });
    s.starts.assign(s.size + 1, 0);
    s.slots.resize(places.size());
    for (std::size_t k = 0; k < sorted.size(); ++k) {
        const auto [row, column] = places[sorted[k]];
        if (k == 0 || places[sorted[k - 1]] != places[sorted[k]]) {
            s.rows.push_back(row);
            ++s.starts[column + 1];
        }
        s.slots[sorted[k]] = static_cast<int>(s.rows.size()) - 1;
    }
    std::partial_sum(s.starts.begin(), s.starts.end(), s.starts.begin());
    s.symbolic = klu_analyze(s.size, s.starts.data(), s.rows.data(), &s.common);
    if (s.symbolic == nullptr) throw MachineError("the ordering of the Jacobian does not fit into memory");
    if (s.symbolic->est_flops > most_operations)
        throw InputError(fmt::format(
            "the Jacobian is not sparse enough: one factorisation would take {:.0e} operations, and the "
            "limit is "
            "{:.0e}. Use a coarser grid, or make a sum that many equations share an unknown of its own",
            s.symbolic->est_flops, most_operations));
}

template <class T>
bool SparseSolver<T>::factor(std::span<const double> scales) {
    checkpoint();
    order();
    State& s = *state_;
    s.is_factored = false;
    if (s.symbolic == nullptr) return false;
    s.load(entries_, s.values);
    if (!s.choose_row_scales(scales)) return false;
    s.scale_rows(s.values);
    const bool is_regular = s.refactor() || s.factor_afresh();
    return s.is_factored = is_regular;
}

template <class T>
void SparseSolver<T>::forget_pivots() {
    state_->drop_factors();
}

template <class T>
bool SparseSolver<T>::solve(std::span<T> vector, bool is_transposed) {
    constexpr int most_refinements = 2;
    State& s = *state_;
    if (!s.is_factored) return false;
    Eigen::Map<Eigen::VectorX<T>> given(vector.data(), s.size);
    is_transposed ? void(s.right = given) : s.take_right_side(vector);
    s.apply_factors(s.solution = s.right, is_transposed);
    for (int count = 0; count < most_refinements; ++count) {
        const double terms = s.subtract_product(s.values, s.solution, is_transposed, s.residual = s.right);
        if (std::ranges::none_of(s.residual, [&](T entry) { return size_of(entry) > good_residual * terms; }))
            break;
        s.apply_factors(s.residual, is_transposed);
        s.solution += s.residual;
    }
    for (int k = 0; k < s.size; ++k)
        given[k] =
            is_transposed ? s.solution[s.place_of_row[k]] * s.row_scales[s.place_of_row[k]] : s.solution[k];
    return given.allFinite();
}

// The generalised conjugate residual method (Eisenstat, Elman and Schultz 1983), with the old factors on the
// left. A new border, or a nearby fold, adds one iteration each.
template <class T>
bool SparseSolver<T>::solve_by_old_factors(std::span<T> vector) {
    constexpr std::size_t most_iterations = 7;
    constexpr double wanted = 1e-4;
    State& s = *state_;
    if (!s.is_factored || s.symbolic->est_flops < 4.0 * most_iterations * (s.numeric->lnz + s.numeric->unz))
        return false;
    s.load(entries_, s.newer_values);
    s.scale_rows(s.newer_values);
    s.take_right_side(vector);
    s.apply_factors(s.residual = s.right, false);
    s.solution.setZero(s.size);
    std::vector<std::pair<typename State::Vector, typename State::Vector>>
        directions;  // Each with its image.
    for (const double first = s.residual.norm();
         !(s.residual.norm() <= wanted * std::min(first, s.solution.norm()));) {
        if (directions.size() == most_iterations) return false;
        typename State::Vector direction = -s.residual;
        typename State::Vector image = State::Vector::Zero(s.size);
        s.subtract_product(s.newer_values, s.residual, false, image);
        s.apply_factors(image, false);
        for (const auto& [earlier, its_image] : directions) {
            const T overlap = its_image.dot(image);
            image -= overlap * its_image;
            direction -= overlap * earlier;
        }
        const double length = image.norm();
        if (!std::isnormal(length)) return false;
        const auto& [step, change] = directions.emplace_back(direction / length, image / length);
        const T share = change.dot(s.residual);
        s.solution += share * step;
        s.residual -= share * change;
    }
    std::ranges::copy(s.solution, vector.begin());
    return true;
}

template <class T>
Determinant SparseSolver<T>::determinant() const {
    const State& s = *state_;
    Determinant product{sign_of_permutation(s.numeric->Pnum, s.size) *
                        sign_of_permutation(s.symbolic->Q, s.size) *
                        sign_of_permutation(s.place_of_row.data(), s.size)};
    for (int k = 0; k < s.size; ++k) {
        const T pivot = static_cast<const T*>(s.numeric->Udiag)[k];
        if (std::real(pivot) < 0) product.sign = -product.sign;
        product.log2_size += std::log2(size_of(pivot)) - std::ilogb(s.row_scales[k]);
    }
    return product;
}

template <class T>
void SparseSolver<T>::get_factors(SparseFactors& factors) const {
    State& s = *state_;
    auto& [lower, upper, rows, row_scales, columns] = factors;
    for (const auto& [triangle, count] :
         {std::pair(&lower, s.numeric->lnz), std::pair(&upper, s.numeric->unz)}) {
        triangle->starts.resize(s.size + 1);
        triangle->rows.resize(count);
        triangle->values.resize(count);
    }
    std::vector<int> places(s.size);
    columns.resize(s.size);
    klu_extract(s.numeric, s.symbolic, lower.starts.data(), lower.rows.data(), lower.values.data(),
                upper.starts.data(), upper.rows.data(), upper.values.data(), nullptr, nullptr, nullptr,
                places.data(), columns.data(), nullptr, nullptr, &s.common);
    std::vector<int> row_at(s.size);
    for (int row = 0; row < s.size; ++row) row_at[s.place_of_row[row]] = row;
    rows.clear();
    row_scales.clear();
    for (const int place : places) {
        rows.push_back(row_at[place]);
        row_scales.push_back(s.row_scales[place]);
    }
}

template <class T>
T SparseSolver<T>::factored_entry(std::size_t entry) const {
    const int slot = state_->slots[entry];
    return state_->values[slot] / state_->row_scales[state_->rows[slot]];
}

template <class T>
double SparseSolver<T>::operations() const {
    const klu_symbolic* symbolic = state_->symbolic;
    return symbolic == nullptr ? 0 : symbolic->est_flops + 20 * (symbolic->lnz + symbolic->unz);
}

template class SparseSolver<double>;
template class SparseSolver<std::complex<double>>;

}  // namespace rootsweep
