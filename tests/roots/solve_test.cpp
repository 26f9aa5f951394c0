#include "roots/solve.hpp"

#include <QTest>

#include <cmath>
#include <complex>
#include <numeric>

#include "language/read.hpp"
#include "roots/hunts/hunts.hpp"
#include "roots/hunts/monodromy.hpp"
#include "roots/hunts/pilot.hpp"
#include "roots/proof/root_bound.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"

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
        table.absorb(std::vector{0.8944, 0.8944}, {});
        Explorer explorer(testing::engine(), table, {}, {});
        hunt_along_curves(explorer);
        QCOMPARE(table.size(), std::size_t{4});
    }

    void symmetries_lead_from_one_root_to_its_images() {
        RootTable table(problem_of("complex z, w\nz^2 + w = 2\nw^2 + 3*w + 4 = 0"));
        const std::complex w(-1.5, std::sqrt(1.75));
        const std::complex z = std::sqrt(2.0 - w);
        table.absorb(std::vector{z.real(), z.imag(), w.real(), w.imag()}, {});
        Explorer explorer(testing::engine(), table, {}, {});
        for (const std::size_t count : {3, 4}) {
            hunt_by_symmetry(explorer, 1);
            QCOMPARE(table.size(), count);
        }
    }

    void loops_lead_from_one_complex_root_to_all() {
        RootTable table(problem_of("complex z, w\nz^3 + z*w = 3\nw^2 + z + i*w = 5 + 2*i"));
        table.absorb(std::vector{1.0, 0.0, 2.0, 0.0}, {});
        Explorer explorer(testing::engine(), table, {}, {});
        hunt_by_monodromy(explorer, [] { return true; });
        QCOMPARE(table.size(), std::size_t{6});
    }

    void loops_record_the_roots_beyond_the_box() {
        RootTable table(
            problem_of("complex z, w in [0, 3] x [-1, 1]\nz^3 + z*w = 3\nw^2 + z + i*w = 5 + 2*i"));
        table.absorb(std::vector{1.0, 0.0, 2.0, 0.0}, {});
        Explorer explorer(testing::engine(), table, {}, {});
        QVERIFY(hunt_by_monodromy(explorer, [] { return true; }));
        QCOMPARE(table.size(), std::size_t{1});
        QVERIFY(RootBound(table).is_reached());
    }

    void starts_far_from_a_high_degree_get_more_iterations() {
        const auto iterations = [](const std::string& text, int most) {
            RootTable table(problem_of(text));
            const Options options{.iteration = {.max_iterations = most}};
            Explorer explorer(testing::engine(), table, options, {});
            return choose_iteration(explorer, options.iteration).max_iterations;
        };
        const std::string steep = "complex z in [-1e4, 1e4] x [-1e4, 1e4]\nz^25 + z = 1";
        QCOMPARE(iterations(steep, 100), 800);
        QCOMPARE(iterations(steep, 90), 90);
        QCOMPARE(iterations("x^2 + 1 = 0", 100), 100);
    }

    void hard_points_get_the_same_verdicts_on_any_number_of_threads() {
        // A double root, a triple one, a curve and a near miss, each met several times.
        const Problem problem =
            problem_of("(x - 1)^2*(x + 1)^3*(x - 3)*((x - 5)^2 + 1e-40) = 0\n(x - 3)*(y - 2) = 0");
        std::vector<double> points;
        for (const double offset : {1e-9, -2e-7, 3e-5}) {
            for (const double x : {1, -1, 3, 5}) points.insert(points.end(), {x + offset, 2 + offset});
        }
        const auto verdicts = [&](int threads) {
            RootTable table(problem, threads);
            std::vector<double> found;
            for (const Label& label : table.absorb(points, {})) found.push_back(label.tally);
            for (const Region& region : table.regions())
                found.insert(found.end(), {region.centre[0], region.radius[0]});
            for (const Root& root : table.roots()) found.push_back(root.x[0]);
            return found;
        };
        const std::vector<double> alone = verdicts(1);
        QCOMPARE(std::vector(alone.end() - 2, alone.end()), (std::vector{-1.0, 1.0}));
        QCOMPARE(verdicts(3), alone);
        QCOMPARE(verdicts(12), alone);
    }

    void a_multiple_root_of_a_large_system_waits_its_turn() {
        const std::string text =
            "var x[1..6] in [-2, 2]\n(x[1] - 1)^2*(x[1] + 1) = 0\nfor k in 2..6: x[k] = x[1]/k";
        RootTable table(problem_of(text));
        table.postpone_hard_cases();
        QCOMPARE(table.absorb(std::vector{1.0, 1 / 2.0, 1 / 3.0, 1 / 4.0, 1 / 5.0, 1 / 6.0}, {})[0].outcome,
                 Outcome::stalled);
        QCOMPARE(table.judge_postponed({}).at(0).outcome, Outcome::root);

        const Summary summary = solve_text(text, {.time_limit = 600});
        QCOMPARE(summary.roots.at(1).status, Status::singular);
        QCOMPARE(summary.roots[0].hits + summary.roots[1].hits, summary.tally.outcomes[0]);
        QVERIFY(summary.roots[1].hits > summary.tally.starts / 3);
    }

    void every_piece_of_a_game_is_solved() {
        RootTable table(testing::problem_in("tests/cases/hard/game-75-equilibria.eqs"));
        Explorer explorer(testing::engine(), table, {}, {});
        QVERIFY(hunt_piece_by_piece(explorer));
        QCOMPARE(std::ranges::count(table.roots(), Status::certified, &Root::status), 75);
    }

    void pieces_are_sampled_where_there_are_too_many() {
        // Each unknown is at its obstacle unless the force there is negative.
        RootTable table(problem_of("var u[1..24] in [0, 9]\nfor k in 1..24: min(u[k], u[k] - cos(k)) = 0"));
        Explorer explorer(testing::engine(), table, {}, {});
        QVERIFY(!hunt_piece_by_piece(explorer));
        QCOMPARE(table.size(), std::size_t{1});
        for (int k = 1; k <= 24; ++k) QCOMPARE(table.roots()[0].x[k - 1], std::max(0.0, std::cos(k)));
    }

    void roots_that_reach_bezouts_bound_are_all() {
        const Summary summary = solve_text(
            "complex z[1..7] in [-9, 9] x [-9, 9]\nfor k in 1..7: z[k]^2 + sum(j in 1..7, z[j]/(j + 2*k)) = "
            "k",
            {.time_limit = 600});
        QCOMPARE(summary.roots.size(), std::size_t{128});
        QVERIFY(says(summary, "Proved complete"));
    }

    void bezouts_bound_needs_an_analytic_polynomial_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<std::vector<double>>("roots");
        QTest::addColumn<bool>("is_reached");
        using Roots = std::vector<double>;
        QTest::newRow("real") << "x^2/3 = 3" << Roots{3, -3} << true;
        QTest::newRow("one is missing") << "x^2 = 9" << Roots{3} << false;
        QTest::newRow("one is outside") << "x^2 = 9\nx > 0" << Roots{3, -3} << true;
        QTest::newRow("complex") << "complex z\nz^2 = -1" << Roots{0, 1, 0, -1} << true;
        QTest::newRow("a conjugate, with four roots")
            << "complex z\nz^2 = conj(z)" << Roots{0, 0, 1, 0} << false;
        QTest::newRow("a kink") << "x*abs(x) = x" << Roots{1, -1} << false;
        QTest::newRow("a quotient") << "x/x^2 = x" << Roots{1} << false;
    }
    void bezouts_bound_needs_an_analytic_polynomial() {
        QFETCH(QString, text);
        QFETCH(std::vector<double>, roots);
        QFETCH(bool, is_reached);
        RootTable table(problem_of(text.toStdString()));
        table.absorb(roots, {});
        QVERIFY(table.size() > 0);
        QCOMPARE(RootBound(table).is_reached(), is_reached);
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
        QTest::newRow("seams") << &hunt_along_switching_surfaces << "sign(x - 0.37) = 0" << 0.37;
        QTest::newRow("underflow") << &hunt_beyond_doubles << "1e-400*(x - 0.37) = 0" << 0.37;
        QTest::newRow("deflation") << &hunt_by_deflation << "x*(x - 0.37) = 0" << 0.37;
        QTest::newRow("signs") << &hunt_sign_changes << "tanh(1e9*(x - 0.37)) = 0" << 0.37;
    }

    void each_hunt_finds_its_kind_of_root() {
        QFETCH(Hunt, hunt);
        QFETCH(QString, text);
        QFETCH(double, root);
        RootTable table(problem_of(text.toStdString()));
        table.absorb(std::vector{0.0}, {});
        const std::size_t known = table.size();
        Explorer explorer(testing::engine(), table, {}, {});
        hunt(explorer, 1);
        QCOMPARE(table.size(), known + 1);
        QCOMPARE(table.roots().back().x[0], root);
    }
};

QTEST_GUILESS_MAIN(SolveTest)
#include "solve_test.moc"
