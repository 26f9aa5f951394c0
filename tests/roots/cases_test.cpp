#include <QFile>
#include <QTest>

#include <algorithm>
#include <cmath>
#include <random>
#include <stop_token>

#include "arithmetic/box_evaluator.hpp"
#include "base/interruption.hpp"
#include "formats/json.hpp"
#include "language/read.hpp"
#include "roots/solve.hpp"
#include "support/backends.hpp"

using namespace rootsweep;

namespace {

QString contents_of(const QString& path) {
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly)) qFatal("cannot read %s", qPrintable(path));
    return file.readAll();
}

Summary solve_text(const QString& text, const SolveProgress& progress = {}, const Stop& stop = {}) {
    return solve(testing::engine(), Problem(read_system(text.toStdString())), {}, progress, stop);
}

std::ptrdiff_t certified_count(const Summary& summary) {
    return std::ranges::count(summary.roots, Status::certified, &Root::status);
}

/// A row for each case that the folders' files `expected.json` name.
void add_case_rows(const QStringList& folders) {
    QTest::addColumn<QString>("path");
    QTest::addColumn<QString>("answer");
    for (const QString& folder : folders) {
        const Json cases = Json::parse(contents_of(folder + "expected.json").toStdString());
        for (const auto& [name, answer] : cases.get_ref<const Json::object_t&>())
            QTest::newRow(name.c_str()) << folder + name.c_str() + ".eqs" << QString(answer.dump().c_str());
    }
}

/// Relative in each coordinate; a zero coordinate is judged against its range.
bool is_close(const Root& root, const std::vector<double>& wanted, const Json& expected) {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const std::vector<double> range = expected["box"][i].get<std::vector<double>>();
        const double size = wanted[i] != 0 ? std::abs(wanted[i]) : std::min(1.0, range[1] - range[0]);
        if (!(std::abs(root.x[i] - wanted[i]) <= expected["tolerance"].get<double>() * size)) return false;
    }
    return true;
}

QString line_for(const QString& status, const std::vector<double>& x) {
    QString line = status;
    for (const double value : x) line += ' ' + QString::number(value, 'g', 12);
    return line;
}

}  // namespace

/// Default options must get every case right.
class CasesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() { testing::add_backend_rows(); }
    void init() { testing::skip_unless_backend_works(); }

    void standard_data() {
        add_case_rows({"tests/cases/field/", "tests/cases/literature/", "tests/cases/functions/"});
    }

    void standard() {
        QFETCH(QString, path);
        QFETCH(QString, answer);
        const Json expected = Json::parse(answer.toStdString());
        const Summary summary = solve_text(contents_of(path));

        if (expected.contains("count")) {
            QCOMPARE(certified_count(summary), expected["count"].get<int>());
            QCOMPARE(std::ssize(summary.roots), expected["count"].get<int>());
            return;
        }
        std::vector<Root> unmatched = summary.roots;
        for (const Json& root : expected["roots"]) {
            const std::vector<double> wanted = root.get<std::vector<double>>();
            const auto match = std::find_if(unmatched.begin(), unmatched.end(), [&](const Root& found) {
                return is_close(found, wanted, expected);
            });
            QVERIFY2(match != unmatched.end(), qPrintable(line_for("missed", wanted)));
            unmatched.erase(match);
        }
        QVERIFY2(unmatched.empty(), unmatched.empty() ? "" : qPrintable(line_for("extra", unmatched[0].x)));
        QCOMPARE(summary.non_isolated(), expected.contains("non_isolated"));
        const auto certified = certified_count(summary);
        QVERIFY(certified >= expected["certified"][0].get<int>());
        QVERIFY(certified <= expected["certified"][1].get<int>());
        QVERIFY(!summary.complete() || (certified == std::ssize(summary.roots) && !summary.non_isolated()));
    }

    void hard_data() { add_case_rows({"tests/cases/hard/"}); }

    /// Most of a hard search goes to making sure that no root is left, so this one stops at the known count.
    void hard() {
        QFETCH(QString, path);
        QFETCH(QString, answer);
        const Json expected = Json::parse(answer.toStdString());
        const int count = expected["count"].get<int>();
        std::stop_source enough;
        const auto watch = [&](const Summary& so_far) {
            if (certified_count(so_far) >= count) enough.request_stop();
        };
        const auto found = certified_count(solve_text(contents_of(path), watch, Stop(enough.get_token())));
        QCOMPARE(expected.contains("at_least") ? std::min<std::ptrdiff_t>(found, count) : found, count);
    }

    void awkward_data() {
        QTest::addColumn<QString>("text");
        for (const char* path : {"tests/cases/awkward.txt", "tests/cases/functions.txt"}) {
            for (const QString& block : contents_of(path).split("\n== ").mid(1))
                QTest::newRow(qPrintable(block.section('\n', 0, 0))) << block.section('\n', 1);
        }
    }

    void awkward() {
        QFETCH(QString, text);
        QStringList wanted;
        for (const QString& line : text.split('\n').filter("#= ")) {
            const QStringList words = line.split(' ');
            std::vector<double> numbers;
            for (const QString& word : words.mid(2)) numbers.push_back(word.toDouble());
            wanted << line_for(words[1], numbers);
        }
        const Summary summary = solve_text(text);
        QStringList found;
        for (const SolutionSet& set : summary.solution_sets) found << QString("set %1").arg(set.dimension);
        for (const Root& root : summary.roots) found << line_for(name_of(root.status).data(), root.x);
        if (text.contains("#= count")) found = QStringList{QString("count %1").arg(found.size())};
        QCOMPARE(found.join("; "), wanted.join("; "));
    }

    /// Each equation has the one root a = A, by the closed form on its right.
    void integrals_follow_their_jumps() {
        const char* const equations[] = {
            "integral(t in [0, a], heaviside(t - C)) = A - C",
            "integral(t in [0, 4], t < a ? (t > C ? t : 0) : 0) = (A^2 - C^2)/2",
            "diff(integral(t in [0, a], t*heaviside(t - C)), a) = A",
            "a*diff(integral(t in [0, p], heaviside(t - C)), p) = A",
            "a*diff(integral(t in [0, 2], abs(t - p)), p, 2) = 2*A",
            "a*diff(integral(t in [0, inf], exp(-t)*(t > C*p)), p) = -A*C*exp(-C)"};
        const std::unique_ptr<Engine> builtin = open_builtin_engine();
        std::mt19937 random(1);
        for (const char* const equation : equations) {
            const double root = 1.125 + static_cast<double>(random() % 14) / 8;
            const QString text = QString("var a in [1, 3]\nparam p = 1\nlet A = %1, C = 0.%2\n%3")
                                     .arg(root)
                                     .arg(20 + random() % 60)
                                     .arg(equation);
            const Summary summary = solve(*builtin, Problem(read_system(text.toStdString())), {.starts = 16});
            QVERIFY2(summary.roots.size() == 1 && std::abs(summary.roots[0].x[0] - root) < 1e-12,
                     qPrintable(text));
        }
    }

    void what_cannot_be_evaluated_is_not_proved_empty() {
        const Problem problem(read_system("var x in [10000, 10100]\nparam n = 10001\nbesselj(n, x) = 0"));
        const Bounds box[] = {{10000, 10100}};
        const Bounds order[] = {{10001, 10001}};
        const interval::Interval range = BoxEvaluator(problem.residuals())(box, order).front().range;
        QVERIFY(range.low < 0 && range.high > 0);
    }

    void an_integral_obeys_a_stop() {
        const Problem problem(read_system("integral(t in [0, 1], sin(x*t)) = 0"));
        const Bounds box[] = {{1, 1}};
        QVERIFY(is_finite(BoxEvaluator(problem.residuals())(box, {}).front()));
        const Interruptible stopped(Stop().within(0));
        const interval::Interval range = BoxEvaluator(problem.residuals())(box, {}).front().range;
        QVERIFY(range.low == -HUGE_VAL && range.high == HUGE_VAL);
    }

    void proves_with_special_functions_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("roots");
        QTest::newRow("J") << "var x in [-20, 40]\nx*besselj(1, x) = 2*besselj(0, x)" << 20;
        QTest::newRow("Y") << "var x in [0, 20]\nbessely(0.3, x) = 0" << 6;
        QTest::newRow("I and K") << "var x in [0, 30]\nbesseli(1, x) = besselk(0.5, x)" << 1;
        QTest::newRow("gamma") << "var x in [-3.5, 5]\ngamma(x) = 5" << 5;
        QTest::newRow("Airy") << "var x in [-10, 5]\nairyai(x) = 0" << 6;
        QTest::newRow("W") << "var x in [-1, 9]\nlambertw(x) = erfcx(x)" << 1;
        QTest::newRow("two unknowns") << "var a, m in [0.1, 0.99]\ngammainc(a, m) = 0.6\nellipk(m) = 2" << 1;
    }

    void proves_with_special_functions() {
        QFETCH(QString, text);
        QFETCH(int, roots);
        const Summary summary =
            solve(testing::engine(), Problem(read_system(text.toStdString())), {.starts = 0, .prove = true});
        QVERIFY2(summary.complete(), summary.conclusion.c_str());
        QCOMPARE(std::ssize(summary.roots), roots);
    }
};

QTEST_GUILESS_MAIN(CasesTest)
#include "cases_test.moc"
