// Mixed precision for flows, special functions and fits must give what doubles give.

#include <QTest>

#include <fmt/core.h>
#include <cmath>

#include "dynamics/attractor_table.hpp"
#include "minima/minimum_table.hpp"
#include "minima/search.hpp"
#include "report/table_source.hpp"
#include "report/view.hpp"
#include "roots/solve.hpp"
#include "support/backends.hpp"
#include "support/problems.hpp"
#include "task/data.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

struct Picture {
    Precision precision = Precision::automatic;
    std::vector<Fate> fates;
};

Picture picture_of(const Problem& problem, Precision precision, int side) {
    const Iteration iteration{.method = Method::flow, .precision = precision};
    AttractorTable table(problem, iteration);
    const Sweep request{iteration, plane_starts(problem, {}, side, side), {0, std::uint64_t(side) * side}};
    Picture picture;
    const auto keep = [&](std::uint64_t, std::span<const Fate> fates) {
        picture.fates.insert(picture.fates.end(), fates.begin(), fates.end());
    };
    sweep(engine(), table, request, {.fates = keep});
    picture.precision = table.prepare(engine(), request, {}).iteration.precision;
    return picture;
}

}  // namespace

class FloatsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void pixels_keep_their_labels_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("side");
        QTest::newRow("magnets") << QString::fromStdString(
                                        platform::read_file("tests/bench/systems/pendulum.eqs").value())
                                 << 128;
        QTest::newRow("a cycle round a point") << "var x, y in [-3, 3]\nlet r = x^2 + y^2\nx' = -y - x*(r - "
                                                  "1)*(r - 4)/9\ny' = x - y*(r - 1)*(r - 4)/9"
                                               << 64;
    }
    void pixels_keep_their_labels() {
        QFETCH(QString, text);
        QFETCH(int, side);
        const Problem problem = problem_from(text.toStdString());
        const Picture wide = picture_of(problem, Precision::double_, side);
        const Picture narrow = picture_of(problem, Precision::mixed, side);
        QCOMPARE(narrow.precision, Precision::mixed);
        QCOMPARE(std::ssize(narrow.fates), side * side);
        int changed = 0;
        for (int k = 0; k < side * side; ++k)
            changed += narrow.fates[k].root != wide.fates[k].root ||
                       narrow.fates[k].outcome != wide.fates[k].outcome;
        QVERIFY2(1000 * changed <= side * side, qPrintable(QString::number(changed)));
    }

    void a_flow_that_needs_the_digits_keeps_them() {
        const Problem problem =
            problem_from("var x in [101324, 101326]\nvar y in [-1, 1]\nx' = 101325 - x\ny' = -y");
        const Iteration iteration{.method = Method::flow, .precision = Precision::mixed};
        const Preparation preparation =
            AttractorTable(problem, iteration)
                .prepare(*open_builtin_engine(), {iteration, plane_starts(problem, {}, 2, 2)}, {});
        QCOMPARE(preparation.iteration.precision, Precision::double_);
        QCOMPARE(preparation.notes.size(), std::size_t{1});
    }

    void special_functions_in_floats_lead_to_the_same_roots() {
        // Every family is in it, and only the first terms decide where the roots are.
        const Problem problem = problem_from(
            "var x in [1, 20]\nbesselj(0.3, x) + besselj(2, x)/9 + (gamma(1 + x/9) + lgamma(x) + erfcx(x) + "
            "airyai(-x/4) + "
            "ellipk(x/30) + expi(-x) + lambertw(x) + gammainc(3, x) + besselk(1, x))/1000 = 0");
        const auto roots = [&](Precision precision) {
            const Summary summary =
                solve(engine(), problem,
                      {.iteration = {.method = Method::damped, .precision = precision}, .starts = 2000});
            std::vector<double> places;
            for (const Root& root : summary.roots) places.push_back(root.x[0]);
            return std::pair(places, summary.notes);
        };
        const auto [places, notes] = roots(Precision::mixed);
        QCOMPARE(places.size(), std::size_t{6});
        QVERIFY(notes.empty());
        for (std::size_t k = 0; const double place : roots(Precision::double_).first)
            QCOMPARE(places.at(k++), place);
    }

    void a_fit_is_searched_in_floats_and_finished_in_doubles_data() {
        QTest::addColumn<double>("offset");
        QTest::addColumn<bool>("uses_floats");
        QTest::newRow("plain") << 0.0 << true;
        QTest::newRow("clock times") << 1.7e9 << false;
    }
    void a_fit_is_searched_in_floats_and_finished_in_doubles() {
        QFETCH(double, offset);
        QFETCH(bool, uses_floats);
        std::string table = "t,y\n";
        for (int row = 0; row < 40; ++row)
            table += fmt::format("{},{}\n", offset + row / 4.0, 3 * std::exp(-0.37 * row / 4));
        const Problem problem =
            with_tables(problem_from(fmt::format("data t, y from \"t\"\nparam o = {}\nvar a in [0, 10]\nvar "
                                                 "k in [0.01, 3]\nfit y = a*exp(-k*(t - o))",
                                                 offset)),
                        {.carried = {{"t", std::make_shared<const std::string>(table)}}});
        const Iteration mixed{.precision = Precision::mixed};
        const Preparation preparation =
            MinimumTable(problem, 1).prepare(engine(), {mixed, {.box = search_box(problem)}}, {});
        QCOMPARE(preparation.iteration.precision == Precision::mixed, uses_floats);
        const MinimaSummary summary = find_minima(engine(), problem, {.iteration = mixed, .starts = 500});
        QCOMPARE(summary.minima.at(0).x[0], 3.0);
        QCOMPARE(summary.minima.at(0).x[1], 0.37);
        QVERIFY(summary.minima.at(0).hits > 400);
    }
};

QTEST_GUILESS_MAIN(FloatsTest)
#include "floats_test.moc"
