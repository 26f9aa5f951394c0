#include <cmath>
#include <numbers>
#include <random>

#include "base/file.hpp"
#include "formats/json.hpp"
#include "minima/judge.hpp"
#include "minima/strict_minimum.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "task/data.hpp"
#include "task/fits.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;

Summary summary_of(const Problem& problem, const std::function<Engine&()>& open = engine) {
    return static_cast<const SolveReport&>(*run(SolveRequest(), {open, problem, {.time_limit = 600}}))
        .summary;
}

/// Most tests are of the host's work, and the built-in kernel spares them a compile each.
Engine& builtin() {
    static const std::unique_ptr<Engine> engine = open_builtin_engine();
    return *engine;
}

Summary quickly(const Problem& problem) {
    const Options options{.starts = 200};
    return static_cast<const SolveReport&>(
               *run(SolveRequest(), {current_backend() == Backend::cpu ? builtin : engine, problem, options}))
        .summary;
}

Problem fit_of(const std::string& text, const std::string& table) {
    return with_tables(problem_from(text), {.carried = {{"t", std::make_shared<const std::string>(table)}}});
}

bool is_near(const Values& found, const Values& wanted, double tolerance = 1e-12) {
    return std::ranges::equal(found, wanted,
                              [=](double a, double b) { return std::abs(a - b) <= tolerance * std::abs(b); });
}

#define VERIFY_NEAR(found, ...) QVERIFY2(is_near(found, __VA_ARGS__), one_line(Json(Values(found))).c_str())

constexpr auto line_table = "x,y\n0,1\n1,3\n2,4\n3,8\n4,9\n";

}  // namespace

class MinimaTest : public QObject {
    Q_OBJECT

private slots:
    void equations_that_cannot_all_hold_have_the_minima_of_their_fit() {
        const std::string box = "var a, b in [0.1, 9]; ";
        const Summary equations = quickly(Problem(read_system(box + "a*b = 1; 2*a*b = 3; 3*a*b = 2")));
        const Summary fit = quickly(Problem(read_system(box + "fit a*b = 1; fit 2*a*b = 3; fit 3*a*b = 2")));
        for (const Summary* found : {&equations, &fit}) {
            QCOMPARE(found->minima.size(), std::size_t{1});
            const Minimum& valley = found->minima[0];
            VERIFY_NEAR((Values{valley.x[0] * valley.x[1], valley.rss}), {13.0 / 14, 27.0 / 14}, 1e-8);
            QCOMPARE(valley.status, Status::singular);
        }
    }

    void minima_of_one_depth_stay_apart_where_only_the_residuals_curve() {
        for (const char* text :
             {"var x in [-4, 4]; fit cos(x) + 2 = 0", "var x in [-4, 4]; cos(x) = -2; 2*cos(x) = -5"}) {
            const std::vector<Minimum> minima = quickly(Problem(read_system(text))).minima;
            QCOMPARE(minima.size(), std::size_t{2});
            VERIFY_NEAR((Values{minima[0].x[0], minima[1].x[0]}), {std::numbers::pi, -std::numbers::pi},
                        1e-10);
        }
    }

    void a_multiple_root_is_no_valley_of_minima() {
        const Summary found =
            quickly(Problem(read_system("var x, y in [-2, 2]; x + y = 1; (x - y)^5 = 0; 2*x + 2*y = 2")));
        QVERIFY(found.roots.size() == 1 && found.minima.empty());
    }

    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void finds_the_cases_best_minima() {
        const Json cases = parse_json(read_file("tests/cases/fits/expected.json"));
        for (const auto& item : cases.items()) {
            const Json& wanted = item.value();
            const Problem problem =
                with_tables(problem_in("tests/cases/fits/" + item.key() + ".eqs"), {"tests/cases/fits"});
            const std::vector<Minimum> minima = summary_of(problem).minima;
            QVERIFY2(!minima.empty() && minima[0].status == Status::certified, item.key().c_str());
            VERIFY_NEAR(Values{minima[0].value}, {wanted[wanted.contains("rss") ? "rss" : "value"]}, 1e-11);
            if (wanted.contains("minima")) QCOMPARE(minima.size(), wanted["minima"].get<std::size_t>());
            if (wanted["best"].is_null()) continue;
            const auto best = std::ranges::find_if(
                minima, [&](const Minimum& one) { return is_near(one.x, wanted["best"], 1e-9); });
            QVERIFY2(best == minima.begin() || (best != minima.end() && best->twin_of == 0),
                     item.key().c_str());
            if (wanted.contains("errors")) VERIFY_NEAR(best->errors, wanted["errors"], 1e-6);
        }
    }

    void gives_the_textbook_errors_of_a_line() {
        const Summary found =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x", line_table));
        QCOMPARE(found.minima.size(), std::size_t{1});
        const Minimum& fit = found.minima[0];
        VERIFY_NEAR(found.minima[0].x, {0.8, 2.1});
        VERIFY_NEAR(fit.errors, {std::sqrt(1.9 / 3 * 0.6), std::sqrt(1.9 / 3 / 10)});
        VERIFY_NEAR((Values{fit.rss, fit.correlation(0, 1), fit.quantile}),
                    {1.9, -2 / std::sqrt(6), 3.182446305284}, 1e-11);
        QCOMPARE(fit.dof, 3);
        QVERIFY(found.conclusion.find("proved to be the best") != std::string::npos);

        const Summary weighted =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x sigma 2", line_table));
        VERIFY_NEAR(weighted.minima[0].errors, {2 * std::sqrt(0.6), 2 / std::sqrt(10)});
        QCOMPARE(weighted.minima[0].rss, 1.9 / 4);
    }

    void takes_cells_for_their_exact_decimals() {
        const std::string text = "data x, y from \"t\"; var a in [0, 9]; fit y = a*x";
        const Minimum exact = quickly(fit_of(text, "x,y\n0.1,0.3\n0.7,2.1\n1.1,3.3\n")).minima.at(0);
        QVERIFY(exact.rss == 0 && exact.status == Status::certified);
        // As doubles the two cells are equal.
        const Minimum close =
            quickly(fit_of(text, "x,y\n1,1.00000000000000000001\n1,1.00000000000000000003\n")).minima.at(0);
        VERIFY_NEAR((Values{close.rss * 1e40, close.errors[0] * 1e20}), {2, 1});
    }

    void fits_counts_and_outliers() {
        const Minimum counts =
            quickly(fit_of("data n from \"t\"; var m in [0.1, 50]; fit n = m poisson", "n\n0\n2\n7\n"))
                .minima.at(0);
        VERIFY_NEAR((Values{counts.x[0], counts.errors[0], counts.rss, counts.value}),
                    {3, 1, 26, 2 * (2 * std::log(2.0 / 3) + 7 * std::log(7.0 / 3))});
        // The outlier pulls with a force of 1, against three residuals that sum to 3 m - 3.
        const Minimum robust = quickly(fit_of("data y from \"t\"; var m in [-9, 99]; fit y = m robust 1",
                                              "y\n0.8\n1\n1.2\n50\n"))
                                   .minima.at(0);
        VERIFY_NEAR((Values{robust.x[0], robust.value}),
                    {4.0 / 3, (0.08 + 1.0 / 3) / 2 + 50 - 4.0 / 3 - 0.5});
        QCOMPARE(robust.status, Status::certified);
    }

    void shares_unknowns_between_lines_and_chooses_rows() {
        const Minimum found = quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a; fit x = "
                                             "a + b; fit b = 0 sigma 1e-9; x > 0.5",
                                             line_table))
                                  .minima.at(0);
        VERIFY_NEAR(Values{found.x[0]}, {(24 + 10) / 8.0});
        QCOMPARE(found.dof, 7);
    }

    void names_the_unknowns_that_trade_off() {
        const Summary found =
            quickly(fit_of("data x, y from \"t\"; var a, b, c in [0.1, 9]; fit y = a*b*x + c", line_table));
        const Minimum& best = found.minima.at(0);
        QCOMPARE(best.undetermined, (std::vector{0, 1}));
        QVERIFY(best.status == Status::singular && std::isnan(best.errors[0]) && best.dof == 3);
        VERIFY_NEAR((Values{best.x[0] * best.x[1], best.x[2], best.errors[2]}),
                    {2.1, 0.8, std::sqrt(1.9 / 3 * 0.6)});
        QVERIFY(found.conclusion.find("cannot tell a and b apart") != std::string::npos);
    }

    void finds_a_step_and_claims_no_proof() {
        const Summary found = quickly(
            fit_of("data x, y from \"t\"; var h in [0, 20]; var x0 in [0, 4]; fit y = h*heaviside(x - x0)",
                   line_table));
        const Minimum& best = found.minima.at(0);
        QVERIFY(best.x[1] > 1 && best.x[1] < 2 && std::abs(best.x[0] - 7) < 1e-9 &&
                best.undetermined == std::vector{1});
        const Summary stairs =
            quickly(fit_of("data x, y from \"t\"; var a in [0, 9]; fit y = a*x + floor(a)", line_table));
        QVERIFY(!stairs.minima.empty() && stairs.conclusion.find("proved") == std::string::npos);
    }

    void takes_a_dose_of_zero() {
        const Minimum best =
            quickly(
                fit_of("data x, y from \"t\"; var K in [0.1, 9]; var n in [0.2, 3]; fit y = 1/(1 + (x/K)^n)",
                       "x,y\n0,1\n1,0.8\n4,0.5\n16,0.2\n"))
                .minima.at(0);
        VERIFY_NEAR(best.x, {4, 1});
    }

    void lists_minima_on_edges() {
        const std::vector<Minimum> ends = quickly(problem_from("var x in [-1, 2]; minimize (-x^2)")).minima;
        QVERIFY(ends.size() == 2 && ends[0].x[0] == 2 && ends[1].x[0] == -1);
        QVERIFY(ends[1].on_boundary && ends[1].status == Status::certified);
        for (const char* circle : {"x^2 + y^2 <= 1", "x^2 + y^2 = 1"}) {
            const std::vector<Minimum> found =
                quickly(problem_from(std::string("var x, y in [-2, 2]; maximize 3*x + 4*y; ") + circle))
                    .minima;
            QCOMPARE(found.size(), std::size_t{1});
            VERIFY_NEAR((Values{found[0].x[0], found[0].x[1], found[0].value}), {0.6, 0.8, 5});
            QCOMPARE(found[0].status, Status::certified);
        }
        const Minimum bound =
            quickly(fit_of("data x, y from \"t\"; var a, b in [-9, 9]; fit y = a + b*x; a >= b", line_table))
                .minima.at(0);
        VERIFY_NEAR(bound.x, {96.0 / 55, 96.0 / 55});
        QVERIFY(bound.on_boundary);
    }

    void certifies_only_strict_minima() {
        for (const char* formula :
             {"x^4 + y^2", "(x^2 + y^2 - 1)^2", "abs(x - 0.3) + y^2", "abs(x - y) + 0.1*abs(x - 1)"}) {
            const std::vector<Minimum> found =
                quickly(problem_from(std::string("var x, y in [-2, 2]; minimize ") + formula)).minima;
            QVERIFY2(found.size() == 1 && found[0].status != Status::certified && found[0].value < 1e-9,
                     formula);
        }
        const std::vector<Minimum> ledge = quickly(problem_from("var x in [-1, 1]; minimize x^3")).minima;
        QVERIFY(ledge.size() == 1 && ledge[0].x[0] == -1);
        QCOMPARE(quickly(problem_from("var x, y in [-2, 2]; minimize x^3 + y^2")).minima.size(),
                 std::size_t{1});
        QCOMPARE(quickly(problem_from("var x, y in [-2, 2]; minimize (x^2 - 1)^4 + y^2")).minima.size(),
                 std::size_t{2});
        QVERIFY(quickly(problem_from("var x in [-1, 1]; minimize 1/(x - 0.3)")).conclusion.find("pole") !=
                std::string::npos);

        // The test itself, on stationary points that are no minima.
        const auto passes = [](const char* formula, const Values& x,
                               const std::vector<ActiveConstraint>& edges, const Values& multipliers) {
            const Problem problem = problem_from(std::string("var x, y in [-1, 1]; minimize ") + formula);
            const Stationary point{to_reals(x, minimum_bits), edges, to_reals(multipliers, minimum_bits)};
            return enclose_strict_minimum(Summation(problem, 1), point, Arithmetic::high).has_value();
        };
        QVERIFY(passes("x^2 + y^2 + x*y", {0, 0}, {}, {}) && !passes("x^2 + y^2 + 3*x*y", {0, 0}, {}, {}));
        QVERIFY(passes("x + y^2", {-1, 0}, {{ActiveConstraint::Kind::low, 0}}, {1}) &&
                !passes("y^2 - x", {-1, 0}, {{ActiveConstraint::Kind::low, 0}}, {-1}));
        QVERIFY(!passes("(x - 1 - 1e-30)^2 + y^2", {1, 0}, {}, {}));
    }

    void fits_long_data_from_a_sample() {
        constexpr std::size_t rows = 40'000;
        Values t(rows);
        Values y(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            t[row] = std::floor(static_cast<double>(row) / 2) * 1e-3;
            y[row] = 2 * std::sin(3 * t[row]) + (row % 2 == 0 ? 0.5 : -0.5);
        }
        const NamedArray arrays[] = {{"t", t.data(), false, 0, rows}, {"y", y.data(), false, 0, rows}};
        const Minimum best =
            summary_of(
                with_arrays(problem_from("data t, y; var a in [0, 5]; var w in [1, 5]; fit y = a*sin(w*t)"),
                            arrays))
                .minima.at(0);
        VERIFY_NEAR((Values{best.x[0], best.x[1], best.rss}), {2, 3, rows / 4.0}, 1e-10);
        QCOMPARE(best.status, Status::certified);
    }

    void fits_many_as_it_fits_one() {
        constexpr std::size_t rows = 21;
        constexpr std::size_t fits = 3000;
        std::mt19937 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp)
        std::normal_distribution<double> noise(0, 0.02);
        Values t(rows);
        Values y(rows * fits);
        for (std::size_t at = 0; at < y.size(); ++at) {
            t[at % rows] = 0.2 * static_cast<double>(at % rows);
            y[at] =
                3 * std::exp(-(0.5 + std::floor(static_cast<double>(at) / static_cast<double>(rows)) / fits) *
                             t[at % rows]) +
                noise(random);
        }
        y[rows + 4] = NAN;
        std::fill_n(&y[2 * rows], rows, NAN);
        const std::vector<float> floats(y.begin(), y.end());
        Values guesses(fits, 1);
        guesses[3] = 1e4;  // Nothing of the model is left there.
        const Problem problem =
            problem_from("data t, y; var a = 1 in [0, 9]; var k in [0.01, 1e4] log; fit y = a*exp(-k*t)");
        for (const bool is_float : {false, true}) {
            Values x(2 * fits);
            Values errors(2 * fits);
            std::vector<int> outcomes(fits);
            const FitArrays results{.x = x.data(), .errors = errors.data(), .outcomes = outcomes.data()};
            const NamedArray arrays[] = {
                {"t", t.data(), false, 0, rows},
                {"y", is_float ? static_cast<const void*>(floats.data()) : y.data(), is_float, fits, rows},
                {"k", guesses.data(), false, fits, 1}};
            const auto report =
                run(SolveRequest(), {engine, with_arrays(problem, arrays), {}, {.fits = &results}});
            const FitCounts counts = static_cast<const FitsReport&>(*report).counts;
            QVERIFY(counts.in_floats == is_float && counts.searched == 1);
            QVERIFY(outcomes[2] == static_cast<int>(FitOutcome::no_data) && std::isnan(x[4]) &&
                    counts.outcomes[0] == fits - 1);
            for (const std::size_t fit : {std::size_t{1}, std::size_t{3}, fits - 1}) {
                const NamedArray own[] = {arrays[0], {"y", &y[fit * rows], false, 0, rows}};
                const Minimum alone = quickly(with_arrays(problem, own)).minima.at(0);
                VERIFY_NEAR((Values{x[2 * fit], x[2 * fit + 1]}), alone.x, is_float ? 1e-4 : 1e-7);
                VERIFY_NEAR((Values{errors[2 * fit], errors[2 * fit + 1]}), alone.errors,
                            is_float ? 1e-3 : 1e-6);
            }
        }
    }
};

QTEST_GUILESS_MAIN(MinimaTest)
#include "minima_test.moc"
