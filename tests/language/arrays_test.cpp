// Whole arrays, tables, and how the names of special functions are read.

#include <QTest>

#include <cmath>

#include "language/reading.hpp"
#include "model/print.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

const std::string preamble =
    "let A[1..2, 1..2] = [1, 2; 3, 4], B[1..2, 1..3] = [1, 0, 2; 0, 3, 0]\n"
    "let a[1..3] = [1, 2, 3], b[0..2] = [4, 6, 5], p[1..2] = [5, 7]\n";

/// What the lines give as residuals where x is 2.
std::vector<double> values_of(const std::string& lines) {
    std::vector<double> values = residuals(read_system(preamble + "x = 0\n" + lines), {2});
    values.erase(values.begin());
    return values;
}

}  // namespace

class ArraysTest : public QObject {
    Q_OBJECT

private slots:
    void computes_with_whole_arrays() {
        const std::pair<const char*, std::vector<double>> cases[] = {
            {"A*p", {19, 43}},
            {"p*A", {26, 38}},
            {"A*B", {1, 6, 2, 3, 12, 6}},
            {"A^3 = x*eye(2)", {35, 54, 81, 116}},
            {"transpose(B)*p", {5, 21, 10}},
            {"transpose(p)*A*p", {396}},
            {"p*transpose(a)", {5, 10, 15, 7, 14, 21}},
            {"a^2 - b/x + 1", {0, 2, 7.5}},
            {"let c = cross(a, b)\nc\nc[2]", {-8, 7, -2, 7}},
            {"let c[0..2] = x*a\nc[0]", {2}},
            {"dot(a, b); norm(B*a - p + 1) - sqrt(9); sum(a); prod(b); trace(A); det(A)",
             {31, 0, 6, 120, 5, -2}},
            {"let f(v) = dot(v, v)\nf(a); f(p)", {14, 74}},
            {"sum(k in 1..2, k*p)", {15, 21}},
            {"(a > x ? a : -b)", {-4, -6, 3}},
            {"interp(x + 0.5, a, b); spline(a, a, b)", {5.5, 4, 6, 5}},
        };
        for (const auto& [lines, wanted] : cases) QVERIFY2(values_of(lines) == wanted, lines);
    }

    /// x I + (all ones) has the determinant x^(n - 1) (x + n), and the second difference n + 1.
    void takes_large_determinants_without_dividing() {
        for (const int size : {1, 4, 9, 13}) {
            const std::string text = fmt::format("let M[1..{0}, 1..{0}] = 1\ndet(M + x*eye({0}))", size);
            QCOMPARE(values_of(text).at(0), std::pow(2, size - 1) * (2 + size));
            QVERIFY(!read_system(text).graph.holds(Op::divide));
        }
        QCOMPARE(
            values_of(
                "for j in 1..80, k in 1..80: let T[j, k] = j == k ? x : abs(j - k) == 1 ? -1 : 0\ndet(T)")
                .at(0),
            81);
    }

    void makes_a_statement_of_each_entry() {
        const System system = read_system(preamble + "var v[1..2]\nv' = A*v - p\nv > 0\nshow w = 2*v");
        QCOMPARE(system.equations.at(1).rate_of, 1);
        QCOMPARE(system.conditions.size(), 2U);
        QCOMPARE(system.shown.at(1).name, "w[2]");
    }

    void names_the_fault() {
        const std::pair<const char*, const char*> cases[] = {
            {"A*a = x", "a 2 by 2 matrix cannot multiply a vector of 3"},
            {"x*a = p", "a vector of 3 and a vector of 2 do not match"},
            {"A + B = x", "a 2 by 2 matrix and a 2 by 3 matrix do not match"},
            {"det(A - x)", "eye(n)"},
            {"det(B) = x", "a square matrix, not a 2 by 3 matrix"},
            {"cross(a, p) = x", "not a vector of 3 and a vector of 2"},
            {"a*b = x", "dot(a, b)"},
            {"A.*A = x", "'.*'"},
            {"let c = 2*a\nc[4] = x", "there is no 'c[4]'"},
            {"let c[1..2] = a\nc[1] = x", "this is a vector of 3, but it defines a vector of 2"},
            {"let c[1] = 1, c[3] = 2\nc = x", "'c[2]' is not declared"},
            {"let c[1..2] = 2*c\nc = x", "circular"},
            {"let f(v) = v[1]\nf(a) = x", "an argument cannot take an index"},
            {"var x in [0, a]\nx", "one value is needed here, not a vector of 3"},
            {"interp(x, b, a)", "entry 2 is 6 and entry 3 is 5"},
            {"interp(x, a, p)", "not a vector of 3 and a vector of 2"},
            {"integral(x, 0, 1)", "as in integral(t in [0, 1], t^2)"},
            {"integral(t in [0, 2*inf], x)", "stands alone"},
            {"integral(t in [0, 1], integral(u in [0, t], x*u))", "outer one's variable"},
            {"lambertw(x, 2)", "need a complex unknown"},
            {"complex z\nellipk(z)", "takes only real values"},
            {"complex z\nheaviside(z)", "takes only real values"},
        };
        for (const auto& [lines, words] : cases) VERIFY_CONTAINS(error_of(preamble + lines), words);
    }

    void leaves_the_names_to_texts_that_use_them() {
        QCOMPARE(meaning("param gamma = 2\ngamma(1 - x)"), meaning("param gamma = 2\ngamma*(1 - x)"));
        QCOMPARE(values_of("let norm(u) = u + 1, floor = 3\nnorm(x); floor(x); math.floor(x + 0.5)"),
                 (std::vector<double>{3, 6, 2}));
        QCOMPARE(read_system("gamma + dot = det\nintegral - beta[1]\ngamma sin(trace)").unknowns.size(), 6U);
    }

    void prints_what_reads_back() {
        for (const char* text :
             {"var gamma\nmath.gamma(gamma) = lambertw(-gamma/9, -1) + diff(besselj(gamma, 2), gamma)",
              "integral(t in [x, inf], exp(-t^2)*(t + x + 1)^2 + sin(exp(-t^2)*(t + x + 1)^2))",
              "re(hankel1(1, x + i)) = spline(x, a, b)"}) {
            const System system = read_system(preamble + text);
            QCOMPARE(residuals(read_system(print_system(system)), {1.5}), residuals(system, {1.5}));
        }
    }
};

QTEST_GUILESS_MAIN(ArraysTest)
#include "arrays_test.moc"
