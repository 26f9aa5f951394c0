#include <QTest>

#include <cmath>
#include <random>

#include "language/read.hpp"
#include "roots/judge/regular.hpp"
#include "roots/root_table.hpp"
#include "study/batch.hpp"
#include "study/metrics.hpp"
#include "support/backends.hpp"
#include "sweep/sweep.hpp"

using namespace rootsweep;

namespace {

BasinMetrics newton_metrics(const std::string& equation) {
    constexpr int side = 600;
    const Problem problem(read_system("complex z in [-2, 2] x [-2, 2]\n" + equation));
    const Starts plane{.kind = Starts::Kind::plane,
                       .box = search_box(problem),
                       .width = side,
                       .height = side,
                       .x_axis = 0,
                       .y_axis = 1};
    RootTable table(problem);
    BasinMeter meter(side);
    sweep(testing::engine(), table, {{.method = Method::newton}, plane, {0, side * side}},
          {.fates = [&](std::uint64_t, std::span<const Fate> fates) { meter.add(fates); }});
    return meter.metrics();
}

/// Of a 100 by 100 picture, fed in pieces that are no rows.
BasinMetrics drawn_metrics(int (*label)(int x, int y)) {
    std::vector<Fate> fates;
    fates.reserve(100 * 100);
    for (int pixel = 0; pixel < 100 * 100; ++pixel)
        fates.push_back({label(pixel % 100, pixel / 100), 1, Outcome::root, 0});
    BasinMeter meter(100);
    for (std::size_t first = 0; first < fates.size(); first += 125)
        meter.add(std::span(fates).subspan(first, 125));
    return meter.metrics();
}

ParameterSets sets_of(const std::vector<double>& values) {
    return {{0}, values, values.size(), true};
}

}  // namespace

static std::optional<Spectrum> spectrum_of(const Problem& problem, const Root& root) {
    return StabilityAnalyser(problem)(root.x, problem.parameter_values(), root.status);
}

static NoStability why_no_stability(const Problem& problem, const Root& root) {
    StabilityAnalyser analyser(problem);
    analyser(root.x, problem.parameter_values(), root.status);
    return analyser.reason();
}

class RootsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void stability_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("description");
        QTest::addColumn<QString>("eigenvalues");
        QTest::newRow("node") << "x' = -x\ny' = x - 3*y"
                              << "stable node"
                              << "-1, -3";
        QTest::newRow("focus") << "x' = x - 2*y\ny' = 2*x + y"
                               << "unstable focus"
                               << "1 ± 2i";
        QTest::newRow("saddle") << "var x\nvar y\ny' = x\nx' = y"
                                << "saddle"
                                << "1, -1";
        QTest::newRow("centre") << "x' = 0.1*x - y\ny' = 1.01*x - 0.1*y"
                                << "marginal"
                                << "0 ± 1i";
        QTest::newRow("stiff") << "x' = -1e12*x + y\ny' = -1e-12*y"
                               << "stable node"
                               << "-1e-12, -1e+12";
        QTest::newRow("saddle-focus") << "x' = -x - y\ny' = x - y\nz' = 2*z + x"
                                      << "saddle-focus"
                                      << "2, -1 ± 1i";
        QTest::newRow("complex") << "complex z\nz' = (-1 + 3*i)*z"
                                 << "stable focus"
                                 << "-1 ± 3i";
        QTest::newRow("algebraic") << "var y\nvar x\ny = 3*x\nx' = -x + y"
                                   << "unstable node"
                                   << "2";
        QTest::newRow("slow beside fast") << "x' = 1e-6*x - y\ny' = x + 1e-6*y\nz' = 1e12*(x - z)"
                                          << "saddle-focus"
                                          << "1e-06 ± 1i, -1e+12";
        QTest::newRow("fixed total") << "x' = y - 2*x\ny' = 2*x - y\nx + y = 0"
                                     << "stable node"
                                     << "-3";
        QTest::newRow("a total chosen by another equation") << "x' = y - 2*x\ny' = 2*x - y\nx = 0"
                                                            << "stable node"
                                                            << "-3";
        QTest::newRow("compartments") << "param V = 4\nx' = (y - x)/V\ny' = x - y\nV*x + y = 0"
                                      << "stable node"
                                      << "-1.25";
        QTest::newRow("index 2") << "x' = y\nx = 0"
                                 << ""
                                 << "";
        QTest::newRow("no dynamics") << "x = 0"
                                     << ""
                                     << "";
    }

    void stability() {
        QFETCH(QString, text);
        const Problem problem(read_system(text.toStdString()));
        const auto spectrum = spectrum_of(
            problem, {.x = std::vector<double>(problem.unknown_count()), .status = Status::certified});
        QTEST(QString::fromStdString(spectrum ? spectrum->description() : ""), "description");
        QTEST(QString::fromStdString(spectrum ? spectrum->eigenvalue_text() : ""), "eigenvalues");
    }

    void rootsThatAreNotRegularEarnNoStability() {
        const Problem fold(read_system("x' = -(x - 0.1)^2"));
        QCOMPARE(spectrum_of(fold, {.x = {std::nextafter(0.1, 1)}, .status = Status::singular})->stability,
                 Stability::marginal);
        const Problem kink(read_system("x' = min(-x, x)"));
        QVERIFY(!spectrum_of(kink, {.x = {0}, .status = Status::unverified}));
        QCOMPARE(why_no_stability(kink, {.x = {0}, .status = Status::unverified}), NoStability::kink);
        QCOMPARE(why_no_stability(Problem(read_system("x' = y\nx = 0")), {.x = {0, 0}}),
                 NoStability::not_determined);
        QVERIFY(why_no_dynamics(read_system("x' = -x\nx^2 = 0"))
                    .starts_with("there are 2 equations for 1 unknown"));
    }

    void conservationLaws_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("conserved");
        QTest::addColumn<int>("equations");
        const auto row = [](const char* name, const char* text, const char* conserved, int equations) {
            QTest::newRow(name) << QString(text).replace(';', '\n') << conserved << equations;
        };
        row("no total", "a' = b - a^2; b' = (a^2 - b)/2", "a + 2*b; ", 2);
        row("decimals are exact", "a' = 0.1*b + 0.2*b - a; b' = a - 0.3*b; a + b = 1", "a + b; ", 2);
        row("nearly is not enough", "a' = b - a; b' = a - 1.00000000000000000001*b; a + b = 1", "", 3);
        row("written in two ways", "param k = 1; a' = b - k*a/(1 + a); b' = a*(k/(a + 1)) - b; a + b = 1",
            "a + b; ", 2);
        row("only at one value", "param k = 1; a' = b - a; b' = a - k*b; a + b = 1", "", 3);
        row("a factor that may be zero", "param k = 1; a' = k*(b - a); b' = a - b; a + k*b = 1", "", 3);
        row("enzyme",
            "var s, e, c, p; s' = c + p - s*e; e' = 2*c - s*e; c' = s*e - 2*c; p' = c - p; e + c = 1; s + c "
            "+ p = 2",
            "e + c; s + c + p; ", 4);
        row("one total of two",
            "var s, e, c, p; s' = c + p - s*e; e' = 2*c - s*e; c' = s*e - 2*c; p' = c - p; e + c = 1",
            "e + c; s + c + p; ", 5);
        row("replicator", "let m = 2*a*b; a' = a*(b - m); b' = b*(a - m); a + b = 1", "a + b; ", 2);
        row("balances", "0.3*a = 0.2*b; 0.2*b = 0.3*a; a + b = 1", "", 2);
    }

    void conservationLaws() {
        QFETCH(QString, text);
        const System system = read_system(text.toStdString());
        QString conserved;
        for (const ConservedQuantity& quantity : system.conserved)
            conserved += (quantity.text + "; ").c_str();
        QTEST(conserved, "conserved");
        QTEST(static_cast<int>(system.equations.size()), "equations");
    }

    void aReducedSystemHasTheSameRoots() {
        const Problem species(
            read_system("var p, q, r in [0, 110]\nparam T = 102\np' = 0.1*q*r - 0.1*p\n"
                        "q' = 0.1*p - 0.1*q*r - 0.1*q + 0.1*r\nr' = 0.1*q - 0.1*r\np + q + r = T"));
        const PointResult result = solve_batch(testing::engine(), species, {}, sets_of({102})).at(0);
        QCOMPARE(result.roots.size(), 1UL);
        QCOMPARE(result.roots[0].status, Status::certified);
        QCOMPARE(result.roots[0].x[1], std::sqrt(103.0) - 1);
        QCOMPARE(result.stable_count(), 1);

        // The equation that is left out is undefined for a < 1.
        const Problem partial(read_system("param T = 1\na' = b - a\nb' = a - b + 0*sqrt(a - 1)\na + b = T"));
        const auto results = solve_batch(testing::engine(), partial, {}, sets_of({1, 4}));
        QCOMPARE(partial.equation_count(), 2);
        QVERIFY(results[0].roots.empty() && results[1].roots.size() == 1);
    }

    void aTailIsToldFromARootOfHighMultiplicity() {
        const Problem tail(read_system("param r = 0\nvar x in [0.001, 5]\nerfc(2/x) - erfc(2/x + x/10) = r"));
        const PointResult none = solve_batch(testing::engine(), tail, {}, sets_of({0})).at(0);
        QVERIFY(none.roots.empty());
        QCOMPARE(none.unjudged, 0U);
        const Problem flat(read_system("param r = 0\nvar x = 0.3005 in [0, 1]\n(x - r)^40 = 0"));
        const PointResult one =
            solve_batch_from_guesses(testing::engine(), flat, {}, sets_of({0.3}), {}).at(0);
        QCOMPARE(one.roots.at(0).x[0], 0.3);
    }

    void theQuickProofEnclosesRootsAndNothingElse() {
        const auto verdict = [](const char* text, double start) {
            const Problem problem(read_system(text));
            RegularJudge judge(problem);
            std::vector x{start};
            return judge.polish(x, usual_reach) ? judge.certify(x, {.to_last_digit = false}) : std::nullopt;
        };
        const Bounds enclosure = verdict("x^2 = 2", 1.4142).value().root.enclosure.at(0);
        QVERIFY(enclosure.low < std::sqrt(2.0L) && std::sqrt(2.0L) < enclosure.high);
        QCOMPARE(verdict("var x in [0, 1]\nx = -1e-40", 0).value().kind, Judgement::Kind::outside);
        QVERIFY(!verdict("x^2 + 1e-30 = 0", 1e-15));
        QVERIFY(!verdict("sin(x)^2/x = 0", 1e-20));
        QVERIFY(!verdict("x + 1e-40*(x < 0 ? -1 : 1) = 0", 1e-41));
    }

    void aBatchFindsEveryRootOfEachSet() {
        const Problem problem(read_system(
            "param r = 1\nparam s = 2\nvar x in [-3, 3]\nvar y in [-3, 3]\nx^2 + y^2 = s\nx*y = r"));
        const std::vector<double> values{0.5, 2, 1, -0.25, 0};
        const std::vector<PointResult> results = solve_batch(testing::engine(), problem, {}, sets_of(values));
        const std::vector<int> counts{4, 0, 2, 4, 4};
        QCOMPARE(results.size(), values.size());
        for (std::size_t set = 0; set < values.size(); ++set) {
            QCOMPARE(std::ssize(results[set].roots), counts[set]);
            QVERIFY(std::ranges::is_sorted(results[set].roots, {}, &PointRoot::x));
            for (const PointRoot& root : results[set].roots) {
                QCOMPARE(root.status, values[set] == 1 ? Status::singular : Status::certified);
                QVERIFY(std::abs(root.x[0] * root.x[1] - values[set]) < 1e-14);
            }
        }
    }

    void aValueMeansItsDecimal() {
        const Problem problem(read_system("param r = 1\nx^2 = 0.1 - r"));
        const std::vector<double> values{0.1};
        QCOMPARE(solve_batch(testing::engine(), problem, {}, sets_of(values)).at(0).roots.size(), 1UL);
        // The double nearest to a tenth is larger.
        QCOMPARE(solve_batch(testing::engine(), problem, {}, {{0}, values, 1}).at(0).roots.size(), 0UL);
    }

    void aCurveOfSolutionsIsNotListed() {
        const Problem problem(read_system("param r = 1\nx + y = 1\nr*x + y = 1"));
        const std::vector<double> values{1, 2};
        const std::vector<PointResult> results = solve_batch(testing::engine(), problem, {}, sets_of(values));
        QVERIFY(results[0].non_isolated && results[0].roots.empty());
        QVERIFY(!results[1].non_isolated && results[1].roots.size() == 1);
    }

    void eachGuessGetsItsRootOrItsReason() {
        const Problem problem(read_system("param r = 1\nvar x = 1 in [0, 2]\nx^2 = r\nx > -100"));
        const std::vector<double> values{4, 4, -1, 900, 40'000};
        const std::vector<double> guesses{1, -1, 1, 20, -150};
        const auto results =
            solve_batch_from_guesses(testing::engine(), problem, {}, sets_of(values), guesses);
        QCOMPARE(results[0].roots.at(0).x[0], 2.0);
        QCOMPARE(results[1].roots.at(0).x[0], -2.0);
        QVERIFY(results[2].roots.empty() && results[2].outcome().main != Outcome::root);
        QCOMPARE(results[3].roots.at(0).x[0], 30.0);
        QVERIFY(results[4].roots.empty());
        QCOMPARE(results[4].outcome().main, Outcome::outside);
        QCOMPARE(
            solve_batch_from_guesses(testing::engine(), problem, {}, sets_of(values), {})[1].roots.at(0).x[0],
            2.0);

        const std::vector<double> bad{NAN};
        QVERIFY_THROWS_EXCEPTION(InputError, solve_batch(testing::engine(), problem, {}, sets_of(bad)));
        QVERIFY_THROWS_EXCEPTION(
            InputError, solve_batch_from_guesses(testing::engine(), problem, {}, sets_of(values), bad));
    }

    void manyGuessesKeepTheirOrder() {
        const Problem problem(read_system("param m = 1\nvar x = 1\nx - 0.6*sin(x) = m"));
        std::mt19937 random(7);
        std::vector<double> values(140'000);
        for (double& value : values) value = std::uniform_real_distribution(0.0, 6.0)(random);
        const auto results = solve_batch_from_guesses(testing::engine(), problem, {}, sets_of(values), {});
        QCOMPARE(results.size(), values.size());
        for (std::size_t set = 0; set < values.size(); ++set) {
            const double x = results[set].roots.at(0).x[0];
            QVERIFY(std::abs(x - 0.6 * std::sin(x) - values[set]) < 1e-14);
        }
    }

    void twoBasinsHaveASmoothBoundary() {
        const BasinMetrics metrics = newton_metrics("z^2 = 1");
        QCOMPARE(metrics.shares.size(), 2UL);
        for (const BasinShare& share : metrics.shares)
            QVERIFY(share.share == 0.5 && share.low < 0.5 && share.high > 0.5);
        QVERIFY(std::abs(*metrics.uncertainty_exponent - 1) < 0.02);
    }

    void threeBasinsShareAFractalBoundary() {
        const BasinMetrics metrics = newton_metrics("z^3 = 1");
        QVERIFY2(*metrics.uncertainty_exponent > 0.5 && *metrics.uncertainty_exponent < 0.62,
                 qPrintable(QString::number(*metrics.uncertainty_exponent)));
        QVERIFY2(*metrics.wada >= 0.8, qPrintable(QString::number(*metrics.wada)));
        QVERIFY(*metrics.boundary_entropy > *metrics.entropy);
    }

    void measuresOfDrawnPictures() {
        // Of the 20 columns of boxes, one is split 2 to 3 and one 1 to 4.
        const BasinMetrics stripes = drawn_metrics([](int x, int) { return x < 32 ? 0 : x < 71 ? 1 : 2; });
        const auto entropy = [](double p) { return -p * std::log(p) - (1 - p) * std::log(1 - p); };
        QCOMPARE(*stripes.entropy, (entropy(0.4) + entropy(0.2)) / 20);
        QCOMPARE(*stripes.boundary_entropy, (entropy(0.4) + entropy(0.2)) / 2);
        QCOMPARE(*stripes.wada, 0.0);
        QVERIFY(std::abs(stripes.shares[0].low - 0.31093) < 1e-5 &&
                std::abs(stripes.shares[0].high - 0.32921) < 1e-5);

        const BasinMetrics mixed = drawn_metrics([](int x, int y) { return (x + y) % 5; });
        QCOMPARE(*mixed.entropy, std::log(5.0));
        QCOMPARE(*mixed.wada, 1.0);
        QVERIFY(std::abs(*mixed.uncertainty_exponent) < 1e-12);

        const BasinMetrics plain = drawn_metrics([](int, int) { return 0; });
        QCOMPARE(*plain.entropy, 0.0);
        QVERIFY(!plain.boundary_entropy && !plain.uncertainty_exponent && !plain.wada);
    }
};

QTEST_GUILESS_MAIN(RootsTest)
#include "roots_test.moc"
