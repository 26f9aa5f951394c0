#include "search/solve.hpp"

#include <QTest>

#include <cmath>
#include <numeric>

#include "model/read.hpp"
#include "search/hunts.hpp"
#include "support/backends.hpp"

using namespace rootsweep;

namespace {

Problem problem_of(const std::string& text) {
    return Problem(read_system(text));
}

Summary solve_text(const std::string& text, const Options& options = {}) {
    return solve(testing::engine(), problem_of(text), options);
}

bool says(const Summary& summary, const char* words) {
    if (summary.conclusion.find(words) != std::string::npos) return true;
    qWarning("the conclusion is: %s", summary.conclusion.c_str());
    return false;
}

}  // namespace

Q_DECLARE_METATYPE(Hunt)

class SolveTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void runs_exactly_the_starts_asked_for() {
        const Summary summary = solve_text("x^2 = 4", {.starts = 1000});
        QCOMPARE(summary.tally.starts, 1000U);
        QCOMPARE(summary.aimed_starts, 0U);
        QCOMPARE(summary.roots.at(0).hits + summary.roots.at(1).hits, summary.tally.outcomes[0]);
        QVERIFY(summary.roots[0].hits > 480 && summary.roots[1].hits > 480);
        QCOMPARE(summary.ending, Ending::finished);
        QVERIFY(!summary.complete());
        QVERIFY(says(summary, "After 1,000 starts, a root that draws less than 0.003"));
        QCOMPARE(summary.discoveries.back().roots, 2U);
    }

    void proves_without_starts() {
        const Summary summary = solve_text("x^2 = 4", {.starts = 0, .prove = true});
        QCOMPARE(summary.roots.size(), 2U);
        QVERIFY(says(summary, "Proved complete"));
    }

    void says_where_the_starts_went() {
        const Summary outside = solve_text("x^3 = 57.1^3");
        QVERIFY(outside.roots.empty());
        QVERIFY(says(outside, "starts converged outside the box, to x = 57.1"));
        QVERIFY(says(solve_text("x = 3\nx < 2"), "against a condition, to x = 3"));
    }

    void stops_when_the_table_is_full() {
        RootTable table(problem_of("sin(20*x) = 0"), 0, 10);
        const Summary summary = solve(testing::engine(), table, {});
        QCOMPARE(summary.roots.size(), 10U);
        QCOMPARE(summary.ending, Ending::table_full);
        QVERIFY(says(summary, "cap of 10 roots"));
    }

    void starts_are_aimed_at_conditions_that_few_meet() {
        const Summary summary = solve_text(
            "var t[1..7] in [0, 90]\nfor k in 1..6: t[k] + 0.01 < t[k + 1]\n"
            "for h in 1..7: sum(k in 1..7, (-1)^(k + 1)*cos((2*h + 1)*t[k]*pi/180)) = 0",
            {.time_limit = 600});
        QCOMPARE(summary.roots.size(), std::size_t{1});
        QVERIFY(summary.conclusion.find("95%") == std::string::npos);
    }

    void curves_lead_from_one_root_to_the_others() {
        RootTable table(Problem(read_system("var x, y in [-3, 3]\nx^2 + 4*y^2 = 4\n4*x^2 + y^2 = 4")));
        table.absorb(std::vector{0.8944, 0.8944});
        Explorer explorer(testing::engine(), table, {}, {});
        hunt_along_curves(explorer);
        QCOMPARE(table.root_count(), std::size_t{4});
    }

    void stops_at_the_time_limit_or_on_request() {
        const Summary late = solve_text("x^2 = 4", {.starts = 1'000'000'000'000'000, .time_limit = 0.2});
        QCOMPARE(late.ending, Ending::time_limit);
        const OutcomeCounts& outcomes = late.tally.outcomes;
        QCOMPARE(std::accumulate(outcomes.begin(), outcomes.end(), std::uint64_t{0}), late.tally.starts);

        std::stop_source source;
        const auto interrupt = [&](const Summary&) { source.request_stop(); };
        const Summary cut = solve(testing::engine(), problem_of("x^2 = 4"), {.starts = 1'000'000'000'000'000},
                                  interrupt, Stop(source.get_token()));
        QCOMPARE(cut.ending, Ending::interrupted);
        QCOMPARE(cut.roots.size(), 2U);
    }

    void lists_minima_apart_from_roots() {
        // The sum of squares (x^2 - 1)^2 + (x/10)^2 is least at x^2 = 0.995.
        const Summary summary = solve_text("x^2 = 1\nx/10 = 0");
        QVERIFY(summary.roots.empty());
        QCOMPARE(summary.minima.size(), 2U);
        for (const Minimum& minimum : summary.minima) {
            QCOMPARE(std::abs(minimum.x[0]), std::sqrt(0.995));
            QCOMPARE(minimum.residual, std::sqrt(0.009975));
            QVERIFY(minimum.hits > 0);
        }
    }

    void names_a_curve_once() {
        const Summary summary = solve_text("x + y = 0\n2*x + 2*y = 0", {.starts = 64, .prove = true});
        QCOMPARE(QString::fromStdString(summary.conclusion).count("not all isolated"), 1);
    }

    void samples_the_solutions_of_too_few_equations() {
        const Summary summary = solve_text("x^2 + y^2 = 4\nx > 0");
        QVERIFY(summary.roots.empty());
        QVERIFY(says(summary, "not all isolated"));
        QVERIFY(summary.solution_sets.at(0).samples.size() >= 8);
        for (const std::vector<double>& x : summary.solution_sets[0].samples) {
            QCOMPARE(std::hypot(x[0], x[1]), 2.0);
            QVERIFY(x[0] > 0);
        }
    }

    void each_hunt_finds_its_kind_of_root_data() {
        QTest::addColumn<Hunt>("hunt");
        QTest::addColumn<QString>("text");
        QTest::addColumn<double>("root");
        QTest::newRow("scales") << &hunt_at_many_scales << "tanh(1e9*x - 5) = 0" << 5e-9;
        QTest::newRow("landmarks") << &hunt_at_landmarks << "tanh(1e9*(x - 3)) = 0" << 3.0;
        QTest::newRow("roots") << &hunt_near_roots << "x*tanh(1e6*x - 20) = 0" << 2e-5;
        QTest::newRow("poles") << &hunt_near_poles << "1e-9/(x - 0.37) = 1" << 0.370000001;
        QTest::newRow("near misses") << &hunt_near_misses << "(x - 0.37)^40 = 0" << 0.37;
        QTest::newRow("seams") << &hunt_along_seams << "sign(x - 0.37) = 0" << 0.37;
        QTest::newRow("underflow") << &hunt_beyond_doubles << "1e-400*(x - 0.37) = 0" << 0.37;
        QTest::newRow("deflation") << &hunt_by_deflation << "x*(x - 0.37) = 0" << 0.37;
        QTest::newRow("signs") << &hunt_sign_changes << "tanh(1e9*(x - 0.37)) = 0" << 0.37;
    }

    void each_hunt_finds_its_kind_of_root() {
        QFETCH(Hunt, hunt);
        QFETCH(QString, text);
        QFETCH(double, root);
        RootTable table(problem_of(text.toStdString()));
        table.absorb(std::vector{0.0});
        const std::size_t known = table.root_count();
        Explorer explorer(testing::engine(), table, {}, {});
        hunt(explorer, 1);
        QCOMPARE(table.root_count(), known + 1);
        QCOMPARE(table.roots().back().x[0], root);
    }
};

QTEST_GUILESS_MAIN(SolveTest)
#include "solve_test.moc"
