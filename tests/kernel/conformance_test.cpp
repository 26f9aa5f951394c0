// Every operation and its derivative, on every evaluator, against MPFR and muParser.

#include <fmt/core.h>
#include <muParser.h>

#include <QTest>

#include <cmath>
#include <random>

#include "evaluators.hpp"
#include "expr/operations.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

std::vector<std::string> every_operation() {
    std::vector<std::string> expressions{"x + y",
                                         "x - y",
                                         "x*y",
                                         "x/y",
                                         "-x",
                                         "x^0",
                                         "x^2",
                                         "x^3",
                                         "y^-2",
                                         "x^y",
                                         "cot(x)",
                                         "sec(x)",
                                         "csc(x)",
                                         "ln(x)",
                                         "(x < y ? x : y)",
                                         "(x <= y ? 1 : 2)",
                                         "(x == y ? 1 : 2)",
                                         "(x > 0 ? sqrt(x) : y)",
                                         "max(0, sqrt(x))",
                                         "1/(1/x)",
                                         "0*log(x)",
                                         "x/x"};
    for (const Operation& row : operations()) {
        if (!row.help.empty())
            expressions.push_back(std::string(row.name) + (row.arity == 1 ? "(x)" : "(x, y)"));
    }
    return expressions;
}

Points awkward_points(bool for_floats) {
    const double huge = for_floats ? 0x1p23 : 0x1p300;  // A float must still hold huge - 1.
    const std::vector<double> values{0,  -0.0, 1,    -1,    2,        -3,        0.5, -0.75,
                                     30, -30,  huge, -huge, 1 / huge, -1 / huge, NAN};
    Points points;
    for (const double x : values) {
        for (const double y : values) points.insert(points.end(), {x, y});
    }
    return points;
}

std::string random_expression(std::mt19937& random, int depth) {
    const auto pick = [&](std::initializer_list<const char*> forms) {
        return forms.begin()[random() % forms.size()];
    };
    if (depth == 0) return pick({"x", "y", "x", "y", "0.3", "2", "1.7"});
    const std::string a = random_expression(random, depth - 1);
    const std::string b = random_expression(random, static_cast<int>(random() % depth));
    return fmt::format(
        fmt::runtime(
            pick({"({} + {})", "({} - {})", "({}*{})", "({}/(2 + ({})^2))", "sin({} - {})", "(cos({})*{})",
                  "(exp(tanh({})) - {})", "sqrt(1 + ({})^2 + abs({}))", "(atan({})^3 + {})",
                  "ln(3 + sin({}) + cos({}))", "max({}, {} + 0.01)", "(x < y ? {} : -{})"})),
        a, b);
}

struct Accuracy {
    double relative;
    double absolute;  ///< Underflow decides nothing, and nor does overflow beyond its inverse.
};

/// The first value that differs from the oracle's, in words; empty when none does.
std::string first_difference(const Problem& problem, const Points& points, const Values& found,
                             Accuracy accuracy) {
    const Values wanted = in_mpfr(problem, points);
    const std::size_t outputs = problem.linearization().outputs.size();
    const std::size_t equations = problem.equation_count();
    for (std::size_t position = 0; position < wanted.size(); ++position) {
        const std::size_t point = position / outputs;
        const std::size_t output = position % outputs;
        const bool is_derivative = output >= equations;
        const std::size_t row = is_derivative ? problem.jacobian()[output - equations].row : output;
        const auto overflows = [&](double value) { return std::abs(value) > 1 / accuracy.absolute; };
        const double value = wanted[point * outputs + row];
        // A derivative is promised only where its function is defined.
        if (is_derivative && (std::isnan(value) || overflows(value))) continue;
        const double exact = wanted[position];
        const bool agrees = std::isnan(exact) ? std::isnan(found[position]) ||
                                                    (is_derivative && !std::isfinite(found[position]))
                            : overflows(exact) ? overflows(found[position])
                                               : std::abs(found[position] - exact) <=
                                                     accuracy.relative * std::abs(exact) + accuracy.absolute;
        if (!agrees) {
            return fmt::format("{}{} at ({}, {}) is {}, not {}", is_derivative ? "a derivative of " : "",
                               problem.system().equations[row].text, points[2 * point], points[2 * point + 1],
                               found[position], exact);
        }
    }
    return "";
}

void check_every_evaluator(const Problem& problem, const Points& points, Accuracy accuracy) {
    QCOMPARE(first_difference(problem, points, on_host(problem, points), accuracy).c_str(), "");
    QCOMPARE(first_difference(problem, points, in_small_layout(problem, points, "double"), accuracy).c_str(),
             "");
    QCOMPARE(first_difference(problem, points, in_large_layout(problem, points), accuracy).c_str(), "");
}

std::vector<std::string> random_expressions() {
    std::mt19937 random(7);
    std::vector<std::string> expressions(40);
    for (std::string& expression : expressions) expression = random_expression(random, 3);
    // Enough sums of unknowns under sines that they are expanded.
    expressions.insert(expressions.end(),
                       {"sin(x - y)", "cos(y - x)", "sin(x + y)*cos(x + y)", "sin(y - x)"});
    return expressions;
}

Points ordinary_points() {
    std::mt19937 random(11);
    Points points(40);
    for (double& coordinate : points) coordinate = std::uniform_real_distribution(0.1, 0.9)(random);
    return points;
}

}  // namespace

class ConformanceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void every_operation_in_doubles() {
        check_every_evaluator(problem_of(every_operation()), awkward_points(false), {1e-14, 1e-250});
    }

    void every_operation_in_floats() {
        const Problem problem = problem_of(every_operation());
        const Points points = awkward_points(true);
        QCOMPARE(first_difference(problem, points, in_small_layout(problem, points, "float"), {1e-5, 1e-30})
                     .c_str(),
                 "");
    }

    void huge_angles_lose_no_digits() {
        std::mt19937 random(3);
        Points points;
        for (int bits = 20; bits < 56; ++bits)
            points.insert(points.end(),
                          {std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), bits), 0.5});
        check_every_evaluator(problem_of({"sin(x) + y", "cos(-x) + y"}), points, {0, 1e-14});
    }

    void seeded_random_expressions() {
        check_every_evaluator(problem_of(random_expressions()), ordinary_points(), {1e-12, 1e-13});
    }

    void values_match_muparser() {
        std::vector<std::string> expressions = random_expressions();
        expressions.insert(
            expressions.end(),
            {"tan(x)", "asin(x)", "acos(y)", "atan2(x, y)", "sinh(x)", "cosh(x)", "asinh(x)", "acosh(1 + x)",
             "atanh(x)", "log2(x)", "log10(x)", "sign(x - y)", "min(x, y)", "-x^2", "2^x^y", "x^-y"});
        const Problem problem = problem_of(expressions);
        Points points = ordinary_points();
        const Values values = in_small_layout(problem, points, "double");
        for (std::size_t point = 0; point < points.size() / 2; ++point) {
            mu::Parser parser;
            parser.DefineVar("x", &points[2 * point]);
            parser.DefineVar("y", &points[2 * point + 1]);
            for (std::size_t row = 0; row < expressions.size(); ++row) {
                parser.SetExpr(expressions[row]);
                const double found = values[point * problem.linearization().outputs.size() + row];
                QVERIFY2(std::abs(found - parser.Eval()) <= 1e-12 * (1 + std::abs(found)),
                         expressions[row].c_str());
            }
        }
    }

    /// The other tests evaluate the rules of differentiation; this one checks the rules themselves.
    void derivatives_match_precise_differences() {
        std::vector<std::string> expressions = every_operation();
        for (const std::string& expression : random_expressions()) expressions.push_back(expression);
        expressions.emplace_back("acosh(1 + x*y)");
        const Problem problem = problem_of(expressions);
        const Points points = ordinary_points();
        const Values values = on_host(problem, points);
        constexpr Bits precision = 300;
        const Real step(0x1p-100, precision);
        const std::size_t equations = expressions.size();
        for (std::size_t point = 0; point < points.size() / 2; ++point) {
            const RealVector x{Real(points[2 * point], precision), Real(points[2 * point + 1], precision)};
            const RealVector here = evaluate_precisely(problem.residuals(), x, {}, precision);
            std::vector<double> slopes(2 * equations);
            const double* entry_value = &values[point * problem.linearization().outputs.size() + equations];
            for (const JacobianEntry& entry : problem.jacobian())
                slopes[entry.column * equations + entry.row] = *entry_value++;
            for (std::size_t column = 0; column < 2; ++column) {
                RealVector moved = x;
                moved[column] = moved[column] + step;
                const RealVector there = evaluate_precisely(problem.residuals(), moved, {}, precision);
                for (std::size_t row = 0; row < equations; ++row) {
                    if (here[row].is_nan()) continue;
                    const double exact = ((there[row] - here[row]) / step).to_double();
                    QVERIFY2(
                        std::abs(slopes[column * equations + row] - exact) <= 1e-12 * (1 + std::abs(exact)),
                        expressions[row].c_str());
                }
            }
        }
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"
