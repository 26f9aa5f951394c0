#pragma once

// What the tests of fits in time share.

#include "support/reports.hpp"
#include "support/requests.hpp"

namespace rootsweep::testing {

inline std::shared_ptr<const SolveReport> solved(Engine& engine, const Problem& problem,
                                                 const Options& options = {}, const DataFiles& files = {}) {
    const Task task{.open_engine = [&]() -> Engine& { return engine; },
                    .problem = problem,
                    .options = options,
                    .files = files};
    return std::static_pointer_cast<const SolveReport>(run(SolveRequest(), task));
}

/// The whole of a global fit's best minimum.
inline Json best_of(const Report& report) {
    return json_of(report)["minima"].at(0);
}

inline constexpr const char* decay =
    "data t, y from [[0, 2.01], [1, 1.2], [2, 0.745], [4, 0.268]]\nvar k, a in [0.01, 10] log\n";

/// The message with which a fit of `decay` and these further lines is refused.
inline QString refusal_of_decay(const QString& lines) {
    return refusal(SolveRequest(), decay + lines.toStdString(), {.starts = 4});
}

}  // namespace rootsweep::testing
