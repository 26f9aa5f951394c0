#include "roots/proof/prove.hpp"

#include <fmt/core.h>

#include <QDir>
#include <QTest>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/floating_point.hpp"
#include "base/parallel.hpp"
#include "literature.hpp"
#include "support/backends.hpp"

using namespace rootsweep;
using namespace rootsweep::testing;

namespace {

struct Attempt {
    RootTable table;
    Proof proof;

    explicit Attempt(const Problem& problem, const Stop& stop = {})
        : table(problem), proof(prove(engine(), table, {}, stop)) {}
    explicit Attempt(const QString& lines)
        : Attempt(Problem(read_system(QString(lines).replace(';', '\n').toStdString()))) {}
};

}  // namespace

class ProveTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { add_backend_rows(); }
    void init() { skip_unless_backend_works(); }

    void finds_every_root_by_itself_data() {
        QTest::addColumn<QString>("name");
        for (const QFileInfo& file : QDir("tests/cases/literature").entryInfoList({"*.eqs"})) {
            QTest::newRow(qPrintable(file.baseName())) << file.baseName();
        }
    }

    void finds_every_root_by_itself() {
        QFETCH(QString, name);
        const Attempt attempt(literature_problem(name));
        QVERIFY2(attempt.proof.complete, attempt.proof.obstacle.c_str());
        QCOMPARE(attempt.proof.cleared_share, 1.0);
        QVERIFY(attempt.proof.undecided.empty());
        std::vector<Box> enclosures;
        for (const Root& root : attempt.table.roots()) enclosures.push_back(root.enclosure);
        const std::vector<Point> expected = expected_roots(name);
        QCOMPARE(enclosures.size(), expected.size());
        for (const Point& root : expected) QVERIFY(covers(enclosures, root, 1e-12));
    }

    void proves_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("roots");
        QTest::newRow("no root") << "x^2 + y = 4; x + y^2 = -3" << 0;
        QTest::newRow("on the edges") << "var x in [0.1, 2*pi]; (x - 0.1)*(x - 2*pi) = 0" << 2;
        QTest::newRow("periodic")
            << "var a in [-pi, pi] periodic; var b in [0, 2*pi] periodic; sin(a); sin(b)" << 4;
        QTest::newRow("conditions") << "x^2 + y^2 = 4; x*y = 1; x > 0; y < 1" << 1;
        QTest::newRow("a strict condition at a root") << "x*(x - 1) = 0; x > 0" << 1;
        QTest::newRow("a pole") << "1/(x - 0.3) = x" << 2;
        QTest::newRow("a pole of tan") << "var x in [0.5, 10]; tan(x) = 0" << 3;
        QTest::newRow("point charges") << "x/(x^2 + y^2)^1.5 = 1; y/(x^2 + y^2)^1.5 = 2" << 1;
        QTest::newRow("an undefined branch") << "(x > 0 ? log(x) : x + 2) = 0" << 2;
        QTest::newRow("a jump across zero") << "sign(x - 1) + x/10 = 0.5" << 0;
        QTest::newRow("just beyond the box") << "var x in [1, 3.141592653589793]; sin(x) = 0" << 0;
        QTest::newRow("a cancelled term keeps its domain") << "0*log(x) + x^2 = 1" << 1;
        QTest::newRow("an integer parameter") << "param n = 4; x^(n - 1) = -8" << 1;
        QTest::newRow("twins") << "var x in [-1, 3]; x^2/(1 - x) = 1.729e-58" << 2;
        QTest::newRow("decades") << "var c in [1e-200, 1] log; sin(log(c)/10) = 0.5" << 14;
        QTest::newRow("overflow") << "var x in [-1e4, 1e4]; 2*exp(x) - 3 = 0" << 1;
        QTest::newRow("scaled") << "1e30*(x^2 + y^2 - 4) = 0; 1e-30*(x*y - 1) = 0" << 4;
        QTest::newRow("complex") << "complex z in [-2, 2] x [-2, 2]; z^5 = 1" << 5;
        QTest::newRow("inconsistent") << "x + y = 1; x - y = 0; x*y = 3" << 0;
        QTest::newRow("a formula that does not repeat")
            << "var a in [-pi, pi] periodic; cos(a/2) = 0.001" << 2;
        QTest::newRow("a range short of a period") << "var a in [0, 6.28] periodic; sin(a + 0.001) = 0" << 1;
        QTest::newRow("a condition that does not repeat")
            << "var a in [-pi, pi] periodic; sin(a) = 0; a > 0" << 1;
        QTest::newRow("a domain that does not repeat")
            << "var a in [-pi, pi] periodic; sin(a) + 0*log(a + 1) = 0" << 2;
        QTest::newRow("a period in degrees") << "var a in [0, 360] periodic; sin(3*a*pi/180) = 0" << 6;
        QTest::newRow("a change of sign each period") << "var a in [0, 2*pi] periodic; sin(a/2) = 0" << 1;
        QTest::newRow("just inside a condition")
            << "var x in [0, 1]; var y[1..4] in [0, 2]; x = 1e35*(1 - x); x < 1; for k in 1..4: y[k] = x"
            << 1;
        QTest::newRow("inside by an underflow") << "x = exp(-800); x > 0" << 1;
        QTest::newRow("outside by an underflow") << "var x in [0, 1]; x + exp(-1000) = 0" << 0;
        QTest::newRow("both ends of a sine") << "var x in [0, pi]; sin(x) = 0" << 2;
        QTest::newRow("an irrational edge") << "var x in [0, sqrt(2)]; x^2 = 2" << 1;
        QTest::newRow("an edge through another unknown") << "var x in [0, 1]; x = 0.7 - y; y^3 = 0.343" << 1;
        QTest::newRow("a mirror") << "x^3 + y = 3; y^3 + x = 3; x < y" << 0;
        QTest::newRow("a condition that is an equation") << "x^2 + y^2 = 3; x*y = 1; x^2 + y^2 <= 3" << 4;
        QTest::newRow("complementarity")
            << "var x, y in [0, 1]; min(x, 1 + y - 2*x) = 0; min(y, 1 + x - 2*y) = 0" << 4;
        QTest::newRow("a complex root") << "complex z in [-3, 3] x [-3, 3]; sqrt(z) = 1 + i" << 1;
        QTest::newRow("a complex arc tangent") << "complex z in [-3, 3] x [-3, 3]; atan(z) = 0.5" << 1;
        QTest::newRow("a complex logarithm") << "complex z in [-3, 3] x [-3, 3]; log(z) = 1 + i" << 1;
        QTest::newRow("a chain, which takes shaving")
            << "var x[1..40] in [-100, 100]; let x[0] = 0, x[41] = 0\n"
               "for k in 1..40: (3 - 2*x[k])*x[k] + 1 = x[k - 1] + 2*x[k + 1]"
            << 2;
        QTest::newRow("a vast box")
            << "var x[1..4], y[1..4] in [-1e8, 1e8]; for k in 1..4: x[k] + y[k]*((5 - y[k])*y[k] - 2) = "
               "13\nfor k in 1..4: x[k] + y[k]*((1 + y[k])*y[k] - 14) = 29"
            << 1;
    }

    void proves() {
        QFETCH(QString, text);
        QFETCH(int, roots);
        const Attempt attempt(text);
        QVERIFY2(attempt.proof.complete, attempt.proof.obstacle.c_str());
        QCOMPARE(static_cast<int>(attempt.table.size()), roots);
    }

    void leaves_undecided_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<double>("x");
        QTest::newRow("a double root") << "(x - 1)^2*(x + 2) = 0" << 1.0;
        QTest::newRow("cancellation") << "x^2 = 1 - cos(x)" << 0.0;
        QTest::newRow("a kink") << "abs(x - 2) = 0" << 2.0;
        QTest::newRow("a hole") << "sin(x)/x = 1" << 0.0;
        QTest::newRow("a root only at a jump") << "(x == 3 ? 0 : 1) = 0" << 3.0;
        QTest::newRow("a pair that doubles cannot part")
            << "(x - 1 - 1e-40)*(x - 1 - 2e-40)*(x - 1)^2 = 0" << 1.0;
        QTest::newRow("a line") << "x + y = 0; 2*x + 2*y = 0" << 0.0;
        QTest::newRow("a sphere") << "x^2 + y^2 + z^2 = 3" << 1.0;
    }

    void leaves_undecided() {
        QFETCH(QString, text);
        QFETCH(double, x);
        const Attempt attempt(text);
        QVERIFY(!attempt.proof.complete);
        QVERIFY(!attempt.proof.cut_short);
        QVERIFY(!attempt.proof.obstacle.empty());
        QVERIFY(attempt.proof.undecided.size() <= 64);
        QVERIFY(covers(attempt.proof.undecided, {x, x, x}));
        QVERIFY(attempt.proof.cleared_share > 0.9 && attempt.proof.cleared_share < 1);
    }

    void an_edge_that_nothing_decides_is_unverified() {
        for (const char* text : {"x = exp(-1e5); x > 0", "var x in [0, 1]; x + exp(-1e5) = 0"}) {
            const Attempt attempt(text);
            const std::vector<Root> roots = attempt.table.roots();
            QVERIFY2(!attempt.proof.complete && roots.size() == 1, text);
            QVERIFY(roots[0].status == Status::unverified && roots[0].undecided_edge);
        }
    }

    /// Two roots lie on an edge, or a random number of decades to either side of it.
    void claims_near_edges_are_true() {
        std::mt19937 random(qEnvironmentVariableIntValue("ROOTSWEEP_SEED"));
        const auto below = [&](unsigned count) { return static_cast<int>(random() % count); };
        for (int trial = 0; trial < std::max(60, qEnvironmentVariableIntValue("ROOTSWEEP_TRIALS") / 100);
             ++trial) {
            const int kind = below(4);
            const int low_side = below(3) - 1;
            const int high_side = below(3) - 1;
            std::string text = fmt::format("let a = -{}.{}\nlet b = {}.{}\n", below(3), 1 + below(9),
                                           below(3), 1 + below(9));
            text += fmt::format("let p = a + ({})*1e-{}\n", low_side, 8 + below(250));
            text += fmt::format("let q = b + ({})*1e-{}\n", high_side, 8 + below(250));
            constexpr std::array ranges{"[a, b]", "[a, b] periodic", "[-4, 4]\na <= x <= b",
                                        "[-4, 4]\na < x < b"};
            text += fmt::format("var x in {}\n{} = 0\n", ranges[kind],
                                below(2) == 0 ? "(x - p)*(x - q)" : "x^2 - (p + q)*x + p*q");
            for (int k = below(7); k > 0; --k) text += fmt::format("y{0} = x + {0}/10\n", k);
            const int least = kind == 3 ? 1 : 0;

            const Attempt attempt(QString::fromStdString(text));
            QVERIFY2(attempt.proof.complete, text.c_str());
            QVERIFY2(static_cast<int>(attempt.table.size()) == (low_side >= least) + (-high_side >= least),
                     text.c_str());
        }
    }

    void workers_ignore_the_callers_rounding_mode() {
        const FloatingPointScope scope(FE_DFL_ENV);
        std::fesetround(FE_UPWARD);
        std::atomic<int> wrong = 0;
        parallel_for(64, 2, [&](std::size_t) { wrong += std::fegetround() != FE_TONEAREST ? 1 : 0; });
        QCOMPARE(wrong.load(), 0);
    }

    void names_a_curve_as_the_obstacle() {
        QCOMPARE(Attempt("x + y = 0; 2*x + 2*y = 0").proof.obstacle, "the solutions are not all isolated");
    }

    void a_stop_leaves_every_root_known_or_covered() {
        std::stop_source source;
        RootTable table(literature_problem("kuramoto7"));
        const Proof proof = prove(
            engine(), table, [&](const Proof&) { source.request_stop(); }, Stop(source.get_token()));
        QVERIFY(proof.cut_short && !proof.complete);
        QVERIFY(proof.boxes > 0 && proof.cleared_share < 1);
        std::vector<Box> accounted = proof.undecided;
        for (const Root& root : table.roots()) accounted.push_back(root.enclosure);
        for (const Point& root : expected_roots("kuramoto7")) QVERIFY(covers(accounted, root, 1e-12));
    }

    void needs_no_compiler() {
        RootTable table(literature_problem("himmelblau"));
        QVERIFY(prove(*open_builtin_engine(), table).complete);
        QCOMPARE(table.size(), std::size_t{9});
    }
};

QTEST_GUILESS_MAIN(ProveTest)
#include "prove_test.moc"
