#pragma once

#include <string_view>

#include "codegen/method.hpp"
#include "kernel/methods/rows.hpp"

namespace rootsweep {

enum class Needs {
    newton_step,   ///< Only J^-1 f, so the Jacobian is never held whole.
    elimination,   ///< The Jacobian, and solving with it.
    minimum_norm,  ///< The same, and a dense copy for where the Jacobian is singular.
    dense,         ///< The Jacobian as a dense matrix of any shape.
    formula,       ///< The next point.
};

struct MethodTraits {
    std::string_view class_name;
    std::string_view header;
    Needs needs = Needs::newton_step;
};

/// `method` must not be automatic.
constexpr MethodTraits traits_of(Method method) {
#define RS_ROW(name, Class, file, needed) \
    if (method == Method::name) return {#Class, "kernel/methods/" file ".hpp", Needs::needed};
    RS_METHODS(RS_ROW)
#undef RS_ROW
    return method == Method::flow ? MethodTraits{"Flow", "kernel/methods/flow.hpp", Needs::dense}
                                  : MethodTraits{};
}

}  // namespace rootsweep
