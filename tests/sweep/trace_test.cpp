#include "roots/trace.hpp"

#include <QTest>

#include <cmath>
#include <map>

#include "support/backends.hpp"
#include "support/cminpack.hpp"
#include "support/problems.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

Trace trace_text(std::string_view text, const Iteration& iteration) {
    const Problem problem = problem_from(text);
    return trace(engine().device(), problem, iteration, starting_guess(problem));
}

/// The usual 55 cases take the standard start times 1, 10 and 100; these problems take fewer.
int factor_count(const std::string& path) {
    const std::map<std::string, int> fewer{{"powell-badly-scaled", 2}, {"watson", 2},     {"chebyquad-n8", 1},
                                           {"chebyquad-n9", 1},        {"linear-n30", 1}, {"linear-n40", 1}};
    const auto entry = std::find_if(fewer.begin(), fewer.end(), [&](const auto& known) {
        return path.find(known.first) != std::string::npos;
    });
    return entry == fewer.end() ? 3 : entry->second;
}

std::vector<double> scaled_start(const Problem& problem, double factor) {
    std::vector<double> start = starting_guess(problem);
    const bool is_origin = std::all_of(start.begin(), start.end(), [](double x) { return x == 0; });
    for (double& x : start) x = is_origin && factor > 1 ? factor : factor * x;
    return start;
}

}  // namespace

class TraceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void hybrid_solves_as_many_standard_problems_as_cminpack() {
        int cases = 0;
        int ours = 0;
        int theirs = 0;
        for (const std::string& path : platform::matching_paths("tests/cases/minpack/*.eqs")) {
            const Problem problem = problem_in(path);
            Evaluator linearization(problem.linearization());
            Hybrj minpack(problem, [&](const double* x, bool) {
                return linearization({x, problem.system().unknowns.size()}, {}).data();
            });
            for (int power = 0; power < factor_count(path); ++power, ++cases) {
                std::vector<double> x = scaled_start(problem, std::pow(10, power));
                const Trace ending =
                    trace(engine().device(), problem, {.method = Method::hybrid, .max_iterations = 1000}, x);
                const bool we_solve = ending.outcome == Outcome::root;
                const bool they_solve = minpack.solve(x) < 1e-6;
                ours += we_solve ? 1 : 0;
                theirs += they_solve ? 1 : 0;
                if (we_solve)
                    QVERIFY2(enorm(problem.unknown_count(), linearization(ending.x, {}).data()) < 1e-9,
                             path.c_str());
                if (!we_solve)
                    qInfo("%s times 1e%d: %s%s", path.c_str(), power, name_of(ending.outcome).data(),
                          they_solve ? ", which cminpack solves" : "");
                if (power == 0) QVERIFY2(we_solve || !they_solve, path.c_str());
            }
        }
        qInfo("hybrid solves %d of %d, cminpack %d", ours, cases, theirs);
        QCOMPARE(cases, 55);
        QVERIFY(ours >= std::max(theirs, 51));
    }

    void hybrid_reaches_the_double_root_in_both_precisions() {
        const Problem problem = problem_in("resources/examples/double-root.eqs");
        QCOMPARE(starting_guess(problem), (std::vector{1.98, 1.02}));
        for (const Precision precision : {Precision::single, Precision::double_}) {
            const Trace ending =
                trace(engine().device(), problem, {Method::hybrid, precision}, starting_guess(problem));
            QCOMPARE(ending.outcome, Outcome::root);
            QCOMPARE(ending.x[0], 2.0);
            QCOMPARE(ending.x[1], 1.0);
            QVERIFY(std::abs(ending.path.back().x[0] - 2) < (precision == Precision::single ? 2e-3 : 1e-7));
        }
    }

    void the_path_shows_the_order_and_the_work() {
        const Trace newton = trace_text("var x = 2\nx^2 = 2", {Method::newton});
        QCOMPARE(newton.path[1].x, std::vector{1.5});
        QCOMPARE(newton.path[1].residual, 0.25);
        QCOMPARE(newton.path[1].step_length, 0.5);
        QCOMPARE(newton.path[4].jacobians, 4);
        QVERIFY(std::abs(newton.path[4].order.value_or(0) - 2) < 0.05);
        QVERIFY(std::abs(trace_text("var x = 3\nx^2 = 2", {Method::halley}).path[4].order.value_or(0) - 3) <
                0.1);
        QCOMPARE(trace_text("var x = 2\nx^2 = 2", {Method::hybrid}).path[1].evaluations, 2);
    }

    void a_fixed_point_that_is_no_root_is_stalled() {
        QCOMPARE(trace_text("var x = 1\nx^2 + 1 = 0\nnext x = x/2", {Method::custom}).outcome,
                 Outcome::stalled);
    }
};

QTEST_GUILESS_MAIN(TraceTest)
#include "trace_test.moc"
