#include "roots/ladder.hpp"

#include <QTest>

#include <cmath>
#include <numbers>
#include <random>

#include "arithmetic/double_double.hpp"
#include "arithmetic/interval_evaluator.hpp"
#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "expr/operations.hpp"
#include "language/read.hpp"
#include "roots/digits.hpp"
#include "roots/root_table.hpp"
#include "support/problems.hpp"
#include "support/real_evaluator.hpp"

using namespace rootsweep;
using Kind = Judgement::Kind;

namespace {

Problem problem_of(const std::string& text) {
    return Problem(read_system(text));
}

Judgement judge(const std::string& text, const std::vector<double>& point, const JudgeOptions& options = {}) {
    return judge_point(problem_of(text), point, options);
}

QString digits_of(const std::string& text, double near, int digits) {
    const Problem problem = problem_of(text);
    return root_digits(problem, judge_point(problem, {&near, 1}).root, digits).front().c_str();
}

/// Ends on poles and edges of domains as often as not.
Bounds random_bounds(std::mt19937& random) {
    const auto end = [&] {
        return random() % 2 == 0 ? static_cast<double>(random() % 7) - 3
                                 : std::ldexp(static_cast<double>(random() % 2001) - 1000,
                                              -6 - static_cast<int>(random() % 8));
    };
    const double first = end();
    const double second = random() % 4 == 0 ? first + static_cast<double>(random() % 2) * 1e-12 : end();
    return {std::min(first, second), std::max(first, second)};
}

std::vector<double> points_on_a_circle(int count) {
    std::vector<double> points;
    for (int k = 0; k < count; ++k) points.insert(points.end(), {std::cos(k), std::sin(k)});
    return points;
}

}  // namespace

class JudgeTest : public QObject {
    Q_OBJECT

private slots:
    void pairs_of_doubles_enclose_what_mpfi_does_data() {
        QTest::addColumn<QString>("formula");
        // Each cancels to nothing, so that the radius is all that is left.
        QTest::newRow("products") << "(x + 0.1*y)^3 - x^3 - 0.3*x^2*y - 0.03*x*y^2 - 0.001*y^3";
        QTest::newRow("quotients") << "x/(y + a) + x/(y - a) - 2*x*y*(y^2 - a^2)^-1";
        QTest::newRow("constants") << "(x - sqrt(a))*(x + sqrt(a))*y - x*y*x + a*y";
    }
    void pairs_of_doubles_enclose_what_mpfi_does() {
        QFETCH(QString, formula);
        const Problem problem =
            problem_of("var x, y\nparam a = 0.7\n" + formula.toStdString() + " = 0\nx*y/3 = 1");
        DoubleDoubleEvaluator evaluate(problem.residuals(), problem.parameters());
        IntervalEvaluator reference(problem.residuals(), problem.parameters(), 4096);
        std::mt19937 random(7);
        std::uniform_real_distribution<double> uniform(-1, 1);
        for (int trial = 0; trial < 3000; ++trial) {
            const bool is_wild = trial % 3 == 0;
            const auto coordinate = [&] {
                return uniform(random) * (is_wild ? std::exp2(600 * uniform(random)) : 0.5);
            };
            const std::vector<double> x{coordinate(), coordinate()};
            const std::span<const interval::Enclosure> values = evaluate(x);
            QVERIFY(is_wild || (!values.empty() && width(values[0].range) < 1e-28));
            reference.evaluate(to_reals(x, 53));
            for (std::size_t k = 0; k < values.size(); ++k)
                QVERIFY(Interval({values[k].range.low, values[k].range.high}, 53).meets(reference[k].range));
        }
        QVERIFY(DoubleDoubleEvaluator(problem_of("exp(x) = 2").residuals(), {})(std::vector{1.0}).empty());
    }

    void intervals_hold_every_value_and_flag_every_gap() {
        std::mt19937 random(1);
        for (const Operation& row : operations()) {
            for (int trial = 0; trial < 300 && row.arity > 0 && row.op < Op::special; ++trial) {
                Tape tape{.outputs = {3}};
                Node last{.op = row.op, .immediate = trial % 9 - 4};
                Box box;
                for (int i = 0; i < 3; ++i) {
                    tape.steps.push_back({.op = Op::unknown, .immediate = i});
                    if (i < row.arity) last.args[i] = i;
                    box.push_back(random_bounds(random));
                }
                tape.steps.push_back(last);
                IntervalEvaluator intervals(tape, {}, 80);
                intervals.evaluate(box);
                for (int sample = 0; sample < 12; ++sample) {
                    std::vector<double> x;
                    for (const Bounds& side : box) {
                        const double inner =
                            std::lerp(side.low, side.high, static_cast<double>(random() % 5) / 4);
                        x.push_back(
                            std::clamp(random() % 3 == 0 ? std::round(inner) : inner, side.low, side.high));
                    }
                    const Real value = testing::evaluate_precisely(tape, to_reals(x, 53), {}, 200).front();
                    const DecoratedInterval& enclosure = intervals[0];
                    QVERIFY2(value.is_nan() == std::isnan(Evaluator(tape)(x, {}).front()), row.name.data());
                    QVERIFY2(value.is_nan() ? !enclosure.defined
                                            : !enclosure.empty && enclosure.range.contains(Interval(value)),
                             qPrintable(QString("%1 at %2, %3").arg(row.name.data()).arg(x[0]).arg(x[1])));
                }
            }
        }
    }

    void jumps_are_not_continuous() {
        for (const char* text :
             {"sign(x)", "x < 0 ? 1 : 2", "atan2(x, -1)", "1/x", "tan(x + pi/2)", "abs(x)"}) {
            const Problem problem = problem_of(text);
            IntervalEvaluator intervals(problem.residuals(), {}, 64);
            intervals.evaluate(Box{{-0.1, 0.1}});
            QCOMPARE(intervals[0].continuous, text == std::string("abs(x)"));
            QVERIFY(!intervals[0].smooth);
            intervals.evaluate(Box{{0.1, 0.2}});
            QVERIFY(intervals[0].smooth);
        }
    }

    void a_certificate_holds_the_exact_root() {
        const Root root = judge("var x, y\nx = 0.1\n3*y = pi", {0.1001, 1.05}).root;
        QCOMPARE(root.status, Status::certified);
        QVERIFY(root.x == (std::vector{0.1, 1.0471975511965979}));
        // The double 0.1 lies above a tenth.
        QVERIFY(root.enclosure[0].low < 0.1 && root.enclosure[0].high >= 0.1);
        QVERIFY(root.enclosure[0].high - root.enclosure[0].low < 1e-16);
        QVERIFY(root.unique_in[0].low < 0.0999 && root.unique_in[0].high > 0.1001);
        QCOMPARE(root.condition, 3.0);
    }

    void a_uniqueness_box_leaves_out_the_neighbour() {
        for (const int decades : {2, 5, 9, 13}) {
            const Root root = judge("(x - 1)*(x - 1 - 1e-" + std::to_string(decades) + ")", {1}).root;
            QVERIFY(root.unique_in.at(0).high < 1 + std::pow(10.0, -decades));
        }
    }

    void multiple_roots_have_rank_and_multiplicity() {
        const Root fifth = judge("(x^2 - 2)^5", {1.42}).root;
        QCOMPARE(fifth.status, Status::singular);
        QCOMPARE(fifth.multiplicity, 5);
        QVERIFY(fifth.x[0] == std::numbers::sqrt2 && std::isinf(fifth.condition));
        QCOMPARE(judge("complex z\n(z - i)^3", {0.001, 1.001}).root.multiplicity, 3);
        QCOMPARE(judge("x + y = 3\nx + x*y = 4", {2.001, 0.999}).root.rank, 1);
    }

    /// Newton's steps towards this multiple root shrink in a pattern of three.
    void steps_that_repeat_in_a_pattern_are_summed() {
        const Problem problem = testing::problem_in("tests/cases/hard/torsion-ten.eqs");
        std::mt19937 random(1);
        for (int trial = 0; trial < 4; ++trial) {
            std::vector<double> near{-1.0352, 1.6226, -2.5940, 2.3439, -2.1437,
                                     1.4366,  -1,     -1.2310, 1.6479, -1.4961};
            for (double& x : near) x += std::uniform_real_distribution(-1e-3, 1e-3)(random);
            const Root root = judge_point(problem, near).root;
            QCOMPARE(root.rank, 9);
            QVERIFY(root.precise->limit.accuracy > 490);
            QVERIFY(std::abs(root.x[0] + 1.035195) < 1e-6);
        }
    }

    void the_box_is_closed_and_can_be_ignored() {
        QVERIFY(judge("var x in [0, pi]\nsin(x)", {3.14}).root.on_boundary);
        QVERIFY(!judge("var x in [0, 3.1415926535897933]\nsin(x)", {3.14}).root.on_boundary);
        QCOMPARE(judge("var x in [0, 3.1415926535897932]\nsin(x)", {3.14}).kind, Kind::outside);
        QCOMPARE(judge("x = 20", {20}, {.ignore_box = true}).kind, Kind::root);
        QCOMPARE(judge("x = 20\nx < 20", {20}, {.ignore_box = true}).kind, Kind::outside);
    }

    void what_only_looks_like_a_root_is_none() {
        QCOMPARE(judge("tan(x)", {std::numbers::pi / 2}).kind, Kind::rejected);
        QCOMPARE(judge("sin(x)/x = 1", {1e-9}).kind, Kind::rejected);
        QCOMPARE(judge("exp(-1000*x)", {5}).kind, Kind::rejected);
        QCOMPARE(judge("x^2 + 1e-6", {1e-9}).kind, Kind::minimum);
        QCOMPARE(judge("x", {NAN}).kind, Kind::rejected);
        QVERIFY(
            !judge("x^2 + y^2 = 1\nx + y = sqrt(2) + 1e-30", {std::sqrt(0.5), std::sqrt(0.5)}).is_solution());
    }

    void digits_are_correct() {
        QCOMPARE(digits_of("x^2 = 2", 1.4, 30), "1.41421356237309504880168872421");
        QCOMPARE(digits_of("sqrt(2 - x^2)", -1.414, 30), "-1.41421356237309504880168872421");
        QCOMPARE(digits_of("x^2 = 4e-58", 1e-20, 3), "2.00e-29");
        QCOMPARE(digits_of("sin(x)", 0.01, 20), "0");
        // Decimals 762 to 767 of pi are nines, and the thousandth digit rounds from 8.9 to 9.
        for (const char* text : {"sin(x)", "(1 + cos(x))^2"}) {
            const QString pi = digits_of(text, 3.14, 1000);
            QCOMPARE(pi.size(), 1001);
            QCOMPARE(pi.mid(763, 6), "999999");
            QCOMPARE(pi.right(9), "216420199");
        }
        QVERIFY_THROWS_EXCEPTION(InputError, digits_of("x", 0, 1001));
    }

    void a_stop_leaves_the_digits_that_are_known() {
        const Problem problem = problem_of("x^2 = 2");
        const Root root = judge_point(problem, std::vector{1.4}).root;
        const Interruptible interruptible(Stop().within(0));
        const std::string digits = root_digits(problem, root, 1000).front();
        QVERIFY(digits.starts_with("1.41421356237") && digits.size() < 20);
    }

    void shown_values_are_those_of_the_exact_root() {
        const Problem problem = problem_of("x = 1 + 1e-25\nlet d = x - 1\nlet u = log(-x)\nshow d\nshow u");
        ShownValues exactly(problem, 0);
        const auto values = exactly.at(judge_point(problem, std::vector{1.0}).root);
        QVERIFY(values[0] == 1e-25);
        QVERIFY(std::isnan(values[1]));
    }

    void shown_values_follow_the_parameters() {
        const Problem problem = problem_of("param a = 1\nx = 1 + a\nlet d = x - 1\nshow d");
        ShownValues shown(problem);
        for (const double a : {0.5, 1e-9, 1e-25}) {
            shown.set_parameters(std::vector{0}, {&a, 1});
            const Root root = judge_point(problem.with_parameters({Number{a}}), std::vector{1 + a}).root;
            QVERIFY(shown.at(root).front() == a);
        }
    }

    void labels_depend_on_neither_threads_nor_calls() {
        const Problem problem = problem_of("sin(5*x)*(x - 1)^2");
        std::vector<double> endpoints;
        for (int k = 0; k < 300; ++k) {
            const double root = k % 7 == 0 ? 1 : (k * 13 % 37 - 18) * std::numbers::pi / 5;
            endpoints.push_back(root + 1e-5 * std::sin(k));
        }
        RootTable together(problem, 4);
        RootTable singly(problem, 1);
        const std::vector<Label> labels = together.absorb(endpoints, {});
        for (std::size_t k = 0; k < endpoints.size(); ++k) {
            const Label label = singly.absorb({&endpoints[k], 1}, {}).at(0);
            QCOMPARE(label.outcome, std::abs(endpoints[k]) < 10 ? Outcome::root : Outcome::outside);
            QCOMPARE(label.root, labels[k].root);
        }
        QCOMPARE(together.size(), 32U);
        QCOMPARE(together.regions().size(), singly.regions().size());
    }

    void a_curve_neither_floods_the_table_nor_hides_a_root() {
        RootTable table(problem_of("(x^2 + y^2 - 1)*(x - 1.00001)^2\n(x^2 + y^2 - 1)*y"));
        for (const Label& label : table.absorb(points_on_a_circle(5000), {})) {
            QVERIFY(label.outcome == Outcome::root && label.root == no_root);
        }
        QVERIFY(table.regions().empty());
        QVERIFY(table.solution_sets().at(0).samples.size() <= 32);
        QCOMPARE(table.absorb(std::vector{1.00001 + 1e-9, 0.0}, {}).at(0).root, 0);
    }

    void a_stop_invents_nothing() {
        RootTable table(problem_of("x^2 + y^2 = 1"));
        QVERIFY(table.absorb(points_on_a_circle(10), Stop().within(0)).empty());
        QCOMPARE(table.size(), 0U);
    }

    void certifies_128_unknowns() {
        const Judgement judgement = judge(
            "var u[1..128] in [0, 1]\nlet u[0] = 0\nlet u[129] = 0\n"
            "for k in 1..128: u[k-1] - 2*u[k] + u[k+1] + 1e-6*exp(u[k]) = 0",
            std::vector(128, 1e-3));
        QCOMPARE(judgement.root.status, Status::certified);
        QVERIFY(judgement.root.x.front() == judgement.root.x.back());
    }
};

QTEST_GUILESS_MAIN(JudgeTest)
#include "judge_test.moc"
