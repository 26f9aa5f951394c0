#pragma once

// Expressions of x and y, with their derivatives, on each evaluator.

#include <fmt/core.h>

#include <cstring>

#include "codegen/kernel_text.hpp"
#include "codegen/special_text.hpp"
#include "codegen/tape_program.hpp"
#include "support/backends.hpp"
#include "support/kernels.hpp"
#include "support/problems.hpp"
#include "support/real_evaluator.hpp"

namespace rootsweep::testing {

/// Pairs (x, y), one after another.
using Points = std::vector<double>;
/// For each point, the residuals and then the Jacobian's entries.
using Values = std::vector<double>;

inline Problem problem_of(const std::vector<std::string>& expressions) {
    std::string text = "var x\nvar y\n";
    for (const std::string& expression : expressions) text += expression + " = 0\n";
    return problem_from(text);
}

inline Values on_host(const Problem& problem, const Points& points) {
    Evaluator evaluate(problem.linearization());
    Values values;
    for (std::size_t point = 0; point < points.size(); point += 2) {
        const auto outputs = evaluate({&points[point], 2}, {});
        values.insert(values.end(), outputs.begin(), outputs.end());
    }
    return values;
}

inline Values in_mpfr(const Problem& problem, const Points& points, Bits precision = 200) {
    Values values;
    for (std::size_t point = 0; point < points.size(); point += 2) {
        const RealVector x{Real(points[point], precision), Real(points[point + 1], precision)};
        for (const Real& value : evaluate_precisely(problem.linearization(), x, {}, precision))
            values.push_back(value.to_double());
    }
    return values;
}

inline Values in_small_layout(const Problem& problem, const Points& points, const char* scalar) {
    const std::size_t outputs = problem.linearization().outputs.size();
    const std::string prelude =
        kernel_source_for(problem.system().graph, {"kernel/lanes.hpp", "kernel/small_space.hpp"}) +
        "namespace rootsweep::kernel {\n" + equations_text(lower(problem, Method::lm), Method::lm) + "}\n";
    const std::string body = fmt::format(R"(
#if RS_GPU
        using Real = {0};
#else
        using Real = Lanes<{0}, 1>;
#endif
        for (int point = 0; point < {1}; ++point) {{
            const Real x[] = {{Real(in[2 * point]), Real(in[2 * point + 1])}};
            Real values[{2}];
            Equations::linearize(x, x, values, values + Equations::equations);
            for (int k = 0; k < {2}; ++k) out[point * {2} + k] = LaneTraits<Real>::get(values[k], point % LaneTraits<Real>::count);
        }})",
                                         scalar, points.size() / 2, outputs);
    return run_on_device(engine().device(), prelude, body, points, outputs * points.size() / 2);
}

inline Values in_large_layout(const Problem& problem, const Points& points) {
    const TapeProgram tape = make_tape_program(lower(problem, Method::lm), Method::lm, MatrixOrder::by_rows);
    const kernel::WorkspaceMap& map = tape.map;
    // The input holds one workspace for each point, and then the tape.
    std::vector<double> in;
    for (std::size_t point = 0; point < points.size(); point += 2) {
        std::vector<double> workspace(map.size + map.size % 2);
        std::copy_n(&points[point], 2, &workspace[map.inputs]);
        std::copy(tape.constants.begin(), tape.constants.end(), &workspace[map.constants]);
        in.insert(in.end(), workspace.begin(), workspace.end());
    }
    const std::size_t workspaces = in.size();
    const std::size_t stride = workspaces / (points.size() / 2);
    const auto append = [&](const auto& array) {
        const std::size_t first = in.size();
        in.resize(first + array.size() * sizeof(array[0]) / sizeof(double) + 2);
        if (!array.empty()) std::memcpy(&in[first], array.data(), array.size() * sizeof(array[0]));
        return first;
    };
    const std::size_t instructions = append(tape.main.instructions);
    const std::size_t immediates = append(tape.main.immediates);
    const std::size_t levels = append(tape.main.level_ends);
    const std::size_t weights = append(tape.main.weights);
    const std::size_t sources = append(tape.main.sources);
    const std::string body = fmt::format(R"(
        const Routine<double> routine{{(const Instruction*)(in + {0}), in + {5}, (const int*)(in + {1}), {2},
                                      in + {6}, (const u32*)(in + {7}), {8}}};
        for (int first = 0; first < {3}; first += {4}) run_routine(routine, in + first);
        each(GroupCount{{{3}}}, [&](int k) {{ out[k] = in[k]; }});)",
                                         instructions, levels, tape.main.level_ends.size(), workspaces,
                                         stride, immediates, weights, sources, tape.main.entry_terms);
    const std::vector<double> out =
        run_on_device(engine().device(), tape_source_for(problem.system().graph, {"kernel/large_space.hpp"}),
                      body, in, workspaces);

    Values values;
    for (std::size_t first = 0; first < workspaces; first += stride) {
        values.insert(values.end(), &out[first + map.outputs], &out[first + map.outputs + map.equations]);
        for (const JacobianEntry& entry : problem.jacobian())
            values.push_back(out[first + entry.row * map.stride + entry.column]);
    }
    return values;
}

}  // namespace rootsweep::testing
