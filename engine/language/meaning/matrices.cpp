#include "language/meaning/matrices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <map>

#include "model/limits.hpp"

namespace rootsweep::language {
namespace {

Array single(Value value) {
    return {{}, {value}};
}

}  // namespace

std::string Array::described() const {
    if (shape.empty()) return "one value";
    if (is_vector()) return fmt::format("a vector of {}", shape[0]);
    return fmt::format("a {} {}", fmt::join(shape, " by "), is_matrix() ? "matrix" : "array");
}

void ArrayCall::require(bool holds, std::string_view what) const {
    if (holds) return;
    fail(span, "'{}' takes {}, not {}{}", name, what, arguments[0].described(),
         arguments.size() == 2 ? " and " + arguments[1].described() : "");
}

Value ArrayCall::plus_product(Value sum, Value a, Value b) {
    spend(1);
    // Only a name or a number is sure to be defined, so only then may its product with zero be dropped.
    const auto is_zero = [&](Value x) { return !x.is_complex() && graph.exact_value(x.re) == 0.0; };
    const auto is_leaf = [&](Value x) {
        return graph[x.re].args[0] == no_node && (!x.is_complex() || graph[x.im].args[0] == no_node);
    };
    return (is_zero(a) && is_leaf(b)) || (is_zero(b) && is_leaf(a)) ? sum : on.add(sum, on.multiply(a, b));
}

/// A vector is a column, or a row where it stands before a matrix that has more than one row.
Array ArrayCall::times(const Array& a, const Array& b) {
    const bool is_outer = a.is_vector() && b.is_matrix() && b.shape[0] == 1;
    const std::size_t inner = is_outer ? 1 : a.shape.back();
    const std::size_t rows = a.entries.size() / inner;
    const std::size_t columns = b.entries.size() / inner;
    Array result{{rows, columns}};
    if (b.is_vector() || (a.is_vector() && !is_outer)) result.shape = {rows * columns};
    for (std::size_t at = 0; at < rows * columns; ++at) {
        Value sum = on.number(0);
        for (std::size_t k = 0; k < inner; ++k)
            sum =
                plus_product(sum, a.entries[at / columns * inner + k], b.entries[k * columns + at % columns]);
        result.entries.push_back(sum);
    }
    return result;
}

Array ArrayCall::product() {
    const Array& a = arguments[0];
    const Array& b = arguments[1];
    if (a.is_vector() && b.is_vector()) {
        fail(span,
             "{} times {} could mean several things. Write dot(a, b) or cross(a, b), or use a loop for each "
             "element",
             a.described(), b.described());
    }
    const bool fits = a.shape.size() <= 2 && b.shape.size() <= 2 &&
                      (a.shape.back() == b.shape[0] || (a.is_vector() && b.shape[0] == 1));
    if (!fits) {
        fail(span, "{} cannot multiply {}. The first needs as many columns as the second has rows",
             a.described(), b.described());
    }
    Array result = times(a, b);
    if (result.entries.size() == 1) result.shape.clear();
    return result;
}

Array ArrayCall::power(long long exponent) {
    require(arguments[0].is_square() && exponent >= 1,
            "a vector, or a square matrix and a positive whole exponent");
    Array result = arguments[0];
    for (int bit = static_cast<int>(std::bit_width(static_cast<unsigned long long>(exponent))) - 2; bit >= 0;
         --bit) {
        result = times(result, result);
        if ((exponent >> bit & 1) != 0) result = times(result, arguments[0]);
    }
    return result;
}

Array ArrayCall::transpose() {
    const Array& a = arguments[0];
    require(a.shape.size() <= 2, "a vector or a matrix");
    if (a.shape.empty()) return a;
    if (a.is_vector()) return {{1, a.shape[0]}, a.entries};
    if (a.shape[0] == 1) return {{a.shape[1]}, a.entries};
    Array result{{a.shape[1], a.shape[0]}};
    for (std::size_t at = 0; at < a.entries.size(); ++at)
        result.entries.push_back(a.entries[at % a.shape[0] * a.shape[1] + at / a.shape[0]]);
    return result;
}

Array ArrayCall::identity() {
    const double order =
        arguments[0].shape.empty() ? graph.exact_value(arguments[0].entries[0].re).value_or(0) : 0;
    if (!(order >= 1 && order * order <= limits::nodes) || order != static_cast<int>(order))
        fail<Cause::not_whole>(span, "'{}' takes the number of rows: a constant whole number from 1 to 707",
                               name);
    const auto size = static_cast<std::size_t>(order);
    spend(size * size);
    Array result{{size, size}, std::vector(size * size, on.number(0))};
    for (std::size_t k = 0; k < size; ++k) result.entries[k * (size + 1)] = on.number(1);
    return result;
}

/// Laplace's expansion, row by row, with each minor worked out once. It follows the zeros, so a banded matrix
/// of any size stays cheap. Empty when the minors grow too many.
std::optional<Value> ArrayCall::det_by_minors() {
    constexpr std::size_t most_minors = 300;  // A full matrix of 10 rows has 252.
    const Array& a = arguments[0];
    const std::size_t size = a.shape[0];
    const auto is_zero = [&](std::size_t row, std::size_t column) {
        const Value entry = a.entries[row * size + column];
        return graph.exact_value(entry.re) == 0.0 &&
               (!entry.is_complex() || graph.exact_value(entry.im) == 0.0);
    };
    std::vector<std::size_t> rows_reached(size);  // Each column is zero from this row on.
    for (std::size_t at = 0; at < size * size; ++at) {
        if (!is_zero(at / size, at % size)) rows_reached[at % size] = at / size + 1;
    }
    std::map<std::vector<bool>, Value> minors{{std::vector<bool>(size), on.number(1)}};  // By their columns.
    for (std::size_t row = 0; row < size; ++row) {
        std::map<std::vector<bool>, Value> larger;
        for (const auto& [columns, minor] : minors) {
            spend(size);
            bool is_dead = false;
            for (std::size_t column = 0; column < size; ++column)
                is_dead = is_dead || (!columns[column] && rows_reached[column] <= row);
            bool is_odd = false;
            for (std::size_t column = size; !is_dead && column-- > 0;) {
                is_odd = is_odd != columns[column];
                if (columns[column] || is_zero(row, column)) continue;
                std::vector<bool> with = columns;
                with[column] = true;
                Value& sum = larger.try_emplace(std::move(with), on.number(0)).first->second;
                const Value term = on.multiply(minor, a.entries[row * size + column]);
                sum = is_odd ? on.subtract(sum, term) : on.add(sum, term);
            }
        }
        if (larger.size() > most_minors) return std::nullopt;
        minors = std::move(larger);
    }
    return minors.empty() ? on.number(0) : minors.begin()->second;
}

/// Bird, "A simple division-free algorithm for computing determinants" (2011): n - 1 products of the matrix
/// with a triangular one.
Value ArrayCall::det_by_products() {
    const Array& a = arguments[0];
    const std::size_t size = a.shape[0];
    std::vector<Value> x = a.entries;
    for (std::size_t turn = 1; turn < size; ++turn) {
        std::vector<Value> next(x.size());
        Value diagonal = on.number(0);
        for (std::size_t row = size; row-- > 0;) {
            for (std::size_t column = row; column < size; ++column) {
                Value sum = plus_product(on.number(0), diagonal, a.entries[row * size + column]);
                for (std::size_t k = row + 1; k < size; ++k)
                    sum = plus_product(sum, x[row * size + k], a.entries[k * size + column]);
                next[row * size + column] = sum;
            }
            diagonal = on.subtract(diagonal, x[row * (size + 1)]);
        }
        x = std::move(next);
    }
    return size % 2 == 1 ? x[0] : on.subtract(on.number(0), x[0]);
}

Array ArrayCall::det() {
    require(arguments[0].is_square(), "a square matrix");
    const std::optional<Value> value = det_by_minors();
    return single(value ? *value : det_by_products());
}

Array ArrayCall::trace() {
    const Array& a = arguments[0];
    require(a.is_square(), "a square matrix");
    Value sum = on.number(0);
    for (std::size_t at = 0; at < a.entries.size(); at += a.shape[0] + 1) sum = on.add(sum, a.entries[at]);
    return single(sum);
}

Array ArrayCall::dot() {
    require(arguments[0].is_vector() && arguments[0].shape == arguments[1].shape,
            "two vectors of one length");
    Value sum = on.number(0);
    for (std::size_t k = 0; k < arguments[0].entries.size(); ++k)
        sum = plus_product(sum, arguments[0].entries[k], arguments[1].entries[k]);
    return single(sum);
}

Array ArrayCall::cross() {
    const std::vector<std::size_t> three{3};
    require(arguments[0].shape == three && arguments[1].shape == three, "two vectors of 3");
    const auto term = [&](std::size_t i, std::size_t j) {
        return plus_product(on.number(0), arguments[0].entries[i % 3], arguments[1].entries[j % 3]);
    };
    Array result{three};
    for (std::size_t k = 0; k < 3; ++k)
        result.entries.push_back(on.subtract(term(k + 1, k + 2), term(k + 2, k + 1)));
    return result;
}

Array ArrayCall::norm() {
    require(arguments[0].shape.size() <= 1, "a vector");
    NodeId sum = graph.number(0);
    for (const Value entry : arguments[0].entries) {
        for (const NodeId part : {entry.re, entry.im}) {
            if (part != no_node) sum = graph.apply(Op::add, sum, graph.integer_power(part, 2));
        }
    }
    return single({graph.apply(Op::sqrt, sum)});
}

Array ArrayCall::fold(Op op) {
    if (!arguments[0].is_vector())
        fail(span, "'{0}' takes an index, its range and a term, as in {0}(k in 1..n, u[k]), or one vector",
             name);
    Value result = on.number(op == Op::add ? 0 : 1);
    for (const Value entry : arguments[0].entries) result = on.apply(op, result, entry).value();
    return single(result);
}

}  // namespace rootsweep::language
