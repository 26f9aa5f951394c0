// Input as people type it: what reads like a clean file, what is refused or noted, and the limits.

#include <QFile>
#include <QRegularExpression>
#include <QScopeGuard>
#include <QStringEncoder>
#include <clocale>
#include <locale>

#include "formats/decode.hpp"
#include "language/reading.hpp"
#include "model/describe.hpp"
#include "model/limits.hpp"
#include "model/objective.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

struct Pair {
    std::string typed;
    std::string clean;
};

std::string utf16(std::u16string_view text, bool big_endian) {
    std::string bytes;
    for (const char16_t unit : text) {
        bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
        bytes += static_cast<char>(big_endian ? unit : unit >> 8);
    }
    return bytes;
}

std::string repeated(std::string_view part, int count) {
    std::string text;
    for (int turn = 0; turn < count; ++turn) text += fmt::format(fmt::runtime(part), turn, turn + 1);
    return text;
}

// clang-format off
const std::vector<Pair> forms{
    {"\xEF\xBB\xBFx = 1", "x = 1"},
    {"x = 1\r\ny = 2\r\n", "x = 1\ny = 2"},
    {"x = 1 # one\ry = 2\r", "x = 1\ny = 2"},
    {utf16(u"\uFEFFθ = 1\r\n𝑥 = 2", false), "θ = 1\n𝑥 = 2"},
    {utf16(u"\uFEFFθ = 1", true), "θ = 1"},
    {utf16(u"θ = 1", false), "θ = 1"},
    {utf16(u"θ = 1", true), "θ = 1"},
    {"x\xB2 \x96 3\xD7\xE4\xA0= 1 # \x80", "x^2 - 3*ä = 1"},
    {"\n\n\tx\u00A0=\u2009 1\u200B\n\n", "x = 1"},
    {"x = 1;\ny = 2;;", "x = 1\ny = 2"},
    {"x = 1; y = 2; % MATLAB", "x = 1\ny = 2"},
    {"VAR x IN [1, 2] LOG\nPARAM a = 1\nLet b = 2\nFOR k In 1..1: x = a*b\nSHOW x", "var x in [1, 2] log\nparam a = 1\nx = a*2\nshow x"},
    {"x + # more\n\n  y =\n 3", "x + y = 3"},
    {"(x\n + y\n) = 3", "x + y = 3"},
    {"x \\\n + y ...\n + z &\n = 3", "x + y + z = 3"},
    {"x**2 == 2", "x^2 = 2"},
    {"x == 1 and y == 2", "x = 1\ny = 2"},
    {"np.sin(x) + math.pi + numpy.power(x, 3)", "sin(x) + pi + x^3"},
    {"var e\ne = np.e", "var e\ne = exp(1)"},
    {"arctan(x) + np.arctan2(x, 2) + fabs(x) + DSQRT(x)", "atan(x) + atan2(x, 2) + abs(x) + sqrt(x)"},
    {"x.*y./2.^x.^2 = 2.*x", "x*y/2^x^2 = 2*x"},
    {"x = 1d-3 + 2.5D+1 + 1.E2 + .5 + 1e−2", "x = 0.001 + 25 + 100 + 0.5 + 0.01"},
    {"param angle = 2\nangle(1 - x)", "param angle = 2\nangle*(1 - x)"},
    {"param sin = 2\nsin(x) = np.sin(x)", "param sin = 2\nsin*x = math.sin(x)"},
    {"param fit = 2\nfit (x + 1) = 4", "param fit = 2\nfit*(x + 1) = 4"},
    {"time = 3\ntime*x = 1", "time = 3\n(time*x) = 1"},
    {"complex z\nz^2 = 2j + sqrt(-1)", "complex z\nz^2 = 2*i + i"},
    {"x + i*y = 3 + 2j", "x + math.I*y = 3 + 2*math.I"},
    {"SIN(x) + Cos (x) = PI", "sin(x) + cos(x) = pi"},
    {"--x + +y - -+-x", "x + y - x"},
    {"2x + 3 y^2 + 2sin(x)", "2*x + 3*y^2 + 2*sin(x)"},
    {"2(x+1) = (x+1)(x-1) + (x+2)x", "2*(x+1) = (x+1)*(x-1) + (x+2)*x"},
    {"param a = 2\na(x+1) = pi(x)", "param a = 2\na*(x+1) = pi*x"},
    {"x sin(x) = sin(x)cos(x)", "x*sin(x) = sin(x)*cos(x)"},
    {"x = (0.5)(3) + 4 (x)", "x = 0.5*3 + 4*x"},
    {"x = 1\nshow x^2\nshow x^2", "x = 1\nshow x^2"},
    {"x[0] + x[1] = 1", "var x[0..1]\nx[0] + x[1] = 1"},
    {"x² + y¹⁰ + x⁻¹ + x²y", "x^2 + y^10 + x^(-1) + x^2*y"},
    {"2×x − 3·y ÷ 4 = 2πx", "2*x - 3*y/4 = 2*pi*x"},
    {"√x + √(x+1) + 2√2 + ∛x + √sin(x)", "sqrt(x) + sqrt(x+1) + 2*sqrt(2) + cbrt(x) + sqrt(sin(x))"},
    {"dx/dt = 1 - x", "x' = 1 - x"},
    {"var u[1..2]\nfor k in 1..2: du[k]/dt = u[k]", "var u[1..2]\nu[1]' = u[1]\nu[2]′ = u[2]"},
    {"% one\n  // two\nx = 1", "x = 1"},
    {"e^{-x} = 2*[x + 1]", "exp(-x) = 2*(x + 1)"},
    {"x = 1\n0 ≤ x\nx ~= 2", "x = 1\nx >= 0\nx != 2"},
    {"complex z\nz = 1 + 2j", "complex z\nz = 1 + 2*i"},
    {"var x, y ∈ [0, 1], z = 2\nx + y + z", "var x in [0, 1]\nvar y in [0, 1]\nvar z = 2\nx + y + z"},
    {"let t[1..2, 1..2] = [1, 2; 3, 4]\nx = t[2][1]", "x = 3"},
    {"next = 1", "var next\nnext - 1"},
    {"var e\ne = 2e-3", "var e\ne = 0.002"},
    {"V = 2*I\nV + I = 3", "var V, I\nV = 2*I\nV + I = 3"},
    {"var var, x\nvar*x = 1", "VAR var, x\n(var*x) = 1"},
    {"y = x^2", "var y, x\ny = x^2"},
    {"var x\nx<-2\nx^2 = 9", "var x\nx < -2\nx^2 = 9"},
    {"x = max(0,1-x) + 2(3)", "x = max(0, 1 - x) + 2*3"},
    {"x + y = 1\n- x + y = 2\n+ z = 3*x", "x + y = 1; -x + y = 2; z = 3*x"},
    {"x + y - 1\n-x + y", "x + y - 1; -x + y"},
    {"x^2 = 4;\n+ y - x", "x^2 = 4; y - x"},
    {"1. x + y = 3\n2. -x + y = 1", "x + y = 3; -x + y = 1"},
    {"[1] x + y = 3, [2] 2x - y = 1", "x + y = 3; 2*x - y = 1"},
    {"2. x + 3. y == 1\n1. - x == y", "2*x + 3*y = 1; 1 - x = y"},
    {"c = np.array([5, 2, 3])\nx**2 = c[1]*c[2]", "x^2 = 2*3"},
    {"c = [5 2 3]\nx^2 = c[1]*c[2]", "x^2 = 5*2"},
    {"c = [5, 2, 3]\nx^2 = c[1]*c[3]", "x^2 = 5*3"},
    {"BesselJ[1, x] = EllipticK[x] + ellipticE(x)", "besselj(1, x) = ellipk(x) + ellipe(x)"},
    {"let P(a, u) = gammainc(a, u)\nP(x, 3) = 0.5", "special.gammainc(x, 3) = 0.5"},
    {"complex z\nparam j = 3\nz = 2j*j", "complex z\nparam j = 3\nz = 2*i*j"},
    {"f(x) = x^2 - 400\nfzero(f, [0 100])", "var x in [0, 100]\nx^2 - 400"},
    {"f(x) = cos(x)\nx0 = [-3 1];\nfzero(f, x0, options)", "var x in [-3, 1]\ncos(x)"},
    {"f(x) = cos(x)\nfzero(f, [-2*pi -1])", "var x in [-2*pi, -1]\ncos(x)"},
    {"var x in [1, 50]\nf(x) = cos(x)\nbrentq(f, 0, 9)", "var x in [1, 50]\ncos(x)\n0 <= x <= 9"},
    {"f(u) = cos(u)\nuniroot(f, upper = 30, lower = 20, tol = 1e-9)", "var u in [20, 30]\ncos(u)"},
    {"f(u) = cos(u)\nprint('at', root_scalar(f, bracket=[20, 30]))", "var u in [20, 30]\ncos(u)"},
    {"fsolve({x = y, sin(x) = 0}, {x = 20..30, y = 0..40});", "var x in [20, 30], y in [0, 40]\nx = y; sin(x) = 0"},
    {"FindRoot[Sin[x] == 0, {x, 22, 20, 30}]", "var x in [20, 30]\nsin(x) = 0"},
    {"syms x\neqn = sin(x) == 0;\nvpasolve(eqn, [20 30])", "var x in [20, 30]\nsin(x) = 0"},
    {"solveset(sin(x), x, domain=Interval(20, 30))", "var x in [20, 30]\nsin(x)"},
    {"syms x y positive\nsolve(x^2 == 4, x < 3, x)", "x^2 = 4; x < 3; x > 0"},
    {"x = Symbol('x', real=True, nonzero=True)\nx**2 - x", "x^2 - x; x != 0"},
};

struct Refusal {
    const char* text;
    const char* place;
    const char* cause;
};

const std::vector<Refusal> refusals{
    {"x = 1,5", "1:6", "decimals with a point"},
    {"x = 2*(1,5 + x)", "1:9", "decimals with a point"},
    {"x = sin(1,5)", "1:5", "decimals with a point"},
    {"param a = 1,5\nx = a", "1:13", "decimals with a point"},
    {"var x in [0,5, 1,5]\nx", "1:10", "decimals with a point"},
    {"1/2x = 1", "1:3", "1/(2*x) or (1/2)*x"},
    {"1/(x+1)(x-1) = 1", "1:7", "after '/' is ambiguous"},
    {"e^2x = 1", "1:3", "e^(2*x)"},
    {"√2x = 1", "1:2", "how far the root reaches"},
    {"x + y = 1\nxy = 2", "2:1", "'xy' could be one name or x*y"},
    {"sinx = x", "1:1", "sin(x)"},
    {"t[1] + t[1, 2] = 1", "1:8", "different numbers of indices"},
    {"sin x = 0", "1:1", "needs its argument in brackets"},
    {"time*x = 1", "1:1", "declare it, as in 'var time'"},
    {"sin^2(x) = 0", "1:1", "sin(x)^2"},
    {"sin⁻¹(x) = 0", "1:1", "inverse or its reciprocal"},
    {"tan^{-1}(x) = 0", "1:1", "1/tan(x)"},
    {"x^2 = 4   (2)", "1:11", "equation's number"},
    {"x = sin(x) (3.1)", "1:12", "equation's number"},
    {"param \u03BC = 1\nx = \u00B5", "2:5", "another character"},
    {"var E\n2E+1 = 0", "2:1", "For a product write 2*E+1"},
    {"x % 2 = 0", "1:3", "remainder"},
    {"x // 2 = 0", "1:3", "division or a comment"},
    {"a(x+1) = 2", "1:1", "a*(...)"},
    {"θ = exq(θ)", "1:5", "Did you mean 'exp'?"},
    {"x = y = 1", "1:7", "two '='"},
    {"x == y == 1", "1:1", "cannot be chained"},
    {"x = y == 1", "1:1", "both an equation and a comparison"},
    {"x =< 1", "1:4", "missing before '<'"},
    {"var x in [2, 1]\nx", "1:10", "reversed"},
    {"var x in [1, 1]\nx", "1:10", "no width"},
    {"var x in [0, inf]\nx", "1:14", "infinite"},
    {"var x in [0, ∞]\nx", "1:14", "infinite"},
    {"var x in [0, 1e999]\nx", "1:14", "infinite"},
    {"var x in [-1e308, 1e308]\nx", "1:10", "infinite"},
    {"var x in [0, 1/0]\nx", "1:14", "undefined"},
    {"var x in [0, 1] log\nx", "1:10", "above zero"},
    {"var x in (0, 1)\nx", "1:10", "square brackets"},
    {"var x\nvar y in [0, x]\nx + y", "2:14", "constant is needed"},
    {"x in [0, 1]", "1:3", "'var'"},
    {"let a = b\nlet b = c\nlet c = a\nx = a", "3:9", "a -> b -> c -> a"},
    {"let f(u) = f(u)\nf(x)", "1:12", "circular"},
    {"let f(u) = f(u + 1)\nf(x)", "1:12", "circular"},
    {"var x, y\nx = 1", "1:8", "no equation uses the unknown 'y'"},
    {"x = 1\nshow q", "2:6", "no equation uses the unknown 'q'"},
    {"var x\nparam x = 1", "2:7", "already declared in line 1"},
    {"var u[1..2]\nlet u[2] = 0", "2:5", "already declared in line 1"},
    {"var u[1..2]\nu[1] + u[3]", "2:8", "'u[3]' is not declared"},
    {"var u[1..2]\nu(1) + u(2)", "2:1", "square brackets"},
    {"var u[1..2]\nu[1.5]", "2:3", "whole number"},
    {"var u[1..n]\nu[1]", "1:10", "let n = "},
    {"param n = 2\nvar u[1..n]\nu[1]", "2:10", "Declare it with 'let'"},
    {"let A[1..3] = [1, 2]\nx", "1:15", "has 2 values"},
    {"for k in 3..1: x = k", "1:10", "reversed"},
    {"for k in 1..2: x = k; y = k", "1:23", "only one statement"},
    {"sum(x)", "1:1", "sum(k in 1..n, u[k])"},
    {"x = (1 +\n2", "1:5", "never closed"},
    {"x = 1)", "1:6", "closes no bracket"},
    {"x = 1 +", "1:7", "missing after '+'"},
    {"x y = 1", "1:1", "operator is missing"},
    {"x > 0 ? 1", "1:7", "has no ':'"},
    {"atan2(x) = 1", "1:1", "takes 2 arguments"},
    {"x = 1.0_dp", "1:5", "'_'"},
    {"x''^2 + x = 1", "1:2", "alone on the left"},
    {"x'' = 1\ny' = x''", "2:6", "highest derivative"},
    {"time t 3\nx' = t", "1:1", "time t period"},
    {"time t period x\nx' = t", "1:15", "formula of the parameters"},
    {"time t\ntime s\nx' = t + s", "2:1", "already named"},
    {"x' = x\nx' = 1", "2:1", "already has a rate"},
    {"param dt = 1\ndx/dt = x", "2:1", "could be a rate"},
    {"x + y\nnext x = y", "1:5", "no 'next' line"},
    {"diff(x^2, 2*x)", "1:11", "differentiates by"},
    {"complex z\nz = 1\nz > 0", "3:1", "no order"},
    {"complex z\nfloor(z)", "2:1", "only real values"},
    {"x = 1\nshow a = x\nshow a = 2x", "3:6", "two shown quantities"},
    {"x = 1 $", "1:7", "U+0024"},
    {"let f(x) = x[1]^2\nf(y) = 4", "1:12", "cannot take an index"},
    {"var x\nx = 6.674(15)", "2:5", "uncertainty"},
    {"var x\nx(1)^2 = 4", "2:1", "could be an element"},
    {"var x\ntime t\nx' = -x(t)", "3:7", "at the time t"},
    {"var x\nmax(x, 1,5)", "2:8", "one number or two"},
    {"(1 + r)^12n = 2", "1:9", "after '^' is ambiguous"},
    {"z^2 = 2*i", "1:9", "the imaginary unit"},
    {"complex z\nz^2 = I", "2:7", "the imaginary unit"},
    {"E^x = 3*x", "1:1", "Euler's number"},
    {"minimize E^x - 2*x", "1:10", "Euler's number"},
    {"Sin[x Degree] == 0.5", "1:5", "operator is missing"},
    {"Sin[x*Degree] == 0.5", "1:7", "Mathematica's degree"},
    {"x' = sin(t) - x", "1:10", "'time t'"},
    {"data w, a, b\nfit a + j*b = R/(1 + j*w)", "2:9", "the imaginary unit"},
    {"data t, y from \"run.csv\"\nfit y = I*exp(-k*t)", "2:5", "declare it with 'var'"},
    {"sum(j in 1..3, 2j*x) = 1", "1:16", "2*j or 2*sqrt(-1)"},
    {"var i\n2i = 1", "2:1", "2*i or 2*sqrt(-1)"},
    {"dP/dT = 2*P", "1:1", "like a derivative"},
    {"m*dv/dt = 1", "1:3", "like a derivative"},
    {"dr/dθ = r", "1:1", "like a derivative"},
    {"\\frac{dy}{dx} = y", "1:7", "like a derivative"},
    {"a<-2\nx = a", "1:2", "assignment in R"},
    {"var x\nx <- 2\nx^2 = 9", "2:3", "assignment in R"},
    {"var x, y\nx\n+ y = 1", "3:1", "go on from the one above"},
    {"x^2 + 3\n-2*x = 4", "2:1", "go on from the one above"},
    {"let f = x^2\n-2*x\nf = 3", "2:1", "go on from the one above"},
    {"minimize x^2\n + y^2", "2:2", "go on from the one above"},
    {"- x + y = 3\n- x - y = 1", "1:1", "bullet"},
    {"2. x + y = 3\n3. x - y = 1", "1:1", "could number the equation"},
    {"1. x + 2. y == 3\n2. x - y == 1", "1:1", "could number the equation"},
    {"(a) x + y = 3\n(b) x - y = 1", "1:1", "could number the equation"},
    {"x + y = 3 --- (1)", "1:12", "equation's number"},
    {"besselJ(x, 1) = 0.2", "1:1", "besselj(n, x), with the order n first"},
    {"BESSELK(x, 1) = 0.2", "1:1", "besselk(n, x), with the order n first"},
    {"gammainc(x, 3) = 0.5", "1:1", "last in MATLAB"},
    {"f = @(x) gammainc(x, 3) - 0.5\nfzero(f, 1)", "1:10", "last in MATLAB"},
    {"besselj(10001, x) = 0", "1:9", "orders up to 10,000"},
    {"param p = 1\nx = diff(integral(t in [0, 2], t^2 < p), p)", "2:5", "Split the integral there"},
    {"mp.gammainc(3, x) = 0.5", "1:1", "upper function"},
    {"EllipticK(k) = 2", "1:1", "ellipk(k^2)"},
    {"ProductLog[-1, x] == -2", "1:1", "branch k last"},
    {"complex z\nz = lambertw(1, 2)", "2:5", "branch k last"},
    {"AiryAi(1, x) = 0", "1:1", "order k last"},
    {"normcdf(x, 1, 2) = 0.3", "1:1", "standard normal"},
    {"A = np.array([[1, 2], [3, 4]])\nvar v[0..1]\nA*v = 1", "3:1", "entry by entry"},
    {"c = [5, 2, 3]\nx^2 = c[1]*c[2]", "1:1", "'let c[0..2] = [...]' or as 'let c[1..3] = [...]'"},
    {"x = symbols('x', integer=True)\nx**2 - 2", "1:18", "assumption 'integer'"},
    {"x = Symbol('x', positive=False)\nx**2 - 2", "1:26", "assumption 'False'"},
    {"syms x integer\nx^2 == 2", "1:8", "assumption 'integer'"},
    {"@syms x::positive y\nx^2 = y", "1:10", "assumption 'positive'"},
    {"Solve[x^2 == 2, x, Integers]", "1:20", "may restrict"},
    {"fsolve(x^2 = -2, x, complex)", "1:21", "may restrict"},
    {"f(x, a) = x - a\nfsolve(f, 1, args=(2,))", "2:14", "may restrict"},
    {"solveset(x**2 - 2, x, Interval.open(0, 2))", "1:23", "may restrict"},
    {"vpasolve([x == y, x^2 == 2], [x y], [0 2; 0 2])", "1:37", "may restrict"},
};

const std::vector<Pair> notes{
    {"x + y", "x, y are not declared"},
    {"x + e = 1\nx - e = 0", "'e' is read as 2.718"},
    {"var x\nparam a = 1\na = 2\nx = a", "holds no unknown"},
};
// clang-format on

/// Does what the refusal of a pasted text says. Empty if it says nothing that can be done to the letter.
QString with_advice_followed(const QString& text, const Diagnostic& fault) {
    const QString message = QString::fromStdString(fault.message);
    const auto find = [&](const char* pattern) { return QRegularExpression(pattern).match(message); };
    QStringList lines = text.split('\n');
    QString& line = lines[std::max(fault.line - 1, 0)];
    if (const auto advice = find("(?:down to line (\\d+))?\\. Write in its place: (.*)"); advice.hasMatch()) {
        const int last = std::max(advice.captured(1).toInt(), fault.line);
        line.replace(fault.column - 1, fault.length, advice.captured(2));
        lines.remove(fault.line, last - fault.line);
    } else if (const auto added = find("[Aa]dd the line: (.*)"); added.hasMatch()) {
        lines.append(added.captured(1));
    } else if (const auto other = find("In line (\\d+) write: (.*)"); other.hasMatch()) {
        lines[other.captured(1).toInt() - 1] = other.captured(2);
    } else if (const auto whole = find("[Ww]rite: (.*)"); whole.hasMatch()) {
        line = whole.captured(1);
    } else {
        return {};
    }
    return lines.join('\n');
}

/// The text once all advice has been followed.
std::string mended(QString text) {
    constexpr int most_rounds = 6;
    for (int round = 0; round < most_rounds; ++round) {
        try {
            read_system(text.toStdString());
            break;
        } catch (const TextError& error) {
            const QString next = with_advice_followed(text, error.diagnostic());
            if (next.isEmpty()) break;
            text = next;
        }
    }
    return text.toStdString();
}

struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
};

}  // namespace

class InputTest : public QObject {
    Q_OBJECT

private slots:
    void reads_like_a_clean_file() {
        for (const Pair& form : forms)
            QVERIFY2(meaning(form.typed) == meaning(form.clean), form.clean.c_str());
        QVERIFY(meaning("x = 0.1") != meaning("x = 0.10000000000000000001"));
    }

    void refuses_with_place_and_cause() {
        for (const Refusal& refusal : refusals) {
            const QString error = error_of(refusal.text);
            QVERIFY2(
                error.startsWith(QString("<input>:%1: ").arg(refusal.place)) && error.contains(refusal.cause),
                qPrintable(refusal.text + ("\n" + error)));
        }
        VERIFY_CONTAINS(error_of("# nothing"), "no equation");
        VERIFY_CONTAINS(error_of("1 = 2"), "no unknown");
    }

    void marks_the_fault() {
        QCOMPARE(
            error_of("var k\n\nk = exq(-E/T)", {.source_name = "reactor.eqs"}),
            "reactor.eqs:3:5: unknown function 'exq'. Did you mean 'exp'?\n    k = exq(-E/T)\n        ^~~");
        QVERIFY(error_of(repeated("x + ", 10'000) + "$" + repeated(" + x", 10'000)).size() < 500);
    }

    void notes_what_it_assumes() {
        for (const Pair& note : notes)
            VERIFY_CONTAINS(describe(read_system(note.typed)).c_str(), note.clean.c_str());
        QVERIFY(read_system("var x\nx = 2e-3").notes.empty());
        QVERIFY(read_system("var x, y\nx + y = 1\n- x + y = 2").notes.empty());
        QVERIFY(read_system("var x, y\nx + y - 1\n-x + y").notes.empty());
    }

    void reads_pasted_text_data() {
        QTest::addColumn<QString>("text");
        QFile file("tests/cases/pasted.txt");
        QVERIFY(file.open(QIODevice::ReadOnly));
        for (const QString& block : QString::fromUtf8(file.readAll()).split("\n== ").mid(1))
            QTest::newRow(qPrintable(block.section('\n', 0, 0))) << block.section('\n', 1);
    }

    void reads_pasted_text() {
        QFETCH(QString, text);
        const qsizetype end = text.indexOf(QRegularExpression("\n#[=?!>] "));
        QVERIFY(end > 0);
        const std::string pasted = text.left(end).toStdString();
        for (const QString& line : text.mid(end).split('\n', Qt::SkipEmptyParts)) {
            const QString wanted = line.mid(3);
            if (line[1] == '=') QCOMPARE(meaning(pasted), meaning(wanted.toStdString()));
            if (line[1] == '>') QCOMPARE(meaning(mended(text.left(end))), meaning(wanted.toStdString()));
            if (line[1] == '?') VERIFY_CONTAINS(describe(read_system(pasted)).c_str(), wanted);
            if (line[1] == '!') VERIFY_CONTAINS(error_of(pasted).section('\n', 0, 0), wanted);
        }
    }

    void reads_or_refuses_half_typed_text_data() { reads_pasted_text_data(); }
    void reads_or_refuses_half_typed_text() {
        QFETCH(QString, text);
        text.truncate(text.indexOf(QRegularExpression("\n#[=?!>] ")));
        for (qsizetype at = 0; at < text.size(); ++at) {
            for (const QString& part : {text.left(at), text.mid(at), text.left(at) + text.mid(at + 1)}) {
                const QString error = error_of(part.toStdString());
                QVERIFY2(error.isEmpty() ||
                             (error.startsWith("<input>:") && !error.contains(QChar::ReplacementCharacter)),
                         qPrintable(part));
            }
        }
    }

    void reads_the_imaginary_unit_in_a_fit() {
        for (const std::string unit : {"i", "I", "1j", "1im", "sympy.I", "sqrt(-1)"}) {
            const System system =
                read_system(fmt::format("data w, a, b\nfit a + {0}*b = R/(1 + {0}*w)", unit));
            QCOMPARE(system.unknowns.size(), 1U);
            QCOMPARE(system.objective->lines.size(), 2U);
        }
        QCOMPARE(read_system("data t, y\nvar I\nfit y = I*exp(-E/t)").unknowns.size(), 2U);
    }

    void lists_constants_but_does_not_solve_for_them() {
        const std::string text = "k = 14\nm = -k^2\nsqrt(x) = 1/k";
        const System system = read_system(text, {.set = {"k=300"}});
        QVERIFY(system.parameters.empty() && system.listed().size() == 3 && system.listed()[0].name == "k");
        QVERIFY(system.unknowns.size() == 1 && system.unknowns[0].name == "x");
        QCOMPARE(residuals(system, {4}), std::vector{2 - 1.0 / 300});
        std::string many = "x^2 = c0";
        for (int k = 0; k < 2 * limits::unknowns; ++k) many += fmt::format("\nc{} = {}", k, k + 1);
        QCOMPARE(read_system(many).unknowns.size(), 1UL);
        VERIFY_CONTAINS(error_of("k = 14\nk = 15\nx = k", {.set = {"k=3"}}), "use --fix");
        VERIFY_CONTAINS(error_of("var k\nk = 14\nx = k", {.set = {"k=3"}}), "use --fix");
    }

    void refuses_bad_options() {
        const auto error = [](const ReadOptions& options) {
            return error_of("param rate = 1\nlet b = 2\nx = rate*b", options);
        };
        VERIFY_CONTAINS(error({.set = {"rat=2"}}), "'rat' is no parameter. Did you mean 'rate'?");
        VERIFY_CONTAINS(error({.set = {"x=2"}}), "use --fix");
        VERIFY_CONTAINS(error({.set = {"b=2"}}), "'param' in place of 'let'");
        VERIFY_CONTAINS(error({.set = {"rate=1,5"}}), "--set rate=1,5: a comma");
        VERIFY_CONTAINS(error({.set = {"rate=x"}}), "constant is needed");
        VERIFY_CONTAINS(error({.set = {"rate"}}), "--set a=1.5");
        VERIFY_CONTAINS(error({.fix = {"rate=1"}}), "use --set");
        VERIFY_CONTAINS(error({.free = {"q"}}), "The parameters are rate");
    }

    void decodes_to_valid_utf8() {
        QCOMPARE(decode_text("a\r\nb\rc\n"), "a\nb\nc\n");
        QCOMPARE(decode_text("\xC0\xAF\x81"), "À¯\uFFFD");
        QCOMPARE(decode_text(std::string("\xFF\xFE\x00\xD8x\x00y", 7)), "\uFFFDx\uFFFD");
        QCOMPARE(decode_text("θ = 𝑥"), "θ = 𝑥");
    }

    void tells_the_encoding_of_short_texts() {
        for (const QString text : {"x=1", "θ² = 2\n", "α+β=γ", "# 温度の方程式です\nx = 1\n",
                                   "Температураобразца\tx\n1\t2\n", "T (°C),µ\n1,2\n"}) {
            QCOMPARE(decode_text(text.toStdString()), text.toStdString());
            for (const auto order : {QStringConverter::Utf16LE, QStringConverter::Utf16BE}) {
                for (const auto mark : {QStringConverter::Flag::Default, QStringConverter::Flag::WriteBom}) {
                    const QByteArray bytes = QStringEncoder(order, mark).encode(text);
                    QCOMPARE(decode_text(bytes.toStdString()), text.toStdString());
                }
            }
        }
        QCOMPARE(decode_text("x\xB2 = 2 \x96 y # caf\xE9"), "x² = 2 – y # café");
        QCOMPARE(decode_text("x = 1 # caf\xE9"), "x = 1 # café");
    }

    void keeps_one_encoding_for_a_file() {
        TextDecoder late;
        QCOMPARE(late.decode("plain\r", false), "plain\n");
        QCOMPARE(late.decode("\n5 \xB5m\n", false), "5 µm\n");
        QCOMPARE(late.decode("\xC3\xA9", true), "Ã©");
        TextDecoder cut;
        QCOMPARE(cut.decode("µ\xC3", false), "µ");
        QCOMPARE(cut.decode("\xA9 \xB5m", true), "é \uFFFDm");
    }

    void ignores_a_german_locale() {
        const std::string text = "var x = 1.5 in [0.25, 1234.5]\nparam a = 2.5e-3\nx = 1000.125*a";
        const ReadOptions options{.set = {"a=0.75"}};
        const QString wanted = meaning(text, options);
        const std::string description = describe(read_system(text));
        const std::locale before = std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
        const auto restore = qScopeGuard([&] { std::locale::global(before); });
        if (!std::setlocale(LC_ALL, "de_DE.UTF-8"))
            qInfo("de_DE.UTF-8 is not installed: only C++ streams are German");
        QCOMPARE(meaning(text, options), wanted);
        QCOMPARE(describe(read_system(text)), description);
        reads_like_a_clean_file();
        refuses_with_place_and_cause();
    }

    void keeps_limits_data() {
        QTest::addColumn<QByteArray>("within");
        QTest::addColumn<QByteArray>("beyond");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* cause, const auto& text, int within, int beyond) {
            QTest::newRow(cause) << QByteArray::fromStdString(text(within))
                                 << QByteArray::fromStdString(text(beyond)) << cause;
        };
        const auto pattern = [](const char* format) {
            return [format](int n) { return fmt::format(fmt::runtime(format), n); };
        };
        row(
            "longer than 4 MB", [](int n) { return "x#" + std::string(n - 2, ' '); }, 4 << 20, (4 << 20) + 1);
        row("the limit is 128", pattern("var u[1..{0}]\nminimize sum(k in 1..{0}, u[k]^2)"), 128, 129);
        row("counts twice", pattern("complex u[1..{0}]\nminimize sum(k in 1..{0}, abs(u[k]))"), 64, 65);
        row("4,096 equations", pattern("for k in 1..{}: x = k"), 4096, 4097);
        row("4,096 parameters", pattern("param a[1..{}] = 1\nx"), 4096, 4097);
        row("4,096 conditions", pattern("for k in 1..{}: x < k\nx"), 4096, 4097);
        row(
            "500 deep", [](int n) { return repeated("sin(", n) + "x" + std::string(n, ')'); }, 500, 501);
        row("500,000 operations", pattern("sum(k in 1..{}, sin(x + k))"), 124'000, 126'000);
        row("500,000 values", pattern("sum(k in 1..{}, x)"), 1000, 2'000'000'000);
        row("16,000,000 steps", pattern("x + sum(j in 1..{0}, k in 1..{0}, 0)"), 100, 100'000);
        row("nested more than 500", pattern("let f(n) = n > 0 ? sin(f(n - 1)) : x\nf({})"), 499, 500);
        row(
            "chains too many", [](int n) { return "x" + repeated("^x", n); }, 9000, 10'000);
        row(
            "longer than 200", [](int n) { return std::string(n, 'q'); }, 200, 201);
        row("Take fewer derivatives", pattern("diff(prod(k in 1..20000, tan(x + k)), x, {})"), 1, 9);
    }

    void keeps_limits() {
        QFETCH(QByteArray, within);
        QFETCH(QByteArray, beyond);
        QFETCH(QString, cause);
        QCOMPARE(error_of(within.toStdString()), "");
        VERIFY_CONTAINS(error_of(beyond.toStdString()), cause);
    }

    void splits_long_expressions_without_changing_them() {
        QCOMPARE(meaning("0" + repeated(" + -x^2/{1}*-x", 30'000)), meaning("sum(k in 1..30000, -x^2/k*-x)"));
        QCOMPARE(meaning("x - 1" + repeated("*(x - {1})", 20'000)),
                 meaning("x - prod(k in 1..20000, x - k)"));
        QCOMPARE(residuals(read_system("x" + repeated(" - 1", 30'000) + " < 0 ? 7 : 8"), {29'999})[0], 7);
    }

    void follows_long_chains_of_definitions() {
        const System system = read_system(repeated("let a{0} = a{1} + 1\n", 50'000) + "let a50000 = x\na0");
        QCOMPARE(residuals(system, {1})[0], 50'001);
    }
};

QTEST_APPLESS_MAIN(InputTest)
#include "input_test.moc"
