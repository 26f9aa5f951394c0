#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <QString>
#include <cmath>

#include "base/errors.hpp"
#include "search/random.hpp"
#include "support/problems.hpp"
#include "task/request.hpp"

// Requests on the built-in kernel, which spares each problem a compile, and random units to pose them in.

namespace rootsweep::testing {

inline Engine& builtin() {
    static const std::unique_ptr<Engine> engine = open_builtin_engine(2);
    return *engine;
}

template <class Answer>
std::shared_ptr<const Answer> answer(const Request& request, const std::string& text,
                                     const Options& options = {}) {
    return std::static_pointer_cast<const Answer>(run(request, {builtin, problem_from(text), options}));
}

/// The message with which it is refused, or nothing.
inline QString refusal(const Request& request, const std::string& text, const Options& options = {}) try {
    answer<Report>(request, text, options);
    return {};
} catch (const InputError& error) {
    return error.what();
}

/// From 1e-`decades` to 1e`decades`, with three digits.
inline double unit(Random& random, double decades) {
    return std::stod(fmt::format("{:.2e}", std::pow(10.0, decades * (2 * random.share() - 1))));
}

inline std::vector<double> values_of(const Diagram& diagram, EventType type) {
    std::vector<double> values;
    for (const Event& event : diagram.events) {
        if (event.type == type) values.push_back(event.value);
    }
    return values;
}

/// Each within this share of the wanted one.
inline bool is_near(const std::vector<double>& found, const std::vector<double>& wanted, double tolerance) {
    return std::ranges::equal(found, wanted,
                              [=](double a, double b) { return std::abs(a - b) <= tolerance * std::abs(b); });
}

}  // namespace rootsweep::testing

#define VERIFY_NEAR(found, wanted, tolerance, text)                                                          \
    QVERIFY2(rootsweep::testing::is_near(found, wanted, tolerance),                                          \
             fmt::format("found {}, wanted {}, in\n{}", fmt::join(found, " "), fmt::join(wanted, " "), text) \
                 .c_str())
