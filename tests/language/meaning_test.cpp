// What each statement and function means, real and complex.

#include <cmath>
#include <complex>
#include <numbers>

#include "language/reading.hpp"
#include "model/problem.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

using Complex = std::complex<double>;
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

struct Sample {
    const char* text;
    double x;
    double wanted;
};

// clang-format off
const std::vector<Sample> samples{
    {"-x^2", 3, -9}, {"2^x^2", 3, 512}, {"2^-x*4", 1, 2}, {"2^-x^2", 2, 0.0625}, {"8/x/2", 2, 2}, {"1 - x - 1", 5, -5},
    {"x*-x + 1", 2, -3}, {"-sin(x)^2", 1, -std::sin(1) * std::sin(1)}, {"(-x)^3", 2, -8}, {"x^0", 0, 1},
    {"x > 1 ? 2 : x < 0 ? 3 : 4", 0.5, 4}, {"x > 0 ? x > 1 ? 1 : 2 : 3", 0.5, 2}, {"x == 2 ? -1 : -2", 2, -1},
    {"max(x > 0 ? 1 : 2, 0)", -1, 2}, {"0 < x < 1 ? 1 : 2", 5, 2}, {"(0 < x) < 1 ? 1 : 2", -5, 1},
    {"x < 0 || x > 1 && x > 9 ? 1 : 2", -1, 1}, {"x != 1 && x ? 1 : 2", 0.5, 1}, {"(x >= 2)*x", 2, 2},
    {"cot(x)", 1, 1 / std::tan(1)}, {"sec(x)", 1, 1 / std::cos(1)}, {"csc(x)", 1, 1 / std::sin(1)},
    {"ln(x) + log(e)", 1, 1}, {"min(3, x, 2)", 1, 1}, {"hypot(x, 2, 2)", 1, 3}, {"atan2(x, -1)", 0, std::numbers::pi},
    {"re(x) + im(x) + conj(x) + arg(-x)", 1, 2 + std::numbers::pi},
    {"max(0, sqrt(x))", -1, undefined}, {"1/(1/x)", 0, undefined}, {"x/x", 0, undefined}, {"0*log(x)", -1, undefined},
    {"x^0.5", -1, undefined}, {"log(x)^0", -1, undefined}, {"x > 0 ? log(x) : 7", -1, 7}, {"cot(x)", 0, undefined},
    {"let pi = 3\nx*pi", 2, 6}, {"sum(e in 1..3, e*x) + 0*e", 1, 6}, {"prod(k in 1..4, k) + x", 0, 24},
    {"sum(k in 1..0, x) + prod(k in 1..0, x) + x", 5, 6}, {"sum(j in 1..3, k in j..3, x)", 1, 6},
    {"let u[1..3] = [4, 5, 6]\nsum(k in 1..3, k > 1 ? u[k-1] : x)", 1, 10},
    {"let u[0..2] = [4, 5, 6]\nu[mod(-1, 3)] + u[2^0] + x", 0, 11},
    {"let t[1..2, 0..2] = [[1, 2, 3], [4, 5, 6]]\nx*t[2, 0]", 1, 4},
    {"let T[0] = 1, T[1] = x\nfor k in 2..5: let T[k] = 2*x*T[k-1] - T[k-2]\nT[5]", 0.3, std::cos(5 * std::acos(0.3))},
    {"f(x, 1)\nlet f(a, x) = a - x*c\nlet c = 2", 5, 3},
    {"let k = 10\nlet f(u) = u + k\nsum(k in 1..2, f(x))", 0, 20},
    {"diff(x^3, x)", 2, 12}, {"diff(diff(sin(x), x), x)", 1, -std::sin(1)}, {"diff(x^5, x, 3)", 1, 60},
    {"diff(log(x), x)", -1, undefined}, {"param a = 3\ndiff(a^2*x, a)", 2, 12},
    {"let g(u) = diff(u^3*x, u)\ng(2*x)", 1, 12},
    {"let g(u) = diff(u^4, u)\nlet h(u) = diff(g(2*u), u)\nh(x + 1)", 1, 384},
    {"param a = 2\nparam b = 3*a\nvar x in [0, b]\nx*b", 1, 6},
};

struct Function {
    const char* text;
    Complex (*wanted)(Complex);
};

#define SAME(name) {#name "(z)", [](Complex z) -> Complex { return std::name(z); }}
#define ROW(text, formula) {text, [](Complex z) -> Complex { return formula; }}
const std::vector<Function> functions{
    SAME(exp), SAME(log), SAME(log10), SAME(sqrt), SAME(sin), SAME(cos), SAME(tan), SAME(sinh), SAME(cosh), SAME(tanh),
    SAME(asin), SAME(acos), SAME(atan), SAME(asinh), SAME(acosh), SAME(atanh), SAME(conj), SAME(abs), SAME(arg),
    ROW("re(z)", z.real()), ROW("im(z)", z.imag()), ROW("sign(z)", z / std::abs(z)), ROW("log2(z)", std::log(z) / std::numbers::ln2),
    ROW("expm1(z)", std::exp(z) - 1.0), ROW("log1p(z)", std::log(1.0 + z)), ROW("cbrt(z)", std::pow(z, 1.0 / 3)),
    ROW("cot(z)", 1.0 / std::tan(z)), ROW("sec(z)", 1.0 / std::cos(z)), ROW("csc(z)", 1.0 / std::sin(z)),
    ROW("z^7", std::pow(z, 7)), ROW("z^-2", 1.0 / (z * z)), ROW("z^0", z / z), ROW("z^2.5", std::pow(z, 2.5)),
    ROW("z^z", std::pow(z, z)), ROW("2^z", std::pow(2.0, z)), ROW("(-2)^z", std::pow(Complex(-2), z)), ROW("e^(i*z)", std::exp(Complex(0, 1) * z)),
    ROW("(z + 2i)/(3 - z)", (z + Complex(0, 2)) / (3.0 - z)), ROW("z*conj(z)*abs(z)", z * std::conj(z) * std::abs(z)),
    ROW("z*sqrt(-4)", z * Complex(0, 2)), ROW("diff(sin(z^2), z, 2)", 2.0 * std::cos(z * z) - 4.0 * z * z * std::sin(z * z)),
    ROW("re(z) > 5 ? 1 : z", z),
};
// clang-format on

bool is_near(Complex found, Complex wanted, double tolerance) {
    return std::abs(found - wanted) <= tolerance * std::abs(wanted);
}

QString names_of(const auto& items) {
    QStringList names;
    for (const auto& item : items) names << QString::fromStdString(item.name);
    return names.join(' ');
}

}  // namespace

class MeaningTest : public QObject {
    Q_OBJECT

private slots:
    void evaluates_real_expressions() {
        for (const Sample& sample : samples) {
            const double found = residuals(read_system(sample.text), {sample.x}).front();
            QVERIFY2(std::isnan(sample.wanted) ? std::isnan(found) : is_near(found, sample.wanted, 1e-14),
                     fmt::format("{} gives {}", sample.text, found).c_str());
        }
    }

    void agrees_with_std_complex() {
        const std::vector<Complex> smooth{{0.3, 0.4},  {-1.7, 0.6}, {-0.2, -2.5},
                                          {1.4, -0.9}, {0, 0.5},    {0.5, 0}};
        const std::vector<Complex> on_cuts{{-2, 0}, {2, 0}, {-0.5, 0}, {0, 2}, {0, -2}};
        for (const Function& function : functions) {
            const Problem problem(read_system(fmt::format("complex z\n{} + 0*z", function.text)));
            Evaluator evaluator(problem.linearization());
            for (const auto* points : {&smooth, &on_cuts}) {
                for (const Complex z : *points) {
                    const std::string place =
                        fmt::format("{} at ({}, {})", function.text, z.real(), z.imag());
                    const std::span<const double> found = evaluator(std::array{z.real(), z.imag()}, {});
                    QVERIFY2(is_near({found[0], found[1]}, function.wanted(z), 1e-14), place.c_str());
                    if (points == &on_cuts || (function.text == std::string("acosh(z)") && z.imag() == 0))
                        continue;

                    std::array<Complex, 2> columns{};
                    std::size_t at = 2;
                    for (const JacobianEntry& entry : problem.jacobian())
                        columns[entry.column] += found[at++] * (entry.row == 0 ? 1 : Complex(0, 1));
                    for (int column = 0; column < 2; ++column) {
                        const Complex step = column == 0 ? 1e-6 : Complex(0, 1e-6);
                        const Complex slope = (function.wanted(z + step) - function.wanted(z - step)) / 2e-6;
                        QVERIFY2(std::abs(columns[column] - slope) < 1e-7 * (1 + std::abs(slope)),
                                 ("slope of " + place).c_str());
                    }
                }
            }
        }
    }

    void keeps_complex_domains_and_accuracy() {
        const auto at = [](const char* text, Complex z) {
            const std::vector<double> parts =
                residuals(read_system(fmt::format("complex z\n{} + 0*z", text)), {z.real(), z.imag()});
            return Complex(parts[0], parts[1]);
        };
        for (const char* text :
             {"1/z", "log(z)", "im(log(z))", "0*log(z)", "(1/z)^0", "im(1/abs(z))", "arg(z)", "z^-1.5"}) {
            QVERIFY2(std::isnan(std::norm(at(text, 0))), text);
        }
        for (const char* text : {"sqrt(z)", "z^1.5", "sign(z)", "cbrt(z)"})
            QVERIFY2(at(text, 0) == 0.0, text);
        const Complex tiny(1e-20, -2e-20);
        for (const char* text : {"expm1(z)", "log1p(z)", "asinh(z)", "atanh(z)", "asin(z)"})
            QVERIFY2(is_near(at(text, tiny), tiny, 1e-14), text);
        QVERIFY(is_near(at("tan(z)", {1, 800}), {0, 1}, 1e-15));
        QVERIFY(is_near(at("asinh(z)", {-1e9, 1}), std::asinh(Complex(-1e9, 1)), 1e-14));
    }

    void declares_unknowns() {
        const System system = read_system(
            "w + q = F\nvar c = 0.5 in [1e-14, 1] log\nvar a in [-pi, pi] periodic\n"
            "complex z = 1 - 2i in [0, 3] x [-1, 1]\nc + a = z");
        QCOMPARE(names_of(system.unknowns), "c a z z w q F");
        const std::vector<Unknown>& unknowns = system.unknowns;
        QVERIFY(unknowns[0].range.log && unknowns[0].guess == 0.5 && unknowns[0].range.low.exact &&
                unknowns[0].line == 2);
        QVERIFY(unknowns[1].declared_periodic && !unknowns[1].guess &&
                unknowns[1].range.high.value == std::numbers::pi);
        QVERIFY(unknowns[2].part == Part::real && unknowns[2].guess == 1.0 &&
                unknowns[2].range.high.value == 3);
        QVERIFY(unknowns[3].part == Part::imaginary && unknowns[3].guess == -2.0 &&
                unknowns[3].range.high.value == 1);
        QVERIFY(!unknowns[4].declared && unknowns[4].range.low.value == -10 && unknowns[4].line == 1);
        QCOMPARE(system.equations.size(), 3U);
        QVERIFY(system.equations[2].part == Part::imaginary);
    }

    void reads_the_other_statements() {
        const System system = read_system(
            "var u[1..2]\nfor k in 1..2: u[3 - k]' = k - u[k]\n0 < u[1] < 1\nu[1] > 5 || u[2] > 5\n"
            "for k in 1..2: next u[k] = 2u[k]\nshow u, r = u[1] + u[2], 2u[1]\nfor k in 2..2: show u[k - 1]");
        QVERIFY(system.equations[0].rate_of == 1 && system.equations[1].rate_of == 0);
        QCOMPARE(system.equations[1].text, "u[3 - k]' = k - u[k] (k = 2)");
        QCOMPARE(residuals(system, {3, 7}), (std::vector<double>{-2, -5}));
        QCOMPARE(evaluate(system, system.conditions, {3, 7}), (std::vector<double>{1, 0, 1}));
        QCOMPARE(evaluate(system, system.next, {3, 7}), (std::vector<double>{6, 14}));
        QCOMPARE(names_of(system.shown), "u[1] u[2] r 2*u[1]");
        QCOMPARE(evaluate(system, {system.shown[2].real}, {3, 7}).front(), 10);
    }

    void applies_options() {
        QCOMPARE(meaning("param z[1..2] = [1, 2]\nx = z[1]*z[2]", {.set = {"z[1] = 0.3", "z[2]=2π"}}),
                 meaning("param z[1..2] = [0.3, 2*pi]\nx = z[1]*z[2]"));
        QCOMPARE(meaning("param t[1..1, 2..2] = 1\nx = t[1, 2]", {.set = {"t[1, 2]=4"}}),
                 meaning("param t[1, 2] = 4\nx = t[1, 2]"));
        QCOMPARE(meaning("param r = 2 in [1, 3]\nvar x in [0, 1]\nvar y\nx + y = r",
                         {.fix = {"x=0.1"}, .free = {"r"}}),
                 meaning("var r = 2 in [1, 3]\nparam x = 0.1 in [0, 1]\nvar y\nx + y = r"));
        QCOMPARE(meaning("x + y", {.fix = {"x=2"}}), meaning("param x = 2\nx + y"));
        QCOMPARE(meaning("x' = y - x", {.fix = {"x=2"}}), meaning("param x = 2\ny - x"));
        QCOMPARE(meaning("var x = 1 in [0, 2.1]\nx^2 + y", {.complex = true}),
                 meaning("complex x = 1 in [0, 2.1] x [-2.1, 2.1]\ncomplex y\nx^2 + y"));
        QCOMPARE(meaning("var x in [1e-9, 2] log\nx = 1", {.complex = true}),
                 meaning("complex x in [1e-9, 2] x [-2, 2] log\nx = 1"));
        const std::string text = "complex z\nparam c = 1 + 2i\nz = c";
        QCOMPARE(names_of(read_system(text).parameters), "re(c) im(c)");
        QCOMPARE(residuals(read_system(text, {.set = {"c=3"}}), {0, 0}), (std::vector<double>{-3, 0}));
        QCOMPARE(residuals(read_system(text, {.set = {"im(c)=5"}}), {0, 0}), (std::vector<double>{-1, -5}));
    }
};

QTEST_APPLESS_MAIN(MeaningTest)
#include "meaning_test.moc"
