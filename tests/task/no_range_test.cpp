// A range that nobody gave must never decide an answer. The problems have known answers, in random units and
// at random offsets.

#include <fmt/format.h>
#include <QTest>

#include <cmath>

#include "language/read.hpp"
#include "roots/proof/infinity.hpp"
#include "search/random.hpp"
#include "support/requests.hpp"
#include "task/data.hpp"
#include "task/request.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Values = std::vector<double>;

Summary solved(const Problem& problem, const Options& options = {}) {
    return static_cast<const SolveReport&>(*run(SolveRequest(), {builtin, problem, options})).summary;
}

struct Planted {
    std::string text;
    std::vector<Values> roots;  // All of them, sorted.
};

Planted planted_roots(int family, Random& random) {
    const double a = unit(random, 6);
    const double b = a * (2 + 100 * random.share());
    switch (family) {
        case 0:
            return {fmt::format("(x + {})*(x - {})*(x^2 + 1) = 0", a, b), {{-a}, {b}}};
        case 1:
            return {fmt::format("exp(-((x - {})/{})^2) = exp(-1)", b, a), {{b - a}, {b + a}}};
        case 2:
            return {fmt::format("x*y = {0}*{1}; x + y = {0} + {1}", a, b), {{a, b}, {b, a}}};
        case 3:
            return {fmt::format("log(x/{0}) + x/{0} = 1; y = x^2/{1}", a, b), {{a, a * a / b}}};
        default:
            return {fmt::format("sqrt(x - {1}) = sqrt({0}); atan(y/{1}) = pi/4", a, b), {{a + b, b}}};
    }
}

struct Model {
    std::string formula;  // In t, with the unknowns in the order of `truth`.
    Values truth;
    double start = 0;  // Of t.
    double length = 0;
};

Model planted_fit(int family, Random& random) {
    const double t = unit(random, 7);
    const double y = unit(random, 7);
    const double start = t * std::round(unit(random, 3));
    switch (family) {
        case 0:
            return {"a + b*t", {100 * y, 3 * y / t}, 0, t};
        case 1:
            return {"a*exp(-k*t) + c", {y, 3 / t, y / 5}, 0, t};
        case 2:
            return {"a/(1 + (t - m)^2/w) + c", {y, start + 0.4 * t, t * t / 400, 2 * y}, start, t};
        case 3:
            return {"v*t/(k + t)", {y, t / 8}, 0, t};
        case 4:
            return {"a/(1 + exp(-r*(t - m)))", {y, 25 / t, start + 0.7 * t}, start, t};
        default:
            return {"a*cos(w*t) + c", {y, 70 / t, y / 3}, 0, t};
    }
}

/// The model's own values, with no noise, so that the best fit is the truth.
Problem with_own_data(const Model& model) {
    constexpr int rows = 60;
    const Problem formula = problem_from("param t = 0\n" + model.formula);
    Evaluator evaluate(formula.residuals());
    std::string table = "t,y\n";
    for (int row = 0; row < rows; ++row) {
        const double t = model.start + model.length * row / (rows - 1);
        table += fmt::format("{},{}\n", t, evaluate(model.truth, {&t, 1}).front());
    }
    return with_tables(problem_from("data t, y from \"t\"\nfit y = " + model.formula),
                       {.carried = {{"t", std::make_shared<const std::string>(table)}}});
}

}  // namespace

class NoRangeTest : public QObject {
    Q_OBJECT

private slots:
    void roots_are_found_wherever_they_lie() {
        Random random(1);
        for (int turn = 0; turn < 30; ++turn) {
            const Planted planted = planted_roots(turn % 5, random);
            const Summary summary = solved(problem_from(planted.text));
            const auto matches = [](const Root& root, const Values& x) { return is_near(root.x, x, 1e-9); };
            QVERIFY2(std::ranges::equal(summary.roots, planted.roots, matches), planted.text.c_str());
        }
    }

    void no_root_lies_beyond_ranges_that_are_proved_to_confine() {
        Random random(2);
        int proved = 0;
        for (int turn = 0; turn < 500; ++turn) {
            const Planted planted = planted_roots(turn % 5, random);
            const auto ranges = confining_ranges(problem_from(planted.text), {}, 1e12);
            if (!ranges) continue;
            ++proved;
            const auto holds = [](const Range& range, double x) {
                return range.low.value < x && x < range.high.value;
            };
            for (const Values& x : planted.roots)
                QVERIFY2(std::ranges::equal(*ranges, x, holds), planted.text.c_str());
        }
        QVERIFY(proved >= 300);
    }

    void complete_speaks_of_all_values_data() {
        QTest::addColumn<int>("roots");
        QTest::addColumn<bool>("complete");
        QTest::addColumn<QString>("words");
        QTest::newRow("x^2 = 400") << 2 << true << "there is no other root";
        QTest::newRow("x^2 = 400; x > 0") << 1 << true << "there is no other root";
        QTest::newRow("x^3 - 2*x = 5") << 1 << true << "there is no other root";
        QTest::newRow("exp(x) = x + 2") << 2 << true << "there is no other root";
        QTest::newRow("exp(x) = -1") << 0 << true << "there is no root";
        QTest::newRow("log(x) = 20") << 1 << true << "there is no other root";
        QTest::newRow("sin(x) = x/100") << 63 << true << "there is no other root";
        QTest::newRow("(x - 50)^2 = 0") << 1 << false << "Not proved";
        QTest::newRow("var x in [0, 1]; x*y = 50; x^2 = 0.25") << 1 << true << "in the given ranges";
        QTest::newRow("sin(x) = 0") << 7 << false << "The roots go on";
        QTest::newRow("sin(x) = 0; y^2 = 400") << 14 << false << "The roots go on";
    }
    void complete_speaks_of_all_values() {
        QFETCH(int, roots);
        QFETCH(bool, complete);
        QFETCH(QString, words);
        const Summary summary = solved(problem_from(QTest::currentDataTag()));
        QCOMPARE(std::ssize(summary.roots), roots);
        QCOMPARE(summary.complete(), complete);
        QVERIFY2(QString::fromStdString(summary.conclusion).contains(words), summary.conclusion.c_str());
    }

    void a_far_curve_and_a_far_least_squares_minimum_are_found() {
        QVERIFY(solved(problem_from("x^2 + y^2 = 1e6")).non_isolated());
        QVERIFY(is_near(solved(problem_from("2*x = 200; 2*x = 204")).minima.at(0).x, {101}, 1e-12));
    }

    void the_data_suggest_the_scales_of_a_fit() {
        Random random(3);
        for (int turn = 0; turn < 12; ++turn) {
            const Model model = planted_fit(turn % 6, random);
            Values best = solved(with_own_data(model), {.starts = 1024}).minima.at(0).x;
            if (turn % 6 == 5) best[1] = std::abs(best[1]);
            QVERIFY2(is_near(best, model.truth, 1e-6),
                     fmt::format("turn {}: {}", turn, model.formula).c_str());
        }
    }

    void optima_are_found_wherever_they_lie() {
        Random random(4);
        for (int turn = 0; turn < 8; ++turn) {
            const double a = unit(random, 5);
            const double b = a * (2 + 100 * random.share());
            const std::string text =
                turn % 2 == 0 ? fmt::format("minimize (x/{0} - 1)^2 + (y/{1} + x/{0})^2", a, b)
                              : fmt::format("maximize exp(-(x/{0} - 1)^2) + 1/(1 + (y/{1} + 1)^2)", a, b);
            QVERIFY2(is_near(solved(problem_from(text)).minima.at(0).x, {a, -b}, 1e-8), text.c_str());
        }
    }

    void an_endless_slope_has_no_minimum() {
        for (const char* text :
             {"minimize x^3 + x", "minimize exp(x)", "maximize tanh(x)", "minimize exp(-x^2) + y^2"})
            QVERIFY2(solved(problem_from(text)).minima.empty(), text);
    }
};

QTEST_GUILESS_MAIN(NoRangeTest)
#include "no_range_test.moc"
