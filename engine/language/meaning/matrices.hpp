#pragma once

#include <functional>
#include <string>
#include <vector>

#include "language/meaning/arithmetic.hpp"
#include "language/syntax/source.hpp"

namespace rootsweep::language {

/// A whole array, row by row. With no dimensions it is one value.
struct Array {
    std::vector<std::size_t> shape;
    std::vector<Value> entries;

    bool is_vector() const { return shape.size() == 1; }
    bool is_matrix() const { return shape.size() == 2; }
    bool is_square() const { return is_matrix() && shape[0] == shape[1]; }
    /// "a vector of 3", "a 2 by 3 matrix"
    std::string described() const;
};

/// What a function of arrays works with. Its methods throw Fault.
class ArrayCall {
public:
    Arithmetic& on;
    Graph& graph;
    std::string_view name;
    Span span;
    std::vector<Array> arguments;
    std::vector<Span> spans;
    /// Counts steps towards the reader's limits.
    std::function<void(std::size_t)> spend;

    Array product();
    Array power(long long exponent);
    Array transpose();
    Array identity();
    Array det();
    Array trace();
    Array dot();
    Array cross();
    Array norm();
    Array fold(Op op);
    // Defined in tables.cpp.
    Array interpolate(bool is_cubic);

private:
    void require(bool holds, std::string_view what) const;
    /// sum + a b. A literal zero costs nothing.
    Value plus_product(Value sum, Value a, Value b);
    Array times(const Array& a, const Array& b);
    std::optional<Value> det_by_minors();
    Value det_by_products();
};

}  // namespace rootsweep::language
