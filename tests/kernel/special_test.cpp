// The special functions and integrals, with their derivatives, against Arb on seeded points.

#include <QTest>

#include <cmath>
#include <random>

#include "arithmetic/box_evaluator.hpp"
#include "arithmetic/interval_evaluator.hpp"
#include "evaluators.hpp"
#include "expr/special/special.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

/// What docs/functions.md states.
constexpr double accuracy = 1e-11;
constexpr double accuracy_by_order = 1e-7;

/// Calls of x, and of y as the order or the imaginary part.
std::vector<std::string> calls_of(const special::Function& function, bool is_complex) {
    using special::Order;
    const std::string x = is_complex ? "x + sympy.I*y" : "x";
    std::vector<std::string> arguments{x};
    if (function.order == Order::whole_first) arguments = {"0, " + x, "1, " + x, "4, " + x};
    if (function.order == Order::whole_last)
        arguments.push_back(x + (function.lowest_order < 0 ? ", -1" : ", 1"));
    if (function.order == Order::whole_last && is_complex)
        arguments.insert(arguments.end(), {x + ", 1", x + ", -3"});
    if (function.order == Order::positive) arguments = {"abs(y) + 0.001, x", "0.5, x", "30, x"};
    if (function.order == Order::real)
        arguments = {"0, " + x, "-3, " + x, "20, " + x, (is_complex ? "-1.25, " : "y, ") + x};
    std::vector<std::string> calls;
    for (const std::string& list : arguments) {
        const std::string call =
            fmt::format("{}{}({})", function.order == Order::positive ? "special." : "", function.name, list);
        calls.push_back(is_complex ? "re(" + call + ")" : call);
        if (is_complex) calls.push_back("im(" + call + ")");
    }
    return calls;
}

Problem problem_with(const std::vector<std::string>& expressions) {
    std::string text = "var x\nvar y\ncomplex z\n";  // It admits every branch of lambertw.
    for (const std::string& expression : expressions) text += expression + " = 0\n";
    System system = read_system(text + "x + y + z = 0");
    system.unknowns.resize(2);
    system.equations.resize(expressions.size());
    return Problem(std::move(system));
}

/// Of every size, and often on or near an integer or the branch point of lambertw.
double random_number(std::mt19937& random, double largest) {
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    const double sign = random() % 3 == 0 ? -1 : 1;
    switch (random() % 8) {
        case 0:
            return sign * static_cast<double>(random() % 3);
        case 1:
            return sign * std::exp2(between(-30, 0));
        case 2:
            return (random() % 2 == 0 ? sign : -std::exp(-1)) +
                   std::exp2(between(-20, -2)) * (random() % 2 == 0 ? 1 : -1);
        case 3:
            return sign * std::exp2(between(0, std::log2(largest)));
        case 4:
            return between(-1, 1);
        default:
            return sign * between(0, 12);
    }
}

Points seeded_points(int count, double largest_x, double largest_y) {
    std::mt19937 random(3);
    Points points;
    for (int k = std::max(count, qEnvironmentVariableIntValue("ROOTSWEEP_TRIALS")); k > 0; --k)
        points.insert(points.end(), {random_number(random, largest_x), random_number(random, largest_y)});
    return points;
}

/// The first difference beyond the accuracy, in words. An error is measured against the value's size plus
/// what a relative change of the argument does to it, and a derivative's against its function's scale too.
std::string first_difference(const Problem& problem, const Points& points, const Values& wanted,
                             const Values& found, bool is_complex) {
    const std::size_t outputs = problem.linearization().outputs.size();
    const std::size_t equations = problem.equation_count();
    for (std::size_t point = 0; 2 * point < points.size(); ++point) {
        const double* exact = &wanted[point * outputs];
        const double reach = std::abs(points[2 * point]) + (is_complex ? std::abs(points[2 * point + 1]) : 0);
        const auto function_of = [&](std::size_t row) { return is_complex ? row / 2 : row; };
        std::vector<double> sizes(equations);
        std::vector<double> slopes(equations);
        for (std::size_t row = 0; row < equations; ++row) sizes[function_of(row)] += std::abs(exact[row]);
        for (std::size_t k = equations; k < outputs; ++k) {
            const JacobianEntry& entry = problem.jacobian()[k - equations];
            if (entry.column == 0 && !std::isnan(exact[k]))
                slopes[function_of(entry.row)] += std::abs(exact[k]);
        }
        for (std::size_t k = 0; k < outputs; ++k) {
            const bool is_slope = k >= equations;
            const std::size_t row = is_slope ? problem.jacobian()[k - equations].row : k;
            const bool by_order = is_slope && !is_complex && problem.jacobian()[k - equations].column == 1;
            // At x = 0 a kernel's differences in the order must not reach the negative ones, which are
            // undefined.
            if (by_order && reach == 0 && std::abs(points[2 * point + 1]) <= 0x1p-10) continue;
            const double size = sizes[function_of(row)];
            const double slope = slopes[function_of(row)];
            if (size + slope > 1e290 || (is_slope && std::isnan(size + exact[k]))) continue;
            const double scale =
                is_slope ? std::abs(exact[k]) + (size + slope) * (1 + reach) : size + reach * slope;
            const double value = found[point * outputs + k];
            // Beside a pole or a branch point, a derivative is as ill-conditioned as its own derivative is
            // large.
            const double steepness = is_slope ? 1 + 1e-4 * slope * slope * reach : 1;
            const double allowed =
                (by_order ? accuracy_by_order : accuracy * std::min(steepness, 1e4)) * scale + 1e-290;
            if (std::isnan(exact[k]) ? std::isnan(value) : std::abs(value - exact[k]) <= allowed) continue;
            return fmt::format("{}{} at ({}, {}) is {}, not {}", is_slope ? "a derivative of " : "",
                               problem.system().equations[row].text, points[2 * point], points[2 * point + 1],
                               value, exact[k]);
        }
    }
    return "";
}

void add_function_rows() {
    QTest::addColumn<int>("position");
    QTest::addColumn<bool>("is_complex");
    for (const special::Function& function : special::functions()) {
        const int position = special::position_of(function.name);
        if (function.takes_real) QTest::addRow("%s", function.name.data()) << position << false;
        if (function.takes_complex) QTest::addRow("complex %s", function.name.data()) << position << true;
    }
}

/// `where_defined` keeps the reader from dropping the exponential factor of I and K.
Problem problem_of_row() {
    QFETCH(int, position);
    QFETCH(bool, is_complex);
    std::vector<std::string> calls = calls_of(special::functions()[position], is_complex);
    for (std::string& call : calls) call = fmt::format("where_defined({}, x + y)", call);
    return problem_with(calls);
}

bool is_on_the_cpu() {
    return current_backend() == Backend::cpu;
}

}  // namespace

class SpecialTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void kernel_code_agrees_with_arb_data() { add_function_rows(); }
    void kernel_code_agrees_with_arb() {
        QFETCH(bool, is_complex);
        const Problem problem = problem_of_row();
        const Points points = seeded_points(60, is_complex ? 60 : 600, 60);
        const Values wanted = in_mpfr(problem, points, 80);
        // The CPU's compiled kernels have the host's code, and the next test runs them.
        const Values found =
            is_on_the_cpu() ? on_host(problem, points) : in_small_layout(problem, points, "double");
        QCOMPARE(first_difference(problem, points, wanted, found, is_complex).c_str(), "");
    }

    void both_layouts_call_every_function() {
        std::vector<std::string> calls;
        for (const special::Function& function : special::functions()) {
            if (function.takes_real) calls.push_back(calls_of(function, false).back());
            if (function.takes_complex) calls.push_back(calls_of(function, true).back());
        }
        const Problem problem = problem_with(calls);
        const Points points{0.25, 1.5, -0.125, 2, 3.5, 0.75};
        const Values wanted = on_host(problem, points);
        const std::pair<Values, double> results[] = {{in_small_layout(problem, points, "double"), 1e-9},
                                                     {in_large_layout(problem, points), 1e-9},
                                                     {in_small_layout(problem, points, "float"), 1e-4}};
        for (const auto& [found, tolerance] : results) {
            for (std::size_t k = 0; k < wanted.size(); ++k)
                QVERIFY(std::isnan(wanted[k])
                            ? std::isnan(found[k])
                            : std::abs(found[k] - wanted[k]) <= tolerance * (1 + std::abs(wanted[k])));
        }
    }

    void derivatives_match_precise_differences_data() { add_function_rows(); }
    void derivatives_match_precise_differences() {
        if (!is_on_the_cpu()) return;
        const Problem problem = problem_of_row();
        constexpr Bits precision = 160;
        const Real step(0x1p-70, precision);
        for (const std::vector<double>& point : {std::vector{0.3, 1.7}, {-0.2, -0.6}, {4.6, 2.0}}) {
            const RealVector x = to_reals(point, precision);
            const RealVector here = evaluate_precisely(problem.linearization(), x, {}, precision);
            for (const int column : {0, 1}) {
                RealVector moved = x;
                moved[column] = moved[column] + step;
                const RealVector there = evaluate_precisely(problem.residuals(), moved, {}, precision);
                std::size_t output = problem.equation_count();
                for (const JacobianEntry& entry : problem.jacobian()) {
                    const double slope = here[output++].to_double();
                    const double exact = ((there[entry.row] - here[entry.row]) / step).to_double();
                    if (entry.column != column || std::isnan(exact)) continue;
                    QVERIFY2(std::abs(slope - exact) <= 1e-14 * std::abs(exact),
                             problem.system().equations[entry.row].text.c_str());
                }
            }
        }
    }

    void ranges_hold_every_value_and_flag_every_gap_data() { add_function_rows(); }
    void ranges_hold_every_value_and_flag_every_gap() {
        if (!is_on_the_cpu()) return;
        const Problem problem = problem_of_row();
        const Tape& tape = problem.linearization();
        BoxEvaluator in_doubles(tape);
        IntervalEvaluator in_mpfi(tape, {}, 80);
        std::mt19937 random(5);
        const Points corners = seeded_points(24, 60, 20);
        for (std::size_t at = 0; at < corners.size(); at += 2) {
            Box box;
            for (const double corner : {corners[at], corners[at + 1]}) {
                const double width =
                    random() % 4 == 0 ? 0 : std::exp2(2 - static_cast<double>(random() % 4 * (random() % 8)));
                box.push_back(random() % 2 == 0 ? Bounds{corner, corner + width}
                                                : Bounds{corner - width, corner});
            }
            const std::span<const interval::Enclosure> ranges = in_doubles(box, {});
            in_mpfi.evaluate(box);
            for (int sample = 0; sample < 3; ++sample) {
                std::vector<double> x;
                for (const Bounds& side : box)
                    x.push_back(std::lerp(side.low, side.high, static_cast<double>(random() % 5) / 4));
                const RealVector values = evaluate_precisely(tape, to_reals(x, 53), {}, 120);
                for (std::size_t k = 0; k < values.size(); ++k) {
                    const Real& value = values[k];
                    const bool holds =
                        value.is_nan()
                            ? ranges[k].grade == interval::Grade::maybe_undefined && !in_mpfi[k].defined
                            : contains(ranges[k].range, value.to_double()) && !in_mpfi[k].empty &&
                                  in_mpfi[k].range.contains(Interval(value));
                    QVERIFY2(holds, fmt::format(
                                        "output {} is {} at ({}, {}) in [{}, {}] x [{}, {}], not in [{}, {}]",
                                        k, value.to_double(), x[0], x[1], box[0].low, box[0].high, box[1].low,
                                        box[1].high, ranges[k].range.low, ranges[k].range.high)
                                        .c_str());
                }
            }
        }
    }

    void integrals_match_their_closed_forms() {
        const std::pair<std::string, std::string> pairs[] = {
            {"integral(t in [x, y], exp(x*t))", "(exp(x*y) - exp(x^2))/x"},
            {"integral(t in [0, x], y/sqrt(t))", "2*y*sqrt(x)"},
            {"integral(t in [0, inf], t^(y - 1)*exp(-x*t))", "gamma(y)/x^y"},
            {"integral(t in [-inf, inf], exp(-x*(t - y)^2))", "sqrt(pi/x)"},
            {"integral(t in [inf, x], y/t^2)", "-y/x"},
            {"integral(t in [0, x], besselj(1, t))", "1 - besselj(0, x)"},
            {"integral(t in [0, 1], t*integral(u in [0, x], u*y)) + x", "x^2*y/4 + x"},
        };
        std::vector<std::string> integrals;
        std::vector<std::string> forms;
        for (const auto& [integral, form] : pairs) integrals.push_back(integral), forms.push_back(form);
        const Problem problem = problem_with(integrals);
        const Problem closed = problem_with(forms);
        const Points points{0.75, 1.5, 2, 2.25};
        const auto dense = [](const Problem& of, const Values& values) {
            const std::size_t equations = of.equation_count();
            const std::size_t outputs = equations + of.jacobian().size();
            Values all(2 * 3 * equations);
            for (std::size_t at = 0; at < values.size(); ++at) {
                const std::size_t k = at % outputs;
                const JacobianEntry entry =
                    k < equations ? JacobianEntry{static_cast<int>(k), -1} : of.jacobian()[k - equations];
                all[(at / outputs * equations + entry.row) * 3 + entry.column + 1] = values[at];
            }
            return all;
        };
        const Values wanted = dense(closed, on_host(closed, points));
        const std::pair<Values, double> results[] = {{on_host(problem, points), 1e-12},
                                                     {in_mpfr(problem, points, 100), 1e-14},
                                                     {in_small_layout(problem, points, "double"), 1e-11},
                                                     {in_large_layout(problem, points), 1e-11},
                                                     {in_small_layout(problem, points, "float"), 1e-4}};
        for (const auto& [values, tolerance] : results) {
            const Values found = dense(problem, values);
            for (std::size_t k = 0; k < wanted.size(); ++k) {
                QVERIFY2(std::abs(found[k] - wanted[k]) <= tolerance * (1 + std::abs(wanted[k])),
                         fmt::format("{}: {} is {}, not {} within {}", integrals[k / 3 % integrals.size()],
                                     k % 3, found[k], wanted[k], tolerance)
                             .c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(SpecialTest)
#include "special_test.moc"
