#pragma once

#include <memory>
#include <string_view>

#include "expr/tape.hpp"

namespace rootsweep {

/// A constant such as 0.1 or 2*pi: a double for searching, and its exact definition for proving.
struct Number {
    double value = 0;
    /// A tape with no inputs and one output. Null when `value` is exact.
    std::shared_ptr<const Tape> exact;

    /// `node` must be constant.
    static Number of(const Graph& graph, NodeId node);
    static Number from_decimal(std::string_view text);

    bool operator==(const Number& other) const {
        return value == other.value && (exact && other.exact ? *exact == *other.exact : exact == other.exact);
    }
};

}  // namespace rootsweep
